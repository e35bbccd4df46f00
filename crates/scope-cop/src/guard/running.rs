//! Keeps the list of calls that may be writing now, by which `default_keeper` tells a change of
//! Claude's from one of the user's. A project with no `.claude/scope` has no such list.

use notary_core::error::Result;
use notary_core::event::{Action, Event, EventKind, Status};

use super::log::ScopeLog;
use crate::record::{Record, RunningCall};

const MAX_RUNNING: usize = 64;

pub fn update(log: &mut ScopeLog, event: &Event) -> Result<()> {
    let state = log.state();
    let has_default = state.default_scope.as_ref().is_some_and(|scope| !scope.is_empty());
    let mut running = state.running.clone();
    match &event.kind {
        // An edit tool is over at once, so the look after it is enough.
        EventKind::CallStart(call)
            if has_default && matches!(call.action, Action::Shell { .. } | Action::Unknown) =>
        {
            let (call, agent) = (call.id.clone(), event.agent.clone());
            running.truncate(MAX_RUNNING - 1);
            running.insert(0, RunningCall { call, agent, is_background: false });
        }
        EventKind::CallEnd { call, outcome } if outcome.status == Status::Background => {
            for running in running.iter_mut().filter(|it| it.call == call.id) {
                running.is_background = true;
            }
        }
        EventKind::CallEnd { call, .. } => running.retain(|it| it.call != call.id),
        EventKind::BatchEnd { calls } => {
            running.retain(|it| it.is_background || !calls.contains(&it.call));
        }
        EventKind::TasksEnded(ended) => {
            running.retain(|it| ended.iter().all(|end| end.call.as_ref() != Some(&it.call)));
        }
        EventKind::Answer { .. }
        | EventKind::Interrupt { .. }
        | EventKind::ApiFailure
        | EventKind::AgentStop => {
            running.retain(|it| it.is_background || it.agent != event.agent);
        }
        EventKind::SessionStart { .. } if !state.is_mid_turn => running.clear(),
        EventKind::SessionEnd => running.clear(),
        _ => {}
    }
    if running == state.running { Ok(()) } else { log.append(Record::Running(running)) }
}
