//! `scope-cop set` and `scope-cop add` change the scope, and count the files that it covers.

use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::Project;
use serde::Serialize;

use super::{check_count, open_log, read_patterns, refuse_if_read_only, typed_in};
use crate::guard::log::ScopeLog;
use crate::record::Record;
use crate::record::pattern::{Pattern, Patterns};
use crate::scope::files;
use crate::scope::reader::PatternReader;

#[derive(Debug, clap::Args)]
pub struct SetArgs {
    /// Files, folders or globs. `!pattern` carves out
    #[arg(required = true)]
    patterns: Vec<String>,
}

impl SetArgs {
    pub fn set(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        self.extend(open_log(target)?, &Patterns::default(), console)
    }

    pub fn add(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let log = open_log(target)?;
        refuse_if_read_only(&log)?;
        let scope = log.state().scope();
        self.extend(log, &scope, console)
    }

    fn extend(&self, mut log: ScopeLog, scope: &Patterns, console: &mut Console) -> Result<Exit> {
        let project = typed_in(&log)?;
        let given = read_patterns(&PatternReader::of_arguments(&project), &self.patterns)?;
        let scope = Patterns::scope(scope.iter().chain(&given).cloned().collect())?;
        check_count(scope.iter().len())?;
        log.rescope(Record::Set(scope.clone()))?;
        // Counting can take seconds, and hooks wait for the log's lock.
        drop(log);

        let report = SetReport::count(&project, &scope, &given);
        console.report(&report)?;
        for pattern in report.unmatched {
            console.warn(
                Line::of(Tone::Warning, "Warning: ")
                    .then(Tone::Plain, format!("{pattern} matches no file yet.")),
            )?;
        }
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct SetReport<'a> {
    scope: &'a Patterns,
    files: usize,
    is_count_complete: bool,
    /// Those of the given patterns that match no file.
    unmatched: Vec<&'a Pattern>,
}

impl Report for SetReport<'_> {
    fn view(&self) -> View {
        let at_least = if self.is_count_complete { "" } else { "at least " };
        let files = text::count(self.files, "file");
        Line::plain(format!("Scope: {} (covers {at_least}{files})", self.scope)).into()
    }
}

impl<'a> SetReport<'a> {
    fn count(project: &Project, scope: &'a Patterns, given: &'a [Pattern]) -> Self {
        let mut report =
            Self { scope, files: 0, is_count_complete: true, unmatched: given.iter().collect() };
        for start in scope.bases() {
            report.is_count_complete &=
                files::visit(project, &project.root().join(start), |path| {
                    let path = path.to_text();
                    report.files += usize::from(scope.covering(&path).is_some());
                    report.unmatched.retain(|pattern| !pattern.matches(&path));
                });
        }
        // An ignored file or folder is passed over by a walk that starts above it.
        let is_passed_over = |pattern: &Pattern| {
            let base = project.root().join(pattern.base());
            let has_entries =
                base.read_dir().map_or(base.exists(), |mut entries| entries.next().is_some());
            pattern.matches(pattern.base()) && !pattern.base().is_empty() && has_entries
        };
        report.unmatched.retain(|pattern| report.is_count_complete && !is_passed_over(pattern));
        report
    }
}
