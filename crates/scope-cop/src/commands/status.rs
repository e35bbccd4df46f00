//! `scope-cop status` prints what the pane shows.

use notary_core::error::Result;
use notary_core::ui::{Console, Exit, Target};

use super::{find_log, rules_in_force};
use crate::ui::StatusReport;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let report = match find_log(target)? {
        Some(mut log) => StatusReport::of(&mut log)?,
        None => StatusReport::of_default(rules_in_force(target)?.1.scope),
    };
    console.report(&report)?;
    Ok(Exit::Done)
}
