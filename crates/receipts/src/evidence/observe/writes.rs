//! This module guesses from a command line's words what the line wrote, and reads the files that
//! those words name. Changes, if it is installed, corrects the guess.

use notary_core::event::ids::CallId;
use notary_core::shell::{self, Access, Command, Effect, EffectKind, Extent, Target};
use notary_core::workspace::ProjectPath;

use crate::evidence::disk::ProjectDisk;
use crate::evidence::edits::LoggedEdit;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Call, CodeEdit, FileDigest, FileEdit, Precision, Record, Start};

/// More targets than this in one line are not read from the disk.
pub(super) const MAX_TARGETS: usize = 32;
/// What every stash is taken to remove, so that a pop cancels it.
const STASH: &str = "git stash";

pub(super) struct Write {
    pub path: ProjectPath,
    pub is_glob: bool,
    pub removes: bool,
    /// Whether the content comes from git, or from a file that is not code, such as a backup.
    pub restores: bool,
}

/// What one command line wrote.
pub(super) struct LineWrites<'a> {
    ledger: &'a EvidenceLedger,
    disk: &'a ProjectDisk,
    call: &'a CallId,
    /// The named files as they were before the line, where that is known.
    before: &'a [(ProjectPath, FileDigest)],
    is_work_committed: bool,
    pub files: Vec<FileEdit>,
    /// Each edit, with the index of the last command that made it.
    pub edits: Vec<(usize, CodeEdit)>,
    /// The commands that wrote code, whether or not a later one put it back.
    pub writers: Vec<usize>,
}

impl<'a> LineWrites<'a> {
    pub fn new(
        ledger: &'a EvidenceLedger,
        disk: &'a ProjectDisk,
        call: &'a CallId,
        start: Option<&'a Start>,
    ) -> Self {
        let before = start.map_or(&[][..], |start| &start.targets);
        Self {
            ledger,
            disk,
            call,
            before,
            is_work_committed: start.is_some_and(|start| start.is_work_committed),
            files: Vec::new(),
            edits: Vec::new(),
            writers: Vec::new(),
        }
    }

    pub fn add_named(&mut self, index: usize, Write { path, is_glob, removes, restores }: Write) {
        let root = self.disk.root_of_code(&path);
        if root.is_some() {
            self.writers.push(index);
        }
        if self.files.iter().any(|file| file.path == path) {
            let own = self.edits.iter_mut().filter(|(_, edit)| edit.path == path);
            return own.for_each(|(writer, _)| *writer = index);
        }
        let (before, after) = match self.before.iter().find(|(target, _)| *target == path) {
            Some(&(_, before)) => (Some(before), self.disk.digest(&path)),
            None => {
                (self.ledger.edits.last_digest(&path), removes.then(|| FileDigest::of(&path, None)))
            }
        };
        if (before.is_some() && before == after) || self.files.len() == shell::MAX_COMMANDS {
            return;
        }
        if let Some(root) = root {
            let unknown = CodeEdit::unknown(&root, &path, self.call.as_str());
            let edit = match (before, after) {
                (Some(before), Some(after)) => {
                    CodeEdit { before, after, precision: Precision::Exact, ..unknown }
                }
                // A folder, or a file with no extension, is as likely to be a product of the build.
                _ if !path.name().iter().skip(1).any(|&byte| byte == b'.') => {
                    unknown.minor_if(true)
                }
                _ if is_glob => unknown,
                (_, after) => CodeEdit {
                    after: after.unwrap_or(unknown.after),
                    precision: if restores { Precision::Restored } else { Precision::File },
                    ..unknown
                },
            };
            self.edits.push((index, edit));
        }
        self.files.push(FileEdit { before, after, ..FileEdit::new(path) });
    }

