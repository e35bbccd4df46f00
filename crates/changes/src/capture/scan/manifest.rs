//! A manifest is a project as one scan found it: each covered file with its stat and its hash.
//!
//! A manifest is a cache of the disk, so one that cannot be read is simply made again.

mod files;
mod forbid;

use std::collections::HashMap;
use std::io::{self, BufWriter};
use std::path::Path;

use notary_core::git::{DOT_GIT, IndexStamp, ObjectId};
use notary_core::store::shared::changes::{ContentHash, FileState, Unknown};
use notary_core::sys::{self, EntryKind, Stat};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use self::files::Files;
use crate::copies::Hashing;

/// Goes into the checksum, so that a manifest of another layout reads as damaged.
const LAYOUT: &str = "notary manifest 3";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Manifest {
    pub(super) root: FolderEntry,
    /// Git's index, as it was when the tracked files in uncovered folders were last looked up.
    /// `None` if they are to be looked up again.
    pub(super) index: Option<IndexStamp>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(super) struct FolderEntry {
    pub name: Name,
    pub stat: Option<Stat>,
    pub listing: Listing,
    pub reach: Reach,
    pub has_git: bool,
    pub files: Files,
    /// Sorted by name.
    pub folders: Vec<FolderEntry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Listing {
    /// Good for as long as the folder's stat stays.
    Settled,
    /// Taken in the same tick as the folder's last change, so a further one would not show.
    #[default]
    Racy,
    /// The folder could not be read, so what is in it may not be new.
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Reach {
    #[default]
    All,
    /// A dependency or build folder, of which only these tracked entries are covered.
    Only(Vec<Name>),
    /// Another root or a linked worktree, which has a manifest of its own if it has any.
    Apart,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FileEntry<N = Name> {
    pub name: N,
    pub stat: Stat,
    /// Read in the same tick as its last change, so a further one would not show.
    pub is_racy: bool,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Known { hash: [u8; 32], copy: CopyStatus },
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum CopyStatus {
    Saved,
    /// Borrowed: the id of a blob in git's objects.
    InGit(ObjectId),
    Forbidden,
    OverBudget,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Name(pub bstr::BString);

/// How the bytes of a file in a manifest could be had again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keeping {
    Saved,
    /// Git holds them.
    Borrowed,
    /// They were left for the background, which may or may not have copied them by now.
    Postponed(ContentHash),
    Not,
}

impl Manifest {
    /// The file's bytes are kept until the process ends, which is soon, so that folders can borrow
    /// theirs. Copying them would be a tenth of a large scan.
    pub fn load(path: &Path) -> Option<Self> {
        let bytes: &'static [u8] = fs_err::read(path).ok()?.leak();
        let (body, checksum) = bytes.split_last_chunk()?;
        (checksummer().update(body).finalize() == *checksum)
            .then(|| postcard::from_bytes(body).ok())?
    }

    /// Goes through a small buffer: fresh memory for all of a large one costs more than writing it.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        sys::stream_atomically(path, |file| {
            let mut body = BufWriter::with_capacity(256 << 10, Hashing::with(file, checksummer()));
            let encoded = postcard::to_io(self, &mut body).map(drop);
            let (checksum, file) =
                body.into_inner().map_err(io::IntoInnerError::into_error)?.finish();
            file.write_all(&checksum.0)?;
            // Last, because postcard would hide a full disk behind an error of its own.
            encoded.map_err(io::Error::other)
        })
    }

    pub fn state_of(&self, path: &ProjectPath) -> FileState {
        let folder =
            self.deepest_folder(path).filter(|&(_, depth)| depth + 1 == path.components().count());
        let state = |files: &[FileEntry]| {
            files.iter().find(|file| file.name.0 == path.name()).map(FileEntry::state)
        };
        folder.and_then(|(folder, _)| state(&folder.files.get())).unwrap_or(FileState::Absent)
    }

    /// Whether a write at this path would be seen.
    pub fn covers(&self, path: &ProjectPath) -> bool {
        self.deepest_folder(path).is_some_and(|(folder, depth)| match &folder.reach {
            _ if folder.listing == Listing::Failed => false,
            Reach::Apart => false,
            Reach::All => {
                path.components().nth(depth) != Some(DOT_GIT.as_bytes())
                    || path.name() == DOT_GIT.as_bytes()
            }
            Reach::Only(names) => {
                names.iter().any(|name| path.components().nth(depth) == Some(&name.0))
            }
        })
    }

    /// Every copy that it counts on.
    pub fn saved_hashes(&self) -> impl Iterator<Item = ContentHash> {
        self.files().filter_map(|file| match file.content {
            Content::Known { copy: CopyStatus::Forbidden, .. } | Content::Unknown(_) => None,
            Content::Known { hash, .. } => Some(ContentHash(hash)),
        })
    }

    /// How each file directly in a folder is kept, by its name.
    pub fn keeping_in(&self, folder: &ProjectPath) -> HashMap<Vec<u8>, Keeping> {
        match self.deepest_folder(&folder.join(b"any")) {
            Some((entry, depth)) if depth == folder.components().count() => {
                entry.files.get().iter().map(|it| (it.name.0.to_vec(), it.keeping())).collect()
            }
            _ => HashMap::new(),
        }
    }

    /// Every file, with its size and how it is kept. `root` is put before each path.
    pub fn census(&self, root: &ProjectPath) -> Vec<(ProjectPath, u64, Keeping)> {
        let (mut census, mut unvisited) = (Vec::new(), vec![(root.clone(), &self.root)]);
        while let Some((path, folder)) = unvisited.pop() {
            let row = |file: &FileEntry| (path.join(&file.name.0), file.stat.size, file.keeping());
            census.extend(folder.files.get().iter().map(row));
            unvisited.extend(folder.folders.iter().map(|child| (path.join(&child.name.0), child)));
        }
        census
    }

    fn files(&self) -> impl Iterator<Item = FileEntry> {
        let mut unvisited = vec![&self.root];
        std::iter::from_fn(move || {
            unvisited.pop().inspect(|folder| unvisited.extend(&folder.folders))
        })
        .flat_map(|folder| folder.files.get().into_owned())
    }

    /// The last folder on the way to `path` that the manifest has, and its depth.
    fn deepest_folder(&self, path: &ProjectPath) -> Option<(&FolderEntry, usize)> {
        let (mut folder, mut depth) = (&self.root, 0);
        for name in path.components().take(path.components().count().checked_sub(1)?) {
            let Some(child) = folder.folders.iter().find(|child| child.name.0 == name) else {
                break;
            };
            (folder, depth) = (child, depth + 1);
        }
        (!path.is_outside()).then_some((folder, depth))
    }
}

impl FolderEntry {
    pub fn named(name: &Name, _: &Stat) -> Self {
        Self { name: name.clone(), ..Self::default() }
    }

    pub fn known_names(&self) -> Vec<Name> {
        let files = self.files.get().into_owned().into_iter().map(|file| file.name);
        let git = self.has_git.then(|| Name(DOT_GIT.into()));
        let mut names: Vec<_> =
            files.chain(self.folders.iter().map(|child| child.name.clone())).chain(git).collect();
        names.sort();
        names
    }
}

impl FileEntry {
    pub fn unread(name: &Name, stat: &Stat) -> Self {
        Self {
            name: name.clone(),
            stat: *stat,
            is_racy: false,
            content: Content::Unknown(Unknown::Unseen),
        }
    }

    fn keeping(&self) -> Keeping {
        let Content::Known { hash, copy } = self.content else { return Keeping::Not };
        match copy {
            CopyStatus::Saved => Keeping::Saved,
            CopyStatus::InGit(_) => Keeping::Borrowed,
            CopyStatus::OverBudget => Keeping::Postponed(ContentHash(hash)),
            CopyStatus::Forbidden => Keeping::Not,
        }
    }

    pub fn state(&self) -> FileState {
        match self.content {
            Content::Unknown(why) => FileState::Unknown(why),
            Content::Known { hash, .. } if self.stat.kind == EntryKind::Link => {
                FileState::Link { hash: ContentHash(hash) }
            }
            Content::Known { hash, .. } => FileState::File {
                hash: ContentHash(hash),
                size: self.stat.size,
                mode: self.stat.mode,
            },
        }
    }
}

fn checksummer() -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(LAYOUT.as_bytes());
    hasher
}
