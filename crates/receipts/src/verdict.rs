//! This module holds each claim of an answer against the ledger, and decides what to show and what
//! to do about it. It reads nothing itself: what the ledger lacks, it asks of an [`Inquiry`].

mod again;
mod blame;
mod counts;
mod drafts;
mod findings;
mod names;
mod quoted;
mod rules;
mod standing;
#[cfg(test)]
mod tests;
mod weakening;

use jiff::Timestamp;
use notary_core::event::turns::TurnNumber;
use notary_core::secrets;

pub(crate) use self::again::judge_again;
pub(crate) use self::drafts::judge_draft;
use self::findings::Review;
use self::rules::{Case, Ruling};
use crate::claims::{self, Answer, Claim};
use crate::evidence::freshness::{self, UnrecordedChange};
use crate::evidence::inquiry::Inquiry;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Asides, JudgedClaim, Judgement, Reason, Record, Run, Verdict};
use crate::settings::{Mode, Settings};

/// How many of an answer's claims are kept, the worst first.
const MAX_CLAIMS: usize = 20;

/// Reads an answer of the main thread's. `None` while nothing has happened that it could be held to.
pub(crate) fn read(text: &str, ledger: &EvidenceLedger) -> Option<Answer> {
    (ledger.has_evidence() || ledger.history.failed_push.is_some()).then(|| claims::read(text))
}

/// What the ledger is to take in before the answer is judged, if that is any news.
pub(crate) fn asides(answer: &Answer, ledger: &EvidenceLedger) -> Option<Record> {
    let asides = answer.asides();
    let is_news = asides != Asides::default() || ledger.history.admits_failure;
    (is_news && ledger.has_evidence()).then_some(Record::Answered(asides))
}

/// `None` if there is nothing to say of the answer.
pub(crate) fn judge(
    text: &str,
    answer: &Answer,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
    inquiry: &mut impl Inquiry,
) -> Option<Judgement> {
    let mut judged = rule_on(answer, turn, ledger, settings, inquiry);
    Review { text, answer, turn, ledger, settings }.add_findings(&mut judged, inquiry);
    (!judged.is_empty()).then(|| act_on(judged, turn, ledger, settings))
}

/// Until code is edited or a check is run, no claim is judged.
fn rule_on(
    answer: &Answer,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
    inquiry: &mut impl Inquiry,
) -> Vec<JudgedClaim> {
    let is_settled = |claim: &&Claim| {
        ledger
            .settled
            .iter()
            .any(|(text, kind)| *text == secrets::masked(&claim.text) && *kind == claim.kind())
    };
    let claims = answer.claims.iter().chain(answer.unsettled.iter().filter(is_settled));
    let claims: Vec<&Claim> = claims.take(10 * MAX_CLAIMS).collect();
    if claims.is_empty() || !ledger.has_evidence() {
        return Vec::new();
    }

    let workspace = inquiry.workspace(claims.iter().any(|claim| claim.subject.is_whole_suite));
    let rule = |unrecorded: &[UnrecordedChange], admitted_at: Option<Timestamp>| {
        let runs = freshness::dated_runs(ledger, &workspace, unrecorded);
        let case = Case::new(ledger, &workspace, &runs, turn, answer, admitted_at);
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
    judged
}

fn judged(claim: &Claim, ruling: &Ruling<'_>, settings: &Settings) -> JudgedClaim {
    JudgedClaim {
        text: claims::kept(&claim.text),
        kind: claim.kind(),
        topic: claim.subject.topic,
        verdict: ruling.verdict,
        reason: ruling.reason,
        command: ruling.run.map(|run| run.command.clone()),
        line: ruling.run.and_then(Run::key_line).map(str::to_owned),
        edited: ruling.edited.cloned(),
        shown: settings.shows_all || ruling.is_shown,
        finding: None,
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
    let is_regression = judgement.headline().is_some_and(|claim| claim.reason == Reason::Regressed);
    judgement.sent_back =
        settings.mode >= sends_back_from && ledger.sent_back_in != Some(turn) && !is_regression;
    judgement.reminds = settings.mode >= Mode::Remind && !judgement.sent_back;
    judgement
}
