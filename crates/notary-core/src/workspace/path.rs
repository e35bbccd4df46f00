//! A file's name as the records hold it.

use std::fmt;
use std::path::{Path, PathBuf};

use bstr::{BStr, BString, ByteSlice, ByteVec};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::text;

/// A path relative to the project, with `/`; or an absolute one, for a file outside it.
///
/// It holds bytes, since a name need not be UTF-8. `Display` is safe for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectPath(BString);

impl ProjectPath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(BString::new(bytes.into()))
    }

    /// Takes a path that is already relative to the project, or absolute.
    pub fn from_path(path: &Path) -> Self {
        let bytes = Vec::from_path_lossy(path);
        if std::path::MAIN_SEPARATOR == '/' {
            Self::new(bytes)
        } else {
            Self::new(bytes.replace("\\", "/"))
        }
    }

    pub fn as_bytes(&self) -> &BStr {
        self.0.as_bstr()
    }

    pub fn to_path(&self) -> PathBuf {
        self.0.to_path_lossy().into_owned()
    }

    /// For JSON output and for matching. Unlike `Display`, it escapes nothing.
    pub fn to_text(&self) -> String {
        self.0.to_str_lossy().into_owned()
    }

    pub fn is_outside(&self) -> bool {
        self.0.to_path_lossy().has_root()
    }

    pub fn components(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split_str("/").filter(|name| !name.is_empty())
    }

    pub fn name(&self) -> &[u8] {
        self.0.rsplit_str("/").next().unwrap_or_default()
    }

    #[must_use]
    pub fn join(&self, name: &[u8]) -> Self {
        if self.0.is_empty() {
            Self::new(name)
        } else {
            Self::new([&self.0, &b"/"[..], name].concat())
        }
    }

    /// The folders that lead here, nearest first, short of the project's own.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        self.0.rfind_iter("/").filter(|&end| end > 0).map(|end| Self::new(&self.0[..end]))
    }

    /// Whether this is `folder` or lies below it. The empty path is the project's own folder.
    pub fn is_within(&self, folder: &Self) -> bool {
        if folder.0.is_empty() {
            return !self.is_outside();
        }
        self.0.strip_prefix(folder.0.as_slice()).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }
}

impl From<&str> for ProjectPath {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::inert(&text::spelled_out(&self.0)))
    }
}

/// A string where it can be, else an array of bytes.
impl Serialize for ProjectPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str() {
            Ok(path) => serializer.serialize_str(path),
            Err(_) => serializer.serialize_bytes(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for ProjectPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BString::deserialize(deserializer).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_json_and_is_shown_as_text() {
        let path = ProjectPath::new(*b"d\xe9j\xe0/a\n\x1b.txt");
        let json = serde_json::to_string(&path).unwrap();
        assert_eq!(serde_json::from_str::<ProjectPath>(&json).unwrap(), path);
        assert_eq!(path.to_string(), r"d\xe9j\xe0/a\n\u{1b}.txt");
    }

    #[test]
    fn a_folder_holds_what_is_below_it_and_not_its_namesakes() {
        let within = |path: &str, folder: &str| ProjectPath::from(path).is_within(&folder.into());
        assert!(within("src/a.js", "src") && within("src", "src") && within("a", ""));
        assert!(!within("src2/a.js", "src") && !within("/etc/hosts", ""));
    }
}
