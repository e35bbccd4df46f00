//! A power cut can empty the copies that were written shortly before it, while the manifest that
//! vouches for them survives. So each conversation starts by reading the newest copies again.
//!
//! That spares hooks from waiting for the disk. A bad copy is deleted along with the manifests, and
//! the next scan saves the file again.

use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use notary_core::event::{Action, Event, EventKind};
use notary_core::store::Store;
use notary_core::sys;

use super::stamp;
use crate::capture::scan::baseline;
use crate::context::{ProjectContext, ProjectFolder, RootKey};
use crate::copies::{Copies, StoredCopy, is_damage};

/// A system writes its cache out within a minute, so a copy that reads well at this age is safe.
const SURELY_WRITTEN: Duration = Duration::from_secs(10 * 60);
/// For how long after a conversation's start its commands wait.
const PATIENCE: Duration = Duration::from_secs(5);
const RECHECKED: &str = "copies.rechecked";

/// Needs the store's lock, shared.
pub fn run(store: &Store) -> io::Result<()> {
    let stamp_path = store.root().join(RECHECKED);
    let now = SystemTime::now();
    let trusted_before = stamp::age(&stamp_path)
        .checked_add(SURELY_WRITTEN)
        .and_then(|age| now.checked_sub(age))
        .unwrap_or(SystemTime::UNIX_EPOCH);
    let is_new = |path: &Path| {
        let written = path.metadata().and_then(|metadata| metadata.modified());
        written.is_ok_and(|at| at >= trusted_before)
    };
    let is_bad = |copy: &StoredCopy| copy.check().is_err_and(|error| is_damage(&error));

    let mut bad = Vec::new();
    for shard in sys::entries_of(Copies::of(store).folder())? {
        if shard.is_dir() && is_new(&shard) {
            let files = sys::entries_of(&shard)?.into_iter().filter(|path| is_new(path));
            bad.extend(files.filter_map(|path| StoredCopy::at(&path)).filter(is_bad));
        }
    }
    if !bad.is_empty() {
        baseline::discard_all(store)?;
        // A hook may have mended one meanwhile.
        bad.iter().filter(|copy| is_bad(copy)).try_for_each(StoredCopy::remove)?;
    }
    stamp::set_to(&stamp_path, now)
}

/// Keeps a conversation's first command from running on the word of an unchecked baseline.
pub fn hold_commands(context: &ProjectContext, event: &Event) -> io::Result<()> {
    let has_baseline = || context.folder.manifest(&RootKey::default()).exists();
    match &event.kind {
        EventKind::SessionStart { .. } if has_baseline() => stamp::set(&hold(&context.folder))?,
        EventKind::CallStart(call)
            if matches!(call.action, Action::Shell { .. } | Action::Unknown) =>
        {
            while stamp::age(&hold(&context.folder)) < PATIENCE && has_baseline() {
                thread::sleep(Duration::from_millis(2));
            }
        }
        _ => {}
    }
    Ok(())
}

pub fn release_commands(folder: &ProjectFolder) -> io::Result<()> {
    sys::remove_if_present(&hold(folder))
}

fn hold(folder: &ProjectFolder) -> PathBuf {
    folder.path().join("baseline.unchecked")
}
