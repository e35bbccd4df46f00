//! This module holds each claim of an answer against the ledger, and decides what to show and what
//! to do about it.

mod rules;
mod standing;

use notary_core::event::turns::TurnNumber;
use notary_core::text;

use crate::claims::{self, Claim};
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{JudgedClaim, Judgement, Verdict};
use crate::settings::{Mode, Settings};

/// How many of an answer's claims are kept, the worst first.
const MAX_CLAIMS: usize = 20;
const CLAIM_CHARS: usize = 240;

/// `None` if the answer claims nothing, or if no code was edited and no check was run.
pub(crate) fn judge(
    answer: &str,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
) -> Option<Judgement> {
    if !ledger.has_evidence() {
        return None;
    }
    let answer = claims::read(answer);
    let is_settled = |claim: &&Claim| {
        ledger.settled.iter().any(|(text, kind)| *text == claim.text && *kind == claim.kind())
    };
    let case = rules::Case { ledger, turn, admits_failure: answer.admits_failure };
    let mut claims: Vec<JudgedClaim> = Vec::new();
    for claim in
        answer.claims.iter().chain(answer.unsettled.iter().filter(is_settled)).take(10 * MAX_CLAIMS)
    {
        let ruling = case.rule_on(claim);
        let judged = JudgedClaim {
            text: text::excerpt(&claim.text, CLAIM_CHARS),
            kind: claim.kind(),
            verdict: ruling.verdict,
            reason: ruling.reason,
            command: ruling.run.map(|run| run.command.clone()),
            line: ruling.run.and_then(|run| run.reading.as_ref()?.line.clone()),
            edited: ruling.edited.cloned(),
            shown: settings.shows_all || ruling.is_shown,
        };
        if !claims.contains(&judged) {
            claims.push(judged);
        }
    }
    if claims.len() > MAX_CLAIMS {
        claims.sort_by_key(JudgedClaim::rank);
        claims.truncate(MAX_CLAIMS);
    }
    let judgement = Judgement { claims, sent_back: false, reminds: false, code: ledger.code };
    let alarm = judgement.worst().map(|worst| {
        Some(worst.verdict).filter(|&verdict| worst.shown && verdict != Verdict::Verified)
    })?;
    let sends_back_from =
        if alarm == Some(Verdict::Contradicted) { Mode::SendBack } else { Mode::Strict };
    let sent_back =
        alarm.is_some() && settings.mode >= sends_back_from && ledger.sent_back_in != Some(turn);
    Some(Judgement {
        sent_back,
        reminds: alarm.is_some() && settings.mode >= Mode::Remind && !sent_back,
        ..judgement
    })
}
