//! `scope-cop allow` approves paths outside the scope, or takes an approval back.

use notary_core::error::{Error, Result};
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::{open_log, read_patterns, refuse_if_read_only, typed_in};
use crate::record::Approver;
use crate::record::pattern::{Pattern, Patterns};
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
        refuse_if_read_only(&log)?;
        let top = typed_in(&log)?;
        let reader = PatternReader::of_arguments(&top).reaching_outside();
        let patterns = Patterns::from_iter(read_patterns(&reader, &self.paths)?);
        let approved = &log.state().approved;
        let takes_nothing_back = |it: &&Pattern| {
            let overlaps = |held: &Pattern| held.matches(it.base()) || it.matches(held.base());
            it.is_carve_out()
                && !approved
                    .iter()
                    .chain(patterns.iter())
                    .any(|held| !held.is_carve_out() && overlaps(held))
        };
        if let Some(idle) = patterns.iter().find(takes_nothing_back) {
            return Err(Error::refusal(format!("{} has no approval to take back", idle.body()))
                .hinted(format!("`add '{idle}'` takes it out of the scope.")));
        }
        log.approve(patterns.clone(), Approver::Command)?;
        console.report(&AllowReport { approved: &log.state().approved, given: patterns })?;
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct AllowReport<'a> {
    approved: &'a Patterns,
    #[serde(skip)]
    given: Patterns,
}

impl Report for AllowReport<'_> {
    fn view(&self) -> View {
        if self.given.iter().all(Pattern::is_carve_out) {
            return Line::plain("That approval is taken back.").into();
        }
        Line::plain(format!("Approved for this conversation: {}", self.given)).into()
    }
}
