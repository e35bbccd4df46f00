//! Reading the user's repository. Nothing here takes a lock, refreshes the index, writes an object
//! or runs a filter.
//!
//! Starting libgit2 costs milliseconds, so what hooks need often is read from the files themselves.

use std::path::{Path, PathBuf};

use git2::Repository;

use crate::error::{Error, Result};
use crate::workspace::{Project, ProjectPath, real_path};

/// The nearest folder, from this one up, that is a repository's work tree.
pub fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The repository's own folder, which for a worktree or a submodule is elsewhere.
pub fn git_dir(work_tree: &Path) -> PathBuf {
    let dot_git = work_tree.join(".git");
    let pointer = fs_err::read_to_string(&dot_git).unwrap_or_default();
    pointer.strip_prefix("gitdir: ").map_or(dot_git, |path| work_tree.join(path.trim_end()))
}

/// The commit that the repository around `folder` is on, if there is one.
pub fn head(folder: &Path) -> Option<String> {
    let git_dir = git_dir(root(folder)?);
    let read = |path: PathBuf| Some(fs_err::read_to_string(path).ok()?.trim_end().to_owned());
    let head = read(git_dir.join("HEAD"))?;
    let Some(branch) = head.strip_prefix("ref: ") else { return Some(head) };
    let shared = git_dir.join(read(git_dir.join("commondir")).unwrap_or_default());
    read(shared.join(branch)).or_else(|| {
        let packed = read(shared.join("packed-refs"))?;
        packed
            .lines()
            .find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(' ')?.to_owned()))
    })
}

/// The repository around a project, which may be one of its subfolders.
pub struct Git {
    repository: Repository,
    work_tree: PathBuf,
    project: Project,
}

impl Git {
    /// `None` outside a repository.
    pub fn around(project: &Project) -> Result<Option<Self>> {
        let Some(work_tree) = root(project.root()) else { return Ok(None) };
        let repository = Repository::open(work_tree)?;
        Ok(Some(Self { repository, work_tree: real_path(work_tree), project: project.clone() }))
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// One of git's paths, as the project names it.
    pub fn project_path(&self, in_repository: &[u8]) -> ProjectPath {
        self.project.relative(&self.work_tree.join(ProjectPath::new(in_repository).to_path()))
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::new(format!("git: {}", error.message()))
    }
}
