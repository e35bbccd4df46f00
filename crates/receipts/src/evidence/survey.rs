//! A survey holds the log against the disk, to find the changes to code that no hook saw: the
//! user's, another conversation's, a rewind's, or without Changes a script's.
//!
//! The *suspects* of a root are the files that may have changed. In a repository git names them:
//! what is uncommitted, and what differs between two commits. Elsewhere every file is one. A suspect
//! has changed if its inode has, which no program can hide, unless it holds the bytes that are on
//! record for it.

use std::collections::BTreeSet;
use std::path::Path;
use std::thread;

use jiff::Timestamp;
use notary_core::error::{Error, Result};
use notary_core::git::{self, Status};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::{Language, ProjectPath};

use super::disk::ProjectDisk;
use super::freshness::UnrecordedChange;
use super::ledger::EvidenceLedger;
use crate::record::{FileDigest, Precision, RootSnapshot, Weight};

/// How many entries of a root outside a repository are looked at.
const MAX_ENTRIES: usize = 200_000;
/// How many files' digests a snapshot keeps. The others are judged by their times alone.
const MAX_DIGESTS: usize = 64;

pub(crate) struct DiskSurvey<'a> {
    disk: &'a ProjectDisk,
    ledger: &'a EvidenceLedger,
    root: ProjectPath,
    commit: Option<String>,
    /// Only outside a repository.
    names: Option<FileDigest>,
    /// The suspects that differ from the commit, or that Claude edited.
    uncommitted: BTreeSet<ProjectPath>,
    untracked: BTreeSet<ProjectPath>,
    other_suspects: BTreeSet<ProjectPath>,
}

impl<'a> DiskSurvey<'a> {
    pub fn of(
        disk: &'a ProjectDisk,
        ledger: &'a EvidenceLedger,
        root: &ProjectPath,
    ) -> Result<Self> {
        let edits = ledger.edits.iter().map(|logged| &logged.edit);
        let edited = edits.filter(|edit| edit.root == *root && edit.names_a_file());
        let mut survey = Self {
            disk,
            ledger,
            root: root.clone(),
            commit: None,
            names: None,
            uncommitted: edited.map(|edit| edit.path.clone()).collect(),
            untracked: BTreeSet::new(),
            other_suspects: BTreeSet::new(),
        };
        if let Some((_, snapshot)) = survey.last_snapshot() {
            survey.other_suspects.extend(snapshot.files.iter().map(|(path, _)| path.clone()));
        }
        let folder = disk.project.absolute(root);
        match git::root(&folder).map(|work_tree| survey.ask_git(work_tree)) {
            Some(Ok(())) => {}
            Some(Err(error)) => {
                notary_core::debug!("git names no suspects, so every file is one: {error}");
                survey.walk()?;
            }
            None => survey.walk()?,
        }
        Ok(survey)
    }

    pub fn changes_since(&self, since: Timestamp) -> Vec<UnrecordedChange> {
        let suspects = self.uncommitted.union(&self.other_suspects);
        let mut changes: Vec<_> = suspects.filter_map(|path| self.change_of(path, since)).collect();
        if let Some((at, snapshot)) = self.current_snapshot()
            && changes.is_empty()
            && snapshot.names.zip(self.names).is_some_and(|(then, now)| then != now)
        {
            let (root, at) = (self.root.clone(), at + jiff::SignedDuration::from_nanos(1));
            changes.push(UnrecordedChange { root, path: None, at, weight: Weight::Substantial });
        }
        changes
    }

    pub fn snapshot(&self) -> RootSnapshot {
        let digest = |path: &ProjectPath| Some((path.clone(), self.disk.digest(path)?));
        RootSnapshot {
            root: self.root.clone(),
            commit: self.commit.clone(),
            files: self.uncommitted.iter().filter_map(digest).take(MAX_DIGESTS).collect(),
            names: self.names,
        }
    }

