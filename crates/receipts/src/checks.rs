//! A check is a command that tests, builds or lints the code. This module finds the checks in a
//! command line, and reads how each of them went. It knows nothing of edits or of claims.

mod banner;
mod clues;
mod exit;
mod invocation;
mod logs;
mod output;
mod reading;
pub(crate) mod runners;
mod selection;
mod tasks;
#[cfg(test)]
mod tests;
mod view;

use std::path::Path;

pub(crate) use exit::{has_lines_status, is_status_hidden};
pub(crate) use logs::{log_of, read_log, shown_log};
use notary_core::shell::{Command, Script};
pub(crate) use reading::{Ending, MAX_OUTPUT_BYTES, read};
pub(crate) use tasks::topic_of_name;

use crate::checks::runners::Runner;
use crate::record::{GIT_HOOK, Suite, Topic};

pub(crate) const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

/// Each check of a line reads all of its output.
const MAX_CHECKS: usize = 32;

/// A project's own commands, as words, from the `testCommands` and `buildCommands` options.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OwnCommands {
    pub tests: Vec<Vec<String>>,
    pub builds: Vec<Vec<String>>,
}

/// A command that checks the code, or a script that may turn out to have done so.
#[derive(Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "these facts do not depend on each other")]
pub(crate) struct Check {
    /// Its place among the line's commands.
    pub index: usize,
    /// `None` for a script or a git hook, which counts only if it prints a runner's summary.
    pub topic: Option<Topic>,
    /// `None` if a script stands between, so that only the output tells which runner it was.
    pub runner: Option<&'static Runner>,
    pub suite: Suite,
    /// Whether a wrapper's inner shell line loses the check's exit status.
    pub hides_status: bool,
    /// Whether it is part of a line that a wrapper hands to a shell.
    pub has_inner_line: bool,
    /// Whether it is a test runner that was told only to compile.
    pub skips_tests: bool,
    /// Whether it runs a program that it compiles first, as `cargo run` does.
    pub compiles_first: bool,
    /// Whether it is a linter that was told to fail on a warning.
    pub denies_warnings: bool,
    /// Whether it goes on after a package has failed, and does not say so at its end.
    pub hides_earlier_parts: bool,
    /// Whether it is a package script that exits 0 if there is no such script.
    pub may_be_missing: bool,
    /// The line that its package script runs, if the caller has looked that up.
    pub script_line: Option<String>,
}

impl Check {
    /// The folder and the name of the package script that it is, unless it picks other packages.
    pub fn own_script<'a>(&'a self, command: &'a Command) -> Option<(&'a Path, &'a str)> {
        let is_own = PACKAGE_MANAGERS.contains(&command.program())
            && self.runner.is_none()
            && self.suite.package_names().is_empty()
            && !self.suite.all_packages;
        Some((command.dir.as_deref()?, self.suite.name.as_str())).filter(|_| is_own)
    }
}

pub(crate) fn find(script: &Script, own: &OwnCommands) -> Vec<Check> {
    let commands = script.commands.iter().enumerate();
    commands
        .filter_map(|(index, command)| {
            let mut check = invocation::recognise(command, own)?;
            check.index = index;
            check.suite.dir.clone_from(&command.dir);
            Some(check)
        })
        .take(MAX_CHECKS)
        .collect()
}

/// What a line checks, with tests first.
pub(crate) fn main_topic(checks: &[Check]) -> Option<Topic> {
    checks.iter().filter_map(|check| check.topic).min()
}
