//! `receipts forget` deletes all that Receipts holds of a conversation.

use std::time::SystemTime;

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::{Journal, Store};
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use crate::RECEIPTS;
use crate::evidence::ledger::EvidenceLedger;

pub(super) fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(RECEIPTS.name)?;
    let session = target.session_to_write(&store)?;
    let listed = store.list()?.into_iter().find(|listed| listed.session == session);
    // The next hook of a conversation that goes on would report a missing log as a fault.
    let running =
        listed.filter(|it| it.may_be_running(SystemTime::now())).and_then(|it| it.conversation);
    match running {
        Some(conversation) => {
            Journal::<EvidenceLedger>::open(&store, &session, &conversation.project)?.forget()?;
        }
        None => store.remove(&session)?,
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
        Line::plain("This conversation's prompts, commands, claims and verdicts are deleted.")
            .into()
    }
}
