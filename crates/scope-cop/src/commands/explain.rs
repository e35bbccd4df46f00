//! `scope-cop explain` names the rule that decides about one path.

use notary_core::error::Result;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::rules_in_force;
use crate::record::pattern::Pattern;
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
        let path = project.absolute(&PatternReader::of_arguments(&project).path(&self.path));
        let path = rules.checkouts.project.relative(&path);
        let rule = rules.judge(&path);
        console.report(&ExplainReport {
            path: path.to_text(),
            inside: rule.is_inside(),
            approved: !rule.is_inside() && rules.is_approved(&path),
            rule: rule.name(),
            pattern: rule.pattern(),
            shown_path: path.to_string(),
            reason: rule.to_string(),
        })?;
        Ok(if rules.forbids(&path) { Exit::Refused } else { Exit::Done })
    }
}

#[derive(Serialize)]
struct ExplainReport<'a> {
    path: String,
    inside: bool,
    approved: bool,
    rule: &'static str,
    pattern: Option<&'a Pattern>,
    #[serde(skip)]
    shown_path: String,
    #[serde(skip)]
    reason: String,
}

impl Report for ExplainReport<'_> {
    fn view(&self) -> View {
        let (tone, verdict) = match (self.inside, self.approved) {
            (true, _) => (Tone::Good, "inside"),
            (false, true) => (Tone::Good, "outside, but approved"),
            (false, false) => (Tone::Warning, "outside"),
        };
        let name = if self.path.is_empty() { "." } else { &self.shown_path };
        let line = Line::plain(format!("{name} is ")).then(tone, verdict);
        line.then(Tone::Plain, format!(": {}.", self.reason)).into()
    }
}
