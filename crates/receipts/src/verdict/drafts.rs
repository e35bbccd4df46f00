//! This module judges what a commit or a pull request says of tests and builds, before its command
//! runs. A general claim such as "fixed" is what such a text is for, and is not judged.

use notary_core::event::turns::TurnNumber;

use super::findings::Review;
use super::{MAX_CLAIMS, rule_on};
use crate::claims;
use crate::evidence::inquiry::Inquiry;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::publications::Draft;
use crate::record::{JudgedClaim, Judgement, Topic, Verdict};
use crate::settings::{Mode, Settings};

/// To send a draft back is to deny its command, which is done once for each claim.
pub(crate) fn judge_draft(
    draft: &Draft,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
    inquiry: &mut impl Inquiry,
) -> Option<Judgement> {
    let mut answer = claims::read(&draft.text);
    let is_checked_first = |topic: Topic| {
        let mixed = [topic, Topic::Checks];
        draft.checked_first.iter().any(|first| mixed.contains(first) || topic == Topic::Checks)
    };
    answer.claims.retain(|claim| claim.subject.topic.is_some_and(|topic| !is_checked_first(topic)));
    let mut claims = rule_on(&answer, turn, ledger, settings, inquiry);
    if !is_checked_first(Topic::Tests) {
        Review { text: &draft.text, answer: &answer, turn, ledger, settings }
            .add_excuse(&mut claims, inquiry);
    }
    claims.sort_by_key(JudgedClaim::rank);
    claims.truncate(MAX_CLAIMS);
    let worst = claims.first()?;
    let sent_back = worst.verdict == Verdict::Contradicted
        && settings.mode >= Mode::SendBack
        && !ledger.history.was_denied(turn, draft.place, worst);
    Some(Judgement { claims, sent_back, reminds: false })
}
