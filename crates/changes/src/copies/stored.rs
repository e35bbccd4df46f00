//! A stored copy is the one file in which a copy lies. This module names, reads and lists them.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use notary_core::store::shared::changes::ContentHash;
use notary_core::sys;
use tempfile::NamedTempFile;

use super::LARGEST_FILE;

const DELTA_SUFFIX: &str = ".delta";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// One zstd frame.
    Whole,
    /// The hash of a base, and then a zstd frame that refers to the base's bytes. Only a whole
    /// copy's file is ever read as a base, so there can be no chain and no cycle.
    Delta,
}

#[derive(Clone, Debug)]
pub struct StoredCopy {
    pub hash: ContentHash,
    pub path: PathBuf,
    form: Form,
}

impl Form {
    /// Where a copy is there in both forms, the first counts.
    pub const ALL: [Self; 2] = [Self::Whole, Self::Delta];
}

impl StoredCopy {
    pub(super) fn new(folder: &Path, form: Form, hash: ContentHash) -> Self {
        let suffix = if form == Form::Delta { DELTA_SUFFIX } else { "" };
        let name = format!("{hash}{suffix}");
        Self { hash, path: folder.join(&name[..2]).join(name), form }
    }

    /// `None` if the path is not named as a copy is.
    pub fn at(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let (digits, form) = match name.strip_suffix(DELTA_SUFFIX) {
            Some(digits) => (digits, Form::Delta),
            None => (name, Form::Whole),
        };
        Some(Self { hash: digits.parse().ok()?, path: path.to_owned(), form })
    }

    /// An empty file is what a power cut leaves most often, and it is no copy.
    pub(super) fn if_present(self) -> Option<Self> {
        self.path.metadata().is_ok_and(|metadata| metadata.len() > 0).then_some(self)
    }

    /// The copy that this one needs, if it is a delta.
    pub fn base(&self) -> io::Result<Option<ContentHash>> {
        match self.form {
            Form::Whole => Ok(None),
            Form::Delta => read_hash(&mut File::open(&self.path)?).map(Some),
        }
    }

    pub fn check(&self) -> io::Result<()> {
        self.stream(&mut io::sink())
    }

    pub fn remove(&self) -> io::Result<()> {
        sys::remove_if_present(&self.path)
    }

    pub(super) fn stream(&self, into: &mut impl Write) -> io::Result<()> {
        self.stream_up_to(LARGEST_FILE, into)
    }

    /// A copy of more than `limit` bytes reads as damaged.
    pub(super) fn stream_up_to(&self, limit: u64, into: &mut impl Write) -> io::Result<()> {
        let mut file = BufReader::with_capacity(64 << 10, File::open(&self.path)?);
        let mut base = Vec::new();
        if self.form == Form::Delta {
            self.read_base(read_hash(&mut file)?, &mut base)?;
        }
        let mut sink = Hashing::new(into);
        io::copy(&mut zstd::Decoder::with_ref_prefix(file, &base)?.take(limit), &mut sink)?;
        if sink.finish().0 == self.hash { Ok(()) } else { Err(ErrorKind::InvalidData.into()) }
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        fs_err::OpenOptions::new().write(true).open(&self.path)?.sync_all()
    }

    pub(super) fn replace_with(&self, file: NamedTempFile) -> io::Result<()> {
        sys::create_private_dir(self.path.parent().unwrap_or(&self.path))?;
        file.persist(&self.path)?;
        Ok(())
    }

    fn read_base(&self, base: ContentHash, into: &mut Vec<u8>) -> io::Result<()> {
        let folder = self.path.ancestors().nth(2).unwrap_or(&self.path);
        let read = sys::if_present(Self::new(folder, Form::Whole, base).stream(into))?;
        read.ok_or(ErrorKind::InvalidData.into())
    }
}

/// Whether a read failed for what the copy holds, rather than for the system's trouble with it.
pub fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_none()
}

fn read_hash(from: &mut impl Read) -> io::Result<ContentHash> {
    let mut hash = [0; 32];
    from.read_exact(&mut hash).map(|()| ContentHash(hash))
}

/// Hashes what it passes on.
pub struct Hashing<W> {
    inner: W,
    hasher: blake3::Hasher,
}

impl<W> Hashing<W> {
    pub fn new(inner: W) -> Self {
        Self::with(inner, blake3::Hasher::new())
    }

    pub fn with(inner: W, hasher: blake3::Hasher) -> Self {
        Self { inner, hasher }
    }

    pub fn finish(self) -> (ContentHash, W) {
        (ContentHash(self.hasher.finalize().into()), self.inner)
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
