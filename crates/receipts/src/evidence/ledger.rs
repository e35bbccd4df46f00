//! The ledger is what a conversation's records add up to: the state of the code, and the latest
//! runs. Every list is bounded, so a hook's cost does not grow with the conversation.

use std::collections::VecDeque;

use jiff::Timestamp;
use notary_core::event::ids::CallId;
use notary_core::event::turns::TurnNumber;
use notary_core::store::Bookmark;
use notary_core::store::{self, Common, Entry, Fold};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::evidence::code;
use crate::record::{
    Background, Call, CodeState, FileDigest, Judgement, Kind, Observation, Outcome, Reading,
    Record, Role, Run, Start,
};

const MAX_RUNS: usize = 48;
const MAX_FILES: usize = 64;
/// Of calls that are under way, or that Changes may yet report on.
const MAX_CALLS: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct EvidenceLedger {
    pub began: Option<(Timestamp, Option<String>)>,
    pub code: CodeState,
    /// The turn of the last edit of code that was not a minor one.
    pub edited_in: Option<TurnNumber>,
    /// Oldest first, here and in every list.
    pub runs: VecDeque<LoggedRun>,
    pub files: VecDeque<TouchedFile>,
    pub background: VecDeque<(CallId, Background)>,
    pub bookmark: Option<Bookmark>,
    pub settled: Vec<(String, Kind)>,
    /// The last answer that made a claim, and its turn.
    pub judged: Option<(TurnNumber, Judgement)>,
    pub judged_at: Option<Timestamp>,
    /// Whether that is also the last answer.
    pub is_judgement_current: bool,
    pub owes_reminder: bool,
    pub sent_back_in: Option<TurnNumber>,
    pub receipt_skipped_in: Option<TurnNumber>,
    has_edits: bool,
    starts: VecDeque<Start>,
    guesses: VecDeque<CallGuess>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedRun {
    pub call: CallId,
    pub turn: TurnNumber,
    pub run: Run,
    /// Whether a file of code is known to have been written since.
    #[serde(default)]
    pub precedes_an_edit: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TouchedFile {
    pub path: ProjectPath,
    pub turn: TurnNumber,
    pub at: Timestamp,
    pub print: Option<FileDigest>,
}

/// What a call was taken to have done.
#[derive(Serialize, Deserialize)]
pub(crate) struct CallGuess {
    call: CallId,
    pub turn: TurnNumber,
    pub role: Role,
    step: CodeState,
}

impl Fold for EvidenceLedger {
    type Record = Record;

    fn apply(&mut self, entry: &Entry<Record>) {
        match &entry.record {
            store::Record::Own(record) => self.add(entry.at, entry.turn, record),
            store::Record::Common(Common::Stopped) => self.is_judgement_current = false,
            // What was missed may have been an edit, so no earlier run can vouch for the code.
            store::Record::Common(Common::Gap(_)) => {
                self.code = self.code + CodeState::possible_step(&entry.at.to_string());
            }
            store::Record::Common(_) => {}
        }
    }
}

impl EvidenceLedger {
    pub fn add(&mut self, at: Timestamp, turn: TurnNumber, record: &Record) {
        match record {
            Record::Began { commit } => self.began = Some((at, commit.clone())),
            Record::Starting(start) => push(&mut self.starts, start.clone(), MAX_CALLS),
            Record::Called(call) => self.add_call(at, turn, call),
            Record::Ended { call, readings, .. } => self.end(call, readings),
            Record::Observed { steps, up_to } => {
                for step in steps {
                    self.correct(up_to.time(), turn, step);
                }
                self.bookmark = Some(up_to.clone());
            }
            Record::Settled(claims) => self.settled.clone_from(claims),
            Record::Judged(judgement) => self.add_judgement(at, turn, judgement),
            Record::Reminded => self.owes_reminder = false,
            Record::ReceiptSkipped => self.receipt_skipped_in = Some(turn),
            Record::TestRun(_)
            | Record::Left { .. }
            | Record::Accounted(_)
            | Record::Unread { .. } => {}
        }
    }

    pub fn add_judgement(&mut self, at: Timestamp, turn: TurnNumber, judgement: &Judgement) {
        self.sent_back_in = if judgement.sent_back { Some(turn) } else { self.sent_back_in };
        self.owes_reminder = judgement.reminds;
        self.judged = Some((turn, judgement.clone()));
        (self.judged_at, self.is_judgement_current) = (Some(at), true);
        self.settled.clear();
    }

    /// Whether any code was edited or any check was run.
    pub fn has_evidence(&self) -> bool {
        self.has_edits
            || self
                .runs
                .iter()
                .any(|logged| !logged.run.is_elsewhere && logged.run.topic().is_some())
    }

    pub fn start_of(&self, call: &CallId) -> Option<&Start> {
        self.starts.iter().find(|start| start.call == *call)
    }

    pub fn last_start(&self) -> Option<&Start> {
        self.starts.back()
    }

    pub fn guess_for(&self, call: &CallId) -> Option<&CallGuess> {
        self.guesses.iter().find(|guess| guess.call == *call)
    }

    pub fn last_digest(&self, path: &ProjectPath) -> Option<FileDigest> {
        self.files.iter().find(|file| file.path == *path)?.print
    }

    pub fn last_edited_code(&self) -> Option<&ProjectPath> {
        self.files.iter().map(|file| &file.path).rfind(|path| code::is_code(path))
    }

    fn add_call(&mut self, at: Timestamp, turn: TurnNumber, call: &Call) {
        self.starts.retain(|start| start.call != call.id);
        self.take_step(turn, call.step);
        let guess = CallGuess { call: call.id.clone(), turn, role: call.role, step: call.step };
        push(&mut self.guesses, guess, MAX_CALLS);
        for file in &call.files {
            self.touch(TouchedFile { path: file.path.clone(), turn, at, print: file.after });
        }
        for run in &call.runs {
            let is_settled = matches!(run.outcome(), Some(Outcome::Passed | Outcome::Failed));
            let is_repeated = |old: &LoggedRun| {
                old.run.suite == run.suite && old.run.code.is(run.code) && old.run.reading.is_some()
            };
            self.runs.retain(|old| !(is_settled && is_repeated(old)));
            let run = Run { rerun: None, ..run.clone() };
            let logged = LoggedRun { call: call.id.clone(), turn, run, precedes_an_edit: false };
            push(&mut self.runs, logged, MAX_RUNS);
        }
        if let Some(background) = &call.background {
            push(&mut self.background, (call.id.clone(), background.clone()), MAX_CALLS);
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

    fn correct(&mut self, at: Timestamp, now: TurnNumber, seen: &Observation) {
        let before = self.code;
        let guess = self.guesses.iter_mut().find(|guess| Some(&guess.call) == seen.call.as_ref());
        let (turn, role) =
            guess.as_ref().map_or((now, Role::Edits), |guess| (guess.turn, guess.role));
        if let Some(guess) = guess.filter(|_| seen.is_complete) {
            self.code = self.code - std::mem::take(&mut guess.step);
        }
        self.take_step(turn, seen.step);
        if matches!(role, Role::Checks | Role::EndsInCheck) {
            let own =
                self.runs.iter_mut().filter(|logged| Some(&logged.call) == seen.call.as_ref());
            own.filter(|logged| logged.run.code.is(before))
                .for_each(|logged| logged.run.code = self.code);
        }
        for path in &seen.paths {
            self.touch(TouchedFile { path: path.clone(), turn, at, print: None });
        }
    }

    fn take_step(&mut self, turn: TurnNumber, step: CodeState) {
        self.code = self.code + step;
        self.has_edits |= !step.is(CodeState::default());
        if !step.is_near(CodeState::default()) {
            self.edited_in = self.edited_in.max(Some(turn));
        }
    }

    fn touch(&mut self, touched: TouchedFile) {
        let has_new_run = self.runs.back().is_some_and(|logged| !logged.precedes_an_edit);
        if has_new_run && code::is_code(&touched.path) {
            self.runs.iter_mut().for_each(|logged| logged.precedes_an_edit = true);
        }
        self.files.retain(|file| file.path != touched.path);
        push(&mut self.files, touched, MAX_FILES);
    }
}

fn push<T>(list: &mut VecDeque<T>, item: T, limit: usize) {
    if list.len() == limit {
        list.pop_front();
    }
    list.push_back(item);
}
