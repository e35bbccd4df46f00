//! A goal says what one file is to become, and what the disk must hold for that to lose nothing.

use std::collections::{BTreeSet, HashSet};

use notary_core::store::shared::changes::{Change, FileState};
use notary_core::workspace::ProjectPath;

use super::Refusal;
use super::folders::FolderGoals;
use crate::copies::Copies;
use crate::copies::disk::Snapshot;
use crate::diff::Comparison;
use crate::record::{HunkName, Part, RewriteKind};
use crate::timeline::{ChangePiece, FileChange, Timeline, parts_of, without_round_trips};

pub(super) struct Goal<'a> {
    pub path: &'a ProjectPath,
    pub want: Wanted,
    /// What Claude left, less the hunks that have been put back since.
    pub left: FileState,
    /// Why even a file that is as Claude left it may not simply be overwritten.
    pub objection: Option<Refusal>,
    /// What to say if the disk holds something else.
    pub if_moved: Refusal,
    /// The work that the goal undoes.
    pub pieces: Vec<ChangePiece<'a>>,
    pub hunk: Option<HunkName>,
}

pub(super) enum Wanted {
    Saved(FileState),
    /// A state that never was on the disk: the file with one more hunk put back.
    Composed {
        without_hunk: Snapshot,
        with_hunk: Snapshot,
    },
}

impl<'a> Goal<'a> {
    /// Takes back what a span did to a file, or one hunk of that.
    pub fn of_span(
        timeline: &'a Timeline,
        file: &FileChange<'a>,
        hunk: Option<HunkName>,
        copies: &Copies,
    ) -> Self {
        let own: BTreeSet<_> = file.pieces.iter().map(|piece| piece.step.position).collect();
        let is_later = |piece: &ChangePiece<'_>| {
            let position = piece.step.position;
            own.first() < Some(&position) && !own.contains(&position) && !piece.marks.is_undone
        };
        let later: BTreeSet<_> =
            timeline.history(file.path).filter(is_later).map(|piece| piece.step.turn).collect();
        let mut goal = Self {
            objection: file.was_edited_between().then_some(Refusal::EditedBetween),
            if_moved: if later.is_empty() {
                Refusal::EditedSince
            } else {
                Refusal::LaterTurns(Vec::from_iter(later))
            },
            ..Self::plain(file.path, file.before, file.after, file.pieces.clone())
        };

        if (hunk.is_some() || file.has_reverted_hunks())
            && let FileState::File { mode, .. } = file.after
            && let comparison @ Comparison::Text(diff) = &file.compare(copies)
        {
            let mut reverted = file.hunk_standings(comparison).reverted;
            let with_hunk = Snapshot::file(diff.without(&reverted), mode);
            // A new file's diff leaves out the lines that others added, so it is not what was left.
            if file.net().before != FileState::Absent {
                goal.left = with_hunk.state;
            }
            reverted.extend(hunk.map(|name| name.index));
            // The last hunk takes the file's mode back with it, but not a rename.
            let is_last = reverted.len() == comparison.hunk_count() && file.renamed_from.is_none();
            if hunk.is_some() && !is_last {
                goal.hunk = hunk;
                let without_hunk = Snapshot::file(diff.without(&reverted), mode);
                goal.want = Wanted::Composed { without_hunk, with_hunk };
            }
        }
        goal
    }

    /// Takes a file back to how it was at a place in the log, through all that happened to it since.
    pub fn since(timeline: &'a Timeline, path: &'a ProjectPath, position: usize) -> Option<Self> {
        let by_steps = timeline.history(path).map(|it| (it.step.position, it.change, Some(it)));
        let by_rewrites = timeline.rewrites_of(path).map(|(at, change)| (at, change, None));
        let mut chain: Vec<(usize, &Change, Option<ChangePiece<'_>>)> =
            by_steps.chain(by_rewrites).filter(|link| link.0 >= position).collect();
        chain.sort_by_key(|link| link.0);
        let mut chain = without_round_trips(&chain, |link| link.1);

        // What git did before Claude's work is not taken back with that work.
        let is_own = |piece: ChangePiece<'_>| !piece.change.by_git;
        let first_standing = chain
            .iter()
            .position(|link| link.2.is_some_and(|it| is_own(it) && !it.marks.is_undone));
        let first_own =
            first_standing.or_else(|| chain.iter().rposition(|it| it.2.is_some_and(is_own)));
        if let Some(by_git) = chain[..first_own.unwrap_or(0)].iter().rposition(|it| it.1.by_git) {
            chain.drain(..=by_git);
        }

        let is_broken = chain.windows(2).any(|pair| pair[0].1.after != pair[1].1.before);
        let (want, left) = (chain.first()?.1.before, chain.last()?.1.after);
        let standing =
            chain.iter().filter_map(|link| link.2).filter(|it| !it.marks.is_undone).collect();
        Some(Self {
            objection: is_broken.then_some(Refusal::EditedBetween),
            ..Self::plain(path, want, left, standing)
        })
    }

    pub fn plain(
        path: &'a ProjectPath,
        want: FileState,
        left: FileState,
        pieces: Vec<ChangePiece<'a>>,
    ) -> Self {
        Self {
            path,
            want: Wanted::Saved(want),
            left,
            objection: None,
            if_moved: Refusal::EditedSince,
            pieces,
            hunk: None,
        }
    }

    pub fn wanted_state(&self) -> FileState {
        match &self.want {
            Wanted::Saved(state) => *state,
            Wanted::Composed { without_hunk, .. } => without_hunk.state,
        }
    }

    /// Its pieces, cut wherever someone else changed the file between two of them.
    pub fn runs(&self) -> impl Iterator<Item = &[ChangePiece<'a>]> {
        self.pieces.chunk_by(|earlier, later| earlier.change.after == later.change.before)
    }

    pub fn parts(&self) -> Vec<Part> {
        parts_of(&self.pieces, self.hunk)
    }
}

/// A request's goals, before any look at the disk.
#[derive(Default)]
pub(super) struct UndoGoals<'a> {
    pub kind: RewriteKind,
    pub goals: Vec<Goal<'a>>,
    pub folders: FolderGoals,
    /// What the user named one by one, and so surely means.
    pub named: HashSet<&'a ProjectPath>,
    /// Files that are marked as reverted already.
    pub undone: Vec<ProjectPath>,
    /// What cannot be put back, since it was never recorded.
    pub unseen: Vec<String>,
    pub remarks: Vec<String>,
}
