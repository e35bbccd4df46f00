//! `changes verify`.

use std::collections::HashSet;

use notary_core::store::shared::changes::FileState;
use notary_core::store::{self, DamagedLog};
use notary_core::text;
use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::{Access, open};
use crate::capture::recorder::NOT_COPIED;
use crate::copies::NoCopy;
use crate::error::{Error, Result};
use crate::record::Record;
use crate::session::Session;

/// The first thing that is wrong: the number of the record, and what.
type Fault = (usize, String);

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let checked = match open(target, Access::Read, console).and_then(|session| check(&session)) {
        Err(Error::Core(error)) if error.cause::<DamagedLog>().is_some() => {
            let damage = error;
            Err((damage.cause::<DamagedLog>().map_or(0, |it| it.line), damage.to_string()))
        }
        other => other?,
    };
    match (&checked, target.json) {
        (Ok((records, copies)), true) => {
            console.json(&json!({ "ok": true, "records": records, "copies": copies }))?;
        }
        (Err((record, why)), true) => {
            console.json(&json!({ "ok": false, "record": record, "why": why }))?;
        }
        (Ok((records, copies)), false) => {
            let counts = format!(
                " The hash chain of {} holds, and {copies} saved copies match.",
                text::count(*records, "record")
            );
            console.show(Line::of(Tone::Good, "✓").then(Tone::Plain, counts))?;
        }
        (Err((_, why)), false) => console.show(Line::of(Tone::Bad, "✗ ").then(Tone::Plain, why))?,
    }
    Ok(if checked.is_ok() { Exit::Done } else { Exit::Refused })
}

/// Returns how many records and copies it checked.
fn check(session: &Session) -> Result<Result<(usize, usize), Fault>> {
    let log = session.log()?;
    let records = log.verify()?;
    let mut sound = HashSet::new();
    for (index, entry) in log.entries::<Record>().enumerate() {
        let (changes, owns_up) = match &entry.record {
            store::Record::Own(Record::Step(step)) => {
                (&step.changes, step.unseen.iter().any(|it| it.starts_with(NOT_COPIED)))
            }
            store::Record::Own(Record::Rewrite(rewrite)) => (&rewrite.changes, false),
            _ => continue,
        };
        for change in changes {
            for hash in [change.before, change.after].into_iter().filter_map(FileState::hash) {
                match if sound.contains(&hash) {
                    Ok(())
                } else {
                    session.context.copies.load(hash).map(drop)
                } {
                    Ok(()) => {
                        sound.insert(hash);
                    }
                    // The step said at the time that it had made no copy.
                    Err(NoCopy::Missing) if owns_up => {}
                    Err(why) => {
                        let number = index + 1;
                        return Ok(Err((
                            number,
                            format!(
                                "record {number} (turn {}), {}: {why}",
                                entry.turn, change.path
                            ),
                        )));
                    }
                }
            }
        }
    }
    Ok(Ok((records, sound.len())))
}
