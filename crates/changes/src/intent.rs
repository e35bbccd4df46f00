//! An intent is a rewrite that has begun and is not yet in the log. It is on the disk before the
//! first file is written, and its process holds the project's rewrite lock for as long as it lives.
//! So an intent is *under way* if that lock is held, and *broken* if it is not.
//!
//! No hook waits for this lock.

use std::collections::HashSet;
use std::time::Duration;

use notary_core::error::Result;
use notary_core::store::Lock;
use notary_core::store::shared::changes::Change;
use notary_core::sys;

use crate::context::ProjectFolder;
use crate::record::Intent;

impl Intent {
    /// An intent is written whole before any file is, so one that is damaged has nothing to finish.
    pub fn read(folder: &ProjectFolder) -> Result<Option<Self>> {
        let json = sys::if_present(fs_err::read(folder.intent()))?;
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub fn write(&self, folder: &ProjectFolder) -> Result<()> {
        sys::write_atomically(&folder.intent(), &serde_json::to_vec(self)?)?;
        Ok(fs_err::OpenOptions::new().write(true).open(folder.intent())?.sync_all()?)
    }

    pub fn broken(folder: &ProjectFolder) -> Result<Option<Self>> {
        if !folder.intent().exists() {
            return Ok(None);
        }
        match Lock::try_exclusive(&folder.rewrite_lock(), Duration::ZERO)? {
            Some(_lock) => Self::read(folder),
            None => Ok(None),
        }
    }

    /// Takes out of a call's changes those that a rewrite under way is making.
    pub fn disown(folder: &ProjectFolder, changes: &mut Vec<Change>) -> Result<()> {
        if changes.is_empty() || !folder.intent().exists() {
            return Ok(());
        }
        if Lock::try_exclusive(&folder.rewrite_lock(), Duration::ZERO)?.is_none()
            && let Some(Self { rewrite, .. }) = Self::read(folder)?
        {
            let written: HashSet<_> =
                rewrite.changes.iter().map(|change| (&change.path, change.after.hash())).collect();
            changes.retain(|change| !written.contains(&(&change.path, change.after.hash())));
        }
        Ok(())
    }
}
