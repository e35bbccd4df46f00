//! `scope-cop check`.

use std::collections::BTreeSet;

use git2::{DiffOptions, Repository, Tree};
use notary_core::git::Git;
use notary_core::store::Store;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Target};
use notary_core::workspace::{Project, ProjectPath};
use serde_json::json;

use super::{read_patterns, rules_in_force};
use crate::SCOPE_COP;
use crate::error::{Error, Result};
use crate::record::pattern::Patterns;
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
        let (project, rules) = self.rules(target)?;
        if rules.scope.is_empty() {
            return Err(Error::NoScope);
        }
        let git =
            Git::around(&project)?.ok_or_else(|| Error::NoRepository(project.root().into()))?;
        let changed = changed_paths(&git, self.base.as_deref())?;
        let outside: Vec<_> = changed.iter().filter(|path| rules.forbids(path)).collect();

        if target.json {
            let entry = |path| json!({ "rule": rules.judge(path).name(), "path": path.to_text() });
            let outside: Vec<_> = outside.iter().copied().map(entry).collect();
            console.json(
                &json!({ "scope": rules.scope, "changed": changed.len(), "outside": outside }),
            )?;
        } else {
            console.show(view(&outside, changed.len(), &rules))?;
        }
        Ok(if outside.is_empty() { Exit::Done } else { Exit::Refused })
    }

    /// Patterns that are given stand alone, so that the result is the same on every machine.
    fn rules(&self, target: &Target) -> Result<(Project, ScopeRules)> {
        if self.patterns.is_empty() {
            return rules_in_force(target);
        }
        let store = Store::of(SCOPE_COP.name)?;
        let project = target.project(&store)?;
        let scope =
            read_patterns(&PatternReader::of_arguments(&project), &self.patterns)?.into_scope();
        let options = target.conversation(&store).map(|(_, it)| it.options).unwrap_or_default();
        let rules = ScopeRules::new(&project, &options, scope, Patterns::default());
        Ok((project, rules))
    }
}

fn changed_paths(git: &Git, base: Option<&str>) -> Result<BTreeSet<ProjectPath>> {
    let repository = git.repository();
    let mut options = DiffOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
    let start = starting_tree(repository, base)?;
    let staged = repository.diff_tree_to_index(start.as_ref(), None, Some(&mut options))?;
    let unstaged = repository.diff_index_to_workdir(None, Some(&mut options))?;
    // Renames are not looked for, so each is there as a deletion and an addition.
    let paths =
        staged.deltas().chain(unstaged.deltas()).filter_map(|delta| delta.new_file().path_bytes());
    Ok(paths.map(|path| git.project_path(path)).collect())
}

/// Where HEAD left `base`, so that what others have since added to `base` does not count.
fn starting_tree<'r>(repository: &'r Repository, base: Option<&str>) -> Result<Option<Tree<'r>>> {
    let commit =
        |revision| repository.revparse_single(revision).and_then(|it| it.peel_to_commit()).ok();
    let Some(base) = base else { return Ok(commit("HEAD").map(|head| head.tree()).transpose()?) };
    let start = commit(base).ok_or_else(|| Error::UnknownBase(base.to_owned()))?;
    let fork = commit("HEAD").and_then(|head| repository.merge_base(start.id(), head.id()).ok());
    let fork = fork.ok_or_else(|| Error::UnrelatedBase(base.to_owned()))?;
    Ok(Some(repository.find_commit(fork)?.tree()?))
}

fn view(outside: &[&ProjectPath], changed: usize, rules: &ScopeRules) -> View {
    let mut view = View::default();
    for path in outside {
        view.push(
            Line::of(Tone::Warning, path.to_string())
                .then(Tone::Dim, format!(": {}", rules.judge(path))),
        );
    }
    let (changed, scope) = (text::count(changed, "file"), &rules.scope);
    let outside = if outside.is_empty() { "none".to_owned() } else { outside.len().to_string() };
    view.push(Line::plain(format!("{changed} changed, {outside} outside the scope ({scope}).")));
    view
}
