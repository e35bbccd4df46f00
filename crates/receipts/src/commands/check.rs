//! `receipts check` is a gate for scripts: it exits 0 only while a ✅ still holds.

use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use super::RecordedConversation;
use crate::evidence::code;
use crate::evidence::disk::ProjectDisk;
use crate::receipt;
use crate::receipt::drift;
use crate::record::{JudgedClaim, Verdict};
use crate::ui::wording;

pub(super) fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let RecordedConversation { conversation, ledger, log, .. } =
        RecordedConversation::open(target)?;
    let judged = ledger.judged.as_ref();
    let worst = judged.and_then(|(_, judgement)| judgement.worst());
    let mut changed = Vec::new();
    if let Some(receipt) = judged.and_then(|(turn, _)| {
        receipt::newest_first(&log, &ledger).find(|receipt| receipt.turn == *turn)
    }) {
        changed =
            drift::since(&receipt, &ledger, &ProjectDisk::live(&conversation.project))?.changed;
        changed.retain(code::is_code);
    }
    let is_current =
        judged.is_some_and(|(_, judgement)| judgement.code.is(ledger.code)) && changed.is_empty();
    let holds = is_current && worst.is_some_and(|claim| claim.verdict == Verdict::Verified);

    console.report(&CheckReport {
        ok: holds,
        turn: judged.map(|&(turn, _)| turn),
        verdict: worst.map(|claim| claim.verdict),
        code_changed: judged.is_some() && !is_current,
        worst,
        changed,
    })?;
    Ok(if holds { Exit::Done } else { Exit::Refused })
}

#[derive(Serialize)]
struct CheckReport<'a> {
    ok: bool,
    turn: Option<TurnNumber>,
    verdict: Option<Verdict>,
    code_changed: bool,
    #[serde(skip)]
    worst: Option<&'a JudgedClaim>,
    #[serde(skip)]
    changed: Vec<ProjectPath>,
}

impl Report for CheckReport<'_> {
    fn view(&self) -> View {
        View::from(match self.worst {
            None => Line::plain("No answer has been judged, so nothing is verified."),
            Some(claim) if claim.verdict == Verdict::Verified && self.code_changed => {
                let what = self.changed.first().map_or("the code".to_owned(), ToString::to_string);
                let why = format!(": {what} has changed since the last verified answer");
                wording::label(Verdict::Unverified).then(Tone::Plain, why)
            }
            Some(claim) => wording::headline(claim),
        })
    }
}
