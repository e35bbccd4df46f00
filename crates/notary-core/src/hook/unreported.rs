//! Gives an end to the calls for which the client reports none: the commands in a skill's text.
//!
//! Such a call is put by in the store when it starts. The next event that shows its thread to have
//! moved on takes it up again, and the mod is handed the call's end before that event.

use std::io::Write;
use std::path::PathBuf;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::client::HookInput;
use crate::error::Result;
use crate::event::ids::{CallId, PromptId};
use crate::event::{Action, Call, Dialect, Event, EventKind, Outcome, Status};
use crate::store::Store;
use crate::{shell, sys};

#[derive(Serialize, Deserialize)]
struct StartedCall {
    id: CallId,
    tool_name: String,
    /// As a log may hold it.
    command: String,
    dialect: Dialect,
    prompt: Option<PromptId>,
    cwd: PathBuf,
}

/// Remembers the command that starts with this input.
pub(super) fn put_by(store: &Store, input: &HookInput) -> Result<()> {
    let Some(Call { id, tool_name, action: Action::Shell { command, dialect }, .. }) =
        input.event.call()
    else {
        return Ok(());
    };
    let mut line = serde_json::to_vec(&StartedCall {
        id: id.clone(),
        tool_name: tool_name.clone(),
        command: shell::loggable(command),
        dialect: *dialect,
        prompt: input.event.prompt.clone(),
        cwd: input.event.cwd.clone(),
    })?;
    line.push(b'\n');

    let _lock = store.lock_shared()?;
    sys::create_private_dir(&store.started_calls(&input.session)?)?;
    let mut file = sys::private_file().append(true).create(true).open(path(store, input)?)?;
    // A skill's commands start side by side, so each line is one write.
    Ok(file.write_all(&line)?)
}

/// The ends of the calls that are over by the time of this input.
pub(super) fn take_ends(store: &Store, input: &HookInput) -> Result<Vec<HookInput>> {
    use EventKind::{AgentStop, Answer, ApiFailure, BatchEnd, CallStart, Interrupt, SessionEnd};
    let has_moved_on = match input.event.kind {
        CallStart(_) => !input.has_no_end,
        BatchEnd { .. }
        | Answer { .. }
        | Interrupt { .. }
        | ApiFailure
        | AgentStop
        | SessionEnd => true,
        _ => false,
    };
    let path = path(store, input)?;
    if !has_moved_on || !path.exists() {
        return Ok(Vec::new());
    }
    let starts = fs_err::read(&path)?;
    sys::remove_if_present(&path)?;
    starts.lines().map(|start| Ok(end_of(serde_json::from_slice(start)?, input))).collect()
}

/// `later` is an input from the same thread.
fn end_of(start: StartedCall, later: &HookInput) -> HookInput {
    let StartedCall { id, tool_name, command, dialect, prompt, cwd } = start;
    let call =
        Call { id, tool_name, action: Action::Shell { command, dialect }, mcp_command: None };
    let outcome = Outcome { status: Status::Unreported, ..Outcome::default() };
    let kind = EventKind::CallEnd { call, outcome };
    later.with_event(Event { prompt, agent: later.event.agent.clone(), cwd, kind })
}

fn path(store: &Store, input: &HookInput) -> Result<PathBuf> {
    let thread = input.event.agent.as_ref().map_or("", |agent| agent.as_str());
    let name = blake3::hash(thread.as_bytes()).to_hex();
    Ok(store.started_calls(&input.session)?.join(&name[..16]))
}
