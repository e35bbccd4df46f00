//! This module holds each claim of an answer against the ledger, and decides what to show and what
//! to do about it. It reads nothing itself: what the ledger lacks, it asks of an [`Inquiry`].

mod counts;
mod rules;
mod standing;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use notary_core::event::turns::TurnNumber;
use notary_core::{secrets, text};

use self::rules::{Case, Ruling};
use crate::claims::{self, Claim};
use crate::evidence::freshness::{self, UnrecordedChange};
use crate::evidence::inquiry::Inquiry;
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
    inquiry: &mut impl Inquiry,
) -> Option<Judgement> {
    if !ledger.has_evidence() {
        return None;
    }
    let answer = claims::read(answer);
    let is_settled = |claim: &&Claim| {
        ledger
            .settled
            .iter()
            .any(|(text, kind)| *text == secrets::masked(&claim.text) && *kind == claim.kind())
    };
    let claims = answer.claims.iter().chain(answer.unsettled.iter().filter(is_settled));
    let claims: Vec<&Claim> = claims.take(10 * MAX_CLAIMS).collect();
    if claims.is_empty() {
        return None;
    }

    let workspace = inquiry.workspace(claims.iter().any(|claim| claim.subject.is_whole_suite));
    let rule = |unrecorded: &[UnrecordedChange], admitted_at: Option<Timestamp>| {
        let runs = freshness::dated_runs(ledger, &workspace, unrecorded);
        let case = Case::new(ledger, &workspace, &runs, turn, &answer, admitted_at);
        let rulings = claims.iter().map(|claim| judged(claim, &case.rule_on(claim), settings));
        let oldest_fresh = runs.iter().filter(|run| run.is_fresh()).map(|run| run.logged.at).min();
        let has_old_failure =
            runs.iter().any(|it| it.is_fresh() && it.has_failed() && it.logged.turn < turn);
        (rulings.collect::<Vec<_>>(), case.roots(), oldest_fresh, has_old_failure)
    };
    let (mut judged, roots, oldest_fresh, has_old_failure) = rule(&[], None);

    // A ✅ is held against the disk, and so is a ❌ that the user has had a turn to mend.
    let has = |verdict| judged.iter().any(|claim| claim.verdict == verdict);
    let (mut unrecorded, mut admitted_at) = (Vec::new(), None);
    let needs_disk = has(Verdict::Verified) || (has(Verdict::Contradicted) && has_old_failure);
    if let Some(since) = oldest_fresh.filter(|_| needs_disk) {
        unrecorded.extend(roots.iter().flat_map(|root| inquiry.unrecorded_changes(root, since)));
    }
    if has(Verdict::Contradicted) {
        let admits = |(_, text): &(Timestamp, String)| claims::read(text).admits_failure;
        admitted_at = inquiry.remarks().into_iter().rfind(admits).map(|(at, _)| at);
    }
    if !unrecorded.is_empty() || admitted_at.is_some() {
        (judged, ..) = rule(&unrecorded, admitted_at);
    }
    Some(act_on(judged, turn, ledger, settings))
}

fn judged(claim: &Claim, ruling: &Ruling<'_>, settings: &Settings) -> JudgedClaim {
    JudgedClaim {
        text: text::excerpt(&secrets::masked(&claim.text), CLAIM_CHARS),
        kind: claim.kind(),
        topic: claim.subject.topic,
        verdict: ruling.verdict,
        reason: ruling.reason,
        command: ruling.run.map(|run| run.command.clone()),
        line: ruling.run.and_then(|run| run.reading.as_ref()?.line.clone()),
        edited: ruling.edited.cloned(),
        shown: settings.shows_all || ruling.is_shown,
    }
}

/// Keeps the worst claims, and decides whether Claude is sent back or reminded.
fn act_on(
    judged: Vec<JudgedClaim>,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
) -> Judgement {
    let mut claims = Vec::new();
    for claim in judged {
        if !claims.contains(&claim) {
            claims.push(claim);
        }
    }
    if claims.len() > MAX_CLAIMS {
        claims.sort_by_key(JudgedClaim::rank);
        claims.truncate(MAX_CLAIMS);
    }
    let mut judgement = Judgement { claims, sent_back: false, reminds: false };
    let sends_back_from = match judgement.headline().map(|claim| claim.verdict) {
        None | Some(Verdict::Verified) => return judgement,
        Some(Verdict::Unverified) => Mode::Strict,
        Some(Verdict::Contradicted) => Mode::SendBack,
    };
    judgement.sent_back = settings.mode >= sends_back_from && ledger.sent_back_in != Some(turn);
    judgement.reminds = settings.mode >= Mode::Remind && !judgement.sent_back;
    judgement
}
