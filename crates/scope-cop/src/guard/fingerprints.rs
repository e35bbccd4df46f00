//! Tells whether a call changed a path, without keeping a copy of the file.

use std::io::Read;
use std::path::Path;

use notary_core::store::shared::changes::{ContentHash, FileState};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::ProjectPath;

use crate::guard::log::ScopeLog;
use crate::record::Fingerprint;
use crate::record::pseudo_path;

/// A larger file is told apart by its times.
const MAX_HASHED_BYTES: u64 = 1 << 20;
const FOLDER: &str = "folder";

pub fn take(log: &ScopeLog, path: &ProjectPath) -> Fingerprint {
    if pseudo_path::is_scope(path) {
        let state = log.state();
        let settings =
            (state.scope(), &state.default_scope, &state.approved, &log.conversation().options);
        return Some(format!("{:.16}", ContentHash::of(&serde_json::to_vec(&settings).ok()?)));
    }
    on_disk(&log.project().absolute(path))
}

/// The fingerprint of a state that Changes saw, if the two can be compared.
pub fn of_state(state: FileState) -> Option<Fingerprint> {
    match state {
        FileState::Absent => Some(None),
        FileState::File { hash, size, mode } if size <= MAX_HASHED_BYTES => {
            Some(Some(of_content(mode, hash)))
        }
        _ => None,
    }
}

fn of_content(mode: u32, hash: ContentHash) -> String {
    format!("{mode:o} {hash:.16}")
}

pub fn is_folder(fingerprint: &Fingerprint) -> bool {
    fingerprint.as_ref().is_some_and(|it| it.starts_with(FOLDER))
}

/// A small file goes by its content, since `sed -i` rewrites even those that it does not change.
fn on_disk(path: &Path) -> Fingerprint {
    let stat = sys::stat(path).ok()?;
    let by_content = || {
        let mut bytes = Vec::new();
        sys::open_unfollowed(path).ok()?.take(MAX_HASHED_BYTES).read_to_end(&mut bytes).ok()?;
        Some(of_content(stat.mode, ContentHash::of(&bytes)))
    };
    let by_times = || format!("{} {}", stat.size, stat.changed);
    Some(match stat.kind {
        EntryKind::Folder => format!("{FOLDER} {}", stat.modified),
        EntryKind::File if stat.size <= MAX_HASHED_BYTES => by_content().unwrap_or_else(by_times),
        _ => by_times(),
    })
}
