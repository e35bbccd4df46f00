//! Where HEAD is, and which files git rewrote in moving it.
//!
//! The reflog tells a checkout from a commit, which the commits' ids alone cannot. In a repository
//! that keeps none, no move is seen.

use std::collections::BTreeSet;
use std::fmt::Write;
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
    differing_files(work_tree, &format!("{to} {from}\n"))
}

/// `pairs` has the ids of two commits on each line, or of a first commit alone.
fn differing_files(work_tree: &Path, pairs: &str) -> Result<BTreeSet<PathBuf>> {
    let words = "diff-tree --stdin --root -r -z --name-only --no-commit-id --no-renames";
    let names = program::output(&mut git(work_tree, words), pairs)?;
    Ok(program::records(&names).map(|name| program::absolute(work_tree, name)).collect())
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

    /// The files that differ between the commits that HEAD has jumped between since the mark.
    pub fn files_moved_over(&self) -> Result<BTreeSet<PathBuf>> {
        self.files_of_entries(|reason| !reason.starts_with(b"commit"))
    }

    /// The files that the commits made here since the mark took in. A merge takes in others' work
    /// by design, and does not count.
    pub fn files_committed(&self) -> Result<BTreeSet<PathBuf>> {
        self.files_of_entries(|reason| {
            reason.starts_with(b"commit") && !reason.starts_with(b"commit (merge)")
        })
    }

    fn files_of_entries(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<BTreeSet<PathBuf>> {
        if reflog_stamps(&self.work_tree)? == self.stamps {
            return Ok(BTreeSet::new());
        }
        let reflog = reflog(&self.work_tree)?;
        let oldest_first = reflog.lines().rev().filter_map(|line| line.split_once_str(" "));
        let (mut pairs, mut previous) = (String::new(), None::<&[u8]>);
        for (index, (to, reason)) in oldest_first.enumerate() {
            if index >= self.entries && is_wanted(reason) {
                if let Some(from) = previous.filter(|from| *from != to) {
                    _ = writeln!(pairs, "{} {}", to.as_bstr(), from.as_bstr());
                } else if previous.is_none() && reason.starts_with(b"commit") {
                    _ = writeln!(pairs, "{}", to.as_bstr());
                }
            }
            previous = Some(to);
        }
        differing_files(&self.work_tree, &pairs)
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
