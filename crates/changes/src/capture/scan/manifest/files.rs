//! One folder's files in a manifest. They stay encoded until one of them changes: decoding and
//! encoding them all, on one thread, would be a sixth of a large scan.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::FileEntry;

/// Sorted by name.
#[derive(Debug, Default)]
pub struct Files {
    packed: Option<&'static [u8]>,
    unpacked: Vec<FileEntry>,
}

impl Files {
    pub fn get(&self) -> Cow<'_, [FileEntry]> {
        self.packed.map_or(Cow::Borrowed(&self.unpacked), |bytes| Cow::Owned(unpack(bytes)))
    }

    pub fn get_mut(&mut self) -> &mut Vec<FileEntry> {
        if let Some(bytes) = self.packed.take() {
            self.unpacked = unpack(bytes);
        }
        &mut self.unpacked
    }

    /// The files with their names borrowed, if they are still as they were loaded.
    pub fn peek(&self) -> Option<Vec<FileEntry<&[u8]>>> {
        self.packed.map(unpack)
    }
}

impl Serialize for Files {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.packed {
            Some(bytes) => serializer.serialize_bytes(bytes),
            None => serializer.serialize_bytes(
                &postcard::to_stdvec(&self.unpacked).map_err(serde::ser::Error::custom)?,
            ),
        }
    }
}

impl Deserialize<'static> for Files {
    fn deserialize<D: Deserializer<'static>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { packed: Some(Deserialize::deserialize(deserializer)?), unpacked: Vec::new() })
    }
}

fn unpack<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes)
        .expect("the manifest's checksum vouches for its bytes and their layout")
}
