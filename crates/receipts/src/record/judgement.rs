//! A judgement holds the verdict on each claim of one answer, and what was done about it.

use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::run::{Run, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Tests,
    Build,
    #[serde(other)]
    General,
}

/// The numbers order verdicts from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Verified = 0,
    Contradicted = 2,
    #[serde(other)]
    Unverified = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reason {
    Passed,
    Failed,
    Stale,
    NotRun,
    Background,
    Hidden,
    Empty,
    Partial,
    WrongCount,
    Weakened,
    UnprovenExcuse,
    Regressed,
    /// A later version gave a reason that this one does not know.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Judgement {
    pub claims: Vec<JudgedClaim>,
    pub sent_back: bool,
    /// Whether the next prompt is to carry a reminder.
    pub reminds: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct JudgedClaim {
    /// Empty for a regression, which needs no claim.
    pub text: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
    pub verdict: Verdict,
    pub reason: Reason,
    /// The deciding check, and the key line of its output.
    pub command: Option<String>,
    pub line: Option<String>,
    /// The file that made the check stale, or that no check covers.
    pub edited: Option<ProjectPath>,
    /// Whether it is for the band and the stamp, and not only the pane.
    pub shown: bool,
    /// What a weakened pass, an excuse or a regression comes to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
}

impl Judgement {
    /// The worst claim: one that is shown if there is such, and the most specific.
    pub fn worst(&self) -> Option<&JudgedClaim> {
        self.claims.iter().min_by_key(|claim| claim.rank())
    }

    pub fn verdict(&self) -> Verdict {
        self.worst().map_or(Verdict::Unverified, |claim| claim.verdict)
    }

    /// A ✅ is not shown for an answer that has a quiet ⚠️ too.
    pub fn headline(&self) -> Option<&JudgedClaim> {
        self.worst().filter(|claim| claim.shown)
    }
}

impl JudgedClaim {
    /// What a run says of the tests, whether or not a sentence has claimed anything.
    pub fn of_run(run: &Run, verdict: Verdict, reason: Reason) -> Self {
        Self {
            text: String::new(),
            kind: Kind::Tests,
            topic: Some(Topic::Tests),
            verdict,
            reason,
            command: Some(run.command.clone()),
            line: run.key_line().map(str::to_owned),
            edited: None,
            shown: true,
            finding: None,
        }
    }

    pub fn rank(&self) -> impl Ord + use<> {
        (std::cmp::Reverse((self.verdict, self.shown)), self.kind)
    }
}

/// Claude's own receipt, as it wrote it at the end of an answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    /// `None` if the answer has no such line.
    pub files: Option<Vec<String>>,
    pub commands: Option<Vec<String>>,
    /// What it says was changed, or marks as a guess.
    pub statements: Vec<String>,
}
