//! A timeline is a log folded into turns and the files that each changed. Only `put_back` reads
//! project files.

mod file;
pub mod green;
mod load;
mod marks;
mod net;
mod put_back;
mod rename;
mod round_trips;
mod span;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::RangeBounds;

use jiff::Timestamp;
use notary_core::event::ids::{CallId, TaskId};
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{Change, Step};
use notary_core::workspace::ProjectPath;

pub use self::file::{FileChange, HunkStandings, parts_of};
pub use self::marks::ReviewMarks;
pub use self::net::{Footing, NetChange};
pub use self::round_trips::without_round_trips;
pub use self::span::Span;
use crate::copies::Copies;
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
    /// How many keeps, undone keeps and rewrites were read.
    pub decision_count: usize,
    steps_by_call: HashMap<CallId, Vec<usize>>,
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

struct PieceSlot {
    step: usize,
    change: usize,
    marks: ReviewMarks,
}

impl Timeline {
    /// The turns that changed files or have something unseen, newest first.
    pub fn notable_turns(
        &self,
        copies: &Copies,
    ) -> impl Iterator<Item = (TurnNumber, &Turn, Vec<FileChange<'_>>)> {
        let turns = self.turns.iter().rev();
        turns
            .map(|(&number, turn)| (number, turn, self.files_in(Span::Turn(number), None, copies)))
            .filter(|(_, turn, files)| !files.is_empty() || !turn.unseen.is_empty())
    }

    pub fn steps_of(&self, turn: TurnNumber) -> impl Iterator<Item = &Logged<Step>> {
        self.turns
            .get(&turn)
            .into_iter()
            .flat_map(|turn| &turn.steps)
            .map(|&index| &self.steps[index])
    }

    /// A turn's calls in the order in which they are numbered. A call can have several steps.
    pub fn calls_of(&self, turn: TurnNumber) -> Vec<&CallId> {
        let mut seen = HashSet::new();
        self.steps_of(turn).map(|step| &step.record.call).filter(|&it| seen.insert(it)).collect()
    }

    /// In the order of the log.
    pub fn steps_in(&self, span: Span) -> Vec<&Logged<Step>> {
        if let Span::Step(turn, number) = span {
            let call = number.checked_sub(1).and_then(|at| self.calls_of(turn).get(at).copied());
            return self.steps_of(turn).filter(|step| Some(&step.record.call) == call).collect();
        }
        let turns = self.turns.range(span.turns());
        let mut steps: Vec<_> = turns.flat_map(|(&turn, _)| self.steps_of(turn)).collect();
        steps.sort_by_key(|step| step.position);
        steps
    }

    /// Each file's pieces in a span, in the order made.
    pub fn pieces_in(&self, span: Span) -> BTreeMap<&ProjectPath, Vec<ChangePiece<'_>>> {
        let mut pieces: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for step in self.steps_in(span) {
            for change in &step.record.changes {
                let slots = &self.histories[&change.path];
                let at = slots.partition_point(|it| self.steps[it.step].position < step.position);
                let piece = ChangePiece { step, change, marks: &slots[at].marks };
                pieces.entry(&change.path).or_default().push(piece);
            }
        }
        pieces
    }

    /// The files that a turn left different, sorted by path. Only exact renames are paired.
    pub fn files(&self, turn: TurnNumber) -> Vec<FileChange<'_>> {
        let pieces = self.pieces_in(Span::Turn(turn)).into_values();
        let mut files: Vec<_> = pieces.filter_map(FileChange::of_turn).collect();
        rename::pair_identical(&mut files);
        files
    }

    /// The files that a span left different, sorted by path.
    ///
    /// With `open_since`, a file counts only with its pieces that are neither kept nor reverted. If
    /// it has none, it counts with those that were settled by that decision or a later one.
    pub fn files_in(
        &self,
        span: Span,
        open_since: Option<usize>,
        copies: &Copies,
    ) -> Vec<FileChange<'_>> {
        let mut files = Vec::new();
        for mut pieces in self.pieces_in(span).into_values() {
            if let Some(decision) = open_since {
                let has_open = pieces.iter().any(|piece| piece.marks.is_open());
                pieces.retain(|piece| {
                    piece.marks.is_open() || !(has_open || piece.marks.was_settled_before(decision))
                });
            }
            files.extend(match (span, open_since) {
                (Span::Turn(_), None) => FileChange::of_turn(pieces),
                _ => FileChange::across_turns(pieces),
            });
        }
        rename::pair_identical(&mut files);
        rename::pair_edited(&mut files, copies);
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

    /// The same for a span. A step answers only for its own gaps.
    pub fn unseen_of(&self, span: Span) -> Vec<String> {
        if !matches!(span, Span::Step(..)) {
            return self.unseen_in(span.turns());
        }
        let sentences = self.steps_in(span).into_iter().flat_map(|step| &step.record.unseen);
        sentences.map(|why| format!("In step {span}: {why}")).collect()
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
