//! Which programs of a command line to shadow. A line that could notice a shadow gets none.

use std::collections::{BTreeMap, BTreeSet};

use notary_core::client::prelude;
use notary_core::shell::{Command, ExitReach, Script, Word, WordKind};

use crate::checks::{self, Check};

/// Builtins that can see a function, or change what a call of one does.
#[rustfmt::skip]
const REVEALING: &[&str] = &[
    "alias", "autoload", "builtin", "command", "compgen", "declare", "emulate", "enable", "eval",
    "exec", "functions", "hash", "readonly", "setopt", "shopt", "trap", "type", "typeset", "ulimit",
    "unfunction", "unsetopt", "whence", "where", "which",
];

/// Prefixes that start a program once, and end with its status.
const FAITHFUL_PREFIXES: &[&str] =
    &["caffeinate", "env", "gtimeout", "ionice", "nice", "nohup", "stdbuf", "timeout"];

const SHELLS: &[&str] = &["bash", "dash", "sh", "zsh"];

/// A shadow borrows descriptor 9 and needs stderr open. Who reads from `>(…)` is not known.
const AWKWARD_REDIRECTS: &[&str] = &[" 9>", " 9<", ">&9", ">&-", ">("];

#[derive(Debug, PartialEq)]
pub(super) struct WatchPlan<'a> {
    /// The programs to shadow, each with whether its output goes into a pipe.
    pub shadows: BTreeMap<&'a str, bool>,
    /// Every program of the line. The shell checks that none is a function of the user's.
    pub programs: BTreeSet<&'a str>,
}

impl<'a> WatchPlan<'a> {
    pub fn of(line: &str, script: &'a Script, checks: &[Check]) -> Option<Self> {
        let mut shadows = BTreeMap::new();
        for check in checks {
            let command = &script.commands[check.index];
            if let Some(name) = launcher(command)
                && checks::is_status_hidden(script, check)
                && can_shadow(name, line, script)
            {
                let is_piped = command.feeds_pipe && !is_substituted(script, check.index);
                *shadows.entry(name).or_default() |= is_piped;
            }
        }
        let is_understood = script.gap.is_none() && !script.defines_function;
        if shadows.is_empty()
            || !is_understood
            || script.commands.iter().any(may_notice)
            || AWKWARD_REDIRECTS.iter().any(|redirect| line.contains(redirect))
        {
            return None;
        }
        let mut programs: BTreeSet<&str> = script.commands.iter().filter_map(first_word).collect();
        programs.retain(|name| !prelude::OWN_FUNCTIONS.contains(name));
        Some(Self { shadows, programs })
    }
}

/// The word by which the line's own shell starts a command, if its status can be the command's.
pub(super) fn launcher(command: &Command) -> Option<&str> {
    let is_faithful = |prefix: &String| {
        FAITHFUL_PREFIXES.contains(&prefix.as_str()) || SHELLS.contains(&prefix.as_str())
    };
    if command.prefixes.iter().all(is_faithful) { first_word(command) } else { None }
}

/// Whether a command is part of a line that is handed to another shell, as by `sh -c`.
pub(super) fn is_in_inner_line(command: &Command) -> bool {
    command.prefixes.iter().any(|prefix| SHELLS.contains(&prefix.as_str()))
}

fn first_word(command: &Command) -> Option<&str> {
    let first = command.prefixes.first().or(command.words.first().map(|word| &word.text));
    first.map(String::as_str)
}

