//! Taking changes back out of a file that has moved on since, by three-way merge.

use notary_core::git;
use notary_core::store::shared::changes::{Change, FileState};

use crate::copies::disk::Snapshot;
use crate::copies::{Copies, NoCopy};
use crate::diff;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unmergeable {
    Conflict,
    /// It is binary, a link, or was created or deleted: there are no lines to merge.
    NotText,
    NoCopy(NoCopy),
}

/// `present` without `changes`, which are in the order made.
pub fn take_out<'a>(
    changes: impl Iterator<Item = &'a Change>,
    mut present: Snapshot,
    copies: &Copies,
) -> Result<Snapshot, Unmergeable> {
    // Steps that follow on from each other go as one, so that Claude's own reworking cannot conflict.
    let mut runs: Vec<(FileState, FileState)> = Vec::new();
    for change in changes {
        match runs.last_mut() {
            Some((_, after)) if *after == change.before => *after = change.after,
            _ => runs.push((change.before, change.after)),
        }
    }
    let load = |state| {
        copies.bytes_of(state).map(|bytes| Snapshot { state, bytes }).map_err(Unmergeable::NoCopy)
    };
    for (before, after) in runs.into_iter().rev().filter(|(before, after)| !before.is(*after)) {
        present = if present.state.is(after) {
            load(before)?
        } else {
            reverse(&load(before)?, &load(after)?, &present)?
        };
    }
    Ok(present)
}

/// `present` without the difference between `before` and `after`.
pub fn reverse(
    before: &Snapshot,
    after: &Snapshot,
    present: &Snapshot,
) -> Result<Snapshot, Unmergeable> {
    let text_mode = |side: &Snapshot| match side.state {
        FileState::File { mode, .. } if !diff::is_binary(&side.bytes) => Ok(mode),
        _ => Err(Unmergeable::NotText),
    };
    let (mode_before, mode_after, mode_now) =
        (text_mode(before)?, text_mode(after)?, text_mode(present)?);
    let Ok(Some(merged)) = git::bytes::merge(&after.bytes, &present.bytes, &before.bytes) else {
        return Err(Unmergeable::Conflict);
    };
    let mode = if mode_now == mode_after { mode_before } else { mode_now };
    Ok(Snapshot::file(merged, mode))
}
