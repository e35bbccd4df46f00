//! An edit tool's file is read before the call, after it, and again when other hooks are done.

use std::path::Path;

use notary_core::error::Result;
use notary_core::event::{EventKind, Outcome, Status};
use notary_core::store::shared::changes::{Change, FileState, FolderChange, Step, Unknown};
use notary_core::sys;
use notary_core::workspace::ProjectPath;

use super::{Recorder, original};
use crate::capture::activity::{CallPhase, FileWatch, Watch, WatchedCall};
use crate::capture::scan;
use crate::capture::shell_line::Naming;
use crate::copies::disk::Snapshot;

/// A change to the file this soon after the edit is taken for a formatter's.
const FORMATTER_NANOSECONDS: i64 = 2_000_000_000;

impl Recorder<'_> {
    pub(super) fn watch_file(&self, path: &Path) -> Result<FileWatch> {
        let path = self.locate(path);
        let is_missing = |folder: &ProjectPath| !self.context.project.absolute(folder).exists();
        Ok(FileWatch {
            state: self.read(&path, FileState::Absent)?,
            missing_folders: path.ancestors().take_while(is_missing).collect(),
            path,
        })
    }

    /// For an edit whose start no hook saw.
    pub(super) fn missed_file(&self, path: &Path) -> FileWatch {
        FileWatch {
            path: self.locate(path),
            state: FileState::Unknown(Unknown::Unseen),
            missing_folders: Vec::new(),
        }
    }

    pub(super) fn end_edit(&mut self, call: WatchedCall, outcome: &Outcome) -> Result<()> {
        // A failed edit wrote nothing, so whatever differs is someone else's.
        let (Watch::File(mut watch), Status::Succeeded) = (call.watch.clone(), outcome.status)
        else {
            return Ok(());
        };
        let after = self.read(&watch.path, watch.state)?;
        let found = outcome
            .original_text
            .as_deref()
            .and_then(|text| original::if_edited(text, watch.state, after, &self.context.copies));
        if let Some(snapshot) = found {
            watch.state = self.keep(&watch.path, &snapshot, watch.state)?;
        }
        self.log_step(&call, edit_step(&call, &watch, after, false))?;

        let watch =
            Watch::File(FileWatch { path: watch.path, state: after, missing_folders: Vec::new() });
        let (phase, since) = (CallPhase::Settling, self.arrived);
        self.activity.calls.push(WatchedCall { phase, since, was_asked: false, watch, ..call });
        Ok(())
    }

    /// Reads the file one last time, after a formatter's hook or in place of our own missing one.
    pub(super) fn close_edit(&mut self, call: &WatchedCall) -> Result<()> {
        let Watch::File(watch) = &call.watch else { return Ok(()) };
        let is_settling = call.phase == CallPhase::Settling;
        // At any later event, the user has had time to edit the file.
        let is_straight_after =
            matches!(self.event.kind, EventKind::BatchEnd { .. } | EventKind::CallStart(_));
        let is_contested = self
            .activity
            .calls
            .iter()
            .any(|other| other.may_be_writing() && other.naming(&watch.path) == Naming::Writes);
        if (is_settling && !is_straight_after) || is_contested {
            return Ok(());
        }
        let after = self.read(&watch.path, watch.state)?;
        if after == watch.state {
            return Ok(());
        }
        // After a lone call, the batch ends as soon as its hooks do. Other calls can take minutes.
        let is_lone = matches!(&self.event.kind, EventKind::BatchEnd { calls } if calls.len() == 1);
        let changed_at =
            sys::stat(&self.context.project.absolute(&watch.path)).map(|stat| stat.changed);
        let is_a_hooks = is_lone
            || changed_at
                .is_ok_and(|at| at < scan::nanoseconds(call.since) + FORMATTER_NANOSECONDS);
        self.log_step(call, edit_step(call, watch, after, !(is_settling && is_a_hooks)))
    }

    fn locate(&self, path: &Path) -> ProjectPath {
        self.context.project.locate(&self.event.cwd.join(path))
    }

    fn read(&self, path: &ProjectPath, earlier: FileState) -> Result<FileState> {
        let state = self.keep(path, &self.context.snapshot(path), earlier)?;
        Ok(scan::without_placeholder(path, state))
    }

    fn keep(
        &self,
        path: &ProjectPath,
        snapshot: &Snapshot,
        earlier: FileState,
    ) -> Result<FileState> {
        if let Some(hash) = snapshot.state.hash().filter(|_| self.context.settings.may_copy(path)) {
            self.context.copies.save_version(hash, &snapshot.bytes, earlier.hash())?;
        }
        Ok(snapshot.state)
    }
}

fn edit_step(call: &WatchedCall, watch: &FileWatch, after: FileState, uncertain: bool) -> Step {
    let mut step = call.empty_step();
    if !watch.state.is(after) {
        let change = Change::new(watch.path.clone(), watch.state, after);
        step.changes.push(Change { uncertain, ..change });
        let made = watch.missing_folders.iter().cloned();
        step.folders.extend(made.map(|path| FolderChange::Created { path }));
    }
    step
}
