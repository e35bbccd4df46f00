//! A snapshot is one file of the project as it is now. A link is read, and never followed.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use bstr::ByteVec;
use notary_core::store::shared::changes::{ContentHash, FileState, Unknown};
use notary_core::sys::{self, EntryKind, Stat};

use super::LARGEST_FILE;

#[derive(Clone)]
pub struct Snapshot {
    pub state: FileState,
    /// Empty unless the state has a hash.
    pub bytes: Vec<u8>,
}

impl Snapshot {
    /// A folder counts as absent: there is no file at its path.
    pub fn take(path: &Path, max_bytes: u64) -> Self {
        match sys::stat(path) {
            Ok(stat) => Self::of(path, &stat, max_bytes),
            Err(error) => Self::failed(&error),
        }
    }

    pub fn of(path: &Path, stat: &Stat, max_bytes: u64) -> Self {
        let max_bytes = max_bytes.min(LARGEST_FILE);
        let read = match stat.kind {
            EntryKind::Folder => return FileState::Absent.into(),
            EntryKind::Special => return FileState::Unknown(Unknown::Unreadable).into(),
            EntryKind::File if stat.size > max_bytes => {
                return FileState::Unknown(Unknown::TooLarge).into();
            }
            EntryKind::File => read_file(path, stat.size, max_bytes + 1),
            EntryKind::Link => {
                path.read_link().map(|target| Vec::from_path_lossy(&target).into_owned())
            }
        };
        match read {
            Err(error) => Self::failed(&error),
            Ok(bytes) if stat.kind == EntryKind::Link => {
                Self { state: FileState::Link { hash: ContentHash::of(&bytes) }, bytes }
            }
            Ok(bytes) if bytes.len() as u64 > max_bytes => {
                FileState::Unknown(Unknown::TooLarge).into()
            }
            Ok(bytes) => Self::file(bytes, stat.mode),
        }
    }

    pub fn file(bytes: Vec<u8>, mode: u32) -> Self {
        Self {
            state: FileState::File {
                hash: ContentHash::of(&bytes),
                size: bytes.len() as u64,
                mode,
            },
            bytes,
        }
    }

    fn failed(error: &io::Error) -> Self {
        if is_gone(error) { FileState::Absent } else { FileState::Unknown(Unknown::Unreadable) }
            .into()
    }
}

impl From<FileState> for Snapshot {
    fn from(state: FileState) -> Self {
        Self { state, bytes: Vec::new() }
    }
}

/// Whether the error says that nothing is at the path.
pub fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn read_file(path: &Path, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    // One spare byte lets the read find the end without growing the buffer.
    let mut bytes = Vec::with_capacity(usize::try_from(expected + 1).unwrap_or_default());
    sys::open_unfollowed(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
