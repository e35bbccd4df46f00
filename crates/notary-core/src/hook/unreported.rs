//! Gives an end to the calls for which the client reports none: the commands in a skill's text.
//!
//! The input of such a call's start is put by in the store. The next event that shows its thread to
//! have moved on takes it up again, and the mod is handed the call's end before that event.

use std::io::Write;
use std::path::PathBuf;

use bstr::ByteSlice;

use crate::client::HookInput;
use crate::error::Result;
use crate::event::{EventKind, Outcome, Status};
use crate::store::Store;
use crate::sys;

/// Remembers a call's start, whose input is `json`.
pub(super) fn put_by(store: &Store, input: &HookInput, json: &[u8]) -> Result<()> {
    let _lock = store.lock_shared()?;
    sys::create_private_dir(&store.started_calls(&input.session)?)?;
    let mut file = sys::private_file().append(true).create(true).open(path(store, input)?)?;
    // A line break can only be white space in JSON. A skill's commands start side by side, so each
    // line is one write.
    Ok(file.write_all(&[&json.replace("\n", " "), &b"\n"[..]].concat())?)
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

    let mut ends = Vec::new();
    for start in starts.lines() {
        if let Some(mut end) = HookInput::parse(start)?
            && let CallStart(call) = end.event.kind
        {
            let outcome = Outcome { status: Status::Unreported, ..Outcome::default() };
            end.event.kind = EventKind::CallEnd { call, outcome };
            ends.push(end);
        }
    }
    Ok(ends)
}

fn path(store: &Store, input: &HookInput) -> Result<PathBuf> {
    let thread = input.event.agent.as_ref().map_or("", |agent| agent.as_str());
    let name = blake3::hash(thread.as_bytes()).to_hex();
    Ok(store.started_calls(&input.session)?.join(&name[..16]))
}
