//! What a run covers, and so which edits bear on it. Nothing here reads the disk.

use std::path::Path;

use notary_core::words::{Words, words};
use notary_core::workspace::role::{self, extension};
use notary_core::workspace::{Language, ProjectPath, without_dots};

use super::packages::Workspace;
use crate::checks::PACKAGE_MANAGERS;
use crate::record::{GIT_HOOK, Run, Topic};

/// The files that can set a compiler or a linter up.
const CONFIG_EXTENSIONS: Words = words(
    "json jsonc toml yaml yml xml ini cfg mod props targets gradle kts sln \
    csproj fsproj txt proto",
);

/// How a file stands to a run, from the farthest to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// The run cannot see it.
    Apart,
    /// The run probably does not use it, but nothing proves that.
    Unsure,
    /// What the run checks depends on it.
    Needed,
    Checked,
}

pub(crate) struct Coverage<'a> {
    run: &'a Run,
    workspace: &'a Workspace,
    /// The folders of the packages that the run checks. With none, it checks all of its root.
    folders: Vec<ProjectPath>,
    dependencies: Vec<&'a ProjectPath>,
    pub language: Option<Language>,
}

impl<'a> Coverage<'a> {
    pub fn of(run: &'a Run, workspace: &'a Workspace) -> Self {
        let folders = checked_folders(run, workspace);
        // A script may run more than the one runner whose output was seen.
        let tool = run.suite.name.split(' ').next().unwrap_or_default();
        let language = Language::of_tool(tool).or_else(|| {
            Language::of_tool(run.runner()?)
                .filter(|_| run.topic == Some(Topic::Tests) && is_package_script(run))
        });
        let dependencies =
            if folders.is_empty() { Vec::new() } else { workspace.dependencies_of(&folders) };
        Self { run, workspace, folders, dependencies, language }
    }

    pub fn relation(&self, root: &ProjectPath, path: &ProjectPath) -> Relation {
        if *root != self.run.root {
            return Relation::Apart;
        }
        self.by_package(path).min(self.by_kind(path))
    }

    /// The same for a folder in which unnamed files changed.
    pub fn relation_of_folder(&self, root: &ProjectPath, folder: &ProjectPath) -> Relation {
        if *root != self.run.root {
            Relation::Apart
        } else if folder == root || self.folders.iter().any(|own| own.is_within(folder)) {
            Relation::Checked
        } else {
            self.by_package(folder)
        }
    }

    /// Whether the run may have used one of these scripts of a manifest.
    pub fn uses_any(&self, scripts: &[&str]) -> bool {
        let is_used = |script: &&str| {
            let mut words = self.run.command.split([' ', '#', '=']);
            words.any(|word| word == *script || (word, *script) == ("t", "test"))
        };
        self.run.suite.name == GIT_HOOK || scripts.iter().any(is_used)
    }

    /// Whether the run's own words pick this test file, or pick no files at all.
    pub fn selects(&self, test_file: &str) -> bool {
        let files = self.run.suite.files();
        files.is_empty()
            || files.iter().flat_map(|pattern| pattern.split('|')).any(|operand| {
                let operand = operand.split([':', '*']).next().unwrap_or_default();
                // A project's file stands for all that lies beside it.
                let (folder, name) = operand.rsplit_once('/').unwrap_or(("", operand));
                let operand = if is_config(name) || Language::of_manifest(name).is_some() {
                    folder
                } else {
                    operand
                };
                // Of a path from outside the run's folder, only the end is sure to be in the root.
                let operand = if operand.starts_with('/') { name } else { operand };
                test_file.contains(operand.trim_matches(['.', '/']))
            })
    }

    pub fn by_package(&self, path: &ProjectPath) -> Relation {
        if !self.workspace.is_known {
            return self.by_spelling(path);
        }
        if self.folders.is_empty() || self.folders.iter().any(|folder| path.is_within(folder)) {
            return Relation::Checked;
        }
        let Some(package) = self.workspace.package_of(path) else { return Relation::Needed };
        let holds_the_run = self.folders.iter().any(|folder| folder.is_within(&package.folder));
        // An end-to-end suite drives packages that it does not import.
        let is_end_to_end = !self.run.suite.is_main()
            || self.folders.iter().any(|folder| {
                let name = String::from_utf8_lossy(folder.name());
                role::is_test_folder(&name) || name.contains("e2e") || name.contains("integration")
            });
        if holds_the_run || is_end_to_end || self.dependencies.contains(&&package.folder) {
            Relation::Needed
        } else {
            Relation::Apart
        }
    }

