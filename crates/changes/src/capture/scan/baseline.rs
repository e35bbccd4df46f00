//! A baseline is a root's first scan, which runs in the background. A pin is the manifest that one
//! call started from.

mod failure;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use notary_core::debug;
use notary_core::error::Result;
use notary_core::store::{Lock, Store};
use notary_core::sys;
use notary_core::workspace::is_home_or_above;

use self::failure::Failure;
use super::{Keeping, Manifest, ScannedRoot};
use crate::context::{ProjectContext, ProjectFolder};

const TIME: Duration = Duration::from_secs(10 * 60);
/// How long a writing command waits for the baselines.
const PATIENCE: Duration = Duration::from_secs(5);

/// Why shell commands in a root cannot be watched, if they cannot.
pub fn obstacle(context: &ProjectContext, root: &ScannedRoot) -> Option<String> {
    if is_too_broad(context, root) {
        return Some("the project is a home or root folder, which is never scanned".to_owned());
    }
    Failure::read(context, root).map(|failure| failure.why)
}

/// Why a root's baseline failed, if it did and the user has yet to hear of it.
pub fn take_untold_failure(context: &ProjectContext, root: &ScannedRoot) -> Option<String> {
    let failure = Failure::read(context, root).filter(|failure| !failure.was_told)?;
    Failure { was_told: true, ..failure.clone() }.write(context, root);
    Some(failure.why)
}

/// Whether a root wants a baseline that no process is making. One that failed does only if
/// `may_retry`. Call this without the project's lock.
pub fn is_due(context: &ProjectContext, roots: &[ScannedRoot], may_retry: bool) -> Result<bool> {
    for root in roots {
        let manifest = context.folder.manifest(&root.key);
        let is_wanted = match Failure::read(context, root) {
            Some(failure) => may_retry && failure.is_worth_another_try(),
            None if manifest.exists() || is_too_broad(context, root) => false,
            None => {
                // Another process may be in the middle of `publish`.
                let _lock = Lock::exclusive(&context.folder.lock())?;
                !manifest.exists()
            }
        };
        if is_wanted && try_lock(context, root)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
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

/// Makes the baselines that are lacking. If none is, it brings them all up to date.
pub fn take(context: &ProjectContext) -> Result<()> {
    let mut roots = ScannedRoot::all(context);
    roots.retain(|root| !is_too_broad(context, root));
    let lacks = |root: &ScannedRoot| {
        !context.folder.manifest(&root.key).exists() || Failure::read(context, root).is_some()
    };
    let is_any_lacking = roots.iter().any(lacks);
    // A command may be waiting for the newest.
    for root in roots.iter().rev().filter(|root| lacks(root) || !is_any_lacking) {
        if let Some(_lock) = try_lock(context, root)? {
            match refresh(context, root) {
                Ok(()) => sys::remove_if_present(&context.folder.baseline_failure(&root.key))?,
                Err(why) => Failure::next(context, root, why.to_string()).write(context, root),
            }
        }
    }
    Ok(())
}

fn refresh(context: &ProjectContext, root: &ScannedRoot) -> io::Result<()> {
    let newest = context.folder.manifest(&root.key);
    let mut manifest = Manifest::load(&newest).unwrap_or_default();
    let scan = super::scan(&mut manifest, root, context, TIME)?.map_err(io::Error::other)?;
    if scan.is_news { manifest.save(&newest) } else { Ok(()) }
}

/// Copies the files that the scans had no budget for.
pub fn catch_up(context: &ProjectContext) {
    for root in ScannedRoot::all(context) {
        // The files stay on the list for the next time, and clean-up may make room by then.
        if let Err(why) = catch_up_in(context, &root) {
            debug!("catching up in {} failed: {why}", root.name());
        }
    }
}

/// The smallest go first, until the root's files fill half of the store. The manifest stays as it
/// is, since a copy is found by its hash.
fn catch_up_in(context: &ProjectContext, root: &ScannedRoot) -> io::Result<()> {
    let Some(manifest) = Manifest::load(&context.folder.manifest(&root.key)) else { return Ok(()) };
    let mut bytes_left = context.settings.max_store_bytes / 2;
    let mut postponed = Vec::new();
    for (path, size, keeping) in manifest.census(&root.path) {
        match keeping {
            Keeping::Postponed(hash) if !context.copies.has(hash) => {
                postponed.push((size, path, hash));
            }
            Keeping::Postponed(_) | Keeping::Saved => bytes_left = bytes_left.saturating_sub(size),
            Keeping::Borrowed | Keeping::Not => {}
        }
    }
    postponed.sort();
    for (size, path, hash) in postponed {
        let Some(rest) = bytes_left.checked_sub(size) else { break };
        bytes_left = rest;
        let snapshot = context.snapshot(&path);
        if snapshot.state.hash() == Some(hash) && context.settings.may_copy(&path) {
            context.copies.save(hash, &snapshot.bytes)?;
        }
    }
    Ok(())
}

/// Waits a little for the baselines that are being made.
pub fn wait(context: &ProjectContext, roots: &[ScannedRoot]) {
    let start = Instant::now();
    for root in roots {
        while !context.folder.manifest(&root.key).exists()
            && obstacle(context, root).is_none()
            && start.elapsed() < PATIENCE
        {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

fn is_too_broad(context: &ProjectContext, root: &ScannedRoot) -> bool {
    is_home_or_above(&context.project.absolute(&root.path))
}

fn try_lock(context: &ProjectContext, root: &ScannedRoot) -> Result<Option<Lock>> {
    Lock::try_exclusive(&context.folder.baseline_lock(&root.key), Duration::ZERO)
}

/// Holds on to the newest manifest as `pin`, and reads it. A damaged one is thrown away.
pub fn pin(newest: &Path, pin: &Path) -> io::Result<Option<Manifest>> {
    sys::remove_if_present(pin)?;
    if sys::if_present(fs_err::hard_link(newest, pin))?.is_none() {
        return Ok(None);
    }
    let manifest = Manifest::load(pin);
    if manifest.is_none() {
        sys::remove_if_present(newest)?;
    }
    Ok(manifest)
}

/// Saves a manifest as both `pin` and the newest. It needs the project's lock.
///
/// Nothing is renamed over a file, since ext4 would then flush megabytes that the next command
/// replaces. A kill in between costs a new baseline.
pub fn publish(manifest: &Manifest, newest: &Path, pin: &Path) -> io::Result<()> {
    sys::remove_if_present(pin)?;
    manifest.save(pin)?;
    sys::remove_if_present(newest)?;
    match fs_err::hard_link(pin, newest) {
        // The background scan got there first, and its manifest is as good.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        linked => linked,
    }
}
