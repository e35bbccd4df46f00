//! Questions for which git reads the work tree, and so runs the repository's filters, such as LFS.
//! They are for commands that the user types. No hook may ask them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::index::read_index;
use super::program::{self, git};
use super::{ObjectId, Status, head, status};
use crate::error::{Error, Result};

/// What is staged, unstaged or untracked, as `git status` has it, with both sides of a rename.
/// With a `base`, what is staged is held against that commit instead of HEAD.
pub fn changed_files(work_tree: &Path, base: Option<ObjectId>) -> Result<BTreeSet<PathBuf>> {
    let mut changed = status::parse(work_tree, &mut git(work_tree, status::WORDS))?;
    changed.retain(|_, status| base.is_none() || *status != Status::Staged);
    let mut files: BTreeSet<_> = changed.into_keys().collect();
    if let Some(base) = base {
        let words = format!("diff-index --cached -z --name-only --no-renames {base} --");
        let staged = read_index(work_tree, &mut git(work_tree, &words))?;
        files.extend(program::records(&staged).map(|name| program::absolute(work_tree, name)));
    }
    Ok(files)
}

/// Where HEAD left a branch or commit, so that what others have added to that since does not count.
pub fn fork_point(work_tree: &Path, revision: &str) -> Result<ObjectId> {
    let base = head::commit(work_tree, revision)?.ok_or_else(|| {
        Error::new(format!("git knows no commit `{revision}`"))
            .hinted("Fetch it first. In CI, a branch is often origin/<name>.")
    })?;
    let mut command = git(work_tree, &format!("merge-base {base} HEAD"));
    let fork = program::output_if_found(&mut command, "")?.ok_or_else(|| {
        Error::new(format!("`{revision}` and HEAD share no history"))
            .hinted("If this is a shallow clone, run `git fetch --unshallow`.")
    })?;
    ObjectId::parse(&fork)
}
