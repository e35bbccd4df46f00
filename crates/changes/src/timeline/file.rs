//! A file can be changed in several steps. Here these pieces are summed into one change.
//!
//! A hunk that was put back counts as one more edit, so that it is gone from the sum. A turn's own
//! diff is the exception: there the hunk stays, marked as reverted, and the others keep their numbers.

use std::collections::{BTreeSet, HashSet};

use notary_core::store::shared::changes::FileState;
use notary_core::workspace::ProjectPath;

use super::marks::HunkRevert;
use super::net::Edit;
use super::{ChangePiece, NetChange, round_trips};
use crate::copies::Copies;
use crate::diff::Comparison;
use crate::record::{ChangeKind, HunkName, Part};

#[derive(Clone)]
pub struct FileChange<'a> {
    pub path: &'a ProjectPath,
    pub before: FileState,
    pub after: FileState,
    /// The pieces that stand, or all of them if none does. Never empty.
    pub pieces: Vec<ChangePiece<'a>>,
    pub marks: FileMarks,
    /// For a created file: the deleted one that it was before.
    pub renamed_from: Option<&'a ProjectPath>,
    pub renamed_to: Option<&'a ProjectPath>,
    pub(super) edits: Vec<Edit>,
    pub(super) edits_under_old_name: Vec<Edit>,
}

/// What the user has decided about all of a change's pieces.
#[derive(Clone)]
pub struct FileMarks {
    pub is_undone: bool,
    pub is_kept: bool,
    kept_hunks: Vec<HunkName>,
    reverted_hunks: Vec<HunkName>,
}

/// The indexes of the hunks that were decided one by one.
#[derive(Default)]
pub struct HunkStandings {
    pub kept: BTreeSet<usize>,
    pub reverted: BTreeSet<usize>,
}

impl<'a> FileChange<'a> {
    /// `None` if the pieces cancel out.
    pub fn new(pieces: Vec<ChangePiece<'a>>) -> Option<Self> {
        Self::sum(Self::telling_pieces(pieces)?, false)
    }

    pub(super) fn of_turn(pieces: Vec<ChangePiece<'a>>) -> Option<Self> {
        Self::sum(Self::telling_pieces(pieces)?, true)
    }

    /// A pull between two of Claude's edits is like anyone else's edit, and hides neither of them.
    pub(super) fn across_turns(mut pieces: Vec<ChangePiece<'a>>) -> Option<Self> {
        let at_home = round_trips::without_round_trips(&pieces, |piece| piece.change);
        if at_home.iter().any(|piece| !piece.change.by_git) {
            pieces = at_home;
        }
        if let Some(last_own) = pieces.iter().rfind(|piece| !piece.change.by_git) {
            let position = last_own.step.position;
            pieces.retain(|piece| !piece.change.by_git || piece.step.position > position);
        }
        Self::new(pieces)
    }

