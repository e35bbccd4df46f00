//! Clean-up deletes from the store what has expired or does not fit. It never touches a project.
//!
//! Hooks wait while clean-up holds the store, so it first looks, without the lock, whether there
//! is anything to do.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use notary_core::error::Result;
use notary_core::store::{Listed, Lock, Store};
use notary_core::sys::{self, TEMPORARY_PREFIX};

use super::roots::{CopyRoots, folder_of};
use crate::settings::Settings;

const PATIENCE: Duration = Duration::from_secs(3);
/// Copies that nothing names any more, such as the user's own saves, are swept this often.
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
/// A conversation that is open and was used this lately keeps its history and its baseline.
const IN_USE_FOR: Duration = Duration::from_secs(60 * 60);

// Empty files in the store, whose times say when clean-up last looked, swept and was asked for.
const LOOKED: &str = "cleanup.looked";
const SWEPT: &str = "cleanup.swept";
const REQUESTED: &str = "cleanup.requested";

pub fn run_if_needed(store: &Store) -> Result<()> {
    let Some(_sole) = Lock::try_exclusive(&store.root().join("cleanup.lock"), PATIENCE)? else {
        return Ok(());
    };
    let is_first = !store.root().join(LOOKED).exists();
    sys::write_atomically(&store.root().join(LOOKED), b"")?;
    if is_first && !store.root().join(REQUESTED).exists() {
        sys::write_atomically(&store.root().join(SWEPT), b"")?;
    }

    let (listed, now) = (store.list()?, SystemTime::now());
    let survey = Survey::of(store.root());
    let is_needed = store.root().join(REQUESTED).exists()
        || age(&store.root().join(SWEPT)) > SWEEP_INTERVAL
        || listed.iter().any(|entry| entry.is_expired(now))
        || survey.has_leftovers
        || survey.bytes > cap(&listed);
    match if is_needed { store.try_lock_exclusive(PATIENCE)? } else { None } {
        Some(lock) => run(store, &lock),
        None => Ok(()),
    }
}

/// Has the next clean-up sweep, whatever it finds at first look.
pub fn request(store: &Store) -> io::Result<()> {
    sys::write_atomically(&store.root().join(REQUESTED), b"")
}

pub fn last_looked(store: &Store) -> Duration {
    age(&store.root().join(LOOKED))
}

/// The size of the store, in bytes.
pub fn size(store: &Store) -> u64 {
    Survey::of(store.root()).bytes
}

pub fn run(store: &Store, exclusive: &Lock) -> Result<()> {
    let now = SystemTime::now();
    let conversations = store.expire(exclusive, now)?;
    let mut roots = CopyRoots::read(store, &conversations)?;
    roots.sweep()?;

    // Over the cap, idle projects' baselines go before any history, and then the oldest history.
    let cap = cap(&conversations);
    let (in_use, idle): (Vec<_>, Vec<_>) =
        conversations.iter().rev().partition(|entry| is_in_use(entry, now));
    let needed: HashSet<_> = in_use.iter().filter_map(|entry| folder_of(store, entry)).collect();
    let idle_projects = idle
        .iter()
        .filter_map(|entry| folder_of(store, entry))
        .filter(|folder| !needed.contains(folder));
    let mut bytes = size(store);
    for folder in idle_projects {
        if bytes > cap {
            bytes = bytes.saturating_sub(roots.drop_root(&folder.manifest())?);
        }
    }
    for entry in idle.iter().filter(|entry| entry.conversation.is_some()) {
        if bytes > cap {
            bytes = bytes.saturating_sub(roots.drop_root(&store.log_path(&entry.session)?)?);
            store.remove(&entry.session)?;
        }
    }

    sys::sweep_temporary_files(store.root())?;
    sys::remove_if_present(&store.root().join(REQUESTED))?;
    Ok(sys::write_atomically(&store.root().join(SWEPT), b"")?)
}

fn is_in_use(entry: &Listed, now: SystemTime) -> bool {
    entry.conversation.as_ref().is_some_and(|conversation| conversation.is_open)
        && entry.idle_for(now) < IN_USE_FOR
}

/// The last used conversation has the user's latest word on it.
fn cap(conversations: &[Listed]) -> u64 {
    let options =
        conversations.iter().find_map(|entry| Some(entry.conversation.as_ref()?.options.clone()));
    Settings::new(&options.unwrap_or_default()).max_store_bytes
}

#[derive(Default)]
struct Survey {
    bytes: u64,
    has_leftovers: bool,
}

impl Survey {
    fn of(root: &Path) -> Self {
        let mut survey = Self::default();
        for entry in ignore::WalkBuilder::new(root).standard_filters(false).build().flatten() {
            survey.bytes +=
                entry.metadata().ok().filter(std::fs::Metadata::is_file).map_or(0, |it| it.len());
            survey.has_leftovers |=
                entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes());
        }
        survey
    }
}

fn age(stamp: &Path) -> Duration {
    let modified = stamp.metadata().and_then(|metadata| metadata.modified());
    modified.ok().and_then(|at| at.elapsed().ok()).unwrap_or(Duration::MAX)
}
