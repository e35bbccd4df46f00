//! The paths that a command names. A change to one of them is the command's, however long it ran.

use std::cell::OnceCell;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use notary_core::shell::{Command, Script, Word, WordKind};
use notary_core::sys::native_spelling;
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize};

/// Their first operand is a subcommand or the script to run, whatever file has that name.
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "cargo", "deno", "dotnet", "git", "go", "node", "npm", "npx", "perl", "php",
    "pnpm", "poetry", "python", "python3", "ruby", "sh", "tsx", "uv", "yarn",
];
/// Their operands are tasks, or tests that they only read. The user edits those as they run.
const RUNNERS: &[&str] = &[
    "gradle", "gradlew", "jest", "just", "make", "mocha", "mvn", "phpunit", "pytest", "rake",
    "rspec", "vitest",
];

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
        for target in script.targets() {
            names.written.add(&target.path, target.is_glob, project);
        }
        for command in &script.commands {
            for word in operands(command) {
                let value =
                    word.text.split_once('=').map_or(word.text.as_str(), |(_, value)| value);
                let could_be_path =
                    !value.starts_with('-') && !value.contains('\n') && value.len() < 1024;
                if let Some(path) = command
                    .resolve(&Word { text: value.to_owned(), kind: word.kind })
                    .filter(|_| could_be_path)
                {
                    names.mentioned.add(
                        &path,
                        word.kind == WordKind::Glob || value.contains('*'),
                        project,
                    );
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
        let path = &native_spelling(path);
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

/// The words that could be something for the command to write. `cd src` and `cat a.txt` have none.
fn operands(command: &Command) -> &[Word] {
    let words = command.args();
    if super::read_only::is_harmless(command) || RUNNERS.contains(&command.program()) {
        return &[];
    }
    if !LAUNCHERS.contains(&command.program()) {
        return words;
    }
    let is_leading =
        |word: &&Word| word.text.starts_with('-') || matches!(word.text.as_str(), "run" | "exec");
    let (launch, rest) =
        words.split_at(words.len().min(words.iter().take_while(is_leading).count() + 1));
    let runs_tests = |word: &Word| {
        word.text.trim_start_matches('-').starts_with("test") || RUNNERS.contains(&word.program())
    };
    if launch.iter().any(runs_tests) { &[] } else { rest }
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
            "node --test test",
            "uv run pytest test/a.py",
            "python -m pytest test",
            "go test ./test",
        ] {
            check(line, "test/a.py", Naming::Not);
        }
    }
}
