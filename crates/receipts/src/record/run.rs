//! A run is one check that a command line ran: what it covered, and how it went.

use std::path::PathBuf;

use notary_core::event::Dialect;
use notary_core::secrets;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::is_default;

/// The name of the suite that `git commit` or `git push` may run.
pub(crate) const GIT_HOOK: &str = "git hook";

/// One check in a command line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The check alone, without the rest of its line.
    pub command: String,
    pub suite: Suite,
    /// The root that it counts for, and the folder in which it ran.
    #[serde(default, skip_serializing_if = "is_default")]
    pub root: ProjectPath,
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: ProjectPath,
    /// `None` while it is in the background.
    pub reading: Option<Reading>,
    /// As its command says. Its output may show that it ran tests too.
    pub topic: Option<Topic>,
    /// It ran in a folder outside every root.
    pub is_elsewhere: bool,
    /// `None` if it is not safe, or not possible, to run it again by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
    /// The file that its output was saved in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<PathBuf>,
}

impl Run {
    pub fn topic(&self) -> Option<Topic> {
        self.reading.as_ref().map(|reading| reading.topic).or(self.topic)
    }

    pub fn runner(&self) -> Option<&str> {
        self.reading.as_ref()?.runner.as_deref()
    }

    /// The line of its output that tells most.
    pub fn key_line(&self) -> Option<&str> {
        self.reading.as_ref()?.line.as_deref()
    }

    pub fn has_passed(&self) -> bool {
        self.outcome() == Some(Outcome::Passed)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.reading.as_ref().map(|reading| reading.outcome)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rerun {
    pub words: Vec<String>,
    /// Which of the words are patterns for file names.
    pub globs: Vec<usize>,
    pub variables: Vec<(String, String)>,
    pub dialect: Dialect,
}

/// What a check covers, as far as its command line tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Suite {
    /// The runner or the script, with any option that picks a variant: `test:unit`, `go integration`.
    pub name: String,
    /// The package of a workspace that an option picks.
    pub package: Option<String>,
    pub dir: Option<PathBuf>,
    /// The files and filters that narrow it down. Empty for a full run.
    pub selection: Vec<String>,
    /// The packages that its words pick, by name or by folder, as they are typed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<String>,
    /// Whether it asks for every package of the workspace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all_packages: bool,
    /// The files and folders that it names, relative to `dir`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// What picks tests by their name or their kind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// The files and tests that it is told to leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<String>,
}

impl Suite {
    pub fn files(&self) -> Vec<&str> {
        if self.files.is_empty() && self.filters.is_empty() && self.packages.is_empty() {
            // A run that 0.1.1 recorded has only its selection.
            let selection = self.selection.iter().map(String::as_str);
            return selection.filter(|it| it.contains(['/', '.'])).collect();
        }
        self.files.iter().map(String::as_str).collect()
    }

    /// Whether it neither picks tests nor leaves any out.
    pub fn is_full(&self) -> bool {
        self.selection.is_empty() && self.excluded.is_empty()
    }

    pub fn package_names(&self) -> Vec<&str> {
        let names = if self.packages.is_empty() { self.package.as_slice() } else { &self.packages };
        names.iter().map(String::as_str).collect()
    }

    /// Masks each of its words that the masked command line no longer has.
    pub fn mask_as(&mut self, masked_line: &str) {
        let Self { name, package, selection, packages, files, filters, excluded, .. } = self;
        let lists = [selection, packages, files, filters, excluded].into_iter().flatten();
        for word in lists.chain(package).filter(|word| !masked_line.contains(word.as_str())) {
            secrets::MASK.clone_into(word);
        }
        *name = secrets::masked(name).into_owned();
    }

    /// Whether it is a runner as it comes, or a script that stands for the project's usual suite.
    pub fn is_main(&self) -> bool {
        let extras =
            ["e2e", "integration", "it", "browser", "smoke", "ui", "acceptance", "system", "unit"];
        let mut parts = self.name.split(|c: char| !c.is_alphanumeric());
        (!self.name.contains(' ') || self.name == GIT_HOOK)
            && !parts.any(|part| extras.contains(&part))
    }
}

/// What a check can show, and what a claim can be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Topic {
    Tests,
    Compile,
    Types,
    Lint,
    /// A local server answers.
    Health,
    /// A mix that is not spelled out: `make check`, "all checks pass".
    #[serde(other)]
    Checks,
}

impl Topic {
    /// As the JSON output names a check.
    pub fn kind(self) -> &'static str {
        if self == Self::Tests { "test" } else { "build" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Passed,
    Failed,
    /// It failed or was killed, but perhaps not for the reason that a claim is about.
    Doubtful,
    /// A wrong path, flag or script name. It says nothing about the code.
    Misfired,
    /// No test ran.
    Empty,
    #[serde(other)]
    Hidden,
}

impl Outcome {
    /// As the JSON output names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "pass",
            Self::Failed | Self::Doubtful | Self::Misfired => "fail",
            Self::Empty => "empty",
            Self::Hidden => "unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub topic: Topic,
    pub outcome: Outcome,
    #[serde(default)]
    pub proof: Proof,
    /// The runner that the command or its output names.
    pub runner: Option<String>,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    pub skipped: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_failures: Option<u32>,
    /// How many tests a filter left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deselected: Option<u32>,
    #[serde(default, skip_serializing_if = "TestNames::is_empty")]
    pub names: TestNames,
    /// How many passed in each package or binary, if there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<u32>,
    /// Whether the counts may leave out a part of the run.
    pub counts_are_partial: bool,
    /// Whether a script went on from passing tests to a linter or a format check, which failed.
    /// Whatever tests it runs after that did not run, so the outcome is `Hidden`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed_after_tests: bool,
    /// The line of output that tells most.
    pub line: Option<String>,
}

/// What a run's outcome rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Proof {
    ExitCode,
    /// Lines of the output.
    Summary,
    /// Nothing, or the run was recorded before proofs were.
    #[default]
    #[serde(other)]
    None,
}

/// Tests, as their runner names them. A list may be shorter than its count, since runners and pipes
/// leave names out, or longer, since some runners name a failing test's group too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TestNames {
    pub failed: Vec<String>,
    pub skipped: Vec<String>,
    pub expected_to_fail: Vec<String>,
}

impl TestNames {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