    /// Adds what a command changes without naming the files.
    pub fn add_unnamed(&mut self, index: usize, command: &Command, effect: &Effect, line: &str) {
        self.is_work_committed &= command.git().is_none_or(|git| git.subcommand != "reset");
        if effect.kind.spares_source() {
            return;
        }
        let root = match &effect.dir {
            Some(dir) => self.disk.root_of_folder(dir),
            None => Some(ProjectPath::default()),
        };
        let Some(root) = root else { return };
        let unknown = || CodeEdit::unknown(&root, &root, &format!("{} {index}", self.call));
        let stash = || CodeEdit::unknown(&root, &root, STASH);
        let edit = match effect.kind {
            EffectKind::Commits => return self.is_work_committed = true,
            EffectKind::Stashes => {
                let takes_work = self.stashes_claudes_work(effect);
                let spares_work = self.is_work_committed || !takes_work;
                CodeEdit { spares_work, ..stash().minor_if(!takes_work) }
            }
            EffectKind::Unstashes => {
                let earlier = self.ledger.edits.iter().map(|logged| &logged.edit);
                let mut all = earlier.chain(self.edits.iter().map(|(_, edit)| edit));
                let pushed = all.rfind(|edit| edit.after == stash().after);
                pushed.cloned().unwrap_or_else(|| stash().minor_if(true)).reversed()
            }
            EffectKind::MovesHead => CodeEdit { is_by_git: true, ..unknown().minor_if(true) },
            EffectKind::Patches => unknown().minor_if(true),
            EffectKind::DiscardsGitWork
                if effect.targets.iter().any(|it| it.extent == Extent::UncommittedInRepository) =>
            {
                unknown().minor_if(true)
            }
            // A computed redirect is mostly a log, but `sed -i` on computed names is an edit.
            EffectKind::Writes
                if ["sed", "perl", "find"].contains(&command.program())
                    && !effect.targets.iter().any(Target::is_plain) =>
            {
                unknown()
            }
            EffectKind::Unknown if writes_inline(command, line) => unknown().minor_if(true),
            _ => return,
        };
        self.writers.push(index);
        self.edits.push((index, edit));
    }

    fn stashes_claudes_work(&self, effect: &Effect) -> bool {
        let is_taken = |edit: &CodeEdit| {
            effect.targets.iter().any(|target| {
                target.extent == Extent::UncommittedInRepository
                    || edit.path.is_within(&self.disk.locate(&target.path))
            })
        };
        let mut edits = self.ledger.edits.iter().map(|logged| &logged.edit);
        edits.any(|edit| edit.is_substantial_work() && edit.names_a_file() && is_taken(edit))
    }
}

/// Whether HEAD holds a version of a file that Claude wrote in its last turn of work.
pub(super) fn is_work_committed(ledger: &EvidenceLedger, disk: &ProjectDisk) -> bool {
    let turn = ledger.edits.last_substantial().map(|logged| logged.turn);
    let is_work = |it: &LoggedEdit| {
        Some(it.turn) == turn && it.edit.is_substantial_work() && it.edit.names_a_file()
    };
    ledger.edits.net(is_work).iter().take(MAX_TARGETS).any(|net| {
        let CodeEdit { path, before, .. } = &net.first.edit;
        let mut versions = ledger.edits.iter().filter(|it| is_work(it) && it.edit.path == *path);
        disk.committed_digests(path).is_some_and(|committed| {
            !committed.contains(before) && versions.any(|it| committed.contains(&it.edit.after))
        })
    })
}

/// The files in a root that a command names for it to write or remove.
pub(super) fn named(effect: &Effect, disk: &ProjectDisk) -> Vec<Write> {
    let is_restored = |target: &Target| {
        effect.kind == EffectKind::DiscardsGitWork && target.extent == Extent::Uncommitted
    };
    let changes_contents = |target: &&Target| {
        (target.is_plain() || is_restored(target))
            && matches!(target.access, Access::Write | Access::Remove)
    };
    let write = |target: &Target| Write {
        path: disk.locate(&target.path),
        is_glob: target.is_glob,
        removes: target.access == Access::Remove,
        restores: effect.kind == EffectKind::DiscardsGitWork
            || target
                .source
                .as_ref()
                .is_some_and(|it| disk.root_of_code(&disk.locate(it)).is_none()),
    };
    let writes = effect.targets.iter().filter(changes_contents).map(write);
    writes.filter(|write| disk.root_of(&write.path).is_some()).collect()
}

/// What an interrupted command, which has no end of its own, has done to its targets.
pub(super) fn so_far(start: &Start, ledger: &EvidenceLedger, disk: &ProjectDisk) -> Record {
    let mut written = LineWrites::new(ledger, disk, &start.call, Some(start));
    for (path, _) in &start.targets {
        written.add_named(
            0,
            Write { path: path.clone(), is_glob: false, removes: false, restores: false },
        );
    }
    let edits = written.edits.into_iter().map(|(_, edit)| edit).collect();
    Record::Called(Call { edits, files: written.files, ..Call::new(&start.call) })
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
