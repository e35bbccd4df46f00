//! `changes verify` checks the log's hash chain, and reads every copy that the log names.

use std::collections::HashSet;

use notary_core::error::Result;
use notary_core::store::shared::changes::{Change, GapKind};
use notary_core::store::{self, Common, DamagedLog, Entry, Gap};
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::{Access, open};
use crate::copies::NoCopy;
use crate::record::Record;
use crate::session::Session;

#[derive(Serialize)]
struct VerifyReport {
    ok: bool,
    #[serde(flatten)]
    finding: VerifyFinding,
}

#[derive(Serialize)]
#[serde(untagged)]
enum VerifyFinding {
    Sound { records: usize, copies: usize },
    FirstFault { record: usize, why: String },
}

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let finding = match open(target, Access::Read, console).and_then(|session| check(&session)) {
        Ok(finding) => finding,
        Err(error) => match error.cause::<DamagedLog>() {
            Some(damage) => {
                VerifyFinding::FirstFault { record: damage.line, why: damage.to_string() }
            }
            None => return Err(error),
        },
    };
    let ok = matches!(finding, VerifyFinding::Sound { .. });
    console.report(&VerifyReport { ok, finding })?;
    Ok(if ok { Exit::Done } else { Exit::Refused })
}

fn check(session: &Session) -> Result<VerifyFinding> {
    let log = session.log()?;
    let records = log.verify()?;
    let mut dropped = HashSet::new();
    for Entry { turn, record, .. } in log.entries::<Record>() {
        if let store::Record::Common(Common::Gap(Gap::CopiesDropped { paths, .. })) = record {
            dropped.extend(paths.into_iter().map(|path| (turn, path)));
        }
    }
    let mut sound = HashSet::new();
    for (record, entry) in (1..).zip(log.entries::<Record>()) {
        let (changes, made_no_copy) = match &entry.record {
            store::Record::Own(Record::Step(step)) => {
                (&step.changes, step.may_have_gap(GapKind::NotCopied))
            }
            store::Record::Own(Record::Rewrite(rewrite)) => (&rewrite.changes, false),
            _ => continue,
        };
        for Change { path, before, after, .. } in changes {
            for hash in [before.hash(), after.hash()].into_iter().flatten() {
                if sound.contains(&hash) {
                    continue;
                }
                match session.context.copies.check(hash) {
                    Ok(()) => _ = sound.insert(hash),
                    Err(NoCopy::Missing) if made_no_copy => {}
                    Err(NoCopy::Missing) if dropped.contains(&(entry.turn, path.clone())) => {}
                    Err(why) => {
                        let why = format!("record {record} (turn {}), {path}: {why}", entry.turn);
                        return Ok(VerifyFinding::FirstFault { record, why });
                    }
                }
            }
        }
    }
    Ok(VerifyFinding::Sound { records, copies: sound.len() })
}

impl Report for VerifyReport {
    fn view(&self) -> View {
        View::from(match &self.finding {
            VerifyFinding::Sound { records, copies } => {
                let records = text::count(*records, "record");
                let words =
                    format!(" The hash chain of {records} holds, and {copies} saved copies match.");
                Line::of(Tone::Good, "✓").then(Tone::Plain, words)
            }
            VerifyFinding::FirstFault { why, .. } => {
                Line::of(Tone::Bad, "✗ ").then(Tone::Plain, why)
            }
        })
    }
}
