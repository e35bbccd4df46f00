//! `scope-cop accept` puts in force a `.claude/scope` that waits for the user's word.

use notary_core::error::Result;
use notary_core::store::Store;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::find_log;
use crate::SCOPE_COP;
use crate::guard::default_keeper::DefaultKeeper;
use crate::record::pattern::Patterns;
use crate::scope::default_scope::PATH;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let accepted = match find_log(target)? {
        Some(mut log) => log.accept_default(None)?,
        None => DefaultKeeper::of(&target.project(&Store::of(SCOPE_COP.name)?)?)?.accept(None)?,
    };
    console.report(&AcceptReport { accepted })?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
pub struct AcceptReport {
    pub accepted: Patterns,
}

impl AcceptReport {
    pub fn line(&self) -> Line {
        if self.accepted.is_empty() {
            return Line::plain(format!("Accepted: {PATH} sets no scope now."));
        }
        Line::plain(format!("Accepted: {PATH} is now {}.", self.accepted))
    }
}

impl Report for AcceptReport {
    fn view(&self) -> View {
        self.line().into()
    }
}
