//! What a command's words say that it writes. Changes, if it is installed, corrects this.

use notary_core::shell::{Access, Command, Effect, EffectKind, Extent, Target};
use notary_core::workspace::ProjectPath;

use crate::evidence::disk::ProjectDisk;
use crate::record::{Call, CodeState, FileEdit, Record, Role, Start};

/// More targets than this in one line are not read from the disk.
pub(super) const MAX_TARGETS: usize = 32;

pub(super) struct Write {
    pub path: ProjectPath,
    pub is_glob: bool,
    pub removes: bool,
}

pub(super) fn plain(effect: &Effect, disk: &ProjectDisk) -> Vec<Write> {
    let changes_contents =
        |target: &&Target| matches!(target.access, Access::Write | Access::Remove);
    let targets = effect.targets.iter().filter(|target| target.is_plain()).filter(changes_contents);
    targets
        .map(|target| Write {
            path: disk.locate(&target.path),
            is_glob: target.is_glob,
            removes: target.access == Access::Remove,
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
                + if disk.is_code(path) {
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
    effect: &Effect,
    line: &str,
    unique: impl Fn() -> String,
) -> Option<CodeState> {
    let perhaps = || CodeState::possible_step(&unique());
    let stash = || CodeState::unknown_step("git stash");
    let reaches =
        |is_such: fn(&Extent) -> bool| effect.targets.iter().any(|it| is_such(&it.extent));
    match effect.kind {
        EffectKind::Stashes => Some(stash()),
        EffectKind::Unstashes => Some(CodeState::default() - stash()),
        EffectKind::MovesHead | EffectKind::Patches => Some(perhaps()),
        EffectKind::DiscardsGitWork if reaches(|it| *it == Extent::UncommittedInRepository) => {
            Some(perhaps())
        }
        // A computed redirect is mostly a log, but `sed -i` on computed names is an edit.
        EffectKind::Writes if ["sed", "perl", "find"].contains(&command.program()) => {
            let is_unnamed = !effect.targets.iter().any(Target::is_plain);
            is_unnamed.then(|| CodeState::unknown_step(&unique()))
        }
        EffectKind::Unknown if writes_inline(command, line) => Some(perhaps()),
        _ => None,
    }
}

/// Whether a program that is typed into the line itself writes files.
fn writes_inline(command: &Command, line: &str) -> bool {
    let is_inline =
        command.args().first().is_none_or(|arg| ["-", "-c", "-e"].contains(&&*arg.text));
    ["python", "python3", "node", "ruby"].contains(&command.program())
        && is_inline
        && ["write_text(", "writeFile", ".write(", ".writelines("]
            .iter()
            .any(|call| line.contains(call))
}

/// Whether a command, run after a check, changes no code but what its targets name.
pub(super) fn is_harmless(command: &Command, effect: &Effect) -> bool {
    use EffectKind::{Commits, LeavesFiles, Reads, Removes};
    command.reads_pipe || matches!(effect.kind, Reads | LeavesFiles | Commits | Removes)
}
