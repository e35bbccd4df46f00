//! This module finds one check's own exit status: as it was watched, as an `echo` gave it away, or
//! as the line's exit code tells.

use notary_core::shell::{Command, ExitReach, Script, WordKind};

use super::{Check, Ending, banner, view};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Zero,
    /// The check itself exited with this code.
    Own(i32),
    Hidden,
}

/// Commands that are taken not to fail, when looking for the one that did.
#[rustfmt::skip]
const RELIABLE: &[&str] = &[
    "", "cd", "pushd", "popd", "echo", "printf", "export", "set", "unset", "source", ".", "sleep",
    "true", "pwd", "date", "mkdir", "tail", "tee", "exit", "Set-Location", "Write-Host",
    "Select-Object",
];

/// The status of a process that wrote to a pipe which nobody was reading any more.
const BROKEN_PIPE: i32 = 141;

pub(super) fn of(script: &Script, check: &Check, ending: Ending<'_>, lines: &[&str]) -> Exit {
    if check.hides_status {
        return Exit::Hidden;
    }
    let exit = match ending.status_of(check).or_else(|| echoed(script, check.index, lines)) {
        Some(0) => Exit::Zero,
        Some(code) => Exit::Own(code),
        None => by_line(script, check.index, ending.exit_code),
    };
    match exit {
        Exit::Zero if banner::succeeds_regardless(check, lines) => Exit::Hidden,
        // A runner that loses its reader dies in its own way, whether or not its tests pass.
        Exit::Own(BROKEN_PIPE) => Exit::Hidden,
        Exit::Own(_) if view::may_close_early(script, check.index, lines) => Exit::Hidden,
        exit => exit,
    }
}

/// Whether the line's exit code could leave it open how a check went, where its own status would not.
pub(crate) fn is_status_hidden(script: &Script, check: &Check) -> bool {
    check.topic.is_some() && !check.hides_status && !has_lines_status(script, check.index)
}

/// Whether the line's exit code is that of the command at `index`, whichever way that goes.
pub(crate) fn has_lines_status(script: &Script, index: usize) -> bool {
    by_line(script, index, Some(0)) == Exit::Zero && by_line(script, index, Some(1)) == Exit::Own(1)
}

/// Whether the command at `later` starts only if the one at `index` has succeeded.
pub(super) fn is_precondition(script: &Script, index: usize, later: usize) -> bool {
    index < later
        && !script.commands[index].feeds_pipe
        && script.commands[index + 1..=later].iter().all(|it| it.follows_success || it.reads_pipe)
}

fn by_line(script: &Script, index: usize, line_code: Option<i32>) -> Exit {
    let is_heard = |command: &Command| command.exit_reach <= ExitReach::Conditional;
    let command = &script.commands[index];
    let mut others = script.commands.iter().enumerate().filter(|&(other, _)| other != index);
    match line_code {
        Some(0) if command.exit_reach == ExitReach::Binding => Exit::Zero,
        _ if line_code == Some(0) || !is_heard(command) => Exit::Hidden,
        Some(code)
            if others.all(|(_, other)| !is_heard(other) || RELIABLE.contains(&other.program())) =>
        {
            Exit::Own(code)
        }
        _ => Exit::Hidden,
    }
}

/// The text that an `echo` prints, if it is one.
pub(super) fn echo_text(command: &Command) -> Option<String> {
    let words = command
        .args()
        .iter()
        .map(|arg| arg.text.as_str())
        .skip_while(|word| ["-e", "-n"].contains(word));
    ["echo", "printf", "Write-Host", "Write-Output"]
        .contains(&command.program())
        .then(|| words.collect::<Vec<_>>().join(" ").replace("\\n", "\n"))
}

/// The status that `; echo "exit: $?"` or `&& echo ok` gave away.
fn echoed(script: &Script, index: usize, lines: &[&str]) -> Option<i32> {
    let is_piped = script.commands[index].feeds_pipe;
    let echo = script.commands.get(index + 1 + view::pipeline_after(script, index).len())?;
    let text = echo_text(echo)?;
    let is_repeated =
        script.commands.iter().filter(|other| echo_text(other).as_ref() == Some(&text)).count() > 1;
    let text = text.trim();
    let names = ["${PIPESTATUS[0]}", "${pipestatus[1]}", "$LASTEXITCODE", "$?"];
    let names = &names[..names.len() - usize::from(is_piped)];
    if is_repeated || text.is_empty() {
        None
    } else if let Some((before, after)) = names.iter().find_map(|name| text.split_once(name)) {
        lines
            .iter()
            .rev()
            .find_map(|line| line.trim().strip_prefix(before)?.strip_suffix(after)?.parse().ok())
    } else {
        let is_literal = echo.words.iter().all(|word| word.kind == WordKind::Literal);
        let was_printed = lines.iter().any(|line| line.trim() == text);
        (echo.follows_success && !is_piped && is_literal && was_printed).then_some(0)
    }
}
