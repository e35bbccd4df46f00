//! Clean-up deletes from the store what has expired, is forbidden or does not fit. It never touches
//! a project.
//!
//! Hooks wait while clean-up holds the store, so it first looks, without the lock, whether there
//! is anything to do. Whatever vouches for a copy is changed before that copy is deleted, so a kill
//! at any moment leaves only more than was meant to stay.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Common, DropCause, Gap, Listed, Lock, Store};
use notary_core::sys::{self, TEMPORARY_PREFIX};

use super::eviction::{self, History, IdleBaseline};
use super::inventory::Inventory;
use super::room::{self, Packing};
use super::roots::{CopyRoots, folder_of, is_baseline};
use super::versions::Versions;
use super::{former, never_copy, stamp};
use crate::context::ProjectContext;
use crate::copies::Copies;
use crate::journal::Journal;
use crate::settings::Settings;

const PATIENCE: Duration = Duration::from_secs(3);
/// Copies that nothing names any more, such as the user's own saves, are swept this often.
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
/// A conversation that is open and was used this lately keeps its history and its baseline.
const IN_USE_FOR: Duration = Duration::from_secs(60 * 60);
/// How long a routine clean-up keeps hooks waiting while it stores deltas anew.
const REBASING_TIME: Duration = Duration::from_secs(3);

// The stamps that say when clean-up last looked, swept and was asked for.
const LOOKED: &str = "cleanup.looked";
const SWEPT: &str = "cleanup.swept";
const REQUESTED: &str = "cleanup.requested";

/// How a sweep ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Swept {
    All,
    /// A log that cannot be read may need any copy.
    Nothing,
    /// A base is left that only its deltas need.
    AllButBases,
}

/// One clean-up, which holds the store alone.
struct Cleanup<'a> {
    store: &'a Store,
    exclusive: &'a Lock,
    /// The last used first.
    conversations: Vec<Listed>,
    roots: CopyRoots,
    /// Whether the copies of format 1 may be deleted.
    sweeps_former: bool,
    deadline: Option<Instant>,
}

pub fn run_if_needed(store: &Store) -> Result<()> {
    let Some(_sole) = Lock::try_exclusive(&store.root().join("cleanup.lock"), PATIENCE)? else {
        return Ok(());
    };
    let is_first = !store.root().join(LOOKED).exists();
    stamp::set(&store.root().join(LOOKED))?;
    if is_first && !store.root().join(REQUESTED).exists() {
        stamp::set(&store.root().join(SWEPT))?;
    }

    let (listed, now) = (store.list()?, SystemTime::now());
    let survey = Survey::of(store.root());
    let is_needed = store.root().join(REQUESTED).exists()
        || stamp::age(&store.root().join(SWEPT)) > SWEEP_INTERVAL
        || listed.iter().any(|entry| entry.is_expired(now))
        || survey.has_leftovers
        || survey.bytes > cap(&listed)
        || former::is_due(store)?
        || !never_copy::due(store, &listed)?.is_empty();
    match if is_needed { store.try_lock_exclusive(PATIENCE)? } else { None } {
        Some(lock) => run(store, &lock),
        None => Ok(()),
    }
}

/// Has the next clean-up sweep thoroughly, whatever it finds at first look.
pub fn request(store: &Store) -> io::Result<()> {
    stamp::set(&store.root().join(REQUESTED))
}

pub fn last_looked(store: &Store) -> Duration {
    stamp::age(&store.root().join(LOOKED))
}

/// The room that the store takes, in bytes.
pub fn size(store: &Store) -> u64 {
    Survey::of(store.root()).bytes
}

/// Deletes the copies that only this conversation needs. A full disk does not stop it.
pub fn sweep_without(store: &Store, exclusive: &Lock, session: &SessionId) -> Result<Swept> {
    let mut others = store.list()?;
    others.retain(|entry| entry.session != *session);
    Cleanup::new(store, exclusive, others, true)?.sweep()
}

fn run(store: &Store, exclusive: &Lock) -> Result<()> {
    let conversations = store.expire(exclusive, SystemTime::now())?;
    let forbidding = never_copy::due(store, &conversations)?;
    forbidding.iter().try_for_each(never_copy::amend_manifests)?;
    let is_thorough = !forbidding.is_empty() || store.root().join(REQUESTED).exists();

    let mut cleanup = Cleanup::new(store, exclusive, conversations, is_thorough)?;
    if cleanup.roots.is_complete {
        cleanup.release_forbidden(&forbidding)?;
        if cleanup.sweep()? == Swept::All {
            forbidding.iter().try_for_each(never_copy::mark_applied)?;
        }
        cleanup.evict_if_over_cap()?;
    }
    sys::sweep_temporary_files(store.root())?;
    sys::remove_if_present(&store.root().join(REQUESTED))?;
    Ok(stamp::set(&store.root().join(SWEPT))?)
}

impl<'a> Cleanup<'a> {
    /// A thorough clean-up is one for privacy's sake, which leaves nothing for later.
    fn new(
        store: &'a Store,
        exclusive: &'a Lock,
        conversations: Vec<Listed>,
        is_thorough: bool,
    ) -> Result<Self> {
        let sweeps_former = former::retire(store, is_thorough)?;
        let roots = CopyRoots::read(store, &conversations)?;
        let deadline = (!is_thorough).then(|| Instant::now() + REBASING_TIME);
        Ok(Self { store, exclusive, conversations, roots, sweeps_former, deadline })
    }

