//! `scope-cop check` holds what git shows as changed against the scope. It needs no conversation.

use std::collections::BTreeSet;

use notary_core::error::{Error, Result};
use notary_core::git::{self, typed_command};
use notary_core::store::Store;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::{Project, ProjectPath};
use serde::Serialize;

use super::{read_patterns, rules_in_force};
use crate::SCOPE_COP;
use crate::record::pattern::Patterns;
use crate::scope::checkouts::Checkouts;
use crate::scope::reader::PatternReader;
use crate::scope::rules::ScopeRules;

/// Hold what git shows as changed against the scope, for CI or a pre-commit hook
///
/// Staged, unstaged and untracked files count, and both sides of a rename. Exits 1 if any is
/// outside the scope.
#[derive(Debug, clap::Args)]
pub struct CheckArgs {
    /// Also count what was committed since HEAD left this branch or commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The scope [default: the conversation's, with its approvals, or else .claude/scope]
    patterns: Vec<String>,
}

impl CheckArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let (project, mut rules) = self.rules(target)?;
        // The checkout is held against the scope wherever Claude may be working.
        project.root().clone_into(&mut rules.checkouts.working_folder);
        if rules.scope.is_empty() {
            return Err(Error::new("there is no scope to check against")
                .hinted("Name the patterns, or list them in .claude/scope."));
        }
        let changed = changed_paths(&project, self.base.as_deref())?;
        let placed = |path| rules.checkouts.project.relative(&project.absolute(path));
        let changed: Vec<_> = changed.iter().map(placed).collect();
        let row = |path| {
            let rule = rules.judge(path);
            let line =
                Line::of(Tone::Warning, path.to_string()).then(Tone::Dim, format!(": {rule}"));
            OutsidePath { path: path.to_text(), rule: rule.name(), line }
        };
        let outside: Vec<_> = changed.iter().filter(|path| rules.forbids(path)).map(row).collect();
        console.report(&CheckReport {
            scope: &rules.scope,
            changed: changed.len(),
            outside: &outside,
        })?;
        Ok(if outside.is_empty() { Exit::Done } else { Exit::Refused })
    }

    /// Patterns that are given stand alone, so that the result is the same on every machine.
    fn rules(&self, target: &Target) -> Result<(Project, ScopeRules)> {
        if self.patterns.is_empty() {
            return rules_in_force(target);
        }
        let store = Store::of(SCOPE_COP.name)?;
        let project = target.project(&store)?;
        let scope = Patterns::scope(read_patterns(
            &PatternReader::of_arguments(&project),
            &self.patterns,
        )?)?;
        let options = target.conversation(&store).map(|(_, it)| it.options).unwrap_or_default();
        let rules = ScopeRules::new(Checkouts::of(&project), &options, scope, Patterns::default());
        Ok((project, rules))
    }
}

fn changed_paths(project: &Project, base: Option<&str>) -> Result<BTreeSet<ProjectPath>> {
    let work_tree = git::root(project.root()).ok_or_else(|| {
        Error::new(format!("{} is not in a git repository", project.root().display()))
            .hinted("Run it in one, or name one with --project.")
    })?;
    let fork = base.map(|base| typed_command::fork_point(work_tree, base)).transpose()?;
    let files = typed_command::changed_files(work_tree, fork)?;
    Ok(files.iter().map(|file| project.relative(file)).collect())
}

#[derive(Serialize)]
struct CheckReport<'a> {
    scope: &'a Patterns,
    changed: usize,
    outside: &'a [OutsidePath],
}

#[derive(Serialize)]
struct OutsidePath {
    path: String,
    rule: &'static str,
    #[serde(skip)]
    line: Line,
}

impl Report for CheckReport<'_> {
    fn view(&self) -> View {
        let mut view = View::default();
        self.outside.iter().for_each(|path| view.push(path.line.clone()));
        let (changed, scope) = (text::count(self.changed, "file"), self.scope);
        let outside = match self.outside.len() {
            0 => "none".to_owned(),
            count => count.to_string(),
        };
        view.push(Line::plain(format!(
            "{changed} changed, {outside} outside the scope ({scope})."
        )));
        view
    }
}
