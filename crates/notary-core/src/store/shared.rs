//! The records that one mod writes and another reads.
//!
//! Turn numbers differ from log to log, since a mod can be installed mid-conversation: join on
//! call ids. A missing, damaged or newer log means less knowledge, never an error.

pub mod changes;
pub mod receipts;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use crate::event::ids::SessionId;
use crate::store::{Cursor, Log, Record, Store};

/// Part of another mod's log.
#[derive(Debug)]
pub struct Excerpt<R> {
    /// In the order written.
    pub records: Vec<(Timestamp, R)>,
    /// Where to go on from.
    pub end: Cursor,
}

/// `None` if that mod has no log of the conversation that this version can read.
fn log(mod_name: &str, session: &SessionId, after: &Cursor) -> Option<Log> {
    let log = Store::of(mod_name).ok()?.log_after(session, after).ok()?;
    (log.end() != Cursor::default()).then_some(log)
}

/// Every line that is wanted holds `key`, which spares parsing the rest.
fn read<R: DeserializeOwned>(
    mod_name: &str,
    key: &str,
    session: &SessionId,
    after: &Cursor,
) -> Option<Excerpt<R>> {
    let log = log(mod_name, session, after)?;
    // The mod's private records do not parse as `R`, and so are passed over.
    let records = log.entries_holding(key).filter_map(|entry| match entry.record {
        Record::Own(record) => Some((entry.at, record)),
        Record::Common(_) => None,
    });
    Some(Excerpt { records: records.collect(), end: log.end() })
}
