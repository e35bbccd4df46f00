//! `scope-cop allow`.

use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::{open_ledger, read_patterns};
use crate::error::Result;
use crate::pattern::{Pattern, Reader};
use crate::record::Approver;

/// Approve paths outside the scope, before or after they are changed
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files, folders or globs. `!path` takes an approval back
    #[arg(required = true)]
    paths: Vec<String>,
}

impl Args {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let mut ledger = open_ledger(target)?;
        let reader = Reader::of_arguments(ledger.project()).reaching_outside();
        let patterns = read_patterns(&reader, &self.paths)?;
        ledger.approve(patterns.clone(), Approver::Command)?;

        if target.json {
            console.json(&json!({ "approved": ledger.state().approved }))?;
        } else if patterns.iter().all(Pattern::is_carve_out) {
            console.say("That approval is taken back.")?;
        } else {
            console.say(format!("Approved for this conversation: {patterns}"))?;
        }
        Ok(Exit::Done)
    }
}
