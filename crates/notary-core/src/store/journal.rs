//! A conversation's log, open for appending, with the state that it folds to.
//!
//! The fold resumes from a checkpoint, which is only a cache: any doubt about it means a refold.

use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::conversation::{Common, Conversation};
use super::gap::Gap;
use super::log::{Cursor, DamagedLog, Entry, Log, Record};
use super::{Lock, Store};
use crate::debug;
use crate::error::Result;
use crate::event::ids::SessionId;
use crate::event::turns::TurnNumber;
use crate::sys::{self, remove_if_present, write_atomically};
use crate::workspace::Project;

/// Reading this much of the log again costs less than writing a checkpoint.
const CHECKPOINT_EVERY_BYTES: u64 = 16 * 1024;

/// A mod's state, as a pure fold over its log. Every hook loads it, so it must stay small.
pub trait Fold: Default + Serialize + DeserializeOwned {
    type Record: Serialize + DeserializeOwned;

    /// A mod that never shows a prompt logs its turns without their words.
    const KEEPS_PROMPTS: bool = true;

    fn apply(&mut self, entry: &Entry<Self::Record>);
}

/// Holds the store's lock shared and the log's exclusively, until dropped.
pub struct Journal<F: Fold> {
    pub(super) store: Store,
    pub(super) session: SessionId,
    pub(super) path: PathBuf,
    folded: Checkpoint<F>,
    checkpointed_to: u64,
    /// `None` after a failed write or a rewrite, until the next write opens it again.
    file: Option<fs_err::File>,
    loss: Option<Gap>,
    _locks: Vec<Lock>,
}

impl<F: Fold> Journal<F> {
    /// `project` matters only if the conversation has no log yet.
    pub fn open(store: &Store, session: &SessionId, project: &Project) -> Result<Self> {
        let path = store.log_path(session)?;
        let locks = vec![store.lock_shared()?, Lock::exclusive(&lock_path(store, session))?];
        let mut journal = Self::holding(locks, store, session, path)?;
        if journal.folded.cursor.offset == 0 {
            journal.note(TurnNumber(0), Common::Created { project: project.clone() })?;
        }
        Ok(journal)
    }

    /// Lets the holder of the store's exclusive lock change a log that exists. That is no use of
    /// the conversation, so it expires when it would have.
    pub fn amend(
        store: &Store,
        _exclusive: &Lock,
        session: &SessionId,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let path = store.log_path(session)?;
        let used_at = fs_err::metadata(&path)?.modified()?;
        change(&mut Self::holding(Vec::new(), store, session, path.clone())?)?;
        Ok(fs_err::OpenOptions::new().write(true).open(path)?.file().set_modified(used_at)?)
    }

    fn holding(
        locks: Vec<Lock>,
        store: &Store,
        session: &SessionId,
        path: PathBuf,
    ) -> Result<Self> {
        let (folded, checkpointed_to, unfolded) = Checkpoint::<F>::resume(&path)?;
        Ok(Self {
            store: store.clone(),
            session: session.clone(),
            loss: unfolded.verify().is_err().then_some(Gap::LogDamaged),
            file: Some(open_at(&path, &folded.cursor)?),
            path,
            folded,
            checkpointed_to,
            _locks: locks,
        })
    }

    pub fn state(&self) -> &F {
        &self.folded.state
    }

    pub fn conversation(&self) -> &Conversation {
        &self.folded.conversation
    }

    pub fn append(&mut self, turn: TurnNumber, record: F::Record) -> Result<()> {
        self.write(turn, Record::Own(record))
    }

    pub fn note(&mut self, turn: TurnNumber, record: Common) -> Result<()> {
        self.write(turn, Record::Common(record))
    }

    /// Waits until what was appended is on the disk.
    pub fn sync(&self) -> Result<()> {
        Ok(self.file.iter().try_for_each(fs_err::File::sync_data)?)
    }

    /// Drops the conversation's history, and keeps its roots and its options.
    pub fn forget(&mut self) -> Result<()> {
        let log = self.store.log(&self.session)?;
        let is_setting = |entry: &Entry<Unread>| {
            use Common::{
                Closed, Configured, Created, MovedTo, Opened, Overridden, RootAdded,
                TranscriptMoved,
            };
            matches!(
                entry.record,
                Record::Common(
                    Created { .. }
                        | Opened { .. }
                        | TranscriptMoved(_)
                        | RootAdded(_)
                        | MovedTo(_)
                        | Closed
                        | Configured(_)
                        | Overridden { .. }
                )
            )
        };
        remove_if_present(&checkpoint_path(&self.path))?;
        sys::if_present(fs_err::remove_dir_all(self.store.started_calls(&self.session)?))?;
        self.rewrite(
            log.entries().filter(is_setting).map(|entry| Entry { turn: TurnNumber(0), ..entry }),
        )
    }

