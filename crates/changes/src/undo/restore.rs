//! A restore works on the whole conversation rather than on turns. Its goals are chosen here.

use std::collections::BTreeMap;

use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::FileState::Absent;
use notary_core::workspace::ProjectPath;

use super::folders::FolderGoals;
use super::goal::{Goal, UndoGoals};
use super::selection::{Restore, SEE_THE_LOG, is_among};
use crate::record::RewriteKind;
use crate::timeline::Timeline;

impl Restore {
    pub(super) fn goals<'a>(&'a self, timeline: &'a Timeline) -> Result<UndoGoals<'a>> {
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
        let mut goals: BTreeMap<_, _> =
            chosen.filter_map(goal_for).map(|goal| (goal.path, goal)).collect();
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
        Ok(UndoGoals {
            kind: RewriteKind::Restore,
            goals: goals.into_values().collect(),
            folders,
            named: self.paths.iter().collect(),
            unseen: if self.paths.is_empty() { timeline.unseen_in(..) } else { Vec::new() },
            undone: Vec::new(),
        })
    }
}
