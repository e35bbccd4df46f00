//! `scope-cop explain`.

use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::rules_in_force;
use crate::error::Result;
use crate::scope::reader::PatternReader;

/// Say whether a path is inside the scope, and by which rule
///
/// Exits 1 if it is outside and not approved.
#[derive(Debug, clap::Args)]
pub struct ExplainArgs {
    /// The path, which need not exist
    path: String,
}

impl ExplainArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let (project, rules) = rules_in_force(target)?;
        let path = PatternReader::of_arguments(&project).path(&self.path);
        let rule = rules.judge(&path);
        let is_approved = !rule.is_inside() && rules.is_approved(&path);

        if target.json {
            console.json(&json!({
                "path": path.to_text(),
                "inside": rule.is_inside(),
                "approved": is_approved,
                "rule": rule.name(),
                "pattern": rule.pattern(),
            }))?;
        } else {
            let (tone, verdict) = match (rule.is_inside(), is_approved) {
                (true, _) => (Tone::Good, "inside"),
                (false, true) => (Tone::Good, "outside, but approved"),
                (false, false) => (Tone::Warning, "outside"),
            };
            let name = if path.as_bytes().is_empty() { ".".to_owned() } else { path.to_string() };
            console.show(
                Line::plain(format!("{name} is "))
                    .then(tone, verdict)
                    .then(Tone::Plain, format!(": {rule}.")),
            )?;
        }
        Ok(if rules.forbids(&path) { Exit::Refused } else { Exit::Done })
    }
}
