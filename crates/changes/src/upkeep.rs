//! Upkeep is the work that no hook waits for: the baseline and clean-up, in their own process.
//!
//! An `async` hook would not do, because the client kills it when `claude -p` exits.

pub mod cleanup;
mod eviction;
mod former;
mod inventory;
mod never_copy;
pub mod pause;
mod recheck;
mod room;
mod roots;
mod stamp;
mod versions;

use std::process::Command;
use std::time::Duration;

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::{Event, EventKind};
use notary_core::store::Store;
use notary_core::sys;

use crate::capture::scan::{ScannedRoot, baseline};
use crate::context::ProjectContext;

/// How often a long conversation checks the store's size.
const CLEANUP_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// What `changes upkeep` does. Without a conversation, it only cleans up.
pub fn run(store: &Store, session: Option<&SessionId>) -> Result<()> {
    if let Some(session) = session {
        let _in_use = store.lock_shared()?;
        let conversation = store.conversation(session)?;
        let context = ProjectContext::new(store, &conversation);
        if conversation.transcript.is_some() && !pause::is_on(&context.folder, session) {
            recheck::run(store)?;
            let taken = baseline::take(&context);
            recheck::release_commands(&context.folder)?;
            taken?;
            baseline::catch_up(&context);
        }
    }
    cleanup::run_if_needed(store)
}

/// Starts the process if this event calls for it.
pub fn start_if_due(
    store: &Store,
    context: &ProjectContext,
    roots: &[ScannedRoot],
    session: &SessionId,
    event: &Event,
) -> Result<()> {
    if context.copies.start()? {
        baseline::discard_all(store)?;
    }
    if pause::outlasts(&context.folder, session, event)? {
        return Ok(());
    }
    recheck::hold_commands(context, event)?;
    let may_retry = matches!(event.kind, EventKind::Prompt { .. });
    match event.kind {
        EventKind::SessionStart { .. } => spawn(store, Some(session))?,
        EventKind::SessionEnd => {}
        _ if baseline::is_due(context, roots, may_retry)? => spawn(store, Some(session))?,
        EventKind::Prompt { .. } if never_copy::is_due(context)? => spawn(store, None)?,
        EventKind::Answer { .. } if cleanup::last_looked(store) > CLEANUP_INTERVAL => {
            spawn(store, None)?;
        }
        _ => {}
    }
    Ok(())
}

/// Deletes at once the copies that a new pattern forbids, unless the store is busy.
pub fn apply_never_copy(store: &Store) -> Result<()> {
    if never_copy::due(store, &store.list()?)?.is_empty() {
        return Ok(());
    }
    cleanup::run_if_needed(store)
}

pub fn on_close(store: &Store, context: &ProjectContext, session: &SessionId) -> Result<()> {
    if context.settings.forgets_on_close {
        store.remove(session)?;
        cleanup::request(store)?;
    }
    spawn(store, None)
}

pub fn spawn(store: &Store, session: Option<&SessionId>) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("upkeep").args(session.iter().flat_map(|session| ["--session", session.as_str()]));
    // The process must not hold the project's folder open, nor depend on it.
    command
        .env("NOTARY_HOME", std::path::absolute(store.root().parent().unwrap_or(store.root()))?)
        .current_dir(store.root());
    Ok(sys::spawn_detached(&mut command)?)
}
