//! Format 1 kept its copies in `copies` and its working state in `projects`. Nothing is moved out
//! of them but a broken revert's intent: the copies expire with their logs, and the rest is a cache.
//!
//! A conversation that was open during an update goes on with the older Changes, whose manifests
//! this version does not read. While those are in use, any copy of format 1 may be needed.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use notary_core::store::Store;
use notary_core::sys;

use super::stamp;
use crate::context::ProjectFolder;

const IN_USE_FOR: Duration = Duration::from_secs(24 * 60 * 60);

pub fn is_due(store: &Store) -> io::Result<bool> {
    Ok(folders(store)?.iter().any(|folder| !is_in_use(folder) || folder.intent().exists()))
}

/// Deletes the working state that is not in use, or all of it: its owner would then scan again.
/// Returns whether none is left. It needs the store's lock, exclusively.
pub fn retire(store: &Store, even_in_use: bool) -> io::Result<bool> {
    let mut is_retired = true;
    for folder in folders(store)? {
        let name = folder.path().file_name().unwrap_or_default();
        let successor = ProjectFolder(ProjectFolder::parent(store).join(name));
        if folder.intent().exists() && !successor.intent().exists() {
            sys::create_private_dir(successor.path())?;
            fs_err::rename(folder.intent(), successor.intent())?;
        }
        if even_in_use || !is_in_use(&folder) {
            fs_err::remove_dir_all(folder.path())?;
        } else {
            is_retired = false;
        }
    }
    Ok(is_retired)
}

fn folders(store: &Store) -> io::Result<Vec<ProjectFolder>> {
    let mut paths: Vec<PathBuf> = sys::entries_of(&store.root().join("projects"))?;
    paths.retain(|path| path.is_dir());
    Ok(paths.into_iter().map(ProjectFolder).collect())
}

fn is_in_use(folder: &ProjectFolder) -> bool {
    stamp::age(folder.path()).min(stamp::age(&folder.activity())) < IN_USE_FOR
}
