//! `receipts reset`.

use notary_core::store::{Journal, Store};
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use crate::RECEIPTS;
use crate::error::Result;
use crate::evidence::ledger::EvidenceLedger;

pub(super) fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(RECEIPTS.name)?;
    let (session, conversation) = target.conversation(&store)?;
    Journal::<EvidenceLedger>::open(&store, &session, &conversation.project)?.forget()?;
    if target.json {
        console.json(&json!({ "session": session, "cleared": true }))?;
    } else {
        console.say("This conversation's verdicts and receipts are cleared.")?;
    }
    Ok(Exit::Done)
}
