//! `scope-cop clear`.

use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::open_log;
use crate::error::Result;
use crate::record::Record;
use crate::record::pattern::Patterns;
use crate::scope::default_scope::PATH;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let mut log = open_log(target)?;
    let had_own = log.state().own_scope.as_ref().is_some_and(|scope| !scope.is_empty());
    log.rescope(Record::Cleared)?;
    let sets_default_aside = !had_own && log.has_scope();
    if sets_default_aside {
        log.append(Record::Set(Patterns::default()))?;
    }

    let scope = log.state().scope();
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
