//! The only code that knows git. Each question is one function, which answers truly or fails: a
//! repository that cannot be read is never taken for one that tracks nothing.
//!
//! A *work tree* is a folder with a `.git` in it. Questions take absolute paths, and go to the
//! nearest work tree, so they hold in submodules, linked worktrees and nested repositories.
//!
//! The `git` program answers all that is about a repository, at the cost of a process, because
//! libgit2 cannot read reftables, SHA-256 objects, or sparse and split indexes. libgit2 does the
//! work that needs only [`bytes`]. A hook may call anything here but what is in [`typed_command`].

pub mod bytes;
mod head;
mod index;
mod lasting;
mod names;
mod objects;
mod program;
mod status;
#[cfg(all(test, unix))]
mod tests;
pub mod typed_command;

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use self::head::{HeadMark, files_between, head};
pub use self::index::IndexStamp;
pub use self::lasting::is_dangling_pointer;
pub use self::names::written_name;
pub use self::objects::{ObjectFormat, ObjectId, object_format};
use self::program::Dialogue;
pub use self::status::{Status, status_without_filters};
use crate::error::{Error, Result};
use crate::sys::{self, Stat};
use crate::workspace::{ProjectPath, real_path};

/// The entry at the top of a work tree that holds its repository, or points to it.
pub const DOT_GIT: &str = ".git";
/// Where a main checkout keeps its HEAD.
pub const HEAD_FILE: &str = ".git/HEAD";

/// The nearest work tree, from this folder up. One that cannot be read counts, and git says why.
pub fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| match folder.join(DOT_GIT).metadata() {
        Ok(found) if found.is_dir() => folder.join(HEAD_FILE).try_exists().unwrap_or(true),
        Ok(found) => found.is_file() && found.len() > 0,
        Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    })
}

/// Whether this very folder is a work tree that `git worktree add` made.
pub fn is_linked_worktree(folder: &Path) -> bool {
    folder.join(DOT_GIT).is_file()
        && git_dir(folder).is_ok_and(|own| own.join("commondir").exists())
}

/// The folder that all the work trees of one repository share, which tells that they belong together.
pub fn shared_dir(work_tree: &Path) -> Result<PathBuf> {
    let own = git_dir(work_tree)?;
    let pointer = own.join("commondir");
    Ok(real_path(&if pointer.exists() { follow(&pointer, "")? } else { own }))
}

/// The main checkout of a linked worktree. Any other work tree has none, nor has a bare repository.
pub fn main_checkout(work_tree: &Path) -> Result<Option<PathBuf>> {
    if !is_linked_worktree(work_tree) {
        return Ok(None);
    }
    let shared = shared_dir(work_tree)?;
    Ok(shared.parent().filter(|folder| root(folder) == Some(folder)).map(Path::to_owned))
}

/// The one linked worktree whose path ends in these folders, which is how git lets one be named.
pub fn worktree_ending_in(work_tree: &Path, ending: &Path) -> Result<Option<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs_err::read_dir(shared_dir(work_tree)?.join("worktrees"))? {
        let mut folder = real_path(&follow(&entry?.path().join("gitdir"), "")?);
        folder.pop();
        if folder.ends_with(ending) {
            found.push(folder);
        }
    }
    Ok(if found.len() == 1 { found.pop() } else { None })
}

/// Answers questions about the files of any number of repositories. It keeps what git has said,
/// failures too, so it is for one scan or one command. Making one costs nothing.
#[derive(Default)]
pub struct Repositories(Mutex<HashMap<PathBuf, Option<Arc<Repository>>>>);

#[derive(Default)]
struct Repository {
    work_tree: PathBuf,
    tracked: Answer<Vec<ProjectPath>>,
    staged: Answer<HashMap<ProjectPath, index::Entry>>,
    staged_changes: Answer<HashMap<ProjectPath, Option<ObjectId>>>,
    reachable: Answer<HashSet<ObjectId>>,
    object_format: Answer<ObjectFormat>,
    check_ignore: Answer<Dialogue>,
    cat_file: Answer<Dialogue>,
}

impl Repositories {
    pub fn were_consulted(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).values().any(Option::is_some)
    }

    /// The repository that holds a folder's entries, and the folder as that repository names it.
    fn of_entries(&self, folder: &Path) -> Option<(Arc<Repository>, ProjectPath)> {
        let mut by_folder = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !by_folder.contains_key(folder) {
            let repository = root(folder).and_then(|work_tree| {
                let new = || Repository { work_tree: work_tree.into(), ..Repository::default() };
                by_folder.entry(work_tree.into()).or_insert_with(|| Some(Arc::new(new()))).clone()
            });
            by_folder.insert(folder.into(), repository);
        }
        let repository = by_folder[folder].clone()?;
        let name = ProjectPath::from_path(folder.strip_prefix(&repository.work_tree).ok()?);
        Some((repository, name))
    }

    /// The same for a file or folder itself. A submodule is an entry of the repository around it.
    fn of(&self, path: &Path) -> Option<(Arc<Repository>, ProjectPath)> {
        let (repository, folder) = self.of_entries(path.parent()?)?;
        Some((repository, folder.join(path.file_name()?.as_encoded_bytes())))
    }
}

type Answer<T> = OnceLock<Result<T, Arc<Error>>>;

fn ask_once<T>(answer: &Answer<T>, ask: impl FnOnce() -> Result<T>) -> Result<&T> {
    answer.get_or_init(|| ask().map_err(Arc::new)).as_ref().map_err(|failure| {
        failure.hint().into_iter().fold(Error::new(Arc::clone(failure)), Error::hinted)
    })
}

/// The work tree's own part of its repository, which for a worktree or a submodule is elsewhere.
fn git_dir(work_tree: &Path) -> Result<PathBuf> {
    let dot_git = work_tree.join(DOT_GIT);
    if dot_git.is_dir() { Ok(dot_git) } else { follow(&dot_git, "gitdir: ") }
}

/// The folder that one of git's pointer files names.
fn follow(pointer: &Path, prefix: &str) -> Result<PathBuf> {
    let text = fs_err::read(pointer)?;
    let target = text.trim_ascii_end().strip_prefix(prefix.as_bytes());
    let target = target.ok_or_else(|| Error::new(format!("{} is damaged", pointer.display())))?;
    Ok(pointer.with_file_name(ProjectPath::new(target).to_path()))
}

/// How a file of git's stands. While that stays the same, so does what git keeps in the file.
fn stamp(work_tree: &Path, file: &str) -> Result<Option<Stat>> {
    Ok(sys::if_present(sys::stat(&git_dir(work_tree)?.join(file)))?)
}
