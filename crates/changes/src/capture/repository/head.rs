//! Whether a command moved HEAD, and which files git rewrote in doing so.
//!
//! The reflog tells a checkout from a commit, which the commit ids alone cannot.

use std::collections::HashSet;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::{Oid, Repository};
use notary_core::git;
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize};

/// The end of a repository's reflog, at some moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeadMark {
    work_tree: PathBuf,
    length: u64,
}

impl HeadMark {
    pub fn now(folder: &Path) -> Option<Self> {
        let work_tree = git::root(folder)?;
        Some(Self {
            length: reflog(work_tree).metadata().ok()?.len(),
            work_tree: work_tree.to_owned(),
        })
    }

    /// The files that differ between the commits that HEAD has jumped between since.
    pub fn files_moved_over(&self, project: &Project) -> HashSet<ProjectPath> {
        let jumps = self.jumps().unwrap_or_default();
        let Some(repository) = jumps.first().and_then(|_| Repository::open(&self.work_tree).ok())
        else {
            return HashSet::new();
        };
        let tree = |commit| repository.find_commit(commit).and_then(|commit| commit.tree()).ok();
        let mut paths = HashSet::new();
        for (from, to) in jumps {
            let Ok(diff) =
                repository.diff_tree_to_tree(tree(from).as_ref(), tree(to).as_ref(), None)
            else {
                continue;
            };
            let changed = diff
                .deltas()
                .filter_map(|delta| delta.new_file().path().map(|path| self.work_tree.join(path)));
            paths.extend(changed.map(|path| project.relative(&path)));
        }
        paths
    }

    fn jumps(&self) -> Option<Vec<(Oid, Oid)>> {
        let mut file = fs_err::File::open(reflog(&self.work_tree)).ok()?;
        let mut added = Vec::new();
        file.seek(SeekFrom::Start(self.length)).and_then(|_| file.read_to_end(&mut added)).ok()?;
        let jump = |line: &[u8]| {
            let mut ids = line.fields().map(|id| id.to_str().ok()?.parse::<Oid>().ok());
            let (from, to) = (ids.next()??, ids.next()??);
            (from != to && !line.contains_str("\tcommit")).then_some((from, to))
        };
        Some(added.lines().filter_map(jump).collect())
    }
}

fn reflog(work_tree: &Path) -> PathBuf {
    git::git_dir(work_tree).join("logs/HEAD")
}