fn can_shadow(name: &str, line: &str, script: &Script) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_./+-".contains(c);
    // Zsh does not time a function, and ends when a pattern in the call of one matches nothing.
    // Neither matters in a part of a pipeline, which has a process of its own.
    let is_timed = line.split([' ', '\n', '(', ';', '&']).any(|word| word == "time");
    let is_pattern =
        |word: &Word| word.kind != WordKind::Literal && word.text.contains(['*', '?', '[']);
    let runs_alike = |(index, command): (usize, &Command)| {
        let is_forked = script.commands.get(index + 1).is_some_and(|next| next.reads_pipe);
        // `kill $!` would end the shadow, and leave the program running.
        command.exit_reach != ExitReach::Detached
            && (is_forked || !(is_timed || command.words.iter().any(is_pattern)))
    };
    let mut uses =
        script.commands.iter().enumerate().filter(|(_, command)| first_word(command) == Some(name));
    name.chars().all(is_plain) && !name.starts_with(['-', '+']) && uses.all(runs_alike)
}

fn is_substituted(script: &Script, index: usize) -> bool {
    !script.commands[index + 1..].iter().any(|command| command.reads_pipe)
}

fn may_notice(command: &Command) -> bool {
    let Some(name) = first_word(command) else {
        // Bash 3.2 joins a function's arguments under an unusual `IFS`.
        return command.assignments.iter().any(|(variable, _)| variable == "IFS");
    };
    let args = command.args();
    let is_computed = command.prefixes.is_empty() && command.program().is_empty();
    match name {
        "set" => {
            let is_harmless = |flags: &str| flags.chars().all(|flag| "-+aeu".contains(flag));
            args.is_empty() || !args.iter().all(|arg| is_harmless(&arg.text))
        }
        "export" => args.iter().any(|arg| arg.text.starts_with('-')),
        "source" | "." => !args.first().is_some_and(|file| only_sets_variables(&file.text)),
        // The parser lists the commands in `eval` and `command`, with these as their prefixes.
        _ => REVEALING.contains(&name) || is_computed,
    }
}

/// Whether a file is by convention a virtual environment's script, or a list of variables.
fn only_sets_variables(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    matches!(name, "activate" | "env" | ".env") || name.starts_with(".env.")
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use notary_core::event::Dialect;
    use notary_core::shell;

    use super::*;

    #[test]
    fn only_a_hidden_status_in_a_line_that_cannot_tell_is_watched() {
        for (line, expected) in [
            ("npm test 2>&1 | tail -5", "npm"),
            ("cd api && A=1 timeout 9 ./test.sh | grep ok", "timeout"),
            ("source .venv/bin/activate && pytest > log; tail log", "pytest"),
            ("set -e; (cargo test || true); npx tsc | head", "cargo npx"),
            ("bash -c 'cd api && npm test' | tail", "bash"),
            ("npm run lint && pytest", "npm pytest"),
            ("./serve & pytest | tail; kill $!", "pytest"),
            // The line's own status tells.
            ("cd api && npm test", ""),
            ("git status | head", ""),
            // The shadow would not see the check, or would see another status.
            ("ls | xargs pytest | tail", ""),
            ("docker exec a sh -c 'pytest | tail' | cat", ""),
            // The line could tell.
            ("npm run dev & npm test | tail", ""),
            ("which npm; npm test | tail", ""),
            ("command -v npm && npm test | tail", ""),
            ("set -x; npm test | tail", ""),
            ("trap 'echo bye' ERR; npm test | tail", ""),
            (". ~/.nvm/nvm.sh; npm test | tail", ""),
            ("t() { npm test; }; t | head -1", ""),
            ("$SETUP; npm test | tail", ""),
            ("npm test 2>&- | tail", ""),
            ("time pytest > log; tail log", ""),
            ("pytest a/*.py > log; tail log", ""),
            ("'./a b/test.sh' | tail", ""),
        ] {
            let script = shell::parse(line, Dialect::Bash, Path::new("/p"), None);
            let checks = checks::find(&script, &checks::OwnCommands::default());
            let plan = WatchPlan::of(line, &script, &checks);
            let names: Vec<&str> =
                plan.into_iter().flat_map(|plan| plan.shadows.into_keys()).collect();
            assert_eq!(names.join(" "), expected, "{line}");
        }
    }
}
