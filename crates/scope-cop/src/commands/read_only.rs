//! `scope-cop read-only` sets the scope in which nothing may change.

use notary_core::error::Result;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::open_log;
use crate::record::Record;
use crate::record::pattern::Patterns;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let scope = Patterns::read_only();
    open_log(target)?.rescope(Record::Set(scope.clone()))?;
    console.report(&ReadOnlyReport { read_only: scope.is_read_only(), scope })?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct ReadOnlyReport {
    scope: Patterns,
    read_only: bool,
}

impl Report for ReadOnlyReport {
    fn view(&self) -> View {
        Line::plain("Read-only: edits are blocked until you set a scope, or clear it.").into()
    }
}
