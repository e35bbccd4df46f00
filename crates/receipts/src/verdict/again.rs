//! The user can have a check run after an answer. The answer's text is not kept, so this module
//! judges the sentences of its claims again.

use notary_core::event::turns::TurnNumber;

use super::findings::Review;
use super::{act_on, rule_on};
use crate::claims::{self, Answer};
use crate::evidence::inquiry::Inquiry;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{JudgedClaim, Judgement, Outcome, Reason, Run, Verdict};
use crate::settings::Settings;

/// `run` is the check that was run, if it could be read. Nobody is sent back.
pub(crate) fn judge_again(
    earlier: &Judgement,
    run: Option<&Run>,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
    inquiry: &mut impl Inquiry,
) -> Option<Judgement> {
    let sentences: Vec<&str> = earlier.claims.iter().map(|claim| &*claim.text).collect();
    let text = &sentences.join("\n\n");
    let answer = &Answer { admits_failure: ledger.history.admits_failure, ..claims::read(text) };
    let mut judged = rule_on(answer, turn, ledger, settings, inquiry);
    Review { text, answer, turn, ledger, settings }.add_findings(&mut judged, inquiry);
    // An excuse or a regression that the run has cleared leaves no claim, and the run is the news.
    if judged.is_empty() {
        let run = run?;
        let (verdict, reason) = match run.outcome() {
            Some(Outcome::Passed) => (Verdict::Verified, Reason::Passed),
            Some(Outcome::Failed | Outcome::Doubtful) => (Verdict::Unverified, Reason::Failed),
            Some(Outcome::Empty) => (Verdict::Unverified, Reason::Empty),
            Some(Outcome::Hidden | Outcome::Misfired) | None => {
                (Verdict::Unverified, Reason::Hidden)
            }
        };
        judged
            .push(JudgedClaim { topic: run.topic(), ..JudgedClaim::of_run(run, verdict, reason) });
    }
    // The user asked, and so is shown even what would be quiet.
    for claim in &mut judged {
        claim.shown |= claim.command.as_ref() == run.map(|run| &run.command);
    }
    let judgement = act_on(judged, turn, ledger, settings);
    let reminds = judgement.reminds || judgement.sent_back;
    Some(Judgement { sent_back: false, reminds, ..judgement })
}
