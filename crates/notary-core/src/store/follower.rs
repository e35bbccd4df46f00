//! Following another mod's log of the same conversation, a few records at a time.
//!
//! A log can be replaced under its reader, as when a fork takes on its parent's history. It is
//! then read from the top, and time tells which records are new. A log that is missing, damaged
//! or too new means less knowledge, never an error.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Store;
use super::log::{self, Cursor, LogExcerpt, Record};
use crate::event::ids::SessionId;
use crate::event::turns::TurnNumber;

/// The records of one mod that the others may read.
pub trait SharedRecord: DeserializeOwned {
    /// The mod that writes them.
    const WRITER: &'static str;
    /// Text that each of their lines holds, which spares parsing the other lines.
    const MARK: &'static str;

    /// Whether their writer keeps a log of the conversation.
    fn has_log(session: &SessionId) -> bool {
        log_path::<Self>(session).is_some_and(|path| log::has_line(&path).unwrap_or(false))
    }
}

/// How far a sibling's log has been read. The default is its start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    cursor: Cursor,
    /// The time of the last record that was read.
    #[serde(alias = "last_step_at")]
    at: Timestamp,
}

/// What a sibling has written since a bookmark.
#[derive(Debug)]
pub struct News<R> {
    /// In the order written.
    pub entries: Vec<SiblingEntry<R>>,
    pub read_to: Bookmark,
}

#[derive(Debug)]
pub struct SiblingEntry<R> {
    pub at: Timestamp,
    /// As the sibling counts turns.
    pub turn: TurnNumber,
    pub record: R,
}

impl Bookmark {
    /// A bookmark that passes over all that was written before this time.
    pub fn since(at: Timestamp) -> Self {
        Self { cursor: Cursor::default(), at }
    }

    /// When the last record that was read was written.
    pub fn time(&self) -> Timestamp {
        self.at
    }

    /// Returns `None` if the sibling has no log of the conversation that this version can read.
    pub fn news<R: SharedRecord>(&self, session: &SessionId) -> Option<News<R>> {
        let log = LogExcerpt::read(&log_path::<R>(session)?, &self.cursor, R::MARK).ok()??;
        let mut news = News { entries: Vec::new(), read_to: Self { cursor: log.end, at: self.at } };
        // The sibling's private records do not parse as `R`, and so are passed over.
        for entry in log.entries {
            let is_new = !log.is_from_start || entry.at > self.at;
            if let (Record::Own(record), true) = (entry.record, is_new) {
                news.entries.push(SiblingEntry { at: entry.at, turn: entry.turn, record });
                news.read_to.at = entry.at;
            }
        }
        Some(news)
    }
}

fn log_path<R: SharedRecord>(session: &SessionId) -> Option<PathBuf> {
    Store::of(R::WRITER).ok()?.log_path(session).ok()
}
