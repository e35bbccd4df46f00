//! The ledger is what a conversation's records add up to: its latest edits and runs, in one order.
//!
//! Every hook loads it, so its lists are bounded. The one exception is a failure on the present
//! code, which stays until its check is run again or the code changes.

use std::collections::VecDeque;

use jiff::Timestamp;
use notary_core::event::ids::CallId;
use notary_core::event::turns::TurnNumber;
use notary_core::store::{self, Bookmark, Common, Entry, Fold};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::edits::{EditLog, LoggedEdit, Position};
use super::history::History;
use super::push;
use crate::record::{
    Background, Call, CodeEdit, Judgement, Kind, Observation, Outcome, Precision, Reading, Record,
    Role, RootSnapshot, Run, Start, Verdict,
};

const MAX_RUNS: usize = 48;
/// Of one check's runs, which may each count again if the code goes back to what they ran on.
const MAX_REPEATS: usize = 4;
const MAX_FILES: usize = 64;
/// Of calls that are under way, or that Changes may yet report on.
const MAX_CALLS: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct EvidenceLedger {
    pub began: Option<(Timestamp, Option<String>)>,
    /// The position of the newest record.
    pub now: Position,
    pub edits: EditLog,
    /// Where the code first changed. The runs before it show what failed without Claude's help.
    pub first_edit: Option<Position>,
    /// Oldest first, here and in every list.
    pub runs: VecDeque<LoggedRun>,
    /// The files that were written last, whether or not they are code.
    pub files: VecDeque<(ProjectPath, TurnNumber)>,
    pub background: VecDeque<(CallId, Background)>,
    /// The last command that ran a program which may be a check, though Receipts knows none such.
    pub last_unknown_program: Position,
    /// The last work of which the record has nothing, and which may have run any check.
    pub last_unseen_work: Position,
    /// When a formatter last ran, unless Changes told what it did.
    pub formatted_at: Option<Timestamp>,
    /// The disk as it was at the last verified answer.
    pub snapshot: Option<(Timestamp, Vec<RootSnapshot>)>,
    pub bookmark: Option<Bookmark>,
    pub settled: Vec<(String, Kind)>,
    /// The last answer that made a claim.
    pub judged: Option<LoggedJudgement>,
    /// Whether that is also the last answer.
    pub is_judgement_current: bool,
    /// The last ⚠️ or ❌ that the user was shown.
    pub last_alarm: Option<(TurnNumber, Position)>,
    /// Where Claude last stopped after work of its own.
    pub left: Option<(TurnNumber, Position)>,
    pub history: History,
    pub owes_reminder: bool,
    pub sent_back_in: Option<TurnNumber>,
    pub receipt_skipped_in: Option<TurnNumber>,
    starts: VecDeque<(Start, Position)>,
    calls: VecDeque<LoggedCall>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedRun {
    pub call: CallId,
    pub position: Position,
    pub turn: TurnNumber,
    /// When its call ended, or went into the background.
    pub at: Timestamp,
    pub run: Run,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedJudgement {
    pub position: Position,
    pub turn: TurnNumber,
    pub at: Timestamp,
    pub judgement: Judgement,
}

/// What it takes to put Changes' account of a call in the place of Receipts' own guess.
#[derive(Clone, Serialize, Deserialize)]
struct LoggedCall {
    id: CallId,
    turn: TurnNumber,
    role: Role,
    start: Position,
    end: Position,
    /// Where a write belongs that the call's words did not name. `None` for a background call.
    writes_at: Option<Position>,
    is_guessed: bool,
}

impl Fold for EvidenceLedger {
    type Record = Record;

    fn apply(&mut self, entry: &Entry<Record>) {
        match &entry.record {
            store::Record::Own(record) => self.add(entry.at, entry.turn, record),
            store::Record::Common(Common::Stopped) => self.is_judgement_current = false,
            // What was missed may have been an edit, so no earlier run can vouch for the code.
            store::Record::Common(Common::Gap { .. }) => {
                self.now = self.now.next_record();
                self.edits.lose_track(self.now);
            }
            store::Record::Common(_) => {}
        }
    }
}

impl EvidenceLedger {
    pub fn add(&mut self, at: Timestamp, turn: TurnNumber, record: &Record) {
        self.now = self.now.next_record();
        match record {
            Record::Began { commit } => self.began = Some((at, commit.clone())),
            Record::Starting(start) => push(&mut self.starts, (start.clone(), self.now), MAX_CALLS),
            Record::Called(call) => self.add_call(at, turn, call),
            Record::Ended { call, readings, .. } => self.end(call, readings),
            Record::Observed { steps, up_to } => {
                for step in steps {
                    self.correct(at, turn, step);
                }
                self.bookmark = Some(up_to.clone());
            }
            Record::Unseen => {
                self.last_unseen_work = self.now;
                self.edits.lose_track(self.now);
            }
            Record::Surveyed(roots) => self.snapshot = Some((at, roots.clone())),
            Record::Settled(claims) => self.settled.clone_from(claims),
            Record::Judged(judgement) => self.add_judgement(at, turn, judgement),
            Record::Answered(asides) => self.history.add_asides(self.now, asides),
            Record::Published { place, judgement } if judgement.sent_back => {
                self.history.add_denial(turn, *place, judgement);
            }
            Record::Pushed { failure } => {
                self.history.failed_push = failure.clone().map(|line| (turn, self.now, line));
            }
            Record::Left { .. } => self.left = Some((turn, self.now)),
            Record::Reminded => self.owes_reminder = false,
            Record::ReceiptSkipped => self.receipt_skipped_in = Some(turn),
            Record::Prompted { .. }
            | Record::Published { .. }
            | Record::TestRun(_)
            | Record::WeakenedTest(_)
            | Record::Accounted(_)
            | Record::Unread { .. } => {}
        }
    }

    /// Whether any code was edited or any check was run.
    pub fn has_evidence(&self) -> bool {
        self.first_edit.is_some() || self.checks().next().is_some()
    }

    /// The runs that say something about the code of one of the roots.
    pub fn checks(&self) -> impl DoubleEndedIterator<Item = &LoggedRun> {
        self.runs.iter().filter(|LoggedRun { run, .. }| {
            !run.is_elsewhere && run.topic().is_some() && run.outcome() != Some(Outcome::Misfired)
        })
    }

    pub fn start_of(&self, call: &CallId) -> Option<&Start> {
        self.starts.iter().map(|(start, _)| start).find(|start| start.call == *call)
    }

    pub fn last_start(&self) -> Option<&Start> {
        self.starts.back().map(|(start, _)| start)
    }

    pub fn role_of(&self, call: &CallId) -> Option<Role> {
        self.calls.iter().find(|logged| logged.id == *call).map(|logged| logged.role)
    }

    /// The call that made an edit, if it is among the last few.
    pub fn call_at(&self, position: Position) -> Option<&CallId> {
        let is_its = |call: &&LoggedCall| position == call.end || position.is_in_record(call.start);
        self.calls.iter().find(is_its).map(|call| &call.id)
    }

    fn add_judgement(&mut self, at: Timestamp, turn: TurnNumber, judgement: &Judgement) {
        if judgement.sent_back {
            self.sent_back_in = Some(turn);
        }
        if judgement.headline().is_some_and(|claim| claim.verdict != Verdict::Verified) {
            self.last_alarm = Some((turn, self.now));
        }
        self.history.add_judgement(turn, judgement);
        self.owes_reminder = judgement.reminds;
        let judgement = judgement.clone();
        self.judged = Some(LoggedJudgement { position: self.now, turn, at, judgement });
        self.is_judgement_current = true;
        self.settled.clear();
    }

    /// A call's runs count as of its start, and the writes that follow them as of its end. So
    /// whatever overlaps a run is taken to have come after it.
    fn add_call(&mut self, at: Timestamp, turn: TurnNumber, call: &Call) {
        let started = self.starts.iter().position(|(start, _)| start.call == call.id);
        let start = started.and_then(|at| self.starts.remove(at)).map_or(self.now, |it| it.1);
        let end = self.now.after_runs(u8::MAX);
        let place = |runs_before: Option<u8>| runs_before.map_or(end, |it| start.after_runs(it));

        for edit in call.edits.iter().cloned().chain(call.step.as_edit()) {
            self.add_edit(LoggedEdit { position: place(edit.runs_before), turn, at, edit });
        }
        for (index, run) in (0..).zip(&call.runs) {
            let (position, run) = (start.of_run(index), Run { rerun: None, ..run.clone() });
            self.add_run(LoggedRun { call: call.id.clone(), position, turn, at, run });
        }
        self.history.add_call(end, call);
        for file in &call.files {
            self.touch(&file.path, turn);
        }
        if call.runs_unknown_program {
            self.last_unknown_program = end;
        }
        if call.role == Role::Tidies && call.command.is_some() {
            self.formatted_at = Some(at);
        }
        if let Some(background) = &call.background {
            push(&mut self.background, (call.id.clone(), background.clone()), MAX_CALLS);
        }
        let writes_at = call.background.is_none().then(|| place(call.runs_before_writes));
        let (id, role) = (call.id.clone(), call.role);
        let logged = LoggedCall { id, turn, role, start, end, writes_at, is_guessed: true };
        push(&mut self.calls, logged, MAX_CALLS);
    }

    fn add_edit(&mut self, logged: LoggedEdit) {
        self.first_edit = Some(self.first_edit.unwrap_or(logged.position).min(logged.position));
        self.edits.insert(logged);
    }

    fn add_run(&mut self, logged: LoggedRun) {
        let is_repeat = |old: &LoggedRun| old.run.suite == logged.run.suite;
        let repeats: Vec<usize> = (0..self.runs.len())
            .filter(|&at| is_repeat(&self.runs[at]) && self.may_forget(at))
            .collect();
        if repeats.len() >= MAX_REPEATS {
            // The first one stays, since it may show how the check went before Claude's edits.
            // So does, if it can, the last before a change of outcome, which shows what changed it.
            let outcome = |at: usize| self.runs[at].run.outcome();
            let followed_by_like =
                repeats[1..].windows(2).find(|it| outcome(it[0]) == outcome(it[1]));
            let last = repeats.last().filter(|&&at| outcome(at) == logged.run.outcome());
            self.runs.remove(*followed_by_like.map(|it| &it[0]).or(last).unwrap_or(&repeats[1]));
        }
        self.runs.push_back(logged);
        if self.runs.len() > MAX_RUNS {
            // A part of a suite tells less than the whole, and the newest runs tell most.
            let older = (0..self.runs.len() - MAX_RUNS / 2).filter(|&at| self.may_forget(at));
            if let Some(at) = older.min_by_key(|&at| self.runs[at].run.suite.selection.is_empty()) {
                self.runs.remove(at);
            }
        }
    }

    fn may_forget(&self, index: usize) -> bool {
        let LoggedRun { run, position, .. } = &self.runs[index];
        let is_run_again = |later: &LoggedRun| {
            later.run.suite == run.suite
                && matches!(later.run.outcome(), Some(Outcome::Passed | Outcome::Failed))
        };
        match run.outcome() {
            None => !self.background.iter().any(|(call, _)| *call == self.runs[index].call),
            Some(Outcome::Failed) => {
                // An edit elsewhere in the project may leave it standing, so only the oldest go.
                !self.edits.is_whole_since(*position)
                    || self.runs.range(index + 1..).any(is_run_again)
            }
            Some(_) => true,
        }
    }

    fn end(&mut self, call: &CallId, readings: &[Option<Reading>]) {
        let mut readings = readings.iter().cloned();
        self.runs.retain_mut(|logged| {
            if logged.call == *call {
                logged.run.reading = readings.next().flatten();
            }
            logged.call != *call || logged.run.reading.is_some()
        });
        self.background.retain(|(id, _)| id != call);
    }

    /// Takes in what Changes saw. A file that Receipts had guessed keeps its place and its weight.
    fn correct(&mut self, at: Timestamp, now: TurnNumber, seen: &Observation) {
        let logged = self.calls.iter_mut().find(|call| Some(&call.id) == seen.call.as_ref());
        let call = logged.map(|call| {
            let is_guessed = std::mem::take(&mut call.is_guessed);
            LoggedCall { is_guessed, ..call.clone() }
        });
        let guesses = match &call {
            Some(call) if call.is_guessed => self.edits.take(|guess| call.is_replaced(guess, seen)),
            _ => VecDeque::new(),
        };
        if seen.is_complete && call.as_ref().is_some_and(|call| call.role == Role::Tidies) {
            self.formatted_at = None;
        }
        let turn = call.as_ref().map_or(now, |call| call.turn);
        let writes_at = call.and_then(|call| call.writes_at).filter(|_| !seen.is_doubtful);
        let spares_work = guesses.iter().any(|guess| guess.edit.spares_work);
        for edit in seen.edits.iter().cloned().chain(seen.step.as_edit()) {
            let guess = guesses.iter().find(|guess| guess.edit.path == edit.path);
            let position = guess.map(|guess| guess.position).or(writes_at).unwrap_or(self.now);
            let edit = match guess.map(|guess| &guess.edit).filter(|it| it.names_a_file()) {
                Some(guess) => CodeEdit { scripts: guess.scripts.clone(), ..edit },
                None => edit,
            };
            let edit = CodeEdit { spares_work, ..edit };
            self.add_edit(LoggedEdit { position, turn, at, edit });
        }
        for path in &seen.paths {
            self.touch(path, turn);
        }
    }

    fn touch(&mut self, path: &ProjectPath, turn: TurnNumber) {
        self.files.retain(|(other, _)| other != path);
        push(&mut self.files, (path.clone(), turn), MAX_FILES);
    }
}

impl LoggedCall {
    /// Whether this is a guess at the call's writes that Changes knows better.
    fn is_replaced(&self, guess: &LoggedEdit, seen: &Observation) -> bool {
        let is_own = guess.position == self.end || guess.position.is_in_record(self.start);
        let was_watched = seen.is_complete && guess.edit.root == ProjectPath::default();
        is_own
            && guess.edit.precision != Precision::Bracket
            && (was_watched || seen.edits.iter().any(|edit| edit.path == guess.edit.path))
    }
}