    /// Without manifests, a package is taken to lie in the folder that has its name.
    fn by_spelling(&self, path: &ProjectPath) -> Relation {
        let names = self.run.suite.package_names();
        let is_named = |name: &&str| {
            let last = name.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
            path.ancestors().any(|folder| last.as_bytes().ends_with(folder.name()))
        };
        let is_inside = if names.is_empty() {
            path.is_within(&self.run.folder)
        } else {
            names.iter().any(is_named)
        };
        if is_inside { Relation::Checked } else { Relation::Unsure }
    }

    fn by_kind(&self, path: &ProjectPath) -> Relation {
        let text = path.to_text();
        let name = text.rsplit('/').next().unwrap_or_default();
        let runs_tests = self.run.topic() == Some(Topic::Tests);
        match (Language::of_source(name), self.language) {
            // A test can start a program in any language.
            (Some(file), Some(run)) if file != run && runs_tests => Relation::Unsure,
            (Some(file), Some(run)) if file != run => Relation::Apart,
            (Some(_), _) if runs_tests && role::is_test_file(name) && !self.selects(&text) => {
                Relation::Apart
            }
            (None, _) if self.run.command.contains(name) => Relation::Checked,
            (None, _)
                if self.workspace.ignored.contains(path) || is_peripheral(&self.run.root, path) =>
            {
                Relation::Unsure
            }
            (None, Some(_)) if !runs_tests && !is_config(name) => Relation::Unsure,
            _ => Relation::Checked,
        }
    }
}

fn leaves_its_folder(run: &Run) -> bool {
    run.suite.all_packages && ["cargo ", "pnpm "].iter().any(|it| run.command.starts_with(it))
}

fn is_package_script(run: &Run) -> bool {
    run.command.split_once(' ').is_some_and(|(program, _)| PACKAGE_MANAGERS.contains(&program))
}

fn is_config(name: &str) -> bool {
    name.starts_with('.') || CONFIG_EXTENSIONS.has(extension(name))
}

/// Whether a file that is in no programming language belongs to deployment or to some tool.
fn is_peripheral(root: &ProjectPath, path: &ProjectPath) -> bool {
    let text = path.to_text().to_ascii_lowercase();
    let inside = text.get(root.as_bytes().len()..).unwrap_or_default().trim_start_matches('/');
    let (folders, name) = inside.rsplit_once('/').unwrap_or(("", inside));
    if folders.split('/').any(role::is_test_folder) {
        return false;
    }
    folders.starts_with(['.', '_']) && !folders.starts_with(".cargo")
        || name.contains("dockerfile")
        || name.contains("compose.")
        || ["sh", "bash", "ps1", "tf"].contains(&extension(name))
}

/// An empty list stands for all of the root, which is also the answer where a name is not understood.
fn checked_folders(run: &Run, workspace: &Workspace) -> Vec<ProjectPath> {
    // An option pointed the run at another root, so its own folder tells nothing.
    if !run.folder.is_within(&run.root) {
        return Vec::new();
    }
    let at = |operand: &str| {
        let path = without_dots(&run.folder.to_path().join(Path::new(operand)));
        workspace.package_of(&ProjectPath::from_path(&path))
    };
    let names = run.suite.package_names();
    let packages: Option<Vec<_>> = if names.is_empty() {
        run.suite.files().into_iter().map(at).collect()
    } else {
        let by_folder =
            |name: &str| at(name).filter(|_| name.contains('/') && !name.starts_with('@'));
        let find = |name: &str| by_folder(name).or_else(|| workspace.named(&run.root, name));
        names.iter().map(|&name| find(name).filter(|_| !name.contains(['*', '!']))).collect()
    };
    let packages = match packages {
        // From a member's folder, Cargo's `--workspace` and pnpm's `-r` reach all of the workspace.
        Some(packages) if packages.is_empty() && !leaves_its_folder(run) => {
            Vec::from_iter(workspace.package_of(&run.folder))
        }
        packages => packages.unwrap_or_default(),
    };
    packages.into_iter().map(|package| package.folder.clone()).collect()
}
