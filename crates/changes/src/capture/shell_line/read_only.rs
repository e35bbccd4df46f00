//! The commands that need no scan. A doubt costs one scan, and a mistake a change that is never seen.

use notary_core::shell::{Command, Script, WordKind};

use super::{git_subcommand, has_short_option};

/// No option makes these write a file or run a program.
const HARMLESS: &[&str] = &[
    "",
    ":",
    "[",
    "[[",
    "basename",
    "cat",
    "cd",
    "cksum",
    "cmp",
    "column",
    "comm",
    "cut",
    "date",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "egrep",
    "false",
    "fgrep",
    "grep",
    "head",
    "hexdump",
    "id",
    "jq",
    "ls",
    "md5sum",
    "nl",
    "od",
    "popd",
    "printenv",
    "printf",
    "ps",
    "pushd",
    "pwd",
    "readlink",
    "realpath",
    "rev",
    "seq",
    "set",
    "sha1sum",
    "sha256sum",
    "shasum",
    "sleep",
    "stat",
    "tac",
    "tail",
    "test",
    "tr",
    "true",
    "type",
    "uname",
    "wc",
    "which",
    "whoami",
];
/// Harmless but for these short options, and the long ones that start so.
const HARMLESS_WITHOUT: &[(&str, &str, &[&str])] = &[
    ("find", "", &["-delete", "-exec", "-ok", "-fprint", "-fls"]),
    ("rg", "", &["--pre", "--hostname-bin"]),
    ("sort", "o", &["--o", "--co"]),
    ("tree", "oR", &[]),
];
const HARMLESS_GIT: &[&str] = &[
    "status",
    "log",
    "diff",
    "show",
    "blame",
    "branch",
    "rev-parse",
    "rev-list",
    "ls-files",
    "ls-tree",
    "describe",
    "shortlog",
    "cat-file",
    "merge-base",
];
const HARMLESS_PREFIXES: &[&str] = &["bash", "sh", "command", "builtin", "timeout", "xargs"];
/// Variables that name a program to run, or change which one is found.
const STEERING_VARIABLES: &[&str] =
    &["PATH", "LD_", "DYLD_", "GIT_", "PAGER", "BASH_ENV", "RIPGREP_"];

pub fn surely_writes_nothing(script: &Script) -> bool {
    script.gap.is_none() && script.commands.iter().all(is_harmless)
}

pub(super) fn is_harmless(command: &Command) -> bool {
    let is_steering =
        |(name, _): &(String, _)| STEERING_VARIABLES.iter().any(|start| name.starts_with(start));
    let is_plain = command.redirects.is_empty()
        && command.prefixes.iter().all(|prefix| HARMLESS_PREFIXES.contains(&prefix.as_str()))
        && !command.assignments.iter().any(is_steering)
        && command
            .words
            .first()
            .is_none_or(|word| word.kind == WordKind::Literal && word.text == command.program());
    is_plain && (HARMLESS.contains(&command.program()) || has_harmless_arguments(command))
}

fn has_harmless_arguments(command: &Command) -> bool {
    let is_computed = command.args().iter().any(|word| word.kind == WordKind::Dynamic);
    if is_computed || command.prefixes.iter().any(|prefix| prefix == "xargs") {
        return false;
    }
    let words: Vec<_> = command.args().iter().map(|word| word.text.as_str()).collect();
    let has_long = |starts: &[&str]| {
        words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    };
    match command.program() {
        "git" => {
            git_subcommand(command)
                .is_some_and(|(subcommand, _)| HARMLESS_GIT.contains(&subcommand))
                && !has_long(&["--output", "--ext-diff", "-c"])
        }
        "sed" => matches!(words[..], ["-n", lines, ref files @ ..]
            if lines.strip_suffix('p').is_some_and(|range| range.chars().all(|c| "0123456789,$".contains(c)))
                && !files.iter().any(|file| file.starts_with('-'))),
        "uniq" => words.iter().all(|word| word.starts_with('-') && word.len() > 1),
        program => HARMLESS_WITHOUT.iter().any(|&(name, short, long)| {
            name == program && !has_short_option(&words, short) && !has_long(long)
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::shell_line::parsed;

    #[track_caller]
    fn check(lines: &[&str], expected: bool) {
        for line in lines {
            assert_eq!(surely_writes_nothing(&parsed(line)), expected, "{line}");
        }
    }

    #[test]
    fn looking_around_needs_no_scan() {
        check(
            &[
                "ls -la && cat a.txt | head -5",
                "cd src; git --no-pager diff HEAD~1 2>/dev/null",
                "find . -name '*.rs' | xargs wc -l | sort -rn | uniq -c",
                "sed -n 10,20p a.rs",
                "echo \"$(pwd)\"",
            ],
            true,
        );
    }

    #[test]
    fn anything_that_might_write_is_scanned() {
        check(
            &[
                "echo a > b",
                "{ ls; } >> log",
                "echo $(touch x)",
                "cat <<E\n$(touch x)\nE",
                "cat <(touch x)",
                "for ((i=0; i<$(touch x; echo 1); i++)); do :; done",
                "[[ -n $(touch x) ]]",
                "./ls",
                "PATH=. ls",
                "ls() { touch x; }; ls",
                "$EDITOR a",
                "find . -delete",
                "find . $ACTION",
                "sort -ro out in",
                "sort --out=x in",
                "uniq in out",
                "sed -n 1p -i a",
                "sed -n '1w out' a",
                "git diff --output=x",
                "git -c core.pager=./x log",
                "git stash",
                "nohup ls",
                "ls | tee x",
                "if then",
            ],
            false,
        );
    }
}
