//! A write target is a path that is to be written, looked at without following any link to it.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use notary_core::git::DOT_GIT;
use notary_core::store::shared::changes::{FileState, Step};
use notary_core::sys::{self, EntryKind, Stat};
use notary_core::workspace::{Project, ProjectPath, real_path};

use super::Refusal;
use crate::copies::LARGEST_FILE;
use crate::copies::disk::Snapshot;
use crate::timeline::Logged;

pub(super) struct WriteTarget {
    pub found: Snapshot,
    /// What would have to go before a file could be there.
    pub obstacle: Option<(ProjectPath, EntryKind)>,
}

/// Where a path may lead, besides into the first root.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub outside: bool,
    /// Into a folder that is spelled exactly `.git`.
    pub git: bool,
}

impl WriteTarget {
    pub fn at(project: &Project, path: &ProjectPath) -> Self {
        match Self::obstacle_at(project, path) {
            None => Self {
                found: Snapshot::take(&project.absolute(path), LARGEST_FILE),
                obstacle: None,
            },
            obstacle => Self { found: FileState::Absent.into(), obstacle },
        }
    }

    pub fn obstacle_at(project: &Project, path: &ProjectPath) -> Option<(ProjectPath, EntryKind)> {
        let absolute = project.absolute(path);
        let mut way: Vec<_> = absolute.ancestors().collect();
        while let Some(step) = way.pop() {
            let stat = sys::stat(step).ok()?;
            if !project.root().starts_with(step)
                && let Some(other) = other_spelling(step, &stat)
            {
                return Some((project.relative(&other), stat.kind));
            }
            if (stat.kind == EntryKind::Folder) == way.is_empty() {
                return Some((project.relative(step), stat.kind));
            }
        }
        None
    }
}

/// Refuses what no record has any business naming. A record can be tampered with.
pub(super) fn check_path(
    project: &Project,
    path: &ProjectPath,
    reach: Reach,
) -> Result<(), Refusal> {
    // Windows and macOS take all of these for `.git`.
    let is_git = |name: &[u8]| {
        let name = String::from_utf8_lossy(name).to_lowercase();
        matches!(
            name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']),
            DOT_GIT | "git~1"
        )
    };
    let is_plain = path.to_path().components().all(|it| {
        matches!(it, Component::Normal(_)) || path.is_outside() && it != Component::ParentDir
    });
    let is_in_store = notary_core::store::home()
        .is_ok_and(|home| project.absolute(path).starts_with(real_path(&home)));
    let is_allowed = is_plain
        && !path.name().is_empty()
        && path.components().all(|name| !is_git(name) || (reach.git && name == DOT_GIT.as_bytes()))
        && !is_in_store
        && (reach.outside || !path.is_outside());
    if is_allowed { Ok(()) } else { Err(Refusal::Forbidden) }
}

/// The outermost `.git` that the path is, or lies in.
pub(super) fn dot_git_of(path: &ProjectPath) -> Option<ProjectPath> {
    [path.clone()]
        .into_iter()
        .chain(path.ancestors())
        .filter(|it| it.name() == DOT_GIT.as_bytes())
        .last()
}

/// Whether the path is in a `.git` that is surely not there, which alone may be brought back.
pub(super) fn is_in_missing_git(project: &Project, path: &ProjectPath) -> bool {
    let stat = dot_git_of(path).map(|dot_git| sys::stat(&project.absolute(&dot_git)));
    matches!(stat, Some(Err(error)) if error.kind() == ErrorKind::NotFound)
}

/// Whether a time from a file's stat is later than the moment at which the step was logged.
pub(super) fn is_after(file_time: i64, step: &Logged<Step>) -> bool {
    i128::from(file_time) > step.at.as_nanosecond()
}

/// On a volume that ignores case: the entry that answers to this path, if it is spelled otherwise.
fn other_spelling(path: &Path, stat: &Stat) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let recased =
        Some(name.to_uppercase()).filter(|it| it != name).unwrap_or_else(|| name.to_lowercase());
    if recased == name || sys::stat(&path.with_file_name(recased)).ok()?.inode != stat.inode {
        return None;
    }
    let entries = path
        .parent()?
        .read_dir()
        .ok()?
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let alike: Vec<_> =
        entries.filter(|entry| entry.to_lowercase() == name.to_lowercase()).collect();
    alike
        .first()
        .filter(|_| !alike.iter().any(|entry| entry == name))
        .map(|entry| path.with_file_name(entry))
}
