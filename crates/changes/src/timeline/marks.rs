//! Marks say what the user has decided about each piece. A decision is one keep, one undone keep
//! or one rewrite, and decisions are numbered from 0 in the order of the log.

use std::collections::HashSet;

use notary_core::store::shared::changes::FileState;
use notary_core::workspace::ProjectPath;

use super::{PieceSlot, Timeline};
use crate::record::{HunkName, Part, Rewrite};

#[derive(Debug, Default)]
pub struct ReviewMarks {
    pub is_undone: bool,
    /// Whether it was undone by other means than Changes, and so by no decision.
    pub is_put_back: bool,
    pub is_kept: bool,
    /// The number of the decision that first kept or undid the piece.
    settled_by: usize,
    /// A hunk's marks stand on the last piece of the diff that it was a hunk of.
    pub(super) kept_hunks: Vec<HunkName>,
    pub(super) hunk_reverts: Vec<HunkRevert>,
}

/// One hunk that was put back, with what that did to the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct HunkRevert {
    pub hunk: HunkName,
    pub position: usize,
    /// The position of the first piece of the hunk's diff.
    pub since: usize,
    pub before: FileState,
    pub after: FileState,
}

pub(super) enum Decision {
    Keep(Vec<Part>),
    Unkeep(Vec<Part>),
    /// By its index among the timeline's rewrites.
    Rewrite(usize),
}

impl ReviewMarks {
    pub fn is_open(&self) -> bool {
        !self.is_kept && !self.is_undone
    }

    pub fn was_settled_before(&self, decision: usize) -> bool {
        self.is_put_back || (!self.is_open() && self.settled_by < decision)
    }

    pub fn has_keeps(&self) -> bool {
        self.is_kept || !self.kept_hunks.is_empty()
    }

    fn settle(&mut self, decision: usize) {
        if self.is_open() {
            self.settled_by = decision;
        }
    }
}

impl Timeline {
    /// Each decision comes with its position in the log.
    pub(super) fn apply_decisions(&mut self, decisions: Vec<(usize, Decision)>) {
        self.decision_count = decisions.len();
        let standing: HashSet<_> = self.standing_rewrites().iter().map(|it| it.position).collect();
        for (number, (position, decision)) in decisions.into_iter().enumerate() {
            match decision {
                Decision::Keep(parts) => self.keep(number, position, &parts),
                Decision::Unkeep(parts) => self.unkeep(position, &parts),
                Decision::Rewrite(index) if standing.contains(&position) => {
                    let rewrite = self.rewrites[index].record.clone();
                    self.revive(position, &rewrite);
                    self.undo(number, position, &rewrite);
                }
                Decision::Rewrite(_) => {}
            }
        }
    }

    fn keep(&mut self, number: usize, position: usize, parts: &[Part]) {
        for part in parts {
            let slots = self.slots_of(part, position);
            if let Some(hunk) = part.hunk_name() {
                let Some(&last) = slots.last() else { continue };
                self.marks_mut(&part.path, last).kept_hunks.push(hunk);
                continue;
            }
            for slot in slots {
                let marks = self.marks_mut(&part.path, slot);
                marks.settle(number);
                marks.is_kept = true;
            }
        }
    }

    fn unkeep(&mut self, position: usize, parts: &[Part]) {
        for part in parts {
            for slot in self.slots_of(part, position) {
                let marks = self.marks_mut(&part.path, slot);
                marks.is_kept = false;
                marks.kept_hunks.clear();
            }
        }
    }

    fn undo(&mut self, number: usize, position: usize, rewrite: &Rewrite) {
        // A rewrite puts back one hunk at most, whose diff may span several calls.
        let (of_hunk, whole): (Vec<_>, Vec<_>) =
            rewrite.parts.iter().partition(|part| part.hunk.is_some());
        for part in whole {
            for slot in self.slots_of(part, position) {
                let marks = self.marks_mut(&part.path, slot);
                marks.settle(number);
                marks.is_undone = true;
            }
        }
        let slots: Vec<_> = of_hunk.iter().flat_map(|it| self.slots_of(it, position)).collect();
        if let Some(part) = of_hunk.first()
            && let Some(hunk) = part.hunk_name()
            && let Some(change) = rewrite.changes.iter().find(|change| change.path == part.path)
            && let Some((&first, &last)) = slots.iter().min().zip(slots.iter().max())
        {
            let since = self.steps[self.histories[&part.path][first].step].position;
            let (before, after) = (change.before, change.after);
            let revert = HunkRevert { hunk, position, since, before, after };
            self.marks_mut(&part.path, last).hunk_reverts.push(revert);
        }
    }

    /// Where in its file's history the pieces are that a part stood for at this place in the log.
    fn slots_of(&self, part: &Part, position: usize) -> Vec<usize> {
        let (Some(slots), Some(steps)) =
            (self.histories.get(&part.path), self.steps_by_call.get(&part.call))
        else {
            return Vec::new();
        };
        let step_at = |slot: usize| &self.steps[slots[slot].step];
        let own =
            steps.iter().filter_map(|step| slots.binary_search_by_key(step, |it| it.step).ok());
        let mut found: Vec<usize> = own.collect();
        if let (false, Some(&first)) = (part.is_one_call, found.first()) {
            let is_of_turn = |&slot: &usize| step_at(slot).turn == step_at(first).turn;
            found = (first..slots.len()).filter(is_of_turn).collect();
        }
        found.retain(|&slot| step_at(slot).position < position);
        found
    }

    fn marks_mut(&mut self, path: &ProjectPath, slot: usize) -> &mut ReviewMarks {
        &mut self.histories.get_mut(path).expect("the slot came from this history")[slot].marks
    }

    /// Going back to a state that held work which had been reverted brings that work back.
    fn revive(&mut self, position: usize, rewrite: &Rewrite) {
        let undone_from: HashSet<_> =
            rewrite.parts.iter().map(|part| (&part.path, &part.call)).collect();
        for change in &rewrite.changes {
            let Some(slots) = self.histories.get_mut(&change.path) else { continue };
            let made = |slot: &PieceSlot| &self.steps[slot.step].record.changes[slot.change];
            let precedes = |slot: &&PieceSlot| {
                let step = &self.steps[slot.step];
                step.position < position
                    && !undone_from.contains(&(&change.path, &step.record.call))
            };
            let earlier = slots.iter().take_while(precedes).count();
            let standing = slots[..earlier].iter().rfind(|slot| !slot.marks.is_undone);
            if standing.map_or(made(&slots[0]).before, |slot| made(slot).after) == change.after {
                continue;
            }
            let mut state = change.after;
            for slot in slots[..earlier].iter_mut().rev() {
                if made(slot).after == state {
                    (slot.marks.is_undone, state) = (false, made(slot).before);
                }
            }
        }
    }
}
