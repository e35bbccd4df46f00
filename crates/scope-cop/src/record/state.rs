//! Folds the log to what a hook needs to know. Every hook loads it, so each list in it is bounded.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use notary_core::event::ids::{CallId, TaskId};
use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::store::Bookmark;
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{self, Common, Entry, Fold};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::record::pattern::{Pattern, Patterns};
use crate::record::pseudo_path;
use crate::record::request::Request;
use crate::record::{
    Approver, CallPermit, CallWatch, FileStanding, FlagCause, OutsideStep, Record, RunningCall,
};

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
    pub proposed_default: Option<Patterns>,
    pub running: Vec<RunningCall>,
    pub scheduled: Vec<ContentHash>,
    /// It lasts until the next prompt or change of scope.
    pub opening: Option<Opening>,
    working_folders: VecDeque<(Option<TaskId>, PathBuf)>,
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

/// What the band has to say when a conversation is resumed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Opening {
    Resumed,
    Expired,
}

/// Flags that the user and Claude have not heard of.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Unannounced {
    pub flags: Vec<Flag>,
    /// How many more there was no room for.
    pub more: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub path: ProjectPath,
    pub cause: FlagCause,
}

impl ScopeState {
    pub fn scope(&self) -> Patterns {
        self.own_scope.as_ref().or(self.default_scope.as_ref()).cloned().unwrap_or_default()
    }

    /// A subagent works where the main thread does, until it is seen elsewhere.
    pub fn working_folder(&self, agent: Option<&TaskId>) -> Option<&Path> {
        let of = |agent| self.working_folders.iter().find(|(known, _)| known.as_ref() == agent);
        of(agent).or_else(|| of(None)).map(|(_, folder)| folder.as_path())
    }

    pub fn watch(&self, call: &CallId) -> Option<&CallWatch> {
        self.watches.iter().find(|watch| watch.step.call == *call)
    }

    pub fn turn_of(&self, call: &CallId) -> Option<TurnNumber> {
        self.calls.iter().find(|(known, _)| known == call).map(|&(_, turn)| turn)
    }

    fn apply_own(&mut self, turn: TurnNumber, record: &Record) {
        match record {
            Record::Set(patterns) => {
                self.own_scope = Some(patterns.clone());
                self.opening = None;
            }
            Record::Cleared => {
                self.opening = None;
                (self.own_scope, self.approved) = (None, Patterns::default());
                (self.request, self.unannounced, self.disputed) = Default::default();
            }
            Record::Default(patterns) => {
                (self.default_scope, self.bad_default) = (Some(patterns.clone()), None);
            }
            Record::Proposed(patterns) => {
                self.proposed_default.clone_from(patterns);
                self.edition += 1;
            }
            Record::Accepted => self.proposed_default = None,
            Record::Running(calls) => self.running.clone_from(calls),
            Record::Scheduled(prompts) => self.scheduled.clone_from(prompts),
            Record::Entered { agent, folder } => {
                self.working_folders.retain(|(known, _)| known != agent);
                // The main thread's entry stays in front, so that no crowd of subagents drops it.
                let at = usize::from(agent.is_some()).min(self.working_folders.len());
                self.working_folders.insert(at, (agent.clone(), folder.clone()));
                self.working_folders.truncate(MEMORY);
            }
            Record::Expired => self.opening = Some(Opening::Expired),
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
                let is_untouched =
                    |path: &ProjectPath| changes.iter().all(|it| !it.path.is_within(path));
                self.unannounced.flags.retain(|flag| is_untouched(&flag.path));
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
            // A folder that was removed whole is one flag.
            let path = file.folder.as_ref().unwrap_or(&file.path);
            let dispute = DisputedPath { path: path.clone(), turn, standing: file.standing };
            // Once a turn is enough, however often the file is edited and whichever mod sees it.
            // But each change of scope leaves another scope.
            let is_new = !self.disputed.contains(&dispute) || pseudo_path::is_scope(path);
            if !is_new || !matches!(file.standing, FileStanding::Flagged | FileStanding::Blocked) {
                continue;
            }
            self.has_news = true;
            self.edition += 1;
            self.disputed.retain(|held| held.path != *path);
            remember(&mut self.disputed, dispute, MEMORY);
            let flag = Flag { path: path.clone(), cause: file.cause };
            if file.standing == FileStanding::Flagged && !self.unannounced.flags.contains(&flag) {
                if self.unannounced.flags.len() < MEMORY {
                    self.unannounced.flags.push(flag);
                } else {
                    self.unannounced.more += 1;
                }
            }
        }
    }
}

impl Fold for ScopeState {
    type Record = Record;

    const KEEPS_PROMPTS: bool = false;

    fn apply(&mut self, entry: &Entry<Record>) {
        match &entry.record {
            store::Record::Own(record) => self.apply_own(entry.turn, record),
            store::Record::Common(Common::Turn(Mark::Began { .. })) => {
                (self.is_mid_turn, self.has_news) = (true, false);
                self.opening = None;
            }
            store::Record::Common(Common::Turn(Mark::Continued { .. })) => self.is_mid_turn = true,
            store::Record::Common(Common::Stopped | Common::Closed) => self.is_mid_turn = false,
            store::Record::Common(Common::Opened { .. }) => {
                let has_past = entry.turn.0 > 0 || self.own_scope.is_some();
                self.opening = (has_past && !self.is_mid_turn).then_some(Opening::Resumed);
                self.edition += 1;
            }
            store::Record::Common(_) => {}
        }
    }
}

fn remember<T>(memory: &mut VecDeque<T>, item: T, limit: usize) {
    memory.truncate(limit - 1);
    memory.push_front(item);
}
