//! A root is a file that keeps copies alive: a log, a manifest, or a project's calls under way.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use notary_core::error::Result;
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Listed, Store};
use notary_core::sys;

use crate::capture::activity::Activity;
use crate::capture::scan::Manifest;
use crate::context::ProjectFolder;
use crate::copies::Copies;

/// Which file of the store needs which copies.
pub(super) struct CopyRoots {
    roots: HashMap<PathBuf, HashSet<ContentHash>>,
    /// Each copy's file, and how many roots need it.
    copies: HashMap<ContentHash, (PathBuf, usize)>,
    /// A log that cannot be read may need any copy.
    is_complete: bool,
}

impl CopyRoots {
    pub fn read(store: &Store, conversations: &[Listed]) -> Result<Self> {
        let mut roots = HashMap::new();
        let mut is_complete = true;
        for entry in conversations {
            match store.log(&entry.session) {
                Ok(log) => {
                    _ = roots.insert(store.log_path(&entry.session)?, hashes_in(log.bytes()));
                }
                Err(_) => is_complete = false,
            }
        }
        let wanted: HashSet<_> =
            conversations.iter().filter_map(|entry| folder_of(store, entry)).collect();
        for folder in sys::entries_of(&ProjectFolder::parent(store))?.into_iter().map(ProjectFolder)
        {
            if wanted.contains(&folder) || folder.intent().exists() {
                roots.extend(roots_of_project(&folder)?);
            } else if folder.path().is_dir() {
                fs_err::remove_dir_all(folder.path())?;
            }
        }

        let mut copies = HashMap::new();
        for (hash, path) in Copies::of(store).list()? {
            match hash {
                Some(hash) => _ = copies.insert(hash, (path, 0)),
                None => sys::remove_if_present(&path)?,
            }
        }
        for hash in roots.values().flatten() {
            copies.entry(*hash).and_modify(|(_, users)| *users += 1);
        }
        Ok(Self { roots, copies, is_complete })
    }

    pub fn sweep(&mut self) -> io::Result<u64> {
        let unused = self.copies.extract_if(|_, (_, users)| self.is_complete && *users == 0);
        unused.map(|(_, (path, _))| remove(&path)).sum()
    }

    /// Deletes a root and the copies that only it needed. Returns the bytes freed.
    pub fn drop_root(&mut self, path: &Path) -> io::Result<u64> {
        for hash in self.roots.remove(path).unwrap_or_default() {
            self.copies.entry(hash).and_modify(|(_, users)| *users -= 1);
        }
        // The root goes first: a manifest that outlived its copies would vouch for them.
        Ok(remove(path)? + self.sweep()?)
    }
}

fn roots_of_project(folder: &ProjectFolder) -> Result<Vec<(PathBuf, HashSet<ContentHash>)>> {
    let mut activity = Activity::open(folder)?;
    activity.calls.retain(|call| !call.is_long_gone());
    activity.save()?;

    let mut in_use = HashSet::new();
    for path in [folder.activity(), folder.intent()] {
        in_use.extend(hashes_in(&sys::if_present(fs_err::read(path))?.unwrap_or_default()));
    }
    let mut roots = vec![(folder.activity(), in_use)];

    let files_of_calls = activity
        .calls
        .iter()
        .flat_map(|it| [folder.pin(&it.session, &it.call), folder.claims(&it.session, &it.call)]);
    let wanted: HashSet<_> = files_of_calls.chain([folder.manifest()]).collect();
    for path in sys::entries_of(folder.path())? {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("manifest" | "claims") if !wanted.contains(&path) => fs_err::remove_file(path)?,
            Some("manifest") => {
                let hashes = Manifest::load(&path).unwrap_or_default().saved_hashes().collect();
                roots.push((path, hashes));
            }
            _ => {}
        }
    }
    sys::sweep_temporary_files(folder.path())?;
    Ok(roots)
}

/// The text is not parsed, so that a record which this version cannot read keeps its copies too.
fn hashes_in(text: &[u8]) -> HashSet<ContentHash> {
    let words = text.split(|byte| !byte.is_ascii_hexdigit()).filter(|word| word.len() == 64);
    words.filter_map(|word| str::from_utf8(word).ok()?.parse().ok()).collect()
}

pub(super) fn folder_of(store: &Store, entry: &Listed) -> Option<ProjectFolder> {
    Some(ProjectFolder::of(store, &entry.conversation.as_ref()?.project))
}

/// Returns the file's size.
fn remove(path: &Path) -> io::Result<u64> {
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    sys::remove_if_present(path).map(|()| size)
}
