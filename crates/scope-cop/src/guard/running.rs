//! Keeps the list of calls that may be writing now, by which `default_keeper` tells a change of
//! Claude's from one of the user's. A project with no `.claude/scope` has no such list.

use notary_core::error::Result;
use notary_core::event::{Action, Event, EventKind, Status};

use super::log::ScopeLog;
use crate::record::{Record, RunningCall};
use crate::scope::default_scope;

const MAX_RUNNING: usize = 64;

pub fn update(log: &mut ScopeLog, event: &Event) -> Result<()> {
    let state = log.state();
    let has_default = state.default_scope.as_ref().is_some_and(|scope| !scope.is_empty());
    let mut running = state.running.clone();
    match &event.kind {
        EventKind::CallStart(call) if has_default && may_write_default(&call.action) => {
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

fn may_write_default(action: &Action) -> bool {
    match action {
        Action::Edit { path, .. } => path.ends_with(default_scope::PATH),
        Action::Shell { .. } | Action::Unknown => true,
        Action::Agent { .. } | Action::Harmless => false,
    }
}
