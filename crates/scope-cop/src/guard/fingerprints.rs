//! Tells whether a call changed a path, without keeping a copy of the file.

use std::io::Read;
use std::path::Path;

use ignore::WalkBuilder;
use notary_core::store::shared::changes::{ContentHash, FileState};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::ProjectPath;

use crate::guard::log::ScopeLog;
use crate::record::Fingerprint;
use crate::record::pseudo_path;

/// A larger file is told apart by its times.
const MAX_HASHED_BYTES: u64 = 1 << 20;
/// A folder with more entries, or with more bytes than one file may have, goes by its time alone.
const MAX_HASHED_ENTRIES: usize = 100;
const FOLDER: &str = "folder";

pub fn take(log: &ScopeLog, path: &ProjectPath) -> Fingerprint {
    if pseudo_path::is_scope(path) {
        let state = log.state();
        let settings =
            (state.scope(), &state.default_scope, &state.approved, &log.conversation().options);
        return Some(format!("{:.16}", ContentHash::of(&serde_json::to_vec(&settings).ok()?)));
    }
    on_disk(&log.project().absolute(path))
}

/// The fingerprint of a state that Changes saw, if the two can be compared.
pub fn of_state(state: FileState) -> Option<Fingerprint> {
    match state {
        FileState::Absent => Some(None),
        FileState::File { hash, size, mode } if size <= MAX_HASHED_BYTES => {
            Some(Some(of_content(mode, hash)))
        }
        _ => None,
    }
}

fn of_content(mode: u32, hash: ContentHash) -> String {
    format!("{mode:o} {hash:.16}")
}

pub fn is_folder(fingerprint: &Fingerprint) -> bool {
    fingerprint.as_ref().is_some_and(|it| it.starts_with(FOLDER))
}

/// A folder is as it was if its files are. Where those are too many to compare, its time decides.
pub fn are_alike(before: &Fingerprint, after: &Fingerprint) -> bool {
    match (before, after) {
        (Some(old), Some(new)) if is_folder(before) && is_folder(after) => {
            old.split(' ').zip(new.split(' ')).last().is_some_and(|(old, new)| old == new)
        }
        _ => before == after,
    }
}

/// `None` if the folder is too large, or cannot be read whole.
fn of_files_in(folder: &Path) -> Option<ContentHash> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false);
    let (mut files, mut bytes) = (Vec::new(), 0);
    for (count, entry) in walk.build().enumerate() {
        let path = entry.ok()?.into_path();
        let stat = sys::stat(&path).ok()?;
        if stat.kind != EntryKind::Folder {
            bytes += stat.size;
            files.push(path);
        }
        if count > MAX_HASHED_ENTRIES || bytes > MAX_HASHED_BYTES {
            return None;
        }
    }
    files.sort();
    let mut listing = Vec::new();
    for file in files {
        listing.extend(
            [file.as_os_str().as_encoded_bytes(), on_disk(&file)?.as_bytes(), b""].join(&0),
        );
    }
    Some(ContentHash::of(&listing))
}

/// A small file goes by its content, since `sed -i` rewrites even those that it does not change.
fn on_disk(path: &Path) -> Fingerprint {
    let stat = sys::stat(path).ok()?;
    let by_content = || {
        let mut bytes = Vec::new();
        sys::open_unfollowed(path).ok()?.take(MAX_HASHED_BYTES).read_to_end(&mut bytes).ok()?;
        Some(of_content(stat.mode, ContentHash::of(&bytes)))
    };
    let by_times = || format!("{} {}", stat.size, stat.changed);
    Some(match stat.kind {
        EntryKind::Folder => match of_files_in(path) {
            Some(files) => format!("{FOLDER} {} {files:.16}", stat.modified),
            None => format!("{FOLDER} {}", stat.modified),
        },
        EntryKind::File if stat.size <= MAX_HASHED_BYTES => by_content().unwrap_or_else(by_times),
        _ => by_times(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_made_anew_is_alike_only_with_the_same_files() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("billing");
        let make = |name: &str, content: &str| {
            fs_err::create_dir_all(folder.join("tax")).unwrap();
            fs_err::write(folder.join("tax").join(name), content).unwrap();
            let fingerprint = on_disk(&folder).unwrap();
            fs_err::remove_dir_all(&folder).unwrap();
            // Two folders can be made within one tick of the file system's clock.
            let files = fingerprint.rsplit(' ').next().unwrap().to_owned();
            move |time: u8| Some(format!("{FOLDER} {time} {files}"))
        };
        let before = make("a.js", "1")(1);
        assert!(are_alike(&before, &make("a.js", "1")(2)));
        assert!(!are_alike(&before, &make("a.js", "2")(2)));
        assert!(!are_alike(&before, &make("a.js", "2")(1)), "a deep change leaves the time");
        assert!(!are_alike(&before, &make("b.js", "1")(2)));
        assert!(!are_alike(&before, &on_disk(&folder)));
    }
}
