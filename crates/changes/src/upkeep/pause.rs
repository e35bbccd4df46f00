//! After `forget`, a conversation is paused: nothing is copied for it until its next call.

use std::io;
use std::path::PathBuf;

use notary_core::event::ids::SessionId;
use notary_core::event::{Event, EventKind};
use notary_core::sys;

use super::stamp;
use crate::context::ProjectFolder;

pub fn begin(folder: &ProjectFolder, session: &SessionId) -> io::Result<()> {
    stamp::set(&marker(folder, session))
}

pub fn is_on(folder: &ProjectFolder, session: &SessionId) -> bool {
    marker(folder, session).exists()
}

/// Ends the pause if the event is the start of a call. Returns whether it is still on.
pub fn outlasts(folder: &ProjectFolder, session: &SessionId, event: &Event) -> io::Result<bool> {
    if let EventKind::CallStart(_) = event.kind {
        return sys::remove_if_present(&marker(folder, session)).map(|()| false);
    }
    Ok(is_on(folder, session))
}

fn marker(folder: &ProjectFolder, session: &SessionId) -> PathBuf {
    folder.path().join(format!("{session}.paused"))
}
