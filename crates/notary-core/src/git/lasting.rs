//! What a repository will still have later: what is staged, and what git does not collect as garbage.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bstr::ByteSlice;

use super::index::read_index;
use super::program::{self, git};
use super::{ObjectId, Repositories, Repository, ask_once};
use crate::error::Result;
use crate::workspace::ProjectPath;

impl Repositories {
    /// Whether the repository around `file` holds these bytes in its index, a stash or one of its
    /// newest 1,000 commits. The blob of a dropped stash is held, but not kept.
    pub fn keeps(&self, file: &Path, bytes: &[u8]) -> Result<bool> {
        let Some((repository, _)) = self.of(file) else { return Ok(false) };
        // Listing the objects is slow in a large repository, and this question is not.
        if !self.holds(file, bytes)? {
            return Ok(false);
        }
        let reachable = ask_once(&repository.reachable, || repository.reachable_objects())?;
        Ok(repository.blob_ids(bytes)?.iter().any(|id| reachable.contains(id)))
    }

    /// Whether a change to `file` is staged, and is other than `content`, which is `None` for no file.
    pub fn stages_other_than(
        &self,
        file: &Path,
        content: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Result<bool> {
        let Some((repository, name)) = self.of(file) else { return Ok(false) };
        let changes = ask_once(&repository.staged_changes, || repository.staged_blobs())?;
        let Some(staged) = changes.get(&name) else { return Ok(false) };
        Ok(match (staged, content()) {
            (Some(blob), Some(bytes)) => !repository.blob_ids(&bytes)?.contains(blob),
            (staged, content) => staged.is_some() != content.is_some(),
        })
    }
}

impl Repository {
    fn reachable_objects(&self) -> Result<HashSet<ObjectId>> {
        // `--all` has only the newest stash.
        let words = "rev-list --walk-reflogs --ignore-missing refs/stash --";
        let stashes = program::output(&mut git(&self.work_tree, words), "")?;
        let words = "rev-list --objects --no-object-names --missing=allow-any --max-count=1000 \
                     --all --indexed-objects";
        let mut list = git(&self.work_tree, words);
        list.args(stashes.to_str_lossy().lines());
        read_index(&self.work_tree, &mut list)?.lines().map(ObjectId::parse).collect()
    }

    /// The files whose index entry differs from HEAD, each with its blob unless it is deleted.
    fn staged_blobs(&self) -> Result<HashMap<ProjectPath, Option<ObjectId>>> {
        let words = "diff --cached --raw -z --no-abbrev --no-renames --ignore-submodules";
        let listing = read_index(&self.work_tree, &mut git(&self.work_tree, words))?;
        let mut records = program::records(&listing);
        let mut blobs = HashMap::new();
        // Each heading is `:<old mode> <new mode> <old id> <new id> <status>`.
        while let (Some(heading), Some(name)) = (records.next(), records.next()) {
            let id = heading.split_str(" ").nth(3).filter(|_| !heading.ends_with(b"D"));
            blobs.insert(ProjectPath::new(name), id.map(ObjectId::parse).transpose()?);
        }
        Ok(blobs)
    }
}

/// Whether these bytes, in a `.git` file at this path, would point to a repository that is gone.
/// That is so for a worktree that git has removed.
pub fn is_dangling_pointer(dot_git: &Path, bytes: &[u8]) -> bool {
    let Some(target) = bytes.trim_ascii_end().strip_prefix(b"gitdir: ") else { return false };
    // The folder of the file may be gone too, so `..` is taken by its spelling.
    let target = dot_git.with_file_name(ProjectPath::new(target).to_path());
    !crate::workspace::without_dots(&target).exists()
}
