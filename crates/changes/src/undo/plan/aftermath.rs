//! The disk, git and the store, as they answer the check for a last copy.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use notary_core::git::Repositories;
use notary_core::store::shared::changes::{ContentHash, FileState, Step};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::ProjectPath;

use super::PlannedWrite;
use crate::context::ProjectContext;
use crate::timeline::Logged;
use crate::undo::last_copy::Aftermath;
use crate::undo::write_target::{self, WriteTarget};

/// Whatever cannot be read counts as keeping nothing, so a failure keeps a file and removes none.
pub(super) struct DiskAfterPlan<'a> {
    context: &'a ProjectContext,
    repositories: &'a Repositories,
    /// What each file that the plan writes holds now.
    written: HashMap<&'a ProjectPath, FileState>,
    brought_back: HashSet<ContentHash>,
    /// An archive is asked about once for each file that came out of it.
    contents: RefCell<HashMap<ProjectPath, Option<ContentHash>>>,
}

impl<'a> DiskAfterPlan<'a> {
    pub fn new(
        writes: &'a [PlannedWrite<'_>],
        context: &'a ProjectContext,
        repositories: &'a Repositories,
    ) -> Self {
        let mut brought_back = HashSet::new();
        for write in writes {
            brought_back.extend(write.change.after.hash());
            // A merge keeps what was there before each run, though with other edits around it.
            brought_back.extend(write.goal.runs().filter_map(|run| run[0].change.before.hash()));
        }
        let written = writes.iter().map(|write| (write.goal.path, write.change.before)).collect();
        Self { context, repositories, written, brought_back, contents: RefCell::default() }
    }
}

impl Aftermath for DiskAfterPlan<'_> {
    fn brings_back(&self, content: ContentHash) -> bool {
        self.brought_back.contains(&content)
    }

    fn replaces(&self, path: &ProjectPath) -> bool {
        self.written.get(path).is_some_and(|present| *present != FileState::Absent)
    }

    fn leaves(&self, path: &ProjectPath, content: ContentHash) -> bool {
        let read = || WriteTarget::at(&self.context.project, path).found.state.hash();
        !self.written.contains_key(path)
            && *self.contents.borrow_mut().entry(path.clone()).or_insert_with(read) == Some(content)
    }

    fn has_stood_since(&self, path: &ProjectPath, step: &Logged<Step>) -> bool {
        sys::stat(&self.context.project.absolute(path)).is_ok_and(|stat| {
            stat.kind == EntryKind::Folder || !write_target::is_after(stat.changed, step)
        })
    }

    fn is_in_git(&self, path: &ProjectPath, content: ContentHash) -> bool {
        let Ok(bytes) = self.context.copies.load(content) else { return false };
        matches!(self.repositories.keeps(&self.context.project.absolute(path), &bytes), Ok(true))
    }

    fn bytes(&self, state: FileState) -> Option<Vec<u8>> {
        self.context.copies.bytes_of(state).ok()
    }
}
