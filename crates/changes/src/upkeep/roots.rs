//! A root is a file that keeps copies alive: a log, a manifest, or a project's calls under way.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Listed, Store};
use notary_core::sys;

use crate::capture::activity::{Activity, WatchedCall};
use crate::capture::scan::{Manifest, ScannedRoot};
use crate::context::{ProjectContext, ProjectFolder};

/// Which file of the store needs which copies.
pub(super) struct CopyRoots {
    pub logs: HashMap<SessionId, HashSet<ContentHash>>,
    pub project_files: Vec<(PathBuf, HashSet<ContentHash>)>,
    /// A log that cannot be read may need any copy.
    pub is_complete: bool,
}

impl CopyRoots {
    /// Deletes on its way the working state that none of these conversations needs.
    pub fn read(store: &Store, conversations: &[Listed]) -> Result<Self> {
        let mut roots = Self { logs: HashMap::new(), project_files: Vec::new(), is_complete: true };
        for entry in conversations {
            match store.log(&entry.session) {
                Ok(log) => _ = roots.logs.insert(entry.session.clone(), hashes_in(log.bytes())),
                Err(_) => roots.is_complete = false,
            }
        }
        let wanted: HashSet<_> =
            conversations.iter().filter_map(|entry| folder_of(store, entry)).collect();
        let contexts = conversations.iter().filter_map(|entry| entry.conversation.as_ref());
        let baselines: HashSet<_> =
            contexts.flat_map(|it| baselines_of(&ProjectContext::new(store, it))).collect();
        for folder in sys::entries_of(&ProjectFolder::parent(store))?.into_iter().map(ProjectFolder)
        {
            if wanted.contains(&folder) || folder.intent().exists() {
                roots.project_files.extend(roots_of_project(&folder, &baselines)?);
            } else if folder.path().is_dir() {
                fs_err::remove_dir_all(folder.path())?;
            }
        }
        Ok(roots)
    }

    pub fn needed(&self) -> HashSet<ContentHash> {
        let of_projects = self.project_files.iter().map(|(_, named)| named);
        self.logs.values().chain(of_projects).flatten().copied().collect()
    }
}

/// Whether this root is a newest manifest, which a scan can make again, and not a call's.
pub(super) fn is_baseline(root: &Path) -> bool {
    root.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"latest"))
}

/// The newest manifests of a conversation's folders, without those of worktrees that are gone.
fn baselines_of(context: &ProjectContext) -> Vec<PathBuf> {
    ScannedRoot::all(context).iter().map(|root| context.folder.manifest(&root.key)).collect()
}

fn roots_of_project(
    folder: &ProjectFolder,
    baselines: &HashSet<PathBuf>,
) -> Result<Vec<(PathBuf, HashSet<ContentHash>)>> {
    let mut activity = Activity::open(folder)?;
    activity.drop_calls(WatchedCall::is_long_gone)?;

    let mut in_use = HashSet::new();
    for path in [folder.activity(), folder.intent()] {
        in_use.extend(hashes_in(&sys::if_present(fs_err::read(path))?.unwrap_or_default()));
    }
    let mut roots = vec![(folder.activity(), in_use)];

    let files_of_calls = activity.calls.iter().flat_map(|call| call.files(folder));
    let wanted: HashSet<_> = files_of_calls.chain(baselines.iter().cloned()).collect();
    for path in sys::entries_of(folder.path())? {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("manifest" | "claims") if !wanted.contains(&path) => fs_err::remove_file(path)?,
            Some("held") if !wanted.contains(&path) => fs_err::remove_dir_all(path)?,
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
