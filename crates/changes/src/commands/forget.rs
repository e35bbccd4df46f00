//! `changes forget` deletes a conversation's log, and the copies that nothing else needs.

use std::time::Duration;

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::{Listed, Lock, Store};
use notary_core::sys;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use crate::session::Session;
use crate::upkeep::cleanup;
use crate::{CHANGES, undo};

const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(CHANGES.name)?;
    let id = target.session(&store)?;
    // A log that cannot be read can still be forgotten.
    let conversation = store.conversation(&id).ok();
    let session = conversation.map(|it| Session::new(store.clone(), id.clone(), &it));
    if let Some(session) = &session {
        undo::recover(session)?;
        session.journal()?.forget()?;
    } else {
        store.remove(&id)?;
    }

    cleanup::request(&store)?;
    let lock = store.try_lock_exclusive(PATIENCE)?.ok_or_else(|| Lock::busy(store.root()))?;
    let mut keeps_baseline = false;
    if let Some(Session { context, .. }) = &session {
        let others = store.list()?.into_iter().filter(|other| other.session != id);
        let mut others = others.filter_map(|other| other.conversation);
        keeps_baseline = others.any(|other| other.is_open && other.project == context.project);
        if !keeps_baseline {
            sys::if_present(fs_err::remove_dir_all(context.folder.path()))?;
        }
    }
    cleanup::run(&store, &lock)?;

    let is_unreadable = |it: &Listed| it.conversation.is_none() && store.log(&it.session).is_err();
    if store.list()?.iter().any(is_unreadable) {
        let words = "No copy was deleted, because a log that this version cannot read may need it. `changes doctor` names that log.";
        console.warn(Line::of(Tone::Warning, words))?;
        return Ok(Exit::Refused);
    }
    console.report(&ForgetReport { session: id, kept_baseline: keeps_baseline })?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct ForgetReport {
    session: SessionId,
    kept_baseline: bool,
}

impl Report for ForgetReport {
    fn view(&self) -> View {
        let history = "This conversation's history is deleted, with every copy that no other conversation needs.";
        let baseline = if self.kept_baseline {
            "The project's baseline stays, because another conversation is open in it."
        } else {
            "The project's baseline is deleted too."
        };
        [history, baseline, "Recording starts afresh at the next call."]
            .into_iter()
            .map(Line::plain)
            .collect()
    }
}
