//! One mod's folder of the store. `docs/store.md` has the format.
//!
//! Locks are taken in the order store, log, project, and each has a deadline.

mod conversation;
mod failure;
mod follower;
mod fork;
mod gap;
mod journal;
mod lock;
mod log;
pub mod options;
pub mod shared;
pub mod tolerant;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use self::conversation::{Common, Conversation};
pub(crate) use self::failure::LastFailure;
pub use self::follower::{Bookmark, News, SharedRecord, SiblingEntry};
pub use self::gap::{DropCause, Gap};
pub(crate) use self::journal::Unread;
pub use self::journal::{Fold, Journal};
pub use self::lock::Lock;
pub use self::log::{DamagedLog, Entry, Log, Record};
use crate::client;
use crate::error::{Error, Result};
use crate::event::ids::SessionId;
use crate::store::options::KEEP_HISTORY_DAYS;
use crate::sys::{entries_of, if_present, path_variable, remove_if_present, sweep_temporary_files};

pub(crate) const FINDING_AN_ID: &str =
    "Claude Code's /status shows the id. Leave --session out for the last conversation.";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// A conversation, as a listing of the store finds it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub session: SessionId,
    /// When its log was last written.
    pub used_at: SystemTime,
    /// `None` if the log is damaged or from a newer version.
    pub conversation: Option<Conversation>,
}

/// The folder that holds each mod's part of the store.
pub fn home() -> Result<PathBuf> {
    match path_variable("NOTARY_HOME") {
        Some(folder) => Ok(folder),
        None => Ok(client::env::client_config()?.join("plugin-data")),
    }
}

impl Store {
    /// The named mod's folder. Nothing is created until something is written.
    pub fn of(mod_name: &str) -> Result<Self> {
        Ok(Self { root: home()?.join(format!("notary-{mod_name}")) })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn log_path(&self, session: &SessionId) -> Result<PathBuf> {
        let id = session.as_str();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
        if id.is_empty() || id.len() > 128 || id.starts_with('.') || !id.chars().all(is_plain) {
            return Err(
                Error::new(format!("`{id}` is not a conversation id")).hinted(FINDING_AN_ID)
            );
        }
        Ok(self.conversations_dir().join(format!("{id}.jsonl")))
    }

    /// The folder for the conversation's calls whose end the client will not report.
    pub(crate) fn started_calls(&self, session: &SessionId) -> Result<PathBuf> {
        Ok(self.log_path(session)?.with_extension("started"))
    }

    /// A conversation's log as it is now, without a lock. One that does not exist is empty.
    pub fn log(&self, session: &SessionId) -> Result<Log> {
        Log::read(self.log_path(session)?, &log::Cursor::default())
    }

    /// A conversation's present state, without a lock, at a cost that does not grow with it.
    pub fn state<F: Fold>(&self, session: &SessionId) -> Result<(Conversation, F)> {
        journal::read_state(self, session)
    }

    pub fn conversation(&self, session: &SessionId) -> Result<Conversation> {
        Ok(self.state::<Unread>(session)?.0)
    }

    /// Every conversation, the last used first.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for path in entries_of(&self.conversations_dir())? {
            let Some(id) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jsonl"))
            else {
                continue;
            };
            let Ok(used_at) = path.metadata().and_then(|metadata| metadata.modified()) else {
                continue;
            };
            let session = SessionId::from(id);
            listed.push(Listed {
                conversation: self.conversation(&session).ok(),
                session,
                used_at,
            });
        }
        listed.sort_by_key(|entry| std::cmp::Reverse(entry.used_at));
        Ok(listed)
    }

    /// Keeps clean-up away. Every writer holds this.
    pub fn lock_shared(&self) -> Result<Lock> {
        Lock::shared(&self.root.join("lock"))
    }

    /// For clean-up, which gives way: `None` if the store was in use for all of `patience`.
    pub fn try_lock_exclusive(&self, patience: Duration) -> Result<Option<Lock>> {
        Lock::try_exclusive(&self.root.join("lock"), patience)
    }

    pub fn remove(&self, session: &SessionId) -> Result<()> {
        let log = self.log_path(session)?;
        remove_if_present(&journal::checkpoint_path(&log))?;
        if_present(fs_err::remove_dir_all(self.started_calls(session)?))?;
        Ok(remove_if_present(&log)?)
    }

    /// Deletes the conversations whose time is up. Returns the rest, the last used first.
    pub fn expire(&self, _exclusive: &Lock, now: SystemTime) -> Result<Vec<Listed>> {
        let (expired, kept): (Vec<_>, _) =
            self.list()?.into_iter().partition(|entry| entry.is_expired(now));
        for entry in expired {
            self.remove(&entry.session)?;
        }
        sweep_temporary_files(&self.conversations_dir())?;
        // Whoever holds a log's lock holds the store's too, so none of these is in use.
        entries_of(&self.root.join("locks"))?
            .iter()
            .try_for_each(|path| remove_if_present(path))?;
        Ok(kept)
    }

    fn conversations_dir(&self) -> PathBuf {
        self.root.join("conversations")
    }
}

impl Listed {
    pub fn idle_for(&self, now: SystemTime) -> Duration {
        now.duration_since(self.used_at).unwrap_or_default()
    }

    /// A conversation that is open but has been silent for a day is that of a crashed client.
    pub fn may_be_running(&self, now: SystemTime) -> bool {
        self.conversation.as_ref().is_some_and(|it| it.is_open) && self.idle_for(now) < DAY
    }

    pub fn is_expired(&self, now: SystemTime) -> bool {
        // A log that cannot be read may be a newer version's, kept under a setting unknown here.
        let Some(conversation) = &self.conversation else { return self.idle_for(now) > 90 * DAY };
        let days = conversation.options.number(&KEEP_HISTORY_DAYS);
        // A client that crashed never closed its conversation, so "open" protects for a day only.
        let days = if conversation.is_open { days.max(1.0) } else { days };
        self.idle_for(now).as_secs_f64() >= days * DAY.as_secs_f64()
    }
}
