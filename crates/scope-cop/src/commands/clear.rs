//! `scope-cop clear`.

use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::open_ledger;
use crate::default_scope::PATH;
use crate::error::Result;
use crate::pattern::Patterns;
use crate::record::Record;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let mut ledger = open_ledger(target)?;
    let had_own = ledger.state().own_scope.as_ref().is_some_and(|scope| !scope.is_empty());
    ledger.rescope(Record::Cleared)?;
    let sets_default_aside = !had_own && ledger.has_scope();
    if sets_default_aside {
        ledger.append(Record::Set(Patterns::default()))?;
    }

    let scope = ledger.state().scope();
    if target.json {
        console.json(&json!({ "scope": scope }))?;
    } else if sets_default_aside {
        console.say(format!("No scope is set: {PATH} is set aside for this conversation."))?;
    } else if scope.is_empty() {
        console.say("No scope is set.")?;
    } else {
        console.say(format!("Back to {PATH}: {scope}. Clear again for no scope at all."))?;
    }
    Ok(Exit::Done)
}
