//! The recorder turns events into steps. A call is watched from its start, and logged at its end.

mod after;
mod before;
mod blame;
mod edit;
mod original;
mod overdue;
mod unseen;

use std::time::Duration;

use jiff::Timestamp;
use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::event::{Action, Call, Event, EventKind, Outcome, Status};
use notary_core::shell::{self, Script};
use notary_core::store::shared::changes::{FileState, Risk, Step};
use notary_core::workspace::role;
use notary_core::{secrets, text};

use super::activity::{Activity, CallPhase, TreeWatch, Watch, WatchedCall, WatchedRoot};
use super::scan::ScannedRoot;
use super::shell_line;
use crate::context::ProjectContext;
use crate::history::oversight::oversight_since;
use crate::journal::Journal;
use crate::record::{Intent, Record};

const SUMMARY_CHARS: usize = 300;

/// One event, with all that is open to record it.
pub struct Recorder<'a> {
    pub session: &'a SessionId,
    pub event: &'a Event,
    pub turn: TurnNumber,
    pub arrived: Timestamp,
    /// The event's command, if it has one.
    pub script: Option<&'a Script>,
    /// The roots that the event's call can reach.
    pub reached: Vec<ScannedRoot>,
    pub context: &'a ProjectContext,
    pub journal: Journal,
    pub activity: Activity,
    pub reply: &'a mut Reply,
    /// Whether a scan has left files for the background to copy.
    pub has_postponed_copies: bool,
}

/// How a watched call is known to have ended.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// By its own hook, after running for so long.
    Reported(Duration),
    /// By a notification, or by Esc.
    Announced,
    /// Only by what came after it. It may not have run at all.
    Inferred,
}

