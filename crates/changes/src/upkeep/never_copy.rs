//! When a pattern is added to `neverCopy`, the copies that it matches are deleted.
//!
//! The patterns of a project's last used conversation apply to all of that project's history. Bytes
//! that a permitted file has too stay, as that file's copy.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Listed, Store};
use notary_core::sys;

use super::versions::Versions;
use crate::capture::scan::Manifest;
use crate::context::ProjectContext;

/// Whether the patterns have changed since they were last applied to the project.
pub fn is_due(context: &ProjectContext) -> io::Result<bool> {
    let applied = sys::if_present(fs_err::read(record(context)))?.unwrap_or_default();
    let has_changed = applied != context.settings.never_copy_text().as_bytes();
    // A pattern that cannot be read forbids every new copy, but must not delete the old ones.
    Ok(has_changed && context.settings.never_copy_error().is_none())
}

/// The projects for which it is due. The conversations come with the last used first.
pub fn due(store: &Store, conversations: &[Listed]) -> io::Result<Vec<ProjectContext>> {
    let (mut seen, mut due) = (HashSet::new(), Vec::new());
    for conversation in conversations.iter().filter_map(|entry| entry.conversation.as_ref()) {
        let context = ProjectContext::new(store, conversation);
        if seen.insert(context.folder.clone()) && is_due(&context)? {
            due.push(context);
        }
    }
    Ok(due)
}

/// Has the project's manifests stop counting on the copies of forbidden files.
pub fn amend_manifests(context: &ProjectContext) -> io::Result<()> {
    for path in sys::entries_of(context.folder.path())? {
        if path.extension().is_some_and(|extension| extension == "manifest")
            && let Some(mut manifest) = Manifest::load(&path)
            && manifest.forbid(&|file| !context.settings.may_copy(file))
        {
            manifest.save(&path)?;
        }
    }
    Ok(())
}

/// The versions that only forbidden files had.
pub fn forbidden(versions: &Versions, context: &ProjectContext) -> HashSet<ContentHash> {
    let (mut permitted, mut forbidden) = (HashSet::new(), HashSet::new());
    for (path, hashes) in versions.by_file() {
        let side = if context.settings.may_copy(path) { &mut permitted } else { &mut forbidden };
        side.extend(hashes);
    }
    &forbidden - &permitted
}

pub fn mark_applied(context: &ProjectContext) -> io::Result<()> {
    sys::write_atomically(&record(context), context.settings.never_copy_text().as_bytes())
}

fn record(context: &ProjectContext) -> PathBuf {
    context.folder.path().join("never-copy.applied")
}
