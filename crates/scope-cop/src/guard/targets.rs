//! The paths outside the scope that a call plainly writes, as they are on the disk.

use std::path::{Path, PathBuf};

use notary_core::event::Action;
use notary_core::git::{self, DOT_GIT};
use notary_core::shell::{self, Access, EffectKind, Extent, Script, Target, TargetExpander};
use notary_core::workspace::{Project, ProjectPath, real_path};

use super::own_command;
use crate::SCOPE_COP;
use crate::record::pseudo_path;
use crate::scope::files;
use crate::scope::rules::ScopeRules;

pub fn outside(
    action: &Action,
    script: Option<&Script>,
    cwd: &Path,
    project: &Project,
    rules: &ScopeRules,
) -> Vec<ProjectPath> {
    let mut paths = match (action, script) {
        (Action::Edit { path, .. }, _) => vec![project.locate(&cwd.join(path))],
        (_, Some(script)) => written_by(script, project, rules),
        _ => Vec::new(),
    };
    paths.retain(|path| rules.is_outside(path));
    paths.sort();
    paths.dedup();
    paths
}

/// The folder in which a call speaks of committing, as `git commit` and `npm run commit` do. A
/// commit during any other call is more likely the user's own. Of several, it is the project's.
pub fn commit_folder(script: &Script, cwd: &Path, project: &Project) -> Option<PathBuf> {
    let speaks_of_it =
        |command: &shell::Command| command.words.iter().any(|it| it.text == "commit");
    let steps = script.commands.iter().zip(script.effects());
    let commits =
        steps.filter(|(command, effect)| effect.kind != EffectKind::Reads && speaks_of_it(command));
    let folders = commits.map(|(command, effect)| {
        real_path(command.picked_project().or(effect.dir).as_deref().unwrap_or(cwd))
    });
    folders.min_by_key(|folder| git::root(folder) != git::root(project.root()))
}

fn written_by(script: &Script, project: &Project, rules: &ScopeRules) -> Vec<ProjectPath> {
    let mut written = Vec::new();
    for command in script.commands.iter().filter(|command| command.program() == SCOPE_COP.name) {
        if own_command::changes_scope(command.args().iter().map(|word| word.text.as_str())) {
            written.push(pseudo_path::SCOPE.into());
        }
    }
    if rules.scope.is_empty() {
        return written;
    }
    let mut expander = TargetExpander::default();
    // An empty folder changes nothing, and `mkdir -p` names folders that are there already.
    let effects = script.commands.iter().zip(script.effects());
    let judged =
        effects.filter(|(command, _)| rules.scope.is_read_only() || !drops_clean_worktree(command));
    let targets = judged.flat_map(|(_, effect)| effect.targets);
    for target in targets.filter(|target| target.access != Access::MakeFolder) {
        // If git cannot say which files are meant, any of them may be.
        let files = expander.expand(&target).unwrap_or_else(|_| vec![target]);
        // Which files a formatter or an archive changes in a folder is only seen afterwards.
        for Target { path, access, .. } in files.into_iter().filter(|it| it.extent != Extent::Part)
        {
            let path = if access == Access::Remove {
                project.locate_entry(&path)
            } else {
                project.locate(&path)
            };
            let is_folder = project.absolute(&path).symlink_metadata().is_ok_and(|it| it.is_dir());
            match if is_folder { rules.depth_to_judge(&path) } else { 0 } {
                0 => written.push(path),
                depth => written.extend(outside_in(&path, depth, project, rules)),
            }
        }
    }
    written
}

/// Without `--force`, git removes a worktree only if none of its files has changed.
fn drops_clean_worktree(command: &shell::Command) -> bool {
    command.git().filter(|git| git.subcommand == "worktree").is_some_and(|git| {
        let removes = git.args.first().is_some_and(|word| word.text == "remove");
        removes && !shell::Arguments::parse(git.args, "").has("-f --force")
    })
}

/// The topmost paths in a folder that are outside the scope.
fn outside_in(
    folder: &ProjectPath,
    depth: usize,
    project: &Project,
    rules: &ScopeRules,
) -> Vec<ProjectPath> {
    let mut found: Vec<ProjectPath> = Vec::new();
    files::visit_all(project, &project.absolute(folder), depth, |path| {
        let is_content = path != *folder && !path.is_within(&DOT_GIT.into());
        if is_content
            && !found.last().is_some_and(|last| path.is_within(last))
            && rules.is_outside(&path)
        {
            found.push(path);
        }
    });
    found
}
