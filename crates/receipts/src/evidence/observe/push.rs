//! This module reads how a `git push` went. A pipe often hides its exit code, so it goes by what
//! git printed.

use notary_core::event::Outcome;
use notary_core::secrets;
use notary_core::shell::Script;

use crate::record::Record;

const LINE_CHARS: usize = 160;
/// Lines with which git says that a push did not arrive.
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "! [rejected]", "! [remote rejected]", "error: failed to push", "error: src refspec",
    "fatal: unable to access", "fatal: Could not read from remote", "fatal: Authentication failed",
    "fatal: could not read Username", "fatal: The current branch", "fatal: No configured push",
];

/// `None` if the line pushes nothing.
pub(super) fn record(line: &str, script: &Script, outcome: &Outcome) -> Option<Record> {
    let pushes = script
        .commands
        .iter()
        .filter(|command| command.git().is_some_and(|git| git.subcommand == "push"));
    let count = pushes.count();
    // `gh pr create` pushes the branch too, if it has to.
    if count == 0 && !line.contains("gh pr create") {
        return None;
    }
    // A second push, as after `||`, may have mended the first in silence.
    let failure = outcome
        .output
        .lines()
        .map(str::trim)
        .filter(|_| count == 1)
        .find(|line| FAILURES.iter().any(|start| line.starts_with(start)));
    Some(Record::Pushed { failure: failure.map(|line| secrets::masked_excerpt(line, LINE_CHARS)) })
}
