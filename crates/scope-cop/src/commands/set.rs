//! `scope-cop set` and `scope-cop add`.

use notary_core::text;
use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Console, Exit, Target};
use notary_core::workspace::Project;
use serde_json::json;

use super::{open_log, read_patterns};
use crate::error::{Error, Result};
use crate::guard::log::ScopeLog;
use crate::record::Record;
use crate::record::pattern::{MAX_PATTERNS, Pattern, Patterns, is_within};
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
        self.extend(open_log(target)?, Patterns::default(), target, console)
    }

    pub fn add(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let log = open_log(target)?;
        let scope = log.state().scope();
        self.extend(log, scope, target, console)
    }

    fn extend(
        &self,
        mut log: ScopeLog,
        mut scope: Patterns,
        target: &Target,
        console: &mut Console,
    ) -> Result<Exit> {
        let project = log.project().clone();
        let given = read_patterns(&PatternReader::of_arguments(&project), &self.patterns)?;
        scope.extend(given.iter().cloned());
        if scope.iter().len() > MAX_PATTERNS {
            return Err(Error::TooManyPatterns);
        }
        let scope = scope.into_scope();
        log.rescope(Record::Set(scope.clone()))?;
        // Counting can take seconds, and hooks wait for the log's lock.
        drop(log);

        let FileCount { files, is_complete, unmatched } = FileCount::take(&project, &scope, &given);
        if target.json {
            console.json(&json!({
                "scope": scope,
                "files": files,
                "is_count_complete": is_complete,
                "unmatched": unmatched,
            }))?;
        } else {
            let at_least = if is_complete { "" } else { "at least " };
            let files = text::count(files, "file");
            console.say(format!("Scope: {scope} (covers {at_least}{files})"))?;
        }
        for pattern in unmatched {
            console.warn(
                Line::of(Tone::Warning, "Warning: ")
                    .then(Tone::Plain, format!("{pattern} matches no file yet.")),
            )?;
        }
        Ok(Exit::Done)
    }
}

struct FileCount<'a> {
    files: usize,
    is_complete: bool,
    unmatched: Vec<&'a Pattern>,
}

impl<'a> FileCount<'a> {
    fn take(project: &Project, scope: &Patterns, given: &'a Patterns) -> Self {
        let mut starts: Vec<&str> = scope.iter().map(Pattern::base).collect();
        starts.sort_unstable();
        starts.dedup();
        let is_topmost =
            |start: &&&str| !starts.iter().any(|other| other != *start && is_within(start, other));

        let mut census = Self { files: 0, is_complete: true, unmatched: given.iter().collect() };
        for start in starts.iter().filter(is_topmost) {
            census.is_complete &= files::visit(project, &project.root().join(start), |path| {
                let path = path.to_text();
                census.files += usize::from(scope.covering(&path).is_some());
                census.unmatched.retain(|pattern| !pattern.matches(&path));
            });
        }
        // An ignored file or folder is passed over by a walk that starts above it.
        let is_passed_over = |pattern: &Pattern| {
            let base = project.root().join(pattern.base());
            let has_entries =
                base.read_dir().map_or(base.exists(), |mut entries| entries.next().is_some());
            pattern.matches(pattern.base()) && !pattern.base().is_empty() && has_entries
        };
        census.unmatched.retain(|pattern| census.is_complete && !is_passed_over(pattern));
        census
    }
}
