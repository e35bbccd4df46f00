//! `scope-cop status`.

use notary_core::ui::{Console, Exit, Target};

use super::{find_log, rules_in_force};
use crate::error::Result;
use crate::ui::StatusReport;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let report = match find_log(target)? {
        Some(log) => StatusReport::of(&log)?,
        None => StatusReport::of_default(rules_in_force(target)?.1),
    };
    if target.json {
        console.json(&report.to_json())?;
    } else {
        console.show(report.view())?;
    }
    Ok(Exit::Done)
}
