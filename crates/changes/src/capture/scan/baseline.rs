//! The baseline is a project's first scan. A pin is the manifest that one call started from.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use notary_core::error::Result;
use notary_core::store::{Lock, Store};
use notary_core::sys;
use notary_core::workspace::is_home_or_above;

use super::Manifest;
use crate::context::{ProjectContext, ProjectFolder};

const TIME: Duration = Duration::from_secs(10 * 60);
/// How long a writing command waits for the baseline.
const PATIENCE: Duration = Duration::from_secs(5);

/// Why shell commands in this project cannot be watched, if they cannot.
pub fn obstacle(context: &ProjectContext) -> Option<String> {
    if is_home_or_above(context.project.root()) {
        return Some(
            "the project is a home or root folder, where only edit tools are recorded".to_owned(),
        );
    }
    fs_err::read_to_string(context.folder.baseline_failure()).ok()
}

/// Whether the project has no baseline. Call this without the project's lock.
pub fn is_missing(context: &ProjectContext) -> Result<bool> {
    if context.folder.manifest().exists() {
        return Ok(false);
    }
    // Another process may be in the middle of `publish`.
    let _lock = Lock::exclusive(&context.folder.lock())?;
    Ok(!context.folder.manifest().exists())
}

/// For when the copies are lost: every project's manifests would go on vouching for them.
pub fn discard_all(store: &Store) -> io::Result<()> {
    let folders = sys::entries_of(&ProjectFolder::parent(store))?;
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let mut files = sys::entries_of(folder)?;
        files.retain(|file| file.extension().is_some_and(|it| it == "manifest"));
        files.iter().try_for_each(|file| sys::remove_if_present(file))?;
    }
    Ok(())
}

/// Makes the baseline, or brings it up to date, unless another process is at it.
pub fn take(context: &ProjectContext) -> Result<()> {
    if is_home_or_above(context.project.root()) {
        return Ok(());
    }
    let Some(_lock) = Lock::try_exclusive(&context.folder.baseline_lock(), Duration::ZERO)? else {
        return Ok(());
    };
    let mut manifest = Manifest::load(&context.folder.manifest()).unwrap_or_default();
    match super::scan(&mut manifest, context, TIME)? {
        Ok(scan) => {
            if scan.is_news {
                manifest.save(&context.folder.manifest())?;
            }
            sys::remove_if_present(&context.folder.baseline_failure())?;
        }
        Err(limit) => {
            sys::write_atomically(
                &context.folder.baseline_failure(),
                limit.to_string().as_bytes(),
            )?;
        }
    }
    Ok(())
}

/// Waits a little for a baseline that is being made.
pub fn wait(context: &ProjectContext) {
    let start = Instant::now();
    while !context.folder.manifest().exists()
        && !context.folder.baseline_failure().exists()
        && start.elapsed() < PATIENCE
    {
        thread::sleep(Duration::from_millis(2));
    }
}

/// Holds on to the newest manifest as `pin`, and reads it. A damaged one is thrown away.
pub fn pin(context: &ProjectContext, pin: &Path) -> io::Result<Option<Manifest>> {
    sys::remove_if_present(pin)?;
    if sys::if_present(fs_err::hard_link(context.folder.manifest(), pin))?.is_none() {
        return Ok(None);
    }
    let manifest = Manifest::load(pin);
    if manifest.is_none() {
        sys::remove_if_present(&context.folder.manifest())?;
    }
    Ok(manifest)
}

/// Saves a manifest as both `pin` and the newest. It needs the project's lock.
///
/// Nothing is renamed over a file, since ext4 would then flush megabytes that the next command
/// replaces. A kill in between costs a new baseline.
pub fn publish(context: &ProjectContext, manifest: &Manifest, pin: &Path) -> io::Result<()> {
    sys::remove_if_present(pin)?;
    manifest.save(pin)?;
    sys::remove_if_present(&context.folder.manifest())?;
    match fs_err::hard_link(pin, context.folder.manifest()) {
        // The background scan got there first, and its manifest is as good.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        linked => linked,
    }
}
