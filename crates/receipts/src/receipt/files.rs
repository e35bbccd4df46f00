//! This module says what became of a receipt's files: the kind of each change, and its net lines.
//!
//! No log holds a file's content, only digests. So the two versions are looked for where they may
//! still be, on the disk and in the commits that the turns began on, and are known by their digests.

use std::collections::BTreeMap;

use notary_core::event::ids::SessionId;
use notary_core::store::shared::changes::Public;
use notary_core::store::{Bookmark, SiblingEntry};
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use super::Receipt;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::observe::count_lines;
use crate::record::{FileDigest, FileEdit};

/// Past this many files, lines are counted only where an edit tool told them.
const MAX_COMPARED: usize = 500;

#[derive(Clone, Default)]
pub(crate) struct File {
    /// Added and removed, over `edits` edits. `None` if they are not known.
    pub lines: Option<(usize, usize)>,
    /// How many edits the lines add up. With one, they are net.
    pub edits: usize,
    /// As it was when Claude stopped.
    pub left: Option<FileDigest>,
    before: Option<FileDigest>,
    after: Option<FileDigest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FileChange {
    Created,
    Modified,
    Deleted,
    /// It was created or modified.
    Written,
}

/// The log of Changes, which also knows the files that no command names.
pub(crate) struct ChangesLog(Vec<SiblingEntry<Public>>);

impl ChangesLog {
    pub fn of(session: &SessionId) -> Self {
        Self(Bookmark::default().news(session).map(|news| news.entries).unwrap_or_default())
    }
}

impl File {
    pub(super) fn add(&mut self, edit: &FileEdit) {
        if self.edits == 0 {
            (self.before, self.lines) = (edit.before, Some((0, 0)));
        }
        self.lines = self.lines.zip(edit.lines).map(|(sum, more)| (sum.0 + more.0, sum.1 + more.1));
        self.after = edit.after;
        self.edits += 1;
    }

    pub fn change(&self, path: &ProjectPath) -> FileChange {
        let absent = FileDigest::of(path, None);
        match self.before {
            _ if self.after == Some(absent) => FileChange::Deleted,
            Some(before) if before == absent => FileChange::Created,
            Some(_) => FileChange::Modified,
            // Only an edit of a file that was there has lines without the whole of its text.
            None if self.lines.is_some() => FileChange::Modified,
            None => FileChange::Written,
        }
    }
}

impl Receipt {
    /// Takes in what Changes saw, drops the files that are as they were, and counts net lines.
    pub fn measure(&mut self, changes: &ChangesLog, disk: &ProjectDisk) {
        for (path, seen) in self.seen_by(changes) {
            let file = self.files.entry(path).or_default();
            // A command changed it too, in a way that its words did not show.
            if seen.edits > file.edits {
                file.lines = None;
            }
            (file.before, file.after) = (seen.before.or(file.before), seen.after);
        }
        self.files.retain(|_, file| file.before.is_none() || file.before != file.after);

        let commits: Vec<&str> = self
            .commit
            .iter()
            .chain(&self.later_commits)
            .map(String::as_str)
            .chain(["HEAD"])
            .collect();
        let inexact = self.files.iter_mut().filter(|(_, it)| it.lines.is_none() || it.edits > 1);
        for (path, file) in inexact.take(MAX_COMPARED) {
            let text = |digest: Option<FileDigest>| disk.text_with(path, digest?, &commits);
            if let Some(old) = text(file.before)
                && let Some(new) = text(file.after)
            {
                (file.lines, file.edits) = (Some(count_lines(&old, &new)), 1);
            }
        }
    }

    fn seen_by(&self, changes: &ChangesLog) -> BTreeMap<ProjectPath, File> {
        let mut files: BTreeMap<ProjectPath, File> = BTreeMap::new();
        let is_during = |at| at >= self.began_at && self.ended_at.is_none_or(|end| at < end);
        for entry in changes.0.iter().filter(|entry| is_during(entry.at)) {
            let changes = match &entry.record {
                Public::Step(step) => &step.changes,
                // A turn's receipt says what Claude did, whatever the user undid afterwards.
                Public::Rewrite(rewrite) if self.is_whole => &rewrite.changes,
                Public::Rewrite(_) => continue,
            };
            for change in changes.iter().filter(|change| !change.by_git) {
                let path = &change.path;
                let [before, after] = [change.before, change.after]
                    .map(|state| state.is_known().then(|| FileDigest::of_hash(path, state.hash())));
                let edit = FileEdit { before, after, ..FileEdit::new(path.clone()) };
                files.entry(path.clone()).or_default().add(&edit);
            }
        }
        files
    }
}
