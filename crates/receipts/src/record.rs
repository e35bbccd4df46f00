//! Every type that Receipts writes in a conversation's log is defined here, and none of them holds a
//! file's content.
//!
//! These types are a released format: fields may be added, with a default. An enum reads a variant
//! that it does not know as its most cautious one. This module imports nothing else from the crate.

mod call;
mod check_edit;
mod edit;
mod finding;
mod judgement;
mod run;

use notary_core::event::ids::CallId;
use notary_core::store::Bookmark;
use notary_core::store::shared::receipts::{TestRun, WeakenedTest};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

pub(crate) use self::call::{
    Background, Call, Command, CommandGap, FileEdit, Observation, Role, Start,
};
pub(crate) use self::check_edit::{CheckEdit, TestChange};
pub(crate) use self::edit::{CodeEdit, FileDigest, Precision, RootSnapshot, Weight};
pub(crate) use self::finding::{Asides, Finding, FindingKind, Publication};
pub(crate) use self::judgement::{Account, JudgedClaim, Judgement, Kind, Reason, Verdict};
pub(crate) use self::run::{
    GIT_HOOK, Outcome, Proof, Reading, Rerun, Run, Suite, TestNames, Topic,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// The first of Receipts' own records.
    Began {
        commit: Option<String>,
    },
    /// The user has sent a prompt, with this commit checked out.
    Prompted {
        commit: Option<String>,
    },
    /// A command with checks or plain writes is about to run.
    Starting(Start),
    /// An edit or a command has ended, or has gone into the background.
    Called(Call),
    /// A background command has ended.
    Ended {
        call: CallId,
        exit_code: Option<i32>,
        readings: Vec<Option<Reading>>,
    },
    /// What Changes saw, which replaces what was guessed.
    Observed {
        steps: Vec<Observation>,
        up_to: Bookmark,
    },
    /// Claude did work that may have edited code or run checks, and nothing tells what it was.
    Unseen,
    /// The disk was held against the log for a ✅, and stood like this.
    Surveyed(Vec<RootSnapshot>),
    /// For Changes.
    TestRun(TestRun),
    WeakenedTest(WeakenedTest),
    /// Smart check found these unsettled sentences to be claims.
    Settled(Vec<(String, Kind)>),
    /// A line pushed. `failure` is git's line on why that did not arrive.
    Pushed {
        failure: Option<String>,
    },
    /// What an answer said besides its claims. It comes before the answer's judgement.
    Answered(Asides),
    Judged(Judgement),
    /// The claims in a commit or a pull request. If they were sent back, the command was denied.
    Published {
        place: Publication,
        judgement: Judgement,
    },
    /// How Claude left things when it stopped: the turn's files, and its checks that still count.
    Left {
        files: Vec<(ProjectPath, FileDigest)>,
        fresh: Vec<Suite>,
    },
    /// Claude's own receipt.
    Accounted(Account),
    /// A command line was past a limit, or could not be parsed.
    Unread {
        why: CommandGap,
    },
    Reminded,
    ReceiptSkipped,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_variant_costs_that_value_alone() {
        let claim: JudgedClaim = serde_json::from_str(
            r#"{"text": "Done.", "kind": "new", "verdict": "new", "reason": "new", "shown": true}"#,
        )
        .unwrap();
        assert_eq!(claim.text, "Done.");
        assert_eq!(
            (claim.kind, claim.verdict, claim.reason),
            (Kind::General, Verdict::Unverified, Reason::Unknown)
        );
        let reading: Reading = serde_json::from_str(
            r#"{"topic": "new", "outcome": "new", "passed": 3, "counts_are_partial": false}"#,
        )
        .unwrap();
        assert_eq!((reading.outcome, reading.passed), (Outcome::Hidden, Some(3)));
    }

    #[test]
    fn a_gap_is_stored_as_its_sentence() {
        let stored = r#""A command was not read, as the command could not be parsed.""#;
        let gap: CommandGap = serde_json::from_str(stored).unwrap();
        assert_eq!(gap, CommandGap::Shell(notary_core::shell::ParseGap::Syntax));
        assert_eq!(serde_json::to_string(&gap).unwrap(), stored);
    }
}
