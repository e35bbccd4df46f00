//! The last time that one of a mod's hooks failed, kept for `doctor`.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::error::Result;
use crate::sys::{if_present, write_atomically};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LastFailure {
    pub at: Timestamp,
    pub cause: String,
}

impl LastFailure {
    pub fn record(store: &Store, cause: String) -> Result<()> {
        let json = serde_json::to_vec(&Self { at: Timestamp::now(), cause })?;
        let _lock = store.lock_shared()?;
        Ok(write_atomically(&path(store), &json)?)
    }

    pub fn read(store: &Store) -> Result<Option<Self>> {
        let json = if_present(fs_err::read(path(store)))?;
        Ok(json.map(|json| serde_json::from_slice(&json)).transpose()?)
    }
}

fn path(store: &Store) -> PathBuf {
    store.root().join("last-failure.json")
}
