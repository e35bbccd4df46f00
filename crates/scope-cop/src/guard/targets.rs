//! The paths outside the scope that a call plainly writes, as they are on the disk.

use std::env;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use notary_core::event::Action;
use notary_core::shell::{self, Command, Effect, Target};
use notary_core::sys::native_spelling;
use notary_core::workspace::{Project, ProjectPath, real_path};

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
            script.commands.iter().flat_map(|command| written_by(command, project, rules)).collect()
        }
        _ => Vec::new(),
    };
    paths.retain(|path| rules.is_outside(path));
    paths.sort();
    paths.dedup();
    paths
}

fn written_by(command: &Command, project: &Project, rules: &ScopeRules) -> Vec<ProjectPath> {
    let mut written = Vec::new();
    let words = command.words.iter().map(|word| word.text.as_str());
    if command.program() == SCOPE_COP.name && own_command::changes_scope(words.skip(1)) {
        written.push(pseudo_path::SCOPE.into());
    }
    for Target { path, is_glob, effect } in command.targets() {
        // An empty folder changes nothing, and `mkdir -p` names folders that are there already.
        if effect == Effect::Touch && command.program() == "mkdir" {
            continue;
        }
        let path = native_spelling(&path);
        for path in if is_glob { expand(&path, project) } else { vec![path] } {
            let path = match effect {
                Effect::Remove => project.locate_entry(&path),
                Effect::Write => project.locate(&into_folder(path, command)),
                Effect::Touch => project.locate(&path),
            };
            let absolute = project.absolute(&path);
            let is_folder = absolute.symlink_metadata().is_ok_and(|it| it.is_dir());
            match if is_folder { rules.depth_to_judge(&path) } else { 0 } {
                0 => written.push(path),
                depth => written.extend(outside_in(&path, depth, project, rules)),
            }
        }
    }
    written
}

/// `cp a.js lib` writes `lib/a.js` if `lib` is a folder, which only the disk can tell.
fn into_folder(target: PathBuf, command: &Command) -> PathBuf {
    let mut operands = command.args().iter().filter(|word| !word.text.starts_with('-'));
    let (source, destination) = (operands.next(), operands.next_back());
    let is_destination = matches!(command.program(), "cp" | "mv" | "ln" | "install")
        && destination
            .and_then(|word| command.resolve(word))
            .is_some_and(|it| native_spelling(&it) == target);
    match source.and_then(|word| Path::new(&word.text).file_name()) {
        Some(name) if is_destination && target.is_dir() => target.join(name),
        _ => target,
    }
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

/// What a shell would make of a glob. With no match that is the word itself, as for `[id].tsx`.
fn expand(glob: &Path, project: &Project) -> Vec<PathBuf> {
    // The folders that exist are no wildcards, whatever their names.
    let Some(base) = glob.ancestors().skip(1).find(|folder| folder.is_dir()) else {
        return Vec::new();
    };
    let rest = ProjectPath::from_path(glob.strip_prefix(base).unwrap_or(glob)).to_text();
    let (base, depth) = (real_path(base), rest.split('/').count());
    let mut matches = Vec::new();
    if let Ok(pattern) = GlobBuilder::new(&rest).literal_separator(true).build() {
        let wanted = pattern.compile_matcher();
        files::visit_all(project, &base, depth, |path| {
            let path = project.absolute(&path);
            let below = path.strip_prefix(&base).unwrap_or(&path);
            let is_hidden = |(name, glob): (&std::ffi::OsStr, &str)| {
                name.as_encoded_bytes().starts_with(b".") && !glob.starts_with('.')
            };
            if path != base
                && wanted.is_match(below)
                && !below.iter().zip(rest.split('/')).any(is_hidden)
            {
                matches.push(path);
            }
        });
    }
    if matches.is_empty() && !rest.contains(['*', '?']) { vec![glob.to_owned()] } else { matches }
}
