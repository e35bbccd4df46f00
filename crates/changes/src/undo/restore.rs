//! A restore works on the whole conversation rather than on turns. Its goals are chosen here.

use std::collections::{BTreeMap, HashMap};

use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::FileState::Absent;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use super::folders::FolderGoals;
use super::goal::{Goal, UndoGoals};
use super::likeness;
use super::selection::{Restore, SEE_THE_LOG, is_among};
use crate::copies::Copies;
use crate::record::RewriteKind;
use crate::timeline::Timeline;

impl Restore {
    pub(super) fn goals<'a>(
        &'a self,
        timeline: &'a Timeline,
        copies: &Copies,
    ) -> Result<UndoGoals<'a>> {
        let paths = timeline.paths();
        if let Some(path) =
            self.paths.iter().find(|path| !paths.iter().any(|changed| changed.is_within(path)))
        {
            let cause = format!("this conversation did not change {path}");
            return Err(Error::new(cause).hinted(SEE_THE_LOG));
        }
        let goal_for = |path: &'a ProjectPath| {
            let as_found = Goal::since(timeline, path, 0)?;
            let last = timeline.history(path).rfind(|piece| !piece.marks.is_undone)?;
            match (as_found.wanted_state(), last.change.after) {
                (Absent, _) if self.created => Some(as_found),
                (found, after)
                    if found != Absent && self.modified && (self.deleted || after != Absent) =>
                {
                    Some(as_found)
                }
                // As it was when it went, with all the work that had been done on it.
                (_, Absent) if self.deleted => {
                    Some(Goal::plain(path, last.change.before, Absent, vec![last]))
                }
                _ => None,
            }
        };
        let chosen = paths.into_iter().filter(|path| is_among(path, &self.paths));
        let renames = timeline.renames();
        let (moved, goals): (Vec<_>, Vec<_>) = chosen
            .filter_map(goal_for)
            .partition(|goal| self.lives_on_renamed(goal, &renames, timeline, copies));
        let mut goals: BTreeMap<_, _> = goals.into_iter().map(|goal| (goal.path, goal)).collect();
        // A moved file that is removed gets its old name back, newest move first.
        for file in timeline
            .turns
            .keys()
            .rev()
            .filter(|_| self.created)
            .flat_map(|&turn| timeline.files(turn))
        {
            let is_removed = goals.get(file.path).is_some_and(|goal| goal.wanted_state() == Absent);
            if let Some(old) =
                file.renamed_from.filter(|old| is_removed && !goals.contains_key(old))
            {
                goals.extend(Goal::since(timeline, old, 0).map(|goal| (old, goal)));
            }
        }
        let mut folders = FolderGoals::undoing(timeline.steps.iter(), Some(&self.paths));
        folders.limit(self);
        let old_names = text::some_of(moved.iter().map(|goal| goal.path), 5);
        let remark = format!("Moved, not deleted, and so brought back only if named: {old_names}.");
        Ok(UndoGoals {
            kind: RewriteKind::Restore,
            goals: goals.into_values().collect(),
            folders,
            named: self.paths.iter().collect(),
            unseen: if self.paths.is_empty() { timeline.unseen_in(..) } else { Vec::new() },
            remarks: if moved.is_empty() { Vec::new() } else { vec![remark] },
            ..UndoGoals::default()
        })
    }

    /// Whether the goal would bring back an old name of a file that this restore leaves standing, or
    /// brings back, under a newer one.
    fn lives_on_renamed(
        &self,
        goal: &Goal<'_>,
        renames: &HashMap<(usize, &ProjectPath), &ProjectPath>,
        timeline: &Timeline,
        copies: &Copies,
    ) -> bool {
        let Some(gone) = goal.pieces.last().filter(|piece| !piece.change.by_git) else {
            return false;
        };
        let Some(&new) = renames.get(&(gone.step.position, goal.path)) else { return false };
        if self.created || self.paths.contains(goal.path) || !is_among(new, &self.paths) {
            return false;
        }
        let history: Vec<_> = timeline.history(new).filter(|it| !it.marks.is_undone).collect();
        let (Some(first), Some(last)) = (history.first(), history.last()) else { return false };
        let is_put_back = self.modified && first.change.before != Absent;
        if is_put_back || last.step.position < gone.step.position {
            return false;
        }
        let newest =
            if last.change.after == Absent { last.change.before } else { last.change.after };
        if newest.is(gone.change.before) {
            return true;
        }
        match (copies.bytes_of(newest), copies.bytes_of(gone.change.before)) {
            (Ok(newer), Ok(older)) => likeness::resembles(&newer, &older),
            _ => false,
        }
    }
}
