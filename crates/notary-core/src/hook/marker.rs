//! Facts about a running conversation that must outlive a broken store. They are empty files in
//! the system's temporary folder, removed when the conversation closes.

use std::io::ErrorKind;
use std::path::PathBuf;

use crate::event::ids::SessionId;
use crate::{Mod, store, sys};

#[derive(Clone, Copy, Debug)]
pub(super) enum Marker {
    HasLog,
    ToldOfFailure,
    /// A step was missed, and the log could not be told so either.
    OwesGap,
}

impl Marker {
    /// Returns whether it was not set before. One that cannot be set never is.
    pub(super) fn set(self, this: &Mod, session: &SessionId) -> bool {
        let created =
            sys::private_file().write(true).create_new(true).open(self.path(this, session));
        !matches!(created, Err(error) if error.kind() == ErrorKind::AlreadyExists)
    }

    /// Returns whether it was set.
    pub(super) fn clear(self, this: &Mod, session: &SessionId) -> bool {
        std::fs::remove_file(self.path(this, session)).is_ok()
    }

    pub(super) fn clear_all(this: &Mod, session: &SessionId) {
        for marker in [Self::HasLog, Self::ToldOfFailure, Self::OwesGap] {
            marker.clear(this, session);
        }
    }

    fn path(self, this: &Mod, session: &SessionId) -> PathBuf {
        let store = store::home().unwrap_or_default();
        let key = blake3::hash(format!("{self:?} {session} {}", store.display()).as_bytes());
        std::env::temp_dir().join(format!("notary-{}-{}", this.name, &key.to_hex()[..24]))
    }
}
