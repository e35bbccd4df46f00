//! The output of a check that was saved in a file, and that a later command shows.

use std::path::{Path, PathBuf};

use notary_core::shell::{Command, Script, Word};
use notary_core::workspace::without_dots;

use super::{Check, Ending, OwnCommands, view};
use crate::record::Reading;

/// The file that a check's output is saved in, by a redirect or by `tee`.
pub(crate) fn log_of(script: &Script, check: &Check) -> Option<PathBuf> {
    path_of(&script.commands[check.index], view::logs(script, check.index).first()?)
}

/// The one file that a line shows, if all that it prints is from there or is its own `echo`.
pub(crate) fn shown_log(
    script: &Script,
    is_log: impl Fn(&Path) -> bool,
) -> Option<(PathBuf, &Word)> {
    let mut shown = None;
    for command in script.commands.iter().filter(|command| !command.reads_pipe) {
        if view::is_reader(command) {
            let (path, word) = log_among_arguments(command, &is_log)?;
            if shown.as_ref().is_some_and(|(other, _)| *other != path) {
                return None;
            }
            shown = Some((path, word));
        } else if !["cd", "echo", "sleep", "wait"].contains(&command.program()) {
            return None;
        }
    }
    shown.filter(|_| script.commands.iter().all(|command| command.redirects.is_empty()))
}

fn log_among_arguments(
    command: &Command,
    is_log: impl Fn(&Path) -> bool,
) -> Option<(PathBuf, &Word)> {
    let mut files = command.args().iter().filter_map(|word| Some((path_of(command, word)?, word)));
    files.find(|(path, _)| is_log(path))
}

fn path_of(command: &Command, word: &Word) -> Option<PathBuf> {
    Some(without_dots(&command.resolve(word)?))
}

/// How a check went, by what `showing` printed of its `log`. It is read as if the two had been one line.
pub(crate) fn read_log(
    mut check: Script,
    showing: &Script,
    log: &Word,
    ending: Ending<'_>,
    own: &OwnCommands,
) -> Option<Reading> {
    check.commands.last_mut()?.redirects = vec![log.clone()];
    let checks = super::find(&check, own);
    check.commands.extend_from_slice(&showing.commands);
    super::read(&check, &checks, Ending { exit_code: None, ..ending }).pop()?
}
