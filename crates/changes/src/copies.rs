//! A copy is a file's exact bytes, compressed and stored under their hash for all conversations.
//!
//! No copy is taken on trust. Each read is checked against the hash, and saving bytes that have a
//! copy already reads that copy, and replaces it if it is bad. Nothing here waits for the disk
//! unless it says so: `upkeep::recheck` finds what a power cut has damaged.
//!
//! This module deletes nothing but bad copies. Which copies are still needed is upkeep's question.

mod delta;
pub mod disk;
mod stored;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use notary_core::store::Store;
use notary_core::store::shared::changes::{ContentHash, FileState};
use notary_core::sys::{self, TEMPORARY_PREFIX};
use tempfile::NamedTempFile;

use self::stored::Form;
pub use self::stored::{Hashing, StoredCopy, is_damage};

/// No larger file is ever copied or read into memory, whatever `maxFileMb` says.
pub const LARGEST_FILE: u64 = 512 << 20;

#[derive(Clone, Debug)]
pub struct Copies {
    folder: PathBuf,
    /// The copies of format 1 are read where they lie. No new copy relies on one of them, because
    /// an older Changes that is still running deletes those that it sees no use for.
    former_folder: PathBuf,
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
        Self::at(store.root().join("copies"))
    }

    /// `former_folder` is where format 1 has its copies. The others are beside it.
    pub fn at(former_folder: PathBuf) -> Self {
        Self { folder: former_folder.with_file_name("copies-2"), former_folder }
    }

    /// Makes the folder if it is missing, and returns whether it was.
    pub fn start(&self) -> io::Result<bool> {
        Ok(!self.folder.exists() && sys::create_private_dir(&self.folder).map(|()| true)?)
    }

    pub fn has(&self, hash: ContentHash) -> bool {
        self.find(hash).is_some()
    }

    /// Whether a file could be put back in this state, as far as can be told without reading.
    pub fn can_restore(&self, state: FileState) -> bool {
        state == FileState::Absent || state.hash().is_some_and(|hash| self.has(hash))
    }

    pub fn save(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        self.save_version(hash, bytes, None)
    }

    /// `earlier` is what the same file held before. With it, the copy costs about what changed.
    pub fn save_version(
        &self,
        hash: ContentHash,
        bytes: &[u8],
        earlier: Option<ContentHash>,
    ) -> io::Result<()> {
        let may_be_delta = delta::SIZES.contains(&bytes.len());
        let forms = if may_be_delta { &Form::ALL[..] } else { &[Form::Whole] };
        if let Some(existing) = self.find_in(forms, hash) {
            if existing.check().is_ok() {
                return Ok(());
            }
            // The bad copy may be the base of others, so the new one is whole.
            return self.write_whole(hash, bytes);
        }
        if may_be_delta
            && let Some(base) = earlier.and_then(|earlier| self.base_for(earlier))
            && let Some(delta) = delta::encode(bytes, &base)?
        {
            return sys::write_atomically(&self.stored(Form::Delta, hash).path, &delta);
        }
        self.write_whole(hash, bytes)
    }

    /// For bytes that are about to be overwritten: the copy is on the disk when this returns.
    pub fn save_durably(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        self.save(hash, bytes)?;
        let copy = self.find_in(&Form::ALL, hash).ok_or(io::ErrorKind::NotFound)?;
        if let Some(base) = copy.base()? {
            self.stored(Form::Whole, base).flush()?;
        }
        copy.flush()
    }

    /// Saves a regular file without holding it in memory. Returns the hash and the size of the
    /// bytes that were saved, which are the file's unless it changed meanwhile.
    pub fn save_file(&self, path: &Path) -> io::Result<(ContentHash, u64)> {
        // A hook waits for this, and the fastest level does several hundred megabytes a second.
        const LEVEL: i32 = 1;

        let mut source = sys::open_unfollowed(path)?.take(LARGEST_FILE + 1);
        let mut sink = Hashing::new(zstd::Encoder::new(self.temporary_file()?, LEVEL)?);
        let size = io::copy(&mut io::BufReader::with_capacity(256 << 10, &mut source), &mut sink)?;
        if size > LARGEST_FILE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let (hash, encoder) = sink.finish();
        let written = encoder.finish()?;
        if self.find_in(&Form::ALL, hash).is_none_or(|existing| existing.check().is_err()) {
            self.stored(Form::Whole, hash).replace_with(written)?;
        }
        Ok((hash, size))
    }

    /// Writes a copy's bytes without holding them in memory. They are right only if this succeeds.
    pub fn stream(&self, hash: ContentHash, into: &mut impl Write) -> Result<(), NoCopy> {
        self.find(hash).ok_or(NoCopy::Missing)?.stream(into).map_err(|_| NoCopy::Damaged)
    }

    pub fn check(&self, hash: ContentHash) -> Result<(), NoCopy> {
        self.stream(hash, &mut io::sink())
    }

    /// Never returns other bytes than those that were saved.
    pub fn load(&self, hash: ContentHash) -> Result<Vec<u8>, NoCopy> {
        let mut bytes = Vec::new();
        self.stream(hash, &mut bytes).map(|()| bytes)
    }

    /// A state's bytes. An absent file's are empty.
    pub fn bytes_of(&self, state: FileState) -> Result<Vec<u8>, NoCopy> {
        match state {
            FileState::Absent => Ok(Vec::new()),
            _ => self.load(state.hash().ok_or(NoCopy::Missing)?),
        }
    }

    /// Stores these deltas anew, so that none needs its present base. Each is whole at every
    /// moment, on the disk too. One that is damaged already is passed over. `goes_on` can stop the
    /// work, and then this returns false.
    pub fn rebase(&self, deltas: &[&StoredCopy], goes_on: impl Fn() -> bool) -> io::Result<bool> {
        let mut new_base = None;
        for &old in deltas {
            if !goes_on() {
                return Ok(false);
            }
            let mut bytes = Vec::new();
            match old.stream(&mut bytes) {
                Err(error) if is_damage(&error) => continue,
                read => read?,
            }
            let delta = new_base.as_ref().map(|base| delta::encode(&bytes, base)).transpose()?;
            if let Some(delta) = delta.flatten() {
                old.replace_with(self.flushed_file(&delta)?)?;
            } else {
                let whole = self.stored(Form::Whole, old.hash);
                whole.replace_with(self.flushed_file(&compress(&bytes)?)?)?;
                old.remove()?;
                new_base = Some(whole);
            }
        }
        Ok(true)
    }

    /// The folder of the present format, which holds a folder for each first byte of a hash.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn former_folder(&self) -> &Path {
        &self.former_folder
    }

    fn find(&self, hash: ContentHash) -> Option<StoredCopy> {
        let former = || StoredCopy::new(&self.former_folder, Form::Whole, hash).if_present();
        self.find_in(&Form::ALL, hash).or_else(former)
    }

    fn find_in(&self, forms: &[Form], hash: ContentHash) -> Option<StoredCopy> {
        forms.iter().find_map(|&form| self.stored(form, hash).if_present())
    }

    fn stored(&self, form: Form, hash: ContentHash) -> StoredCopy {
        StoredCopy::new(&self.folder, form, hash)
    }

    /// The whole copy against which the version after `earlier` can be stored.
    fn base_for(&self, earlier: ContentHash) -> Option<StoredCopy> {
        // If the earlier copy cannot be read, the new one is stored whole.
        let base = self.find_in(&Form::ALL, earlier)?.base().ok()?;
        Some(self.stored(Form::Whole, base.unwrap_or(earlier)))
    }

    fn write_whole(&self, hash: ContentHash, bytes: &[u8]) -> io::Result<()> {
        sys::write_atomically(&self.stored(Form::Whole, hash).path, &compress(bytes)?)
    }

    fn temporary_file(&self) -> io::Result<NamedTempFile> {
        sys::create_private_dir(&self.folder)?;
        tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(&self.folder)
    }

    fn flushed_file(&self, content: &[u8]) -> io::Result<NamedTempFile> {
        let mut file = self.temporary_file()?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file)
    }
}

fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    zstd::bulk::compress(bytes, zstd::DEFAULT_COMPRESSION_LEVEL)
}
