//! A change's standing is whether it is open, kept or reverted, by the log and by the disk.

use std::cell::RefCell;
use std::collections::HashMap;

use notary_core::store::shared::changes::FileState;
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use crate::context::ProjectContext;
use crate::timeline::{FileChange, Timeline};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Open,
    Kept,
    Reverted,
}

impl Standing {
    pub fn by_log(file: &FileChange<'_>) -> Self {
        if file.marks.is_undone {
            Self::Reverted
        } else if file.marks.is_kept {
            Self::Kept
        } else {
            Self::Open
        }
    }
}

/// Tells how each file stands, reading it from the disk once at most.
pub struct Standings<'a> {
    timeline: &'a Timeline,
    context: &'a ProjectContext,
    on_disk: RefCell<HashMap<ProjectPath, FileState>>,
}

impl<'a> Standings<'a> {
    pub fn new(timeline: &'a Timeline, context: &'a ProjectContext) -> Self {
        Self { timeline, context, on_disk: RefCell::default() }
    }

    pub fn of(&self, file: &FileChange<'_>) -> Standing {
        if !file.marks.is_undone && self.was_put_back_by_other_means(file) {
            Standing::Reverted
        } else {
            Standing::by_log(file)
        }
    }

    pub fn on_disk(&self, path: &ProjectPath) -> FileState {
        let read = || self.context.snapshot(path).state;
        *self.on_disk.borrow_mut().entry(path.clone()).or_insert_with(read)
    }

    /// As by the client's /rewind. That a later turn happened to undo it does not count.
    fn was_put_back_by_other_means(&self, file: &FileChange<'_>) -> bool {
        let standing: Vec<_> =
            self.timeline.history(file.path).filter(|piece| !piece.marks.is_undone).collect();
        let on_disk = self.on_disk(file.path);
        let mut up_to_it =
            standing.iter().take_while(|piece| piece.step.position <= file.pieces[0].step.position);
        standing.last().is_some_and(|last| last.change.after != on_disk)
            && on_disk != file.after
            && up_to_it.any(|piece| on_disk.is(piece.change.before))
    }
}
