//! `scope-cop allow`.

use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::{open_log, read_patterns};
use crate::error::Result;
use crate::record::Approver;
use crate::record::pattern::Pattern;
use crate::scope::reader::PatternReader;

/// Approve paths outside the scope, before or after they are changed
#[derive(Debug, clap::Args)]
pub struct AllowArgs {
    /// Files, folders or globs. `!path` takes an approval back
    #[arg(required = true)]
    paths: Vec<String>,
}

impl AllowArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let mut log = open_log(target)?;
        let reader = PatternReader::of_arguments(log.project()).reaching_outside();
        let patterns = read_patterns(&reader, &self.paths)?;
        log.approve(patterns.clone(), Approver::Command)?;

        if target.json {
            console.json(&json!({ "approved": log.state().approved }))?;
        } else if patterns.iter().all(Pattern::is_carve_out) {
            console.say("That approval is taken back.")?;
        } else {
            console.say(format!("Approved for this conversation: {patterns}"))?;
        }
        Ok(Exit::Done)
    }
}
