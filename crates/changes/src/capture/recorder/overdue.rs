//! An overdue call had no hook at its end: it was refused, interrupted, backgrounded or missed.

use notary_core::error::Result;
use notary_core::event::{Action, EventKind};
use notary_core::store::shared::changes::{Change, Step};

use super::{Ending, Recorder, needs_scan};
use crate::capture::activity::{CallPhase, Watch, WatchedCall};

impl Recorder<'_> {
    /// Ends the conversation's calls that this event shows to be over, though no hook said so.
    pub(super) fn close_overdue(&mut self) -> Result<()> {
        let overdue = self.activity.calls.iter().filter(|it| self.is_overdue(it));
        let overdue: Vec<_> = overdue.map(|it| (it.call.clone(), it.phase.clone())).collect();
        for (id, phase) in overdue {
            let is_it = |it: &WatchedCall| {
                it.session == *self.session && it.call == id && it.phase == phase
            };
            let Some(call) = self.activity.take(is_it) else { continue };
            let is_logged =
                phase == CallPhase::Running && self.journal.state().has_just_logged(&id);
            let was_refused = call.phase == CallPhase::Superseded
                || call.phase == CallPhase::Running
                    && match self.event.kind {
                        EventKind::Interrupt { call_was_declined } => call_was_declined,
                        EventKind::BatchEnd { .. } | EventKind::CallStart(_) => call.was_asked,
                        _ => false,
                    };
            match (&call.watch, &call.phase, &self.event.kind) {
                _ if was_refused || is_logged => self.activity.release(&call)?,
                (Watch::Left(changes), ..) => {
                    let doubted = |change: &Change| Change { uncertain: true, ..change.clone() };
                    let changes = changes.iter().map(doubted).collect();
                    self.log_step(&call, Step { changes, ..call.empty_step() })?;
                }
                (Watch::File(_), ..) => self.close_edit(&call)?,
                (_, CallPhase::Running, EventKind::Interrupt { .. }) => {
                    self.end_tree(call, Ending::Announced, Some(CallPhase::Dying))?;
                }
                (_, CallPhase::Running, EventKind::CallStart(_)) => {
                    self.end_tree(call, Ending::Inferred, Some(CallPhase::Superseded))?;
                }
                (_, CallPhase::Background(_), _) => self.end_tree(call, Ending::Announced, None)?,
                _ => self.end_tree(call, Ending::Inferred, None)?,
            }
        }
        Ok(())
    }

    fn is_overdue(&self, call: &WatchedCall) -> bool {
        if call.session != *self.session {
            return false;
        }
        let is_same_thread = call.agent == self.event.agent;
        match (&call.phase, &self.event.kind) {
            (CallPhase::Waiting, EventKind::SessionEnd) => true,
            // By the end of a turn, a call that is not listing them has failed, or its client has crashed.
            (CallPhase::Waiting, EventKind::Answer { .. } | EventKind::Interrupt { .. }) => {
                let mut own = self.activity.calls.iter().filter(|it| it.session == call.session);
                !own.any(WatchedCall::blocks_rewrites)
            }
            (CallPhase::Waiting, _) => false,
            (_, EventKind::CallEnd { call: ended, .. }) if ended.id == call.call => false,
            (_, EventKind::SessionEnd) | (CallPhase::Dying, _) => true,
            (CallPhase::Background(task), EventKind::TasksEnded(ended)) => {
                ended.iter().any(|end| end.task == *task)
            }
            (CallPhase::Background(_), _) => call.is_long_gone(),
            (_, EventKind::TasksEnded(ended)) => {
                ended.iter().any(|end| call.agent.as_ref() == Some(&end.task))
            }
            // A prompt typed while Claude is busy stays in the running turn.
            (_, EventKind::Prompt { .. }) => is_same_thread && call.turn != self.turn,
            (
                _,
                EventKind::CallEnd { .. }
                | EventKind::PermissionRequest { .. }
                | EventKind::AgentStart { .. },
            )
            | (CallPhase::Superseded, EventKind::CallStart(_)) => false,

            // Calls that the client takes for read-only run side by side, and the others one by one.
            (CallPhase::Running, EventKind::CallStart(next)) => {
                is_same_thread
                    && (matches!(next.action, Action::Edit { .. }) || needs_scan(next, self.script))
            }
            _ => is_same_thread,
        }
    }
}
