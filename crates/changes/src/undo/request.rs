//! A request is what the user asks to have put back. The timeline alone turns it into goals.

use std::collections::HashSet;

use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::Step;
use serde::{Deserialize, Serialize};

use super::folders::FolderGoals;
use super::goal::{Goal, UndoGoals};
use super::selection::Restore;
use super::{Refusal, Selection};
use crate::copies::Copies;
use crate::record::RewriteKind;
use crate::session::Session;
use crate::timeline::{Logged, NetChange, Timeline, green};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum UndoRequest {
    Revert { selection: Selection, with_later: bool },
    ToGreen,
    Restore(Restore),
    Redo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UndoManner {
    pub merge: bool,
    pub force: bool,
}

impl UndoRequest {
    pub(super) fn goals<'a>(
        &'a self,
        timeline: &'a Timeline,
        session: &Session,
    ) -> Result<UndoGoals<'a>> {
        match self {
            Self::Revert { selection, with_later } => {
                revert(selection, *with_later, timeline, &session.context.copies)
            }
            Self::ToGreen => Ok(back_to(green::last(timeline, &session.id)?, timeline)),
            Self::Restore(restore) => restore.goals(timeline, &session.context.copies),
            Self::Redo => redo(timeline),
        }
    }
}

fn revert<'a>(
    selection: &'a Selection,
    with_later: bool,
    timeline: &'a Timeline,
    copies: &Copies,
) -> Result<UndoGoals<'a>> {
    let (mut goals, mut undone) = (Vec::new(), Vec::new());
    let mut named: HashSet<_> = selection.paths.iter().collect();
    for (file, hunk) in selection.resolve(timeline, copies)? {
        if hunk.is_some() || named.contains(file.path) {
            named.extend([Some(file.path), file.renamed_from].into_iter().flatten());
        }
        if file.marks.is_undone || hunk.is_some_and(|hunk| file.is_reverted(hunk)) {
            undone.push(file.path.clone());
            continue;
        }
        let own = Goal::of_span(timeline, &file, hunk, copies);
        let has_later = matches!(own.if_moved, Refusal::LaterTurns(_));
        let through_later = Goal::since(timeline, file.path, file.pieces[0].step.position);
        goals.push(through_later.filter(|_| with_later && has_later).unwrap_or(own));
    }
    let is_whole = selection.paths.is_empty() && selection.hunk.is_none();
    let steps = timeline.steps_in(selection.span);
    let unseen = if is_whole { timeline.unseen_of(selection.span) } else { Vec::new() };
    // Empty folders carry no marks, so those of reviewed work cannot be told from the others.
    let takes_folders = selection.hunk.is_none() && selection.open_since.is_none();
    let scope = takes_folders.then_some(selection.paths.as_slice());
    let folders = FolderGoals::undoing(steps.into_iter(), scope);
    Ok(UndoGoals {
        kind: RewriteKind::Revert,
        goals,
        folders,
        named,
        undone,
        unseen,
        ..UndoGoals::default()
    })
}

/// Takes back all that is in the log after a step.
fn back_to<'a>(step: &Logged<Step>, timeline: &'a Timeline) -> UndoGoals<'a> {
    let goals = timeline
        .paths()
        .into_iter()
        .filter_map(|path| Goal::since(timeline, path, step.position + 1));
    let later_steps = timeline.steps.iter().filter(|later| later.position > step.position);
    // After a merge, what is left of the difference is the user's own.
    let has_work = |goal: &Goal<'_>| {
        !goal.wanted_state().is(goal.left) && (goal.objection.is_none() || !goal.pieces.is_empty())
    };
    UndoGoals {
        kind: RewriteKind::Revert,
        goals: goals.filter(has_work).collect(),
        folders: FolderGoals::undoing(later_steps, Some(&[])),
        unseen: timeline.unseen_in(step.turn..),
        ..UndoGoals::default()
    }
}

/// The files that have changed since a step, which are those that going back to it would write.
pub fn changes_since<'a>(step: &Logged<Step>, timeline: &'a Timeline) -> Vec<NetChange<'a>> {
    let net = |goal: Goal<'a>| {
        let (before, after) = (goal.wanted_state(), goal.left);
        let edits = match goal.objection {
            Some(_) => goal.pieces.iter().map(|it| (it.change.before, it.change.after)).collect(),
            None => vec![(before, after)],
        };
        NetChange { path: goal.path, renamed_from: None, before, after, edits }
    };
    back_to(step, timeline).goals.into_iter().map(net).collect()
}

fn redo(timeline: &Timeline) -> Result<UndoGoals<'_>> {
    let Some(Logged { record: last, .. }) = timeline.standing_rewrites().pop() else {
        return Err(Error::refusal("there is no revert or restore to take back"));
    };
    let goals = last.changes.iter().map(|change| Goal {
        if_moved: Refusal::EditedSinceRewrite,
        ..Goal::plain(&change.path, change.before, change.after, Vec::new())
    });
    Ok(UndoGoals {
        kind: RewriteKind::Redo { of: last.id },
        goals: goals.collect(),
        folders: FolderGoals::reversing(&last.folders),
        named: last.changes.iter().map(|change| &change.path).collect(),
        ..UndoGoals::default()
    })
}
