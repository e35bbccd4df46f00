//! `scope-cop clear` drops the conversation's scope, or else sets the project's aside.

use notary_core::error::Result;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::open_log;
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
    console.report(&ClearReport { scope: log.state().scope(), sets_default_aside })?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct ClearReport {
    scope: Patterns,
    #[serde(skip)]
    sets_default_aside: bool,
}

impl Report for ClearReport {
    fn view(&self) -> View {
        let words = if self.sets_default_aside {
            format!("No scope is set: {PATH} is set aside for this conversation.")
        } else if self.scope.is_empty() {
            "No scope is set.".to_owned()
        } else {
            format!("Back to {PATH}: {}. Clear again for no scope at all.", self.scope)
        };
        Line::plain(words).into()
    }
}
