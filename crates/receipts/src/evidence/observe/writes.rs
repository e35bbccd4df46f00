//! What a command's words say that it writes. Changes, if it is installed, corrects this.

use notary_core::shell::{Command, Effect};
use notary_core::workspace::ProjectPath;

use crate::evidence::code;
use crate::evidence::disk::ProjectDisk;
use crate::record::{Call, CodeState, FileEdit, Record, Role, Start};

/// More targets than this in one line are not read from the disk.
pub(super) const MAX_TARGETS: usize = 32;

#[rustfmt::skip]
const FORMATTERS: &[&str] = &[
    "fmt", "format", "prettier", "gofmt", "gofumpt", "goimports", "rustfmt", "black", "isort",
    "clang-format",
];
const HARMLESS: &[&str] = &[
    "", "cd", "popd", "echo", "printf", "cat", "head", "tail", "grep", "rg", "ls", "wc", "git",
    "gh", "true", "exit", "rm", "sleep",
];

pub(super) struct Write {
    pub path: ProjectPath,
    pub is_glob: bool,
    pub removes: bool,
}

pub(super) fn plain(command: &Command, disk: &ProjectDisk) -> Vec<Write> {
    let targets = command.targets().into_iter().filter(|target| target.effect != Effect::Touch);
    targets
        .map(|target| Write {
            path: disk.locate(&target.path),
            is_glob: target.is_glob,
            removes: target.effect == Effect::Remove,
        })
        .filter(|write| !write.path.is_outside())
        .collect()
}

/// What an interrupted command, which has no end of its own, has done to its targets.
pub(super) fn so_far(start: &Start, disk: &ProjectDisk) -> Record {
    let (mut step, mut files) = (CodeState::default(), Vec::new());
    for (path, before) in &start.targets {
        if let Some(after) = disk.digest(path).filter(|after| after != before) {
            step = step
                + if code::is_code(path) {
                    CodeState::step(*before, after)
                } else {
                    CodeState::default()
                };
            files.push(FileEdit { path: path.clone(), lines: None, after: Some(after) });
        }
    }
    Record::Called(Call {
        id: start.call.clone(),
        step,
        role: Role::Edits,
        files,
        command: None,
        runs: Vec::new(),
        background: None,
    })
}

/// The step of a command that changes files without naming them. `unique` tells it from all others.
pub(super) fn unnamed(
    command: &Command,
    line: &str,
    unique: impl Fn() -> String,
) -> Option<CodeState> {
    let args: Vec<&str> = command.args().iter().map(|arg| arg.text.as_str()).collect();
    let has = |words: &[&str]| args.iter().any(|arg| words.contains(arg));
    let perhaps = || CodeState::possible_step(&unique());
    let stash = || CodeState::unknown_step("git stash");
    match (command.program(), &args[..]) {
        ("git", ["stash", "pop" | "apply", ..]) => Some(CodeState::default() - stash()),
        ("git", ["stash"] | ["stash", "push" | "save", ..]) => Some(stash()),
        ("git", ["stash", option, ..]) if option.starts_with('-') => Some(stash()),
        ("git", ["checkout" | "switch", ..]) if !has(&["-b", "-B", "-c", "-C", "--"]) => {
            Some(perhaps())
        }
        ("git", ["reset", ..]) if has(&["--hard"]) => Some(perhaps()),
        ("git", ["pull" | "merge" | "rebase" | "cherry-pick" | "revert" | "apply" | "am", ..])
        | ("patch", _) => Some(perhaps()),
        ("sed" | "perl" | "find", _)
            if args.iter().any(|arg| arg.starts_with("-i") && arg.len() < 3 || *arg == "-pi")
                && command.targets().is_empty() =>
        {
            Some(CodeState::unknown_step(&unique()))
        }
        ("python" | "python3" | "node" | "ruby", [] | ["-" | "-c" | "-e", ..]) => {
            ["write_text(", "writeFile", ".write(", ".writelines("]
                .iter()
                .any(|call| line.contains(call))
                .then(perhaps)
        }
        _ => None,
    }
}

pub(super) fn is_formatter(command: &Command) -> bool {
    command
        .words
        .iter()
        .take(4)
        .any(|word| word.text.split([':', '/']).any(|part| FORMATTERS.contains(&part)))
}

/// Whether a command, run after a check, leaves the project's files as they are.
pub(super) fn is_harmless(command: &Command) -> bool {
    command.reads_pipe || HARMLESS.contains(&command.program())
}
