//! A goal says what one file is to become, and what the disk must hold for that to lose nothing.

use std::collections::{BTreeSet, HashSet};

use notary_core::client::tools::EDIT_TOOLS;
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::workspace::ProjectPath;

use super::Refusal;
use super::folders::FolderGoals;
use crate::copies::Copies;
use crate::copies::disk::Snapshot;
use crate::diff::Comparison;
use crate::record::{Part, RewriteKind};
use crate::timeline::{ChangePiece, FileChange, Timeline};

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
    pub hunk: Option<usize>,
    pub may_be_outside: bool,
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
    /// Takes back what one turn did to a file, or one hunk of that.
    pub fn of_turn(
        timeline: &'a Timeline,
        file: &FileChange<'a>,
        hunk: Option<usize>,
        copies: &Copies,
    ) -> Self {
        let first = file.pieces[0].step;
        let is_later = |piece: &ChangePiece<'_>| {
            piece.step.position > first.position
                && piece.step.turn != first.turn
                && !piece.marks.is_undone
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

        let reverted = &file.marks.reverted_hunks;
        if (hunk.is_some() || !reverted.is_empty())
            && let (FileState::File { mode, .. }, Comparison::Text(diff)) =
                (file.after, file.compare(copies))
        {
            let with_hunk = Snapshot::file(diff.without(reverted), mode);
            goal.left = with_hunk.state;
            let all_reverted: BTreeSet<_> = reverted.iter().copied().chain(hunk).collect();
            // The last hunk takes the file's mode back with it.
            if hunk.is_some() && all_reverted.len() < diff.hunks().len() {
                goal.hunk = hunk;
                goal.want = Wanted::Composed {
                    without_hunk: Snapshot::file(diff.without(&all_reverted), mode),
                    with_hunk,
                };
            }
        }
        goal
    }

    /// Takes a file back to how it was at a place in the log, through all that happened to it since.
    pub fn since(timeline: &'a Timeline, path: &'a ProjectPath, position: usize) -> Option<Self> {
        // Where git rewrote the file and Claude then went on, only Claude's part goes back.
        let last_by_git = timeline
            .history(path)
            .rfind(|piece| piece.change.by_git)
            .map(|piece| piece.step.position);
        let is_followed =
            |&by_git: &usize| timeline.history(path).any(|piece| piece.step.position > by_git);
        let position =
            last_by_git.filter(is_followed).map_or(position, |by_git| position.max(by_git + 1));

        let pieces: Vec<_> =
            timeline.history(path).filter(|piece| piece.step.position >= position).collect();
        let by_steps = pieces.iter().map(|piece| (piece.step.position, piece.change));
        let by_rewrites = timeline.rewrites_of(path).filter(|&(at, _)| at >= position);
        let mut chain: Vec<(usize, &Change)> = by_steps.chain(by_rewrites).collect();
        chain.sort_by_key(|&(position, _)| position);

        let is_broken = chain.windows(2).any(|pair| pair[0].1.after != pair[1].1.before);
        let (want, left) = (chain.first()?.1.before, chain.last()?.1.after);
        let standing = pieces.into_iter().filter(|piece| !piece.marks.is_undone).collect();
        Some(Self {
            objection: is_broken.then_some(Refusal::EditedBetween),
            may_be_outside: timeline.history(path).any(|piece| is_by_edit_tool(&piece)),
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
            may_be_outside: pieces.iter().any(is_by_edit_tool),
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

    /// One part for each turn that it undoes work of.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let mut turns = BTreeSet::new();
        let firsts = self.pieces.iter().filter(move |piece| turns.insert(piece.step.turn));
        firsts.map(|piece| Part {
            call: piece.step.record.call.clone(),
            path: self.path.clone(),
            hunk: self.hunk,
        })
    }
}

/// Only an edit tool is watched outside the project.
pub(super) fn is_by_edit_tool(piece: &ChangePiece<'_>) -> bool {
    EDIT_TOOLS.contains(&piece.step.record.tool.as_str())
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
}
