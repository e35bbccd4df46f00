//! `scope-cop status`.

use notary_core::ui::{Console, Exit, Target};

use super::{find_ledger, rules_in_force};
use crate::error::Result;
use crate::report::Report;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let report = match find_ledger(target)? {
        Some(ledger) => Report::of(&ledger)?,
        None => Report::of_default(rules_in_force(target)?.1),
    };
    if target.json {
        console.json(&report.to_json())?;
    } else {
        console.show(report.view())?;
    }
    Ok(Exit::Done)
}
