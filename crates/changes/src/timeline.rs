//! A timeline is a log folded into turns and the files that each changed. It reads no project file.

mod file;
pub mod green;
mod load;
mod moves;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeBounds;

use jiff::Timestamp;
use notary_core::event::ids::{CallId, TaskId};
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{Change, Step};
use notary_core::workspace::ProjectPath;

pub use self::file::{ChangeKind, FileChange, NetChange};
pub use self::moves::without_round_trips;
use crate::record::{Oversight, Rewrite, RewriteKind};

#[derive(Default)]
pub struct Timeline {
    pub turns: BTreeMap<TurnNumber, Turn>,
    pub steps: Vec<Logged<Step>>,
    pub rewrites: Vec<Logged<Rewrite>>,
    pub agents: HashMap<TaskId, String>,
    pub oversight: HashMap<CallId, Oversight>,
    /// When the newest turn began or the client started, whichever was earlier.
    pub news_since: Timestamp,
    /// Whether older turns were left unread.
    pub has_older: bool,
    /// Each file's changes in the order made.
    histories: HashMap<ProjectPath, Vec<PieceSlot>>,
    /// For each file, the indexes of the rewrites that wrote it, and of its change in each.
    rewritten: HashMap<ProjectPath, Vec<(usize, usize)>>,
}

#[derive(Debug, Default)]
pub struct Turn {
    pub prompt: String,
    /// What the user typed while it ran.
    pub follow_ups: Vec<String>,
    pub unseen: Vec<String>,
    steps: Vec<usize>,
}

pub struct Logged<T> {
    /// Its place in the log. Clocks can jump, so order is never taken from `at`.
    pub position: usize,
    pub at: Timestamp,
    pub turn: TurnNumber,
    pub record: T,
}

/// One step's change to one file.
#[derive(Clone, Copy)]
pub struct ChangePiece<'a> {
    pub step: &'a Logged<Step>,
    pub change: &'a Change,
    pub marks: &'a ReviewMarks,
}

/// What the user has done about a piece. All but `is_undone` stand on the last piece of its turn,
/// and so lapse if the turn changes the file again.
#[derive(Debug, Default)]
pub struct ReviewMarks {
    pub is_undone: bool,
    pub is_kept: bool,
    pub kept_hunks: BTreeSet<usize>,
    pub reverted_hunks: BTreeSet<usize>,
}

struct PieceSlot {
    step: usize,
    change: usize,
    marks: ReviewMarks,
}

impl Timeline {
    /// The turns that changed files or have something unseen, newest first.
    pub fn notable_turns(&self) -> impl Iterator<Item = (TurnNumber, &Turn, Vec<FileChange<'_>>)> {
        let turns =
            self.turns.iter().rev().map(|(&number, turn)| (number, turn, self.files(number)));
        turns.filter(|(_, turn, files)| !files.is_empty() || !turn.unseen.is_empty())
    }

    pub fn steps_of(&self, turn: TurnNumber) -> impl Iterator<Item = &Logged<Step>> {
        self.turns
            .get(&turn)
            .into_iter()
            .flat_map(|turn| &turn.steps)
            .map(|&index| &self.steps[index])
    }

    /// The files that a turn left different, sorted by path.
    pub fn files(&self, turn: TurnNumber) -> Vec<FileChange<'_>> {
        let paths: BTreeSet<_> =
            self.steps_of(turn).flat_map(|step| &step.record.changes).map(|it| &it.path).collect();
        let of_path = |path| {
            FileChange::new(self.history(path).filter(|piece| piece.step.turn == turn).collect())
        };
        let mut files: Vec<_> = paths.into_iter().filter_map(of_path).collect();
        file::pair_renames(&mut files);
        files
    }

    /// What could not be seen or copied in these turns, each sentence with its turn.
    pub fn unseen_in(&self, turns: impl RangeBounds<TurnNumber>) -> Vec<String> {
        let sentences = self
            .turns
            .range(turns)
            .flat_map(|(number, turn)| turn.unseen.iter().map(move |why| (number, why)));
        sentences.map(|(number, why)| format!("In turn {number}: {why}")).collect()
    }

    /// Every path that a step changed, sorted.
    pub fn paths(&self) -> BTreeSet<&ProjectPath> {
        self.histories.keys().collect()
    }

    pub fn history(
        &self,
        path: &ProjectPath,
    ) -> impl DoubleEndedIterator<Item = ChangePiece<'_>> + use<'_> {
        self.histories.get(path).into_iter().flatten().map(|slot| {
            let step = &self.steps[slot.step];
            ChangePiece { step, change: &step.record.changes[slot.change], marks: &slot.marks }
        })
    }

    /// What Changes itself wrote to a file, each change with its place in the log.
    pub fn rewrites_of(&self, path: &ProjectPath) -> impl Iterator<Item = (usize, &Change)> {
        let indexes = self.rewritten.get(path).into_iter().flatten();
        indexes.map(|&(at, change)| {
            (self.rewrites[at].position, &self.rewrites[at].record.changes[change])
        })
    }

    /// The reverts and restores that have not been taken back, oldest first.
    pub fn standing_rewrites(&self) -> Vec<&Logged<Rewrite>> {
        let mut standing: Vec<&Logged<Rewrite>> = Vec::new();
        for rewrite in &self.rewrites {
            match rewrite.record.kind {
                RewriteKind::Redo { of } => standing.retain(|earlier| earlier.record.id != of),
                _ => standing.push(rewrite),
            }
        }
        standing
    }
}
