//! Writing and removing the store's files, any of which a killed process or a user may have removed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::sys;

/// How every temporary file's name starts, so that one left by a killed process can be swept.
pub const TEMPORARY_PREFIX: &str = ".notary-tmp-";

/// Replaces a file of the store in one step, and makes its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stream_atomically(path, |file| file.write_all(bytes))
}

/// The same for content that is better not held in memory at once.
pub fn stream_atomically(
    path: &Path,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let create = || tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder);
    let mut file = create().or_else(|_| sys::create_private_dir(folder).and_then(|()| create()))?;
    produce(&mut file)?;
    file.persist(path)?;
    Ok(())
}

/// Only for a holder of the store's exclusive lock, when no such file can be in use.
pub fn sweep_temporary_files(folder: &Path) -> io::Result<()> {
    let is_temporary = |path: &&PathBuf| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()))
    };
    entries_of(folder)?.iter().filter(is_temporary).try_for_each(|path| remove_if_present(path))
}

/// The paths in a folder that may not exist yet.
pub fn entries_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if_present(fs_err::read_dir(folder))?
        .into_iter()
        .flatten()
        .map(|entry| Ok(entry?.path()))
        .collect()
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    if_present(fs_err::remove_file(path)).map(drop)
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
