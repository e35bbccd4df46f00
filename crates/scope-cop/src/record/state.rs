//! Folds the log to what a hook needs to know. Every hook loads it, so each list in it is bounded.

use std::collections::VecDeque;

use notary_core::event::ids::CallId;
use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::store::Bookmark;
use notary_core::store::{self, Common, Entry, Fold};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::record::pattern::{Pattern, Patterns};
use crate::record::pseudo_path;
use crate::record::request::Request;
use crate::record::{Approver, CallPermit, CallWatch, FileStanding, OutsideStep, Record};

const MAX_APPROVALS: usize = 500;
const MAX_WATCHES: usize = 32;
/// How many calls and paths are remembered.
const MEMORY: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ScopeState {
    pub own_scope: Option<Patterns>,
    /// `None` until a hook has looked for the file.
    pub default_scope: Option<Patterns>,
    pub bad_default: Option<String>,
    pub approved: Patterns,
    pub permits: VecDeque<CallPermit>,
    pub request: Request,
    pub watches: VecDeque<CallWatch>,
    pub bookmark: Bookmark,
    /// The paths that were last flagged or blocked, which Claude's answer is likely to be about.
    pub disputed: VecDeque<DisputedPath>,
    pub unannounced: Unannounced,
    pub has_untold_loss: bool,
    pub is_mid_turn: bool,
    /// Whether anything was flagged or blocked since the last prompt.
    pub has_news: bool,
    /// Goes up with everything that the band could announce.
    pub edition: u64,
    calls: VecDeque<(CallId, TurnNumber)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct DisputedPath {
    pub path: ProjectPath,
    turn: TurnNumber,
    standing: FileStanding,
}

/// Flags that the user and Claude have not heard of.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Unannounced {
    pub paths: Vec<ProjectPath>,
    /// How many more there were no room for.
    pub more: usize,
}

impl ScopeState {
    pub fn scope(&self) -> Patterns {
        self.own_scope.as_ref().or(self.default_scope.as_ref()).cloned().unwrap_or_default()
    }

    pub fn watch(&self, call: &CallId) -> Option<&CallWatch> {
        self.watches.iter().find(|watch| watch.step.call == *call)
    }

    pub fn turn_of(&self, call: &CallId) -> Option<TurnNumber> {
        self.calls.iter().find(|(known, _)| known == call).map(|&(_, turn)| turn)
    }

    fn apply_own(&mut self, turn: TurnNumber, record: &Record) {
        match record {
            Record::Set(patterns) => self.own_scope = Some(patterns.clone()),
            Record::Cleared => {
                (self.own_scope, self.approved) = (None, Patterns::default());
                (self.request, self.unannounced, self.disputed) = Default::default();
            }
            Record::Default(patterns) => {
                (self.default_scope, self.bad_default) = (Some(patterns.clone()), None);
            }
            Record::BadDefault(why) => {
                self.default_scope.get_or_insert_default();
                self.bad_default = Some(why.clone());
            }
            Record::Approved { patterns, by } => {
                let counts = |it: &&Pattern| it.is_carve_out() || *by != Approver::Unknown;
                self.approved.extend(patterns.iter().filter(counts).cloned());
                self.approved.keep_last(MAX_APPROVALS);
            }
            Record::Permitted(permit) => remember(&mut self.permits, permit.clone(), MAX_WATCHES),
            Record::Requested(request) => {
                self.request = request.clone();
                self.edition += 1;
            }
            Record::Started(call) => remember(&mut self.calls, (call.clone(), turn), MEMORY),
            Record::Watching(watch) => remember(&mut self.watches, watch.clone(), MAX_WATCHES),
            Record::Settled(call) => self.watches.retain(|watch| watch.step.call != *call),
            Record::Reached(outside) => self.note_outside_step(turn, outside),
            Record::Rewritten(changes) => {
                let is_untouched = |path: &ProjectPath| changes.iter().all(|it| it.path != *path);
                self.unannounced.paths.retain(is_untouched);
                self.disputed.retain(|held| is_untouched(&held.path));
            }
            Record::CaughtUp(bookmark) => self.bookmark = bookmark.clone(),
            Record::Announced => self.unannounced = Unannounced::default(),
            Record::Lost => self.has_untold_loss = true,
            Record::LossTold => self.has_untold_loss = false,
        }
    }

    fn note_outside_step(&mut self, turn: TurnNumber, outside: &OutsideStep) {
        for file in &outside.files {
            let dispute = DisputedPath { path: file.path.clone(), turn, standing: file.standing };
            // Once a turn is enough, however often the file is edited and whichever mod sees it.
            // But each change of scope leaves another scope.
            let is_new = !self.disputed.contains(&dispute) || pseudo_path::is_scope(&file.path);
            if !is_new || !matches!(file.standing, FileStanding::Flagged | FileStanding::Blocked) {
                continue;
            }
            self.has_news = true;
            self.edition += 1;
            self.disputed.retain(|held| held.path != file.path);
            remember(&mut self.disputed, dispute, MEMORY);
            if file.standing == FileStanding::Flagged
                && !self.unannounced.paths.contains(&file.path)
            {
                if self.unannounced.paths.len() < MEMORY {
                    self.unannounced.paths.push(file.path.clone());
                } else {
                    self.unannounced.more += 1;
                }
            }
        }
    }
}

impl Fold for ScopeState {
    type Record = Record;

    fn apply(&mut self, entry: &Entry<Record>) {
        match &entry.record {
            store::Record::Own(record) => self.apply_own(entry.turn, record),
            store::Record::Common(Common::Turn(Mark::Began { .. })) => {
                (self.is_mid_turn, self.has_news) = (true, false);
            }
            store::Record::Common(Common::Turn(Mark::Continued { .. })) => self.is_mid_turn = true,
            store::Record::Common(Common::Stopped | Common::Closed) => self.is_mid_turn = false,
            store::Record::Common(_) => {}
        }
    }
}

fn remember<T>(memory: &mut VecDeque<T>, item: T, limit: usize) {
    memory.truncate(limit - 1);
    memory.push_front(item);
}