    fn ask_git(&mut self, work_tree: &Path) -> Result<()> {
        // Git says nothing of the files in a submodule or a nested repository.
        let edited: Vec<_> =
            self.uncommitted.iter().map(|it| self.disk.project.absolute(it)).collect();
        let work_trees: BTreeSet<_> =
            edited.iter().filter_map(|it| git::root(it)).chain([work_tree]).collect();
        let (head, statuses) = thread::scope(|scope| {
            let head = scope.spawn(|| git::head(work_tree));
            let statuses: Result<Vec<_>> =
                work_trees.into_iter().map(git::status_without_filters).collect();
            (head.join().expect("asking git does not panic"), statuses)
        });
        for (file, status) in statuses?.into_iter().flatten() {
            if let Some(path) = self.code_path(&file).filter(|_| status != Status::Ignored) {
                if status == Status::Untracked {
                    self.untracked.insert(path.clone());
                }
                self.uncommitted.insert(path);
            }
        }
        self.commit = head?.map(|id| id.to_string());
        let began_on = self.ledger.began.as_ref().filter(|_| self.root == ProjectPath::default());
        let earlier = match self.last_snapshot() {
            Some((_, snapshot)) => snapshot.commit.as_ref(),
            None => began_on.and_then(|(_, commit)| commit.as_ref()),
        };
        if let (Some(earlier), Some(now)) = (earlier, &self.commit)
            && earlier != now
        {
            let files = git::files_between(work_tree, earlier, now)?;
            let paths: Vec<_> = files.iter().filter_map(|file| self.code_path(file)).collect();
            self.other_suspects.extend(paths);
        }
        Ok(())
    }

    fn walk(&mut self) -> Result<()> {
        let mut names = FileDigest::default();
        // No check can have read a folder that cannot be listed.
        for (count, entry) in self.disk.walker(&self.root).build().flatten().enumerate() {
            if count == MAX_ENTRIES {
                let cause = format!("a folder outside git has over {MAX_ENTRIES} files to compare");
                return Err(
                    Error::new(cause).hinted("Start Claude Code in the project's own folder.")
                );
            }
            if entry.file_type().is_some_and(|kind| !kind.is_dir())
                && let Some(path) = self.code_path(entry.path())
            {
                names = names + FileDigest::of(&path, None);
                self.other_suspects.insert(path);
            }
        }
        self.names = Some(names);
        Ok(())
    }

    fn code_path(&self, file: &Path) -> Option<ProjectPath> {
        let path = self.disk.project.relative(file);
        (self.disk.root_of_code(&path).as_ref() == Some(&self.root)).then_some(path)
    }

    fn last_snapshot(&self) -> Option<(Timestamp, &'a RootSnapshot)> {
        let (at, roots) = self.ledger.snapshot.as_ref()?;
        Some((*at, roots.iter().find(|snapshot| snapshot.root == self.root)?))
    }

    /// The last snapshot, if Claude has neither edited nor checked anything since.
    fn current_snapshot(&self) -> Option<(Timestamp, &'a RootSnapshot)> {
        let edits = self.ledger.edits.iter().map(|logged| logged.at);
        let last_work = edits.chain(self.ledger.checks().map(|logged| logged.at)).max();
        self.last_snapshot().filter(|&(at, _)| Some(at) > last_work)
    }

    fn change_of(&self, path: &ProjectPath, since: Timestamp) -> Option<UnrecordedChange> {
        let file = self.disk.project.absolute(path);
        // For a file that is gone, the time is that of the folder which held it.
        let (found, stat) = file.ancestors().find_map(|it| Some((it, sys::stat(it).ok()?)))?;
        let at = Timestamp::from_nanosecond(stat.changed.into()).ok().filter(|at| *at > since)?;
        let (is_gone, is_new) = (found != file, self.untracked.contains(path));
        // The client's sandbox puts empty files in the project, and they change no check.
        let is_empty = stat.size == 0 || stat.kind == EntryKind::Special;
        let last_edit = self.ledger.edits.last_of(path);
        if !is_gone && is_empty && last_edit.is_none() && (is_new || self.commit.is_none()) {
            return None;
        }

        let snapshot =
            self.last_snapshot().filter(|(at, _)| last_edit.is_none_or(|it| it.at < *at));
        let kept = snapshot.and_then(|(_, it)| it.files.iter().find(|(other, _)| other == path));
        let is_on_record = match (kept, last_edit) {
            (Some(&(_, digest)), _) => self.disk.holds(path, digest),
            (None, Some(logged)) => {
                at <= logged.at
                    || (logged.edit.precision == Precision::Exact
                        && self.disk.holds(path, logged.edit.after))
            }
            (None, None) => false,
        };
        if is_on_record {
            return None;
        }
        let is_formatted = self.ledger.formatted_at.is_some_and(|formatted| at <= formatted);
        // A new file of data is most likely some program's output.
        let may_be_output = (is_new || self.commit.is_none())
            && last_edit.is_none()
            && Language::of_source(&path.to_text()).is_none();
        // Other files come and go in the folder, so its time proves little.
        let may_be_old = is_gone && last_edit.is_none() && self.current_snapshot().is_none();
        let weight = if is_formatted || may_be_output || may_be_old {
            Weight::Minor
        } else {
            Weight::Substantial
        };
        Some(UnrecordedChange { root: self.root.clone(), path: Some(path.clone()), at, weight })
    }
}