    fn telling_pieces(mut pieces: Vec<ChangePiece<'a>>) -> Option<Vec<ChangePiece<'a>>> {
        if pieces.iter().any(|piece| !piece.marks.is_undone) {
            pieces.retain(|piece| !piece.marks.is_undone);
        }
        let mut pieces = round_trips::on_one_branch(pieces);
        // A file that Claude made and removed is still lost, if someone else wrote to it in between.
        if pieces.first()?.change.before == FileState::Absent
            && pieces.last()?.change.after == FileState::Absent
        {
            let last_break =
                pieces.windows(2).rposition(|pair| pair[0].change.after != pair[1].change.before);
            pieces.drain(..last_break.map_or(0, |index| index + 1));
        }
        Some(pieces)
    }

    fn sum(pieces: Vec<ChangePiece<'a>>, is_one_turn: bool) -> Option<Self> {
        let (first, last) = (*pieces.first()?, *pieces.last()?);
        let is_undone = last.marks.is_undone;
        let mut reverts: Vec<&HunkRevert> =
            pieces.iter().flat_map(|piece| &piece.marks.hunk_reverts).collect();
        reverts.retain(|revert| !is_undone && revert.since >= first.step.position);
        reverts.sort_by_key(|revert| revert.position);
        let is_of_this_diff = |revert: &mut &HunkRevert| {
            is_one_turn
                && revert.since == first.step.position
                && last.marks.hunk_reverts.iter().any(|it| it.position == revert.position)
        };
        let mut reverted_hunks = Vec::new();
        while let Some(revert) = reverts.pop_if(is_of_this_diff) {
            reverted_hunks.push(revert.hunk);
        }

        let by_steps =
            pieces.iter().map(|it| (it.step.position, it.change.before, it.change.after));
        let by_reverts = reverts.iter().map(|it| (it.position, it.before, it.after));
        let mut edits: Vec<_> = by_steps.chain(by_reverts).collect();
        edits.sort_by_key(|&(position, ..)| position);

        // A hunk that is known only by its index is one of its own turn's diff, as that was then.
        let mut kept_hunks: Vec<_> =
            pieces.iter().flat_map(|piece| &piece.marks.kept_hunks).copied().collect();
        let indexes_hold = first.step.turn == last.step.turn && reverts.is_empty();
        kept_hunks
            .retain(|it| it.id.is_some() || indexes_hold && last.marks.kept_hunks.contains(it));
        let is_kept = pieces.iter().all(|piece| piece.marks.is_kept);
        let file = Self {
            path: &first.change.path,
            before: first.change.before,
            after: edits.last()?.2,
            marks: FileMarks { is_undone, is_kept, kept_hunks, reverted_hunks },
            pieces,
            renamed_from: None,
            renamed_to: None,
            edits: edits.into_iter().map(|(_, before, after)| (before, after)).collect(),
            edits_under_old_name: Vec::new(),
        };
        let cancels_out = file.before.is(file.after) && !file.was_edited_between();
        (!cancels_out).then_some(file)
    }

    pub fn kind(&self) -> ChangeKind {
        ChangeKind::of(self.before, self.after)
    }

    pub fn is_uncertain(&self) -> bool {
        self.pieces.iter().any(|piece| piece.change.uncertain)
    }

    pub fn is_by_git(&self) -> bool {
        self.pieces.iter().any(|piece| piece.change.by_git)
    }

    /// Whether something that is no part of this change happened to the file between two of its steps.
    pub fn was_edited_between(&self) -> bool {
        self.edits.windows(2).any(|pair| pair[0].1 != pair[1].0)
    }

    /// For the created half of a rename, this starts from the file under its old name.
    pub fn net(&self) -> NetChange<'a> {
        let Self { path, renamed_from, after, .. } = *self;
        let mut edits = self.edits_under_old_name.clone();
        let mut own = self.edits.iter().copied();
        if let Some((_, deleted)) = edits.last_mut()
            && let Some((_, created)) = own.next()
        {
            *deleted = created;
        }
        edits.extend(own);
        NetChange { path, renamed_from, before: edits[0].0, after, edits }
    }

    pub fn compare(&self, copies: &Copies) -> Comparison {
        self.net().compare(copies)
    }

    pub fn is_reverted(&self, hunk: HunkName) -> bool {
        self.marks.reverted_hunks.iter().any(|reverted| reverted.means(&hunk))
    }

    pub fn has_reverted_hunks(&self) -> bool {
        !self.marks.reverted_hunks.is_empty()
    }

    /// `comparison` is this change's own.
    pub fn hunk_standings(&self, comparison: &Comparison) -> HunkStandings {
        let FileMarks { kept_hunks, reverted_hunks, .. } = &self.marks;
        if kept_hunks.is_empty() && reverted_hunks.is_empty() {
            return HunkStandings::default();
        }
        let names = comparison.hunk_names();
        let indexes = |marked: &[HunkName]| {
            let found = names.iter().filter(|name| marked.iter().any(|it| it.means(name)));
            found.map(|name| name.index).collect()
        };
        HunkStandings { kept: indexes(kept_hunks), reverted: indexes(reverted_hunks) }
    }
}

impl HunkStandings {
    pub fn is_open(&self, index: usize) -> bool {
        !self.kept.contains(&index) && !self.reverted.contains(&index)
    }
}

/// How the log names these pieces of one file, or one hunk of their diff.
pub fn parts_of(pieces: &[ChangePiece<'_>], hunk: Option<HunkName>) -> Vec<Part> {
    let mut calls = HashSet::new();
    let firsts = pieces.iter().filter(|piece| calls.insert(&piece.step.record.call));
    let part = |piece: &ChangePiece<'_>| Part {
        call: piece.step.record.call.clone(),
        path: piece.change.path.clone(),
        is_one_call: true,
        hunk: hunk.map(|name| name.index),
        hunk_id: hunk.and_then(|name| name.id),
    };
    firsts.map(part).collect()
}
