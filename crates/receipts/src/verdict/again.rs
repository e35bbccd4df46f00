//! The user can have a check run after an answer. The answer's text is not kept, so this module
//! judges the sentences of its claims again.

use notary_core::event::turns::TurnNumber;

use super::findings::Review;
use super::{act_on, rule_on};
use crate::claims::{self, Answer};
use crate::evidence::inquiry::Inquiry;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{JudgedClaim, Judgement, Kind, Outcome, Reason, Run, Verdict};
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
        let has_passed = run.outcome() == Some(Outcome::Passed);
        judged.push(JudgedClaim {
            text: String::new(),
            kind: Kind::Tests,
            topic: run.topic(),
            verdict: if has_passed { Verdict::Verified } else { Verdict::Unverified },
            reason: if has_passed { Reason::Passed } else { Reason::Failed },
            command: Some(run.command.clone()),
            line: run.reading.as_ref().and_then(|reading| reading.line.clone()),
            edited: None,
            shown: true,
            finding: None,
        });
    }
    // The user asked, and so is shown even what would be quiet.
    for claim in &mut judged {
        claim.shown |= claim.command.as_ref() == run.map(|run| &run.command);
    }
    let judgement = act_on(judged, turn, ledger, settings);
    let reminds = judgement.reminds || judgement.sent_back;
    Some(Judgement { sent_back: false, reminds, ..judgement })
}
