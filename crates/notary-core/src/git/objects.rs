//! The contents that a repository holds. One that a partial clone has not fetched is not held.

use std::path::Path;
use std::{fmt, io};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::program::{self, Dialogue, git};
use super::{Repositories, Repository, ask_once, root};
use crate::error::{Error, Result};

/// The hash by which a repository names its objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectFormat {
    #[default]
    Sha1,
    Sha256,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl ObjectFormat {
    pub fn blob_id(self, bytes: &[u8]) -> Result<ObjectId> {
        if self == Self::Sha1 {
            let id = git2::Oid::hash_object(git2::ObjectType::Blob, bytes).map_err(Error::new)?;
            return Ok(ObjectId::Sha1(id.as_bytes().try_into().map_err(Error::new)?));
        }
        let header = format!("blob {}\0", bytes.len());
        Ok(ObjectId::Sha256(Sha256::new_with_prefix(header).chain_update(bytes).finalize().into()))
    }
}

impl ObjectId {
    pub(super) fn parse(hex: &[u8]) -> Result<Self> {
        let byte = |pair: &[u8]| u8::from_str_radix(pair.to_str().ok()?, 16).ok();
        let bytes: Option<Vec<u8>> = hex.trim_ascii_end().chunks(2).map(byte).collect();
        let bytes = bytes.unwrap_or_default();
        let id = bytes.try_into().map(Self::Sha1).or_else(|it| it.try_into().map(Self::Sha256));
        id.map_err(|_| Error::new(format!("git gave {:?} for an object's id", hex.as_bstr())))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: &[u8] = match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        };
        bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// That of the repository around a folder. Outside one, git's own tools use SHA-1.
pub fn object_format(folder: &Path) -> Result<ObjectFormat> {
    let Some(work_tree) = root(folder) else { return Ok(ObjectFormat::Sha1) };
    let name = program::output(&mut git(work_tree, "rev-parse --show-object-format"), "")?;
    Ok(if name.starts_with(b"sha256") { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 })
}

impl Repositories {
    /// A blob's bytes, if the repository around `file` holds it.
    pub fn blob(&self, file: &Path, id: ObjectId) -> Result<Option<Vec<u8>>> {
        self.object(file, id.to_string().as_bytes())
    }

    /// A file's bytes as a commit has them. A name with a line break in it cannot be asked for.
    pub fn file_at(&self, file: &Path, commit: &str) -> Result<Option<Vec<u8>>> {
        let Some((_, path)) = self.of(file) else { return Ok(None) };
        let name = [commit.as_bytes(), b":", path.as_bytes()].concat();
        if name.contains(&b'\n') { Ok(None) } else { self.object(file, &name) }
    }

    fn object(&self, file: &Path, name: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some((repository, _)) = self.of(file) else { return Ok(None) };
        let words = "--no-replace-objects cat-file --batch=%(objectsize)";
        let start = || Dialogue::start(&mut git(&repository.work_tree, words));
        ask_once(&repository.cat_file, start)?.ask(&[name, b"\n"].concat(), |reply| {
            let size = program::read_field(reply, b'\n')?;
            if size.ends_with(b" missing") {
                return Ok(None);
            }
            let mut bytes = vec![0; size.to_str_lossy().parse().map_err(io::Error::other)?];
            reply.read_exact(&mut bytes)?;
            program::read_field(reply, b'\n').map(|_| Some(bytes))
        })
    }

    /// Whether the repository around `file` holds these bytes: as they are, with its own line ends,
    /// or through LFS. What any other filter would make of them cannot be known without running it.
    pub fn holds(&self, file: &Path, bytes: &[u8]) -> Result<bool> {
        let Some((repository, _)) = self.of(file) else { return Ok(false) };
        for id in repository.blob_ids(bytes)? {
            if self.blob(file, id)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Repository {
    /// The ids that a file's bytes may have here: as they are, with LF line ends, or through LFS.
    pub(super) fn blob_ids(&self, bytes: &[u8]) -> Result<[ObjectId; 3]> {
        let format = ask_once(&self.object_format, || object_format(&self.work_tree))?;
        Ok([
            format.blob_id(bytes)?,
            format.blob_id(&bytes.replace("\r\n", "\n"))?,
            format.blob_id(lfs_pointer(bytes).as_bytes())?,
        ])
    }
}

fn lfs_pointer(bytes: &[u8]) -> String {
    let (hash, size) = (ObjectId::Sha256(Sha256::digest(bytes).into()), bytes.len());
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {size}\n")
}
