//! Where HEAD is, and which files git rewrote in moving it.
//!
//! The reflog tells a checkout from a commit, which the commits' ids alone cannot. In a repository
//! that keeps none, no move is seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::program::{self, git};
use super::{ObjectId, root, stamp};
use crate::error::Result;
use crate::sys::Stat;

/// The commit that is checked out. There is none outside a repository, or before its first.
pub fn head(folder: &Path) -> Result<Option<ObjectId>> {
    root(folder).map_or(Ok(None), |work_tree| commit(work_tree, "HEAD"))
}

/// The commit that a branch, a tag or any other revision names.
pub(super) fn commit(work_tree: &Path, revision: &str) -> Result<Option<ObjectId>> {
    let mut command = git(work_tree, "rev-parse --quiet --verify --end-of-options");
    let id = program::output_if_found(command.arg(format!("{revision}^{{commit}}")), "")?;
    id.as_deref().map(ObjectId::parse).transpose()
}

/// The files that differ between two commits, which are given by their ids.
pub fn files_between(work_tree: &Path, from: &str, to: &str) -> Result<BTreeSet<PathBuf>> {
    Ok(touched_files(work_tree, &format!("{to} {from}\n"))?.into_keys().collect())
}

/// The files that differ in any of the pairs, each with whether it ends up unlike it began. `pairs`
/// has the ids of a commit and of the one before it on each line, or of a first commit alone.
fn touched_files(work_tree: &Path, pairs: &str) -> Result<BTreeMap<PathBuf, bool>> {
    if pairs.is_empty() {
        return Ok(BTreeMap::new());
    }
    let words = "diff-tree --stdin --root -r -z --raw --no-commit-id --no-renames";
    let output = program::output(&mut git(work_tree, words), pairs)?;
    let mut records = program::records(&output);
    let mut ends = BTreeMap::new();
    while let (Some(sides), Some(name)) = (records.next(), records.next()) {
        let sides: Vec<_> = sides.trim_start_with(|c| c == ':').split_str(" ").collect();
        if let [old_mode, new_mode, old_id, new_id, ..] = sides[..] {
            let (old, new) = ((old_mode, old_id), (new_mode, new_id));
            ends.entry(program::absolute(work_tree, name)).or_insert((old, new)).1 = new;
        }
    }
    Ok(ends.into_iter().map(|(file, (first, last))| (file, first != last)).collect())
}

/// One entry of the reflog that took HEAD to another commit.
struct Move {
    /// A line for `touched_files`.
    pair: String,
    is_commit: bool,
}

fn pairs(moves: &[Move], are_commits: bool) -> String {
    moves.iter().filter(|it| it.is_commit == are_commits).map(|it| it.pair.as_str()).collect()
}

/// The end of HEAD's reflog at some moment. Git is asked only once the reflog's files have changed,
/// so a command that leaves HEAD alone costs no process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadMark {
    work_tree: PathBuf,
    stamps: [Option<Stat>; 2],
    entries: usize,
}

impl HeadMark {
    /// `None` outside a repository. An `earlier` mark that still holds spares the process.
    pub fn now(folder: &Path, earlier: Option<&Self>) -> Result<Option<Self>> {
        let Some(work_tree) = root(folder) else { return Ok(None) };
        let stamps = reflog_stamps(work_tree)?;
        let entries = match earlier {
            Some(mark) if mark.work_tree == work_tree && mark.stamps == stamps => mark.entries,
            _ => reflog(work_tree)?.lines().count(),
        };
        Ok(Some(Self { work_tree: work_tree.to_owned(), stamps, entries }))
    }

    /// The files that HEAD's jumps since the mark have left different. One that went there and back
    /// does not count, and nor does one that was committed after the last jump.
    pub fn files_moved_over(&self) -> Result<BTreeSet<PathBuf>> {
        let moves = self.moves()?;
        let Some(last_jump) = moves.iter().rposition(|it| !it.is_commit) else {
            return Ok(BTreeSet::new());
        };
        let committed = touched_files(&self.work_tree, &pairs(&moves[last_jump..], true))?;
        let mut jumped = touched_files(&self.work_tree, &pairs(&moves, false))?;
        jumped.retain(|file, is_different| *is_different && !committed.contains_key(file));
        Ok(jumped.into_keys().collect())
    }

    /// The files that the commits made here since the mark took in.
    pub fn files_committed(&self) -> Result<BTreeSet<PathBuf>> {
        Ok(touched_files(&self.work_tree, &pairs(&self.moves()?, true))?.into_keys().collect())
    }

    /// Oldest first. Committing a merge takes in others' work by design, and is left out.
    fn moves(&self) -> Result<Vec<Move>> {
        if reflog_stamps(&self.work_tree)? == self.stamps {
            return Ok(Vec::new());
        }
        let reflog = reflog(&self.work_tree)?;
        let oldest_first = reflog.lines().rev().filter_map(|line| line.split_once_str(" "));
        let (mut moves, mut previous) = (Vec::new(), None::<&[u8]>);
        for (index, (to, reason)) in oldest_first.enumerate() {
            let is_commit = reason.starts_with(b"commit");
            let pair = match previous.replace(to) {
                _ if index < self.entries || reason.starts_with(b"commit (merge)") => continue,
                Some(from) if from != to => format!("{} {}\n", to.as_bstr(), from.as_bstr()),
                None if is_commit => format!("{}\n", to.as_bstr()),
                _ => continue,
            };
            moves.push(Move { pair, is_commit });
        }
        Ok(moves)
    }
}

/// A reflog is a file of its own, or a part of the reftables.
fn reflog_stamps(work_tree: &Path) -> Result<[Option<Stat>; 2]> {
    Ok([stamp(work_tree, "logs/HEAD")?, stamp(work_tree, "reftable/tables.list")?])
}

/// A line for each entry, newest first: where HEAD went, and why.
fn reflog(work_tree: &Path) -> Result<Vec<u8>> {
    let words =
        "log --walk-reflogs --no-show-signature --ignore-missing --format=%H%x20%gs HEAD --";
    program::output(&mut git(work_tree, words), "")
}
