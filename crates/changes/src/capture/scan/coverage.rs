//! Which folders a scan leaves out: dependencies and build output, but never a tracked file.

use std::collections::BTreeMap;
use std::path::Path;

use notary_core::error::{Error, Result};
use notary_core::git::Repositories;
use notary_core::text;
use notary_core::workspace::ProjectPath;
use notary_core::workspace::role::{self, FOLDER_MARKERS, FolderRole, Role};

use super::manifest::{Name, Reach};

/// Whether a folder is one that nobody keeps their own work in. `has` looks for a name in it.
pub(super) fn is_dependency(path: &ProjectPath, has: impl Fn(&str) -> bool) -> bool {
    suspect(path).is_some_and(|folder| folder.is_certain)
        || FOLDER_MARKERS.iter().any(|marker| has(marker))
}

/// How much of a folder to cover, where the folder around it is covered in full.
pub(super) fn reach(
    path: &ProjectPath,
    absolute: &Path,
    is_dependency: bool,
    repositories: &Repositories,
) -> Result<Reach> {
    if !is_dependency && !is_suspect(path) {
        return Ok(Reach::All);
    }
    let tracked = tracked(absolute, repositories)?;
    let is_own_work = !is_dependency || tracked != Reach::Only(Vec::new());
    Ok(if is_own_work && !repositories.ignores_folder(absolute)? { Reach::All } else { tracked })
}

/// Whether its name alone puts a folder in doubt.
pub(super) fn is_suspect(path: &ProjectPath) -> bool {
    suspect(path).is_some()
}

pub(super) fn tracked(folder: &Path, repositories: &Repositories) -> Result<Reach> {
    let names = repositories.tracked_names(folder)?;
    Ok(Reach::Only(names.into_iter().map(|name| Name(name.into())).collect()))
}

/// What to tell the user of the folders in which git could not say what it tracks.
pub(super) fn unanswered_gap(folders: &BTreeMap<ProjectPath, Error>) -> Option<String> {
    let (_, why) = folders.iter().find(|(path, _)| is_worth_missing(path))?;
    let folders = text::some_of(folders.keys().filter(|path| is_worth_missing(path)), 3);
    Some(format!("Changes to tracked files in {folders} may be missing, since {why}"))
}

/// Whether to tell the user that an uncovered folder is gone. Nobody misses a cache.
pub(super) fn is_worth_missing(path: &ProjectPath) -> bool {
    role::of_folder(path).is_none_or(|folder| folder.role != Role::Cache)
        && !path.name().ends_with(b"cache")
}

/// Scratch work and snapshots are covered, since nothing makes them again.
fn suspect(path: &ProjectPath) -> Option<FolderRole> {
    role::of_folder(path).filter(|folder| ![Role::Scratch, Role::Generated].contains(&folder.role))
}
