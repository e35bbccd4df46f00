//! This module works out one check's own exit status from its line's, or from an `echo` in it.

use notary_core::shell::{Command, ExitReach, Script, WordKind};

use super::{Check, view};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Zero,
    /// The check itself exited with this code.
    Own(i32),
    /// The line failed, and the check is one of several commands that may be why.
    Suspected,
    Hidden,
}

/// Commands that are taken not to fail, when looking for the one that did.
#[rustfmt::skip]
const RELIABLE: &[&str] = &[
    "", "cd", "pushd", "popd", "echo", "printf", "export", "set", "unset", "source", ".", "sleep",
    "true", "pwd", "date", "mkdir", "tail", "tee", "exit", "Set-Location", "Write-Host",
    "Select-Object",
];

pub(super) fn of(script: &Script, check: &Check, line_code: Option<i32>, lines: &[&str]) -> Exit {
    if check.hides_status {
        return Exit::Hidden;
    }
    if let Some(code) = echoed(script, check.index, lines) {
        return if code == 0 { Exit::Zero } else { Exit::Own(code) };
    }
    let is_heard = |command: &Command| command.exit_reach <= ExitReach::Conditional;
    let command = &script.commands[check.index];
    let mut others = script.commands.iter().enumerate().filter(|&(index, _)| index != check.index);
    match line_code {
        Some(0) if command.exit_reach == ExitReach::Binding => Exit::Zero,
        _ if line_code == Some(0) || !is_heard(command) => Exit::Hidden,
        Some(code)
            if others.all(|(_, other)| !is_heard(other) || RELIABLE.contains(&other.program())) =>
        {
            Exit::Own(code)
        }
        _ => Exit::Suspected,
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
