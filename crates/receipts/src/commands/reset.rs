//! `receipts reset` clears a conversation's log, and keeps its options.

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
    let (session, conversation) = target.conversation_to_write(&store)?;
    Journal::<EvidenceLedger>::open(&store, &session, &conversation.project)?.forget()?;
    console.report(&ResetReport { session, cleared: true })?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct ResetReport {
    session: SessionId,
    cleared: bool,
}

impl Report for ResetReport {
    fn view(&self) -> View {
        Line::plain("This conversation's verdicts and receipts are cleared.").into()
    }
}
