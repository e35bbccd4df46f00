//! `scope-cop forget` deletes a conversation's log.

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::Store;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use crate::SCOPE_COP;
use crate::guard::expiry;
use crate::guard::log::ScopeLog;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(SCOPE_COP.name)?;
    let session = target.session_to_write(&store)?;
    if let Ok(conversation) = store.conversation(&session) {
        ScopeLog::open(&session, &conversation.project)?.forget()?;
    } else {
        // A log that cannot be read can still be forgotten.
        store.remove(&session)?;
        expiry::set_trace(&session, false)?;
    }
    console.report(&ForgetReport { session })?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct ForgetReport {
    session: SessionId,
}

impl Report for ForgetReport {
    fn view(&self) -> View {
        Line::plain("This conversation's log is deleted, and with it its own scope and approvals.")
            .into()
    }
}