    fn inventory(&self) -> io::Result<Inventory> {
        Inventory::take(Copies::of(self.store), self.sweeps_former)
    }

    fn versions(&self, session: &SessionId) -> Result<Versions> {
        Ok(Versions::of(self.store.log(session)?.entries()))
    }

    fn sweep(&self) -> Result<Swept> {
        let inventory = self.inventory()?;
        if !self.roots.is_complete {
            return Ok(Swept::Nothing);
        }
        let is_done = inventory.sweep(&self.roots.needed(), self.deadline)?;
        Ok(if is_done { Swept::All } else { Swept::AllButBases })
    }

    /// Has the logs of these projects let go of their forbidden copies.
    fn release_forbidden(&mut self, projects: &[ProjectContext]) -> Result<()> {
        let mut released = Vec::new();
        for entry in &self.conversations {
            let folder = folder_of(self.store, entry);
            if let Some(context) = projects.iter().find(|it| Some(&it.folder) == folder.as_ref()) {
                let versions = self.versions(&entry.session)?;
                let forbidden = never_copy::forbidden(&versions, context);
                if let Some(named) = self.roots.logs.get_mut(&entry.session) {
                    named.retain(|hash| !forbidden.contains(hash));
                }
                released.push((&entry.session, versions));
            }
        }
        if !released.is_empty() {
            let going = going(&self.inventory()?, &self.roots.needed());
            for (session, versions) in &released {
                self.tell_turns(session, versions, &going, DropCause::NeverCopy)?;
            }
        }
        Ok(())
    }

    fn evict_if_over_cap(&self) -> Result<()> {
        let (cap, size) = (cap(&self.conversations), size(self.store));
        if size <= cap {
            return Ok(());
        }
        let inventory = self.inventory()?;
        let (costs, histories, baselines) =
            (inventory.costs(), self.histories()?, self.idle_baselines());
        let in_question = costs.values().map(|cost| cost.bytes).sum::<u64>()
            + histories.iter().map(|history| history.log_bytes).sum::<u64>()
            + baselines.iter().map(|baseline| baseline.bytes).sum::<u64>();
        let mut packing = Packing::new(&costs, size.saturating_sub(in_question));
        for (path, named) in &self.roots.project_files {
            if !baselines.iter().any(|baseline| baseline.path == *path) {
                packing.keep(&named.iter().copied().collect::<Vec<_>>(), 0);
            }
        }
        let eviction = eviction::choose(packing, cap, &histories, &baselines);

        eviction.baselines.iter().try_for_each(|path| sys::remove_if_present(path))?;
        let going = going(&inventory, &eviction.kept);
        for History { session, versions, .. } in &histories {
            if eviction.conversations.contains(session) {
                self.store.remove(session)?;
            } else {
                self.tell_turns(session, versions, &going, DropCause::OverCap)?;
            }
        }
        inventory.sweep(&eviction.kept, self.deadline)?;
        Ok(())
    }

    fn histories(&self) -> Result<Vec<History>> {
        let (mut histories, mut projects) = (Vec::new(), HashSet::new());
        for entry in &self.conversations {
            let named = self.roots.logs.get(&entry.session).cloned().unwrap_or_default();
            histories.push(History {
                session: entry.session.clone(),
                is_in_use: is_in_use(entry),
                // A conversation that changed nothing does not take the place of one that did.
                is_projects_last: !named.is_empty()
                    && projects.insert(folder_of(self.store, entry)),
                log_bytes: room::of_file(&self.store.log_path(&entry.session)?),
                versions: self.versions(&entry.session)?,
                named,
            });
        }
        Ok(histories)
    }

    /// Those of the last used project come first.
    fn idle_baselines(&self) -> Vec<IdleBaseline> {
        let folder = |entry| folder_of(self.store, entry);
        let mut seen: HashSet<_> =
            self.conversations.iter().filter(|it| is_in_use(it)).filter_map(folder).collect();
        let mut baselines = Vec::new();
        for idle in self.conversations.iter().filter_map(folder) {
            if !seen.insert(idle.clone()) {
                continue;
            }
            for (path, named) in &self.roots.project_files {
                if path.parent() == Some(idle.path()) && is_baseline(path) {
                    let (bytes, named) = (room::of_file(path), named.iter().copied().collect());
                    baselines.push(IdleBaseline { path: path.clone(), bytes, named });
                }
            }
        }
        baselines
    }

    /// Notes in each turn which of its files are about to lose a copy.
    fn tell_turns(
        &self,
        session: &SessionId,
        versions: &Versions,
        going: &HashSet<ContentHash>,
        cause: DropCause,
    ) -> Result<()> {
        let turns = versions.naming(going);
        if turns.is_empty() {
            return Ok(());
        }
        Journal::amend(self.store, self.exclusive, session, |journal| {
            for (turn, paths) in turns {
                let gap = Gap::CopiesDropped { paths: paths.into_iter().collect(), cause };
                journal.note(turn, Common::Gap(gap))?;
            }
            journal.sync()
        })
    }
}

fn going(inventory: &Inventory, kept: &HashSet<ContentHash>) -> HashSet<ContentHash> {
    inventory.hashes().filter(|hash| !kept.contains(hash)).collect()
}

fn is_in_use(entry: &Listed) -> bool {
    entry.conversation.as_ref().is_some_and(|conversation| conversation.is_open)
        && entry.idle_for(SystemTime::now()) < IN_USE_FOR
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
            survey.bytes += room::of_file(entry.path());
            survey.has_leftovers |=
                entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes());
        }
        survey
    }
}
