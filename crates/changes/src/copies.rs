//! A copy is a file's exact bytes, compressed and stored under their hash for all conversations.

pub mod disk;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use notary_core::store::Store;
use notary_core::store::shared::changes::{ContentHash, FileState};
use notary_core::sys;

/// No larger file is ever read into memory, whatever `maxFileMb` says.
pub const LARGEST_FILE: u64 = 512 << 20;

#[derive(Clone, Debug)]
pub struct Copies {
    folder: PathBuf,
}

/// Why a state's bytes cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCopy {
    #[error("there is no saved copy")]
    Missing,
    #[error("the saved copy is damaged")]
    Damaged,
}

impl Copies {
    pub fn of(store: &Store) -> Self {
        Self { folder: store.root().join("copies") }
    }

    #[cfg(test)]
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Makes the folder if it is missing, and returns whether it was.
    pub fn start(&self) -> io::Result<bool> {
        Ok(!self.folder.exists() && sys::create_private_dir(&self.folder).map(|()| true)?)
    }

    pub fn has(&self, hash: ContentHash) -> bool {
        self.path(hash).exists()
    }

    /// Whether a file could be put back in this state, as far as can be told without reading.
    pub fn can_restore(&self, state: FileState) -> bool {
        state == FileState::Absent || state.hash().is_some_and(|hash| self.has(hash))
    }

    pub fn save(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        if self.has(hash) { Ok(()) } else { self.write(hash, bytes) }
    }

    /// For bytes that are about to be overwritten: an existing copy is not taken on trust, and the
    /// copy is on the disk when this returns.
    pub fn save_durably(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        if self.load(hash).is_err() {
            self.write(hash, bytes)?;
        }
        fs_err::OpenOptions::new().write(true).open(self.path(hash))?.sync_all()
    }

    /// Never returns other bytes than those that were saved.
    pub fn load(&self, hash: ContentHash) -> Result<Vec<u8>, NoCopy> {
        let file = fs_err::File::open(self.path(hash)).map_err(|_| NoCopy::Missing)?;
        let mut bytes = Vec::new();
        match zstd::Decoder::new(file)
            .and_then(|decoder| decoder.take(LARGEST_FILE).read_to_end(&mut bytes))
        {
            Ok(_) if ContentHash::of(&bytes) == hash => Ok(bytes),
            _ => Err(NoCopy::Damaged),
        }
    }

    /// A state's bytes. An absent file's are empty.
    pub fn bytes_of(&self, state: FileState) -> Result<Vec<u8>, NoCopy> {
        match state {
            FileState::Absent => Ok(Vec::new()),
            _ => self.load(state.hash().ok_or(NoCopy::Missing)?),
        }
    }

    /// Every file in the folder, with its hash if it is a copy rather than a leftover.
    pub fn list(&self) -> io::Result<Vec<(Option<ContentHash>, PathBuf)>> {
        let hash_of = |path: &Path| path.file_name()?.to_str()?.parse().ok();
        let mut files = Vec::new();
        for shard in sys::entries_of(&self.folder)?.into_iter().filter(|path| path.is_dir()) {
            files.extend(sys::entries_of(&shard)?.into_iter().map(|path| (hash_of(&path), path)));
        }
        Ok(files)
    }

    fn write(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        // Large files fill the store, and small ones are too many to spend time on.
        let level = if bytes.len() > 128 << 10 { 6 } else { zstd::DEFAULT_COMPRESSION_LEVEL };
        sys::write_atomically(&self.path(hash), &zstd::bulk::compress(bytes, level)?)
    }

    fn path(&self, hash: ContentHash) -> PathBuf {
        let name = hash.to_string();
        self.folder.join(&name[..2]).join(name)
    }
}
