//! Folders go with a rewrite's files: deleted folders come back, and new folders go if empty.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use notary_core::store::shared::changes::{Change, FileState, FolderChange, Step};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::{Project, ProjectPath};

use super::selection::{Restore, is_among};
use super::write_target::{self, Reach, WriteTarget};
use crate::record::FolderMove;
use crate::timeline::Logged;

/// For a folder that has to be made and whose mode no record has.
const USUAL_MODE: u32 = 0o755;
pub(super) const OWNER_MAY_WRITE: u32 = 0o200;

#[derive(Default)]
pub(super) struct FolderGoals {
    /// Each folder's mode before the work that is being undone, or `None` if that work made it.
    earlier: BTreeMap<ProjectPath, Option<u32>>,
    /// The mode that the work left, for each folder whose mode it changed.
    changed_modes: BTreeMap<ProjectPath, u32>,
    /// The folders that are dealt with even if no rewritten file is in them.
    on_their_own: BTreeSet<ProjectPath>,
}

impl FolderGoals {
    /// Without a `scope`, only the folders around the rewritten files count.
    pub fn undoing<'a>(
        steps: impl Iterator<Item = &'a Logged<Step>>,
        scope: Option<&[ProjectPath]>,
    ) -> Self {
        let mut goals = Self::default();
        for step in steps.map(|step| &step.record) {
            for folder in &step.folders {
                let path = folder.path();
                let before = match *folder {
                    FolderChange::Created { .. } => None,
                    FolderChange::Deleted { mode, .. } => Some(mode),
                    FolderChange::ModeChanged { before, after, .. } => {
                        goals.changed_modes.insert(path.clone(), after);
                        Some(before)
                    }
                };
                goals.earlier.entry(path.clone()).or_insert(before);
                if !step.moved_head && scope.is_some_and(|scope| is_among(path, scope)) {
                    goals.on_their_own.insert(path.clone());
                }
            }
        }
        goals
    }

    pub fn reversing(moves: &[FolderMove]) -> Self {
        let real = || moves.iter().filter(|folder| folder.before != folder.after);
        Self {
            earlier: real().map(|folder| (folder.path.clone(), folder.before)).collect(),
            changed_modes: real()
                .filter_map(|it| Some((it.path.clone(), it.before.and(it.after)?)))
                .collect(),
            on_their_own: real().map(|folder| folder.path.clone()).collect(),
        }
    }

    pub fn limit(&mut self, restore: &Restore) {
        self.on_their_own.retain(|path| match self.earlier[path] {
            None => restore.created,
            Some(_) if self.changed_modes.contains_key(path) => restore.modified,
            Some(_) => restore.deleted,
        });
    }

    /// What to do about folders so that `changes` can be made. Sorted, so a parent comes first.
    pub fn moves(&self, project: &Project, changes: &[Change]) -> Vec<FolderMove> {
        let (removals, writes): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.after == FileState::Absent);
        let mut gone: HashSet<_> = removals.iter().map(|change| change.path.clone()).collect();
        let own = self.allowed(project, changes);

        let comes_back = |path: &&ProjectPath| {
            let target = WriteTarget::at(project, path);
            let is_free = target
                .obstacle
                .map_or(target.found.state == FileState::Absent, |(by, _)| gone.contains(&by));
            self.earlier[*path].is_some()
                && !self.changed_modes.contains_key(*path)
                && (is_free || gone.contains(*path))
        };
        let empty_ones: Vec<_> = own.iter().copied().filter(comes_back).collect();
        let around = writes
            .iter()
            .map(|change| &change.path)
            .chain(empty_ones.iter().copied())
            .flat_map(ProjectPath::ancestors);
        let needed: BTreeSet<_> = around.chain(empty_ones.iter().copied().cloned()).collect();

        let emptied = removals
            .iter()
            .flat_map(|change| change.path.ancestors())
            .chain(own.iter().copied().cloned());
        let candidates: BTreeSet<_> = emptied
            .filter(|path| self.earlier.get(path) == Some(&None) && !needed.contains(path))
            .collect();
        let mut moves = Vec::new();
        for path in candidates.into_iter().rev() {
            if let Some(mode) =
                mode_of(project, &path).filter(|_| holds_only(project, &path, &gone))
            {
                gone.insert(path.clone());
                moves.push(FolderMove { path, before: Some(mode), after: None });
            }
        }
        for path in needed.into_iter().filter(|path| mode_of(project, path).is_none()) {
            let mode = self.earlier.get(&path).copied().flatten().unwrap_or(USUAL_MODE);
            moves.push(FolderMove { path, before: None, after: Some(mode) });
        }
        moves.extend(self.modes(project, changes, &moves));
        moves.sort_by(|a, b| a.path.cmp(&b.path));
        moves
    }

    /// The folders of a `.git` come back only along with files of it.
    fn allowed(&self, project: &Project, changes: &[Change]) -> Vec<&ProjectPath> {
        let repositories: HashSet<_> =
            changes.iter().filter_map(|change| write_target::dot_git_of(&change.path)).collect();
        let is_allowed = |path: &&ProjectPath| {
            let git = write_target::dot_git_of(path).is_some_and(|it| repositories.contains(&it));
            write_target::check_path(project, path, Reach { outside: true, git }).is_ok()
        };
        self.on_their_own.iter().filter(is_allowed).collect()
    }

    /// The folders that stay but get their earlier mode, and the read-only ones that have to be
    /// opened up for the while. Both are on record, so that a rollback puts them right too.
    fn modes(
        &self,
        project: &Project,
        changes: &[Change],
        moves: &[FolderMove],
    ) -> Vec<FolderMove> {
        let planned: HashSet<_> = moves.iter().map(|folder| &folder.path).collect();
        let written = changes.iter().map(|change| &change.path).chain(planned.iter().copied());
        let parents: BTreeSet<_> = written.filter_map(|path| path.ancestors().next()).collect();
        let chmodded = self
            .allowed(project, &[])
            .into_iter()
            .filter(|path| self.changed_modes.contains_key(path));
        let candidates: BTreeSet<_> = parents.iter().chain(chmodded).collect();
        let mode_move = |path: &ProjectPath| {
            let now = mode_of(project, path)?;
            let is_as_left =
                self.on_their_own.contains(path) && self.changed_modes.get(path) == Some(&now);
            let wanted =
                self.earlier.get(path).copied().flatten().filter(|_| is_as_left).unwrap_or(now);
            let is_needed = wanted != now || (now & OWNER_MAY_WRITE == 0 && parents.contains(path));
            let path = path.clone();
            is_needed.then_some(FolderMove { path, before: Some(now), after: Some(wanted) })
        };
        candidates
            .into_iter()
            .filter(|path| !planned.contains(path))
            .filter_map(mode_move)
            .collect()
    }
}

/// `None` unless a real folder is there, with no link on the way.
pub(super) fn mode_of(project: &Project, path: &ProjectPath) -> Option<u32> {
    let is_folder =
        WriteTarget::obstacle_at(project, path) == Some((path.clone(), EntryKind::Folder));
    sys::stat(&project.absolute(path)).ok().filter(|_| is_folder).map(|stat| stat.mode)
}

fn holds_only(project: &Project, folder: &ProjectPath, gone: &HashSet<ProjectPath>) -> bool {
    project.absolute(folder).read_dir().is_ok_and(|mut entries| {
        entries
            .all(|entry| entry.is_ok_and(|entry| gone.contains(&project.relative(&entry.path()))))
    })
}
