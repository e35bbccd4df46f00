//! The folders in which a conversation works.
//!
//! A *root* is such a folder: the one in which the client started, a worktree, a folder that the
//! user added or moved to, or a repository in which Claude wrote. Roots can lie inside one another,
//! and a path belongs to the innermost. This module only keeps them, and never reads the disk; the
//! hooks find them.
//!
//! Records name a file by a [`ProjectPath`] whatever its root: relative to the first root if it lies
//! below that, and absolute otherwise. [`Roots::locate`] tells the rest.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Project, ProjectPath};

/// The most roots that a conversation has at once. One that was removed no longer counts.
pub const MAX_ROOTS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    pub folder: Project,
    /// If this is one more work tree of a repository that an earlier root lies in: the folder of
    /// that first work tree which this one mirrors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mirrors: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roots {
    first: Root,
    added: Vec<Root>,
    /// Where `/cd` or a worktree tool last moved the conversation.
    moved_to: Option<Project>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location<'a> {
    /// The path is relative to that root.
    In(&'a Root, ProjectPath),
    Elsewhere(PathBuf),
}

impl Root {
    pub fn new(folder: Project) -> Self {
        Self { folder, mirrors: None }
    }

    pub fn path(&self) -> &Path {
        self.folder.root()
    }
}

impl Roots {
    pub fn new(first: Project) -> Self {
        Self { first: Root::new(first), ..Self::default() }
    }

    pub fn first(&self) -> &Root {
        &self.first
    }

    /// The root that the client now takes for the project. Claude's `cd` does not move it.
    pub fn current(&self) -> &Root {
        self.moved_to.as_ref().and_then(|folder| self.at(folder.root())).unwrap_or(&self.first)
    }

    /// In the order in which they were found. A root stays here after its folder is removed.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Root> {
        std::iter::once(&self.first).chain(&self.added)
    }

    /// The root that is exactly this folder.
    pub fn at(&self, folder: &Path) -> Option<&Root> {
        self.iter().find(|root| root.path() == folder)
    }

    /// The innermost root that holds an absolute, resolved path.
    pub fn around(&self, path: &Path) -> Option<&Root> {
        let holding = self.iter().filter(|root| path.starts_with(root.path()));
        holding.max_by_key(|root| root.path().as_os_str().len())
    }

    pub fn locate(&self, path: &ProjectPath) -> Location<'_> {
        let absolute = self.first.folder.absolute(path);
        match self.around(&absolute) {
            Some(root) => Location::In(root, root.folder.relative(&absolute)),
            None => Location::Elsewhere(absolute),
        }
    }

    /// The same place in the repository's first work tree. Any other path is left as it is.
    pub fn unmirrored(&self, path: &Path) -> PathBuf {
        let mirrored = self.around(path).and_then(|root| {
            Some(root.mirrors.as_ref()?.join(path.strip_prefix(root.path()).ok()?))
        });
        mirrored.map_or_else(|| path.to_owned(), |path| path.components().collect())
    }

    pub fn add(&mut self, root: Root) {
        if self.at(root.path()).is_none() {
            self.added.push(root);
        }
    }

    pub(crate) fn move_to(&mut self, folder: Project) {
        self.moved_to = Some(folder);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots() -> Roots {
        let project = |folder: &str| Project::unresolved(folder.into());
        let mut roots = Roots::new(project("/work/app"));
        for worktree in ["/work/app/trees/job", "/work/exp"] {
            roots.add(Root { folder: project(worktree), mirrors: Some("/work/app".into()) });
        }
        roots.add(Root::new(project("/work/lib")));
        roots
    }

    #[test]
    fn a_path_belongs_to_the_innermost_root() {
        let roots = roots();
        for (recorded, folder, inside) in [
            ("src/a.js", "/work/app", "src/a.js"),
            ("trees/job/src/a.js", "/work/app/trees/job", "src/a.js"),
            ("trees/job2/a.js", "/work/app", "trees/job2/a.js"),
            ("/work/lib/a.js", "/work/lib", "a.js"),
        ] {
            let root = roots.at(Path::new(folder)).unwrap();
            assert_eq!(roots.locate(&recorded.into()), Location::In(root, inside.into()));
        }
        assert_eq!(
            roots.locate(&"/work/library".into()),
            Location::Elsewhere("/work/library".into())
        );
    }

    #[test]
    fn a_worktree_mirrors_the_first_checkout() {
        for (path, expected) in [
            ("/work/exp/src/a.js", "/work/app/src/a.js"),
            ("/work/app/trees/job", "/work/app"),
            ("/work/lib/a.js", "/work/lib/a.js"),
            ("/etc/hosts", "/etc/hosts"),
        ] {
            assert_eq!(roots().unmirrored(Path::new(path)), Path::new(expected));
        }
    }
}
