//! The paths that a command names. A change to one of them is the command's, however long it ran.

use std::cell::OnceCell;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use notary_core::shell::{Script, WordKind};
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    written: PathSet,
    mentioned: PathSet,
}

/// Either way it may be by the path itself, a folder that holds it, or a glob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Not,
    Mentions,
    /// As a redirect, `sed -i` or `rm` does.
    Writes,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct PathSet {
    /// Sorted.
    paths: Vec<ProjectPath>,
    globs: Vec<String>,
    #[serde(skip)]
    compiled: OnceCell<GlobSet>,
}

impl Names {
    pub fn of(script: &Script, project: &Project) -> Self {
        let mut names = Self::default();
        for effect in script.effects() {
            for target in &effect.targets {
                let set = if target.is_plain() { &mut names.written } else { &mut names.mentioned };
                set.add(&target.path, target.is_glob, project);
            }
            for word in &effect.unexplained {
                let value = word.text.split_once('=').map_or(word.text.as_str(), |it| it.1);
                let could_be_path =
                    !value.starts_with('-') && !value.contains('\n') && value.len() < 1024;
                if could_be_path
                    && let Some(path) = word.with_text(value).resolve(effect.dir.as_deref())
                {
                    let is_glob = word.kind == WordKind::Glob || value.contains('*');
                    names.mentioned.add(&path, is_glob, project);
                }
            }
        }
        names
    }

    pub fn naming(&self, path: &ProjectPath) -> Naming {
        if self.written.holds(path) {
            Naming::Writes
        } else if self.mentioned.holds(path) {
            Naming::Mentions
        } else {
            Naming::Not
        }
    }

    /// For a command that goes on in the background, as a server does over files that others edit.
    pub fn forget_mentions(&mut self) {
        self.mentioned = PathSet::default();
    }
}

impl PathSet {
    fn add(&mut self, path: &Path, is_glob: bool, project: &Project) {
        if is_glob {
            return self.globs.push(project.locate_entry(path).to_text());
        }
        for path in [project.locate_entry(path), project.locate(path)] {
            if let Err(place) = self.paths.binary_search(&path) {
                self.paths.insert(place, path);
            }
        }
    }

    /// The project's own folder never counts: `eslint .` would name all that the user saves.
    fn holds(&self, path: &ProjectPath) -> bool {
        let is_listed = |path: &ProjectPath| {
            self.paths.binary_search(path).is_ok()
                || (!self.globs.is_empty() && self.glob_set().is_match(path.to_path()))
        };
        is_listed(path) || path.ancestors().any(|folder| is_listed(&folder))
    }

    fn glob_set(&self) -> &GlobSet {
        self.compiled.get_or_init(|| {
            let globs = self
                .globs
                .iter()
                .filter_map(|glob| GlobBuilder::new(glob).literal_separator(true).build().ok());
            GlobSet::new(globs).unwrap_or_default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::shell_line::parsed;

    #[track_caller]
    fn check(line: &str, path: &str, expected: Naming) {
        let names = Names::of(&parsed(line), &Project::unresolved("/p".into()));
        assert_eq!(names.naming(&path.into()), expected, "{line}");
    }

    #[test]
    fn a_command_names_files_by_path_folder_or_glob() {
        check("cd src && sed -i s/a/b/ ../a.txt", "a.txt", Naming::Writes);
        check("make > build.log", "build.log", Naming::Writes);
        check("rm -rf *", "src/a.js", Naming::Writes);
        check("gen --out=api/types.ts", "api/types.ts", Naming::Mentions);
        check("npx prettier --write src", "src/deep/a.js", Naming::Mentions);
        check("prettier --write 'src/**/*.js'", "src/deep/a.js", Naming::Mentions);
        check("python gen.py out", "out/a.txt", Naming::Mentions);
    }

    #[test]
    fn where_it_runs_and_what_it_only_reads_are_not_named() {
        check("cd src && npm test", "src/a.js", Naming::Not);
        check("eslint .", "src/a.js", Naming::Not);
        check("cat a.txt; npm test", "a.txt", Naming::Not);
        check("rm *.js", "src/a.js", Naming::Not);
        check("node server.js", "server.js", Naming::Not);
        check("npm run docs; make docs", "docs/a.md", Naming::Not);
        for line in [
            "npm test",
            "mypy test",
            "git add test && git commit -m test",
            "node --test test",
            "uv run pytest test/a.py",
            "python -m pytest test",
            "go test ./test",
        ] {
            check(line, "test/a.py", Naming::Not);
        }
    }
}
