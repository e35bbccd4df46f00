//! An edit is one change to the code: a path, and digests of its content before and after.
//!
//! Digests add up. Edits that lead back to where they began sum to nothing, whatever their route,
//! and so putting a file's bytes back undoes them.

use std::hash::BuildHasher;
use std::iter::Sum;
use std::ops::{Add, Sub};

use foldhash::quality::FixedState;
use notary_core::store::shared::changes::ContentHash;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CodeEdit {
    /// The root that holds the path. The first root is the empty path.
    #[serde(skip_serializing_if = "is_default")]
    pub root: ProjectPath,
    pub path: ProjectPath,
    pub before: FileDigest,
    pub after: FileDigest,
    pub precision: Precision,
    #[serde(skip_serializing_if = "is_default")]
    pub weight: Weight,
    /// Whether git made it in moving HEAD.
    #[serde(skip_serializing_if = "is_default")]
    pub is_by_git: bool,
    /// Whether it is a stash that left Claude's edits in place, or those that are committed.
    #[serde(skip_serializing_if = "is_default")]
    pub spares_work: bool,
    /// If nothing in a manifest changed but its scripts, the scripts that now do something else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scripts: Option<Vec<String>>,
    /// How many of its command line's runs came before it. `None` if all of them did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs_before: Option<u8>,
}

/// What an edit's path and digests stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Precision {
    /// The digests are of the whole file.
    Exact,
    /// The file is known, but the digests are of the replaced text, or are made up.
    File,
    /// As for `File`, but the content came from a backup or from git, so it may be what was tested.
    Restored,
    /// The edit is one of a pair that sets a run apart, because its line wrote on both sides of it.
    Bracket,
    /// The path is a folder, in which unnamed files changed.
    #[default]
    #[serde(other)]
    Folder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Weight {
    #[default]
    Substantial = 1,
    /// The edit changed only comments and layout, or perhaps nothing. It ends a ✅, and raises no
    /// alarm.
    #[serde(other)]
    Minor = 0,
}

/// A short hash of one file's name and content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileDigest(u32);

/// How code stood on the disk when an answer was verified, as far as git does not keep that.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RootSnapshot {
    pub root: ProjectPath,
    /// In a repository, the commit that was checked out.
    pub commit: Option<String>,
    /// The files whose bytes may differ from that commit's.
    pub files: Vec<(ProjectPath, FileDigest)>,
    /// Outside a repository, the sum of all files' names, which tells when one is deleted.
    pub names: Option<FileDigest>,
}

/// What versions up to 0.1.1 stored in place of a call's edits: the sum of them all, and of the substantial ones.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct SummedEdits {
    exact: FileDigest,
    substance: FileDigest,
}

impl CodeEdit {
    /// An edit whose content is not known. `unique` tells it from all others.
    pub fn unknown(root: &ProjectPath, path: &ProjectPath, unique: &str) -> Self {
        Self {
            root: root.clone(),
            path: path.clone(),
            after: FileDigest::of(path, Some(unique.as_bytes())),
            ..Self::default()
        }
    }

    #[must_use]
    pub fn minor_if(self, is_minor: bool) -> Self {
        if is_minor { Self { weight: Weight::Minor, ..self } } else { self }
    }

    #[must_use]
    pub fn reversed(self) -> Self {
        Self { before: self.after, after: self.before, ..self }
    }

    pub fn names_a_file(&self) -> bool {
        matches!(self.precision, Precision::Exact | Precision::File | Precision::Restored)
    }

    pub fn deletes(&self) -> bool {
        self.after == FileDigest::of(&self.path, None)
    }
}

impl FileDigest {
    /// `content` is `None` for a file that is absent.
    pub fn of(path: &ProjectPath, content: Option<&[u8]>) -> Self {
        Self::of_hash(path, content.map(ContentHash::of))
    }

    /// Far cheaper, but it can be compared only with its like, and must not be stored.
    pub fn fleeting(path: &ProjectPath, content: &str) -> Self {
        let [a, b, c, d, ..] =
            FixedState::default().hash_one((path.as_bytes(), content)).to_le_bytes();
        Self(u32::from_le_bytes([a, b, c, d]))
    }

    pub fn of_hash(path: &ProjectPath, content: Option<ContentHash>) -> Self {
        let content = content.map(|hash| hash.0).unwrap_or_default();
        let [a, b, c, d, ..] = ContentHash::of(&[path.as_bytes(), &content[..]].concat()).0;
        Self(u32::from_le_bytes([a, b, c, d]))
    }
}

impl Add for FileDigest {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for FileDigest {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Sum for FileDigest {
    fn sum<I: Iterator<Item = Self>>(digests: I) -> Self {
        digests.fold(Self::default(), Add::add)
    }
}

impl SummedEdits {
    /// One edit of the whole project, unless the sum is nothing.
    pub fn as_edit(self) -> Option<CodeEdit> {
        let edit = CodeEdit { after: self.exact, ..CodeEdit::default() };
        (!is_default(&self.exact)).then(|| edit.minor_if(is_default(&self.substance)))
    }
}