    /// What the log turned out to have lost. Whoever opens it next will not see that again.
    pub fn loss(&self) -> Option<&Gap> {
        self.loss.as_ref()
    }

    pub(crate) fn report_loss(&mut self, gap: Gap) {
        self.loss.get_or_insert(gap);
    }

    /// Replaces the whole log.
    pub(super) fn rewrite<R: Serialize>(
        &mut self,
        entries: impl Iterator<Item = Entry<R>>,
    ) -> Result<()> {
        let mut cursor = Cursor::default();
        let lines = entries.map(|entry| cursor.encode(&entry)).collect::<Result<Vec<_>>>()?;
        // Windows does not replace a file that is open.
        self.file = None;
        write_atomically(&self.path, &lines.concat())?;
        (self.folded, self.checkpointed_to, _) = Checkpoint::resume(&self.path)?;
        Ok(())
    }

    fn write(&mut self, turn: TurnNumber, record: Record<F::Record>) -> Result<()> {
        let entry = Entry { at: Timestamp::now(), turn, record };
        let mut cursor = self.folded.cursor.clone();
        let mut file = self.file.take().map_or_else(|| open_at(&self.path, &cursor), Ok)?;
        let line = cursor.encode(&entry)?;
        file.write_all(&line)?;
        debug!("recorded {}", String::from_utf8_lossy(&line).trim_end());
        self.file = Some(file);
        self.folded.apply(&entry);
        self.folded.cursor = cursor;
        Ok(())
    }
}

impl<F: Fold> Drop for Journal<F> {
    fn drop(&mut self) {
        let unsaved = self.folded.cursor.offset.saturating_sub(self.checkpointed_to);
        // Listing the store folds every log, so a closed one should leave nothing to fold.
        let is_due =
            unsaved >= CHECKPOINT_EVERY_BYTES || (unsaved > 0 && !self.folded.conversation.is_open);
        if (is_due || self.loss.is_some())
            && self.path.exists()
            && let Ok(json) = serde_json::to_vec(&self.folded)
        {
            // Without it the next hook is slower, and no less right.
            let _ = write_atomically(&checkpoint_path(&self.path), &json);
        }
    }
}

pub(super) fn read_state<F: Fold>(store: &Store, session: &SessionId) -> Result<(Conversation, F)> {
    let (folded, ..) = Checkpoint::resume(&store.log_path(session)?)?;
    Ok((folded.conversation, folded.state))
}

pub(super) fn checkpoint_path(log: &Path) -> PathBuf {
    log.with_extension("checkpoint")
}

fn lock_path(store: &Store, session: &SessionId) -> PathBuf {
    store.root.join("locks").join(session.as_str())
}

/// Opens a log for appending at `end`, and drops a torn line after that.
fn open_at(path: &Path, end: &Cursor) -> Result<fs_err::File> {
    if end.offset == 0 {
        sys::create_private_dir(path.parent().unwrap_or(path))?;
    }
    let mut file = sys::private_file().write(true).create(true).open(path)?;
    if file.seek(SeekFrom::End(0))? != end.offset {
        file.set_len(end.offset)?;
        file.seek(SeekFrom::End(0))?;
    }
    Ok(file)
}

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint<F> {
    /// Another version may fold the same records differently.
    version: String,
    cursor: Cursor,
    conversation: Conversation,
    state: F,
}

impl<F: Fold> Checkpoint<F> {
    /// The state at the log's end, the offset that the saved one had, and the lines between.
    fn resume(path: &Path) -> Result<(Self, u64, Log)> {
        let fresh = || Self { version: crate::VERSION.to_owned(), ..Self::default() };
        let saved = fs_err::read(checkpoint_path(path))
            .ok()
            .and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        let saved = saved.filter(|saved| saved.version == crate::VERSION).unwrap_or_else(fresh);
        let log = Log::read(path.to_owned(), &saved.cursor)?;
        let mut folded = if log.is_from_start() { fresh() } else { saved };
        let checkpointed_to = folded.cursor.offset;
        log.entries().for_each(|entry| folded.apply(&entry));
        folded.cursor = log.end();
        if folded.cursor.offset > 0 && folded.conversation.project == Project::default() {
            return Err(DamagedLog { path: path.to_owned(), line: 1 }.into());
        }
        Ok((folded, checkpointed_to, log))
    }

    fn apply(&mut self, entry: &Entry<F::Record>) {
        if let Record::Common(record) = &entry.record {
            self.conversation.apply(entry.at, entry.turn, record);
        }
        self.state.apply(entry);
    }
}

/// Stands for a mod's own state and records where only the common ones are wanted.
#[derive(Default, Deserialize)]
pub(crate) struct Unread(IgnoredAny);

impl Serialize for Unread {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        // So that a journal opened this way leaves the mod's checkpoint alone.
        Err(serde::ser::Error::custom("what was not read cannot be written"))
    }
}

impl Fold for Unread {
    type Record = Self;

    fn apply(&mut self, _: &Entry<Self>) {}
}
