//! A write target is a path that is to be written, looked at without following any link to it.

use std::path::{Component, Path, PathBuf};

use notary_core::store::shared::changes::FileState;
use notary_core::sys::{self, EntryKind, Stat};
use notary_core::workspace::{Project, ProjectPath, real_path};

use super::Refusal;
use crate::copies::LARGEST_FILE;
use crate::copies::disk::Snapshot;

pub(super) struct WriteTarget {
    pub found: Snapshot,
    /// What would have to go before a file could be there.
    pub obstacle: Option<(ProjectPath, EntryKind)>,
}

impl WriteTarget {
    pub fn at(project: &Project, path: &ProjectPath) -> Self {
        let absolute = project.absolute(path);
        let blocked = |by: &Path, kind| Self {
            found: FileState::Absent.into(),
            obstacle: Some((project.relative(by), kind)),
        };
        let mut way: Vec<_> = absolute.ancestors().collect();
        while let Some(step) = way.pop() {
            let Ok(stat) = sys::stat(step) else { break };
            if let Some(other) = other_spelling(step, &stat)
                .filter(|_| step.starts_with(project.root()) && step != project.root())
            {
                return blocked(&other, stat.kind);
            }
            if (stat.kind == EntryKind::Folder) == way.is_empty() {
                return blocked(step, stat.kind);
            }
        }
        Self { found: Snapshot::take(&absolute, LARGEST_FILE), obstacle: None }
    }
}

/// Refuses what no record has any business naming. A record can be tampered with.
pub(super) fn check_path(
    project: &Project,
    path: &ProjectPath,
    may_be_outside: bool,
) -> Result<(), Refusal> {
    // Windows and macOS take all of these for `.git`.
    let is_git = |name: &[u8]| {
        let name = String::from_utf8_lossy(name).to_lowercase();
        matches!(
            name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']),
            ".git" | "git~1"
        )
    };
    let is_plain = path.to_path().components().all(|it| {
        matches!(it, Component::Normal(_)) || path.is_outside() && it != Component::ParentDir
    });
    let is_in_store = notary_core::store::home()
        .is_ok_and(|home| project.absolute(path).starts_with(real_path(&home)));
    let is_allowed = is_plain
        && !path.name().is_empty()
        && !path.components().any(is_git)
        && !is_in_store
        && (may_be_outside || !path.is_outside());
    if is_allowed { Ok(()) } else { Err(Refusal::Forbidden) }
}

/// On a volume that ignores case: the entry that answers to this path, if it is spelled otherwise.
fn other_spelling(path: &Path, stat: &Stat) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let recased =
        Some(name.to_uppercase()).filter(|it| it != name).unwrap_or_else(|| name.to_lowercase());
    if recased == name || sys::stat(&path.with_file_name(recased)).ok()?.inode != stat.inode {
        return None;
    }
    let entries = path
        .parent()?
        .read_dir()
        .ok()?
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let alike: Vec<_> =
        entries.filter(|entry| entry.to_lowercase() == name.to_lowercase()).collect();
    alike
        .first()
        .filter(|_| !alike.iter().any(|entry| entry == name))
        .map(|entry| path.with_file_name(entry))
}
