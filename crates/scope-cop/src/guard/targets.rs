//! The paths outside the scope that a call plainly writes, as they are on the disk.

use std::env;
use std::path::Path;

use notary_core::event::Action;
use notary_core::shell::{self, Access, Extent, Script, Target, TargetExpander};
use notary_core::workspace::{Project, ProjectPath};

use super::own_command;
use crate::SCOPE_COP;
use crate::record::pseudo_path;
use crate::scope::files;
use crate::scope::rules::ScopeRules;

pub fn outside(
    action: &Action,
    cwd: &Path,
    project: &Project,
    rules: &ScopeRules,
) -> Vec<ProjectPath> {
    let mut paths = match action {
        Action::Edit { path, .. } => vec![project.locate(&cwd.join(path))],
        Action::Shell { command, dialect } => {
            let script = shell::parse(command, *dialect, cwd, env::home_dir().as_deref());
            written_by(&script, project, rules)
        }
        _ => Vec::new(),
    };
    paths.retain(|path| rules.is_outside(path));
    paths.sort();
    paths.dedup();
    paths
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
    let targets = script.effects().flat_map(|effect| effect.targets);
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

/// The topmost paths in a folder that are outside the scope.
fn outside_in(
    folder: &ProjectPath,
    depth: usize,
    project: &Project,
    rules: &ScopeRules,
) -> Vec<ProjectPath> {
    let mut found: Vec<ProjectPath> = Vec::new();
    files::visit_all(project, &project.absolute(folder), depth, |path| {
        let is_content = path != *folder && !path.is_within(&".git".into());
        if is_content
            && !found.last().is_some_and(|last| path.is_within(last))
            && rules.is_outside(&path)
        {
            found.push(path);
        }
    });
    found
}