impl Recorder<'_> {
    pub fn record(&mut self) -> Result<()> {
        self.close_overdue()?;
        match &self.event.kind {
            EventKind::CallStart(call) => self.start(call),
            EventKind::PermissionRequest { tool_name } => {
                let (session, agent) = (self.session, &self.event.agent);
                let is_it = |call: &&mut WatchedCall| {
                    call.session == *session && call.agent == *agent && call.tool == *tool_name
                };
                if let Some(call) = self.activity.calls.iter_mut().rfind(is_it) {
                    call.was_asked = true;
                }
                Ok(())
            }
            EventKind::CallEnd { call, outcome } => self.end(call, outcome),
            EventKind::Answer { .. } => self.note_oversight(),
            _ => Ok(()),
        }
    }

    /// Only the transcript tells whether a call was put to the user, and only once the turn is over.
    fn note_oversight(&mut self) -> Result<()> {
        let state = self.journal.state();
        let transcript =
            self.journal.conversation().transcript.as_deref().filter(|_| state.awaits_oversight);
        match transcript.map(|transcript| oversight_since(transcript, state.transcript_read_to)) {
            Some(Ok((calls, read_to))) => {
                self.journal.append(self.turn, Record::Oversight { calls, read_to })
            }
            // Without a transcript the steps go unmarked, which says nothing false.
            Some(Err(_)) | None => Ok(()),
        }
    }

    fn start(&mut self, call: &Call) -> Result<()> {
        let watch = match &call.action {
            Action::Edit { path, .. } => Watch::File(self.watch_file(path)?),
            _ if needs_scan(call, self.script) => Watch::Tree(Box::new(self.watch_tree(call)?)),
            _ => return Ok(()),
        };
        self.activity.start(self.watched(call, watch));
        Ok(())
    }

    fn end(&mut self, call: &Call, outcome: &Outcome) -> Result<()> {
        if let (Action::Agent { description }, Some(task)) = (&call.action, &outcome.task) {
            let description = secrets::masked_excerpt(description, SUMMARY_CHARS);
            return self
                .journal
                .append(self.turn, Record::Agent { task: task.clone(), description });
        }
        let is_it = |it: &WatchedCall| {
            it.session == *self.session && it.call == call.id && it.phase != CallPhase::Waiting
        };
        // If this hook dies, the next must not take the call for one that the user declined.
        let asked = self.activity.calls.iter_mut().find(|it| is_it(it) && it.was_asked);
        let was_asked = asked.is_some();
        if let Some(asked) = asked {
            asked.was_asked = false;
            self.activity.save()?;
        }
        let watched = match (self.activity.take(is_it), &call.action) {
            (Some(watched), _) => WatchedCall { turn: self.turn, was_asked, ..watched },
            (None, Action::Edit { path, .. }) => {
                self.watched(call, Watch::File(self.missed_file(path)))
            }
            (None, Action::Shell { .. } | Action::Unknown) => {
                let blind = Some("its start was not recorded".to_owned());
                let roots = vec![WatchedRoot { root: ScannedRoot::default(), blind }];
                let watch = TreeWatch { roots, ..TreeWatch::default() };
                let watched = self.watched(call, Watch::Tree(Box::new(watch)));
                if !needs_scan(call, self.script) {
                    return self.log_step(&watched, watched.empty_step());
                }
                watched
            }
            (None, Action::Agent { .. } | Action::Harmless) => return Ok(()),
        };
        if let Watch::File(_) = watched.watch {
            return self.end_edit(watched, outcome);
        }
        let waited = self.arrived.duration_since(watched.since).unsigned_abs();
        let next = match (outcome.status, &outcome.task) {
            (Status::Background, Some(task)) => Some(CallPhase::Background(task.clone())),
            (Status::Interrupted, _) => Some(CallPhase::Dying),
            _ => None,
        };
        self.end_tree(watched, Ending::Reported(outcome.duration.unwrap_or(waited)), next)
    }

    fn watched(&self, call: &Call, watch: Watch) -> WatchedCall {
        let (summary, risks) = match (&call.action, &watch) {
            (_, Watch::File(file)) => (file.path.to_text(), Vec::new()),
            (Action::Shell { command, .. }, _) => (
                text::excerpt(&shell::loggable(command), SUMMARY_CHARS),
                self.script.map(shell_line::risks).unwrap_or_default(),
            ),
            _ => (call.tool_name.clone(), Vec::new()),
        };
        WatchedCall {
            session: self.session.clone(),
            call: call.id.clone(),
            agent: self.event.agent.clone(),
            turn: self.turn,
            tool: call.tool_name.clone(),
            summary,
            risks,
            since: Timestamp::now(),
            phase: CallPhase::Running,
            was_asked: false,
            ground: self.reached.iter().map(|root| root.path.clone()).collect(),
            watch,
        }
    }

    fn log_step(&mut self, call: &WatchedCall, mut step: Step) -> Result<()> {
        Intent::disown(&self.context.folder, &mut step.changes)?;
        unseen::note_uncopied(&mut step, self.context);
        if step.changes.iter().any(|change| !change.uncertain && role::is_secret(&change.path)) {
            step.risks.push(Risk::SecretFile);
            step.risks.sort();
            step.risks.dedup();
        }
        let changes = step.changes.clone();
        self.journal.append(call.turn, Record::Step(step))?;
        // A deletion reaches the disk long before the log's tail would, and a power cut may fall between.
        if changes.iter().any(|change| change.after == FileState::Absent) {
            self.journal.sync()?;
        }
        self.activity.claim(self.session, &changes)
    }
}

impl WatchedCall {
    fn empty_step(&self) -> Step {
        Step {
            call: self.call.clone(),
            tool: self.tool.clone(),
            summary: self.summary.clone(),
            agent: self.agent.clone(),
            changes: Vec::new(),
            moved_head: false,
            moved_in: false,
            folders: Vec::new(),
            risks: self.risks.clone(),
            unseen: Vec::new(),
            gap_kinds: Vec::new(),
            lost: Vec::new(),
        }
    }
}

pub fn needs_scan(call: &Call, script: Option<&Script>) -> bool {
    call.action == Action::Unknown || script.is_some_and(|script| !script.surely_writes_nothing())
}
