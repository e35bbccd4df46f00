//! `receipts check`: a gate for scripts.

use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::RecordedConversation;
use crate::error::Result;
use crate::evidence::code;
use crate::evidence::disk::ProjectDisk;
use crate::receipt;
use crate::receipt::drift;
use crate::ui::wording;
use crate::verdict::Verdict;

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

    if target.json {
        console.json(&json!({
            "ok": holds,
            "turn": judged.map(|(turn, _)| turn),
            "verdict": worst.map(|claim| claim.verdict),
            "code_changed": judged.is_some() && !is_current,
        }))?;
    } else {
        console.show(match worst {
            None => Line::plain("No answer has been judged, so nothing is verified."),
            Some(claim) if claim.verdict == Verdict::Verified && !is_current => {
                let what = changed.first().map_or("the code".to_owned(), ToString::to_string);
                wording::label(Verdict::Unverified).then(
                    Tone::Plain,
                    format!(": {what} has changed since the last verified answer"),
                )
            }
            Some(claim) => wording::headline(claim),
        })?;
    }
    Ok(if holds { Exit::Done } else { Exit::Refused })
}
