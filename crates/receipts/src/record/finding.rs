//! A finding is what the history of a conversation says against an answer, where the last run alone
//! would not show it. This module also has what else an answer says besides its claims.

use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub kind: FindingKind,
    /// The tests that it is about, by their short names. The runner may have named none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FindingKind {
    // A check failed, and was then made to pass in this way.
    Skipped,
    ExpectedToFail,
    Deleted,
    Emptied,
    FilteredOut,
    /// The script or the configuration that runs the tests now leaves some out.
    Narrowed,
    OnlyTestChanged,
    Silenced,

    // An excuse for failing tests has nothing for it, or the record is against it.
    NoEarlierRun,
    NoRerun,
    /// This is also the finding of a regression.
    PassedBefore,

    #[serde(other)]
    Unknown,
}

/// What an answer says besides its claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Asides {
    /// The sentences that expect a success and do not state it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<String>,
    /// The ways of making a check pass that it tells of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disclosed: Vec<FindingKind>,
    #[serde(skip_serializing_if = "is_default")]
    pub admits_failure: bool,
}

/// A text for others that Claude was about to hand to git or to GitHub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Publication {
    PullRequest,
    #[serde(other)]
    Commit,
}
