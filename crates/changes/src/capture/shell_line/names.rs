//! The paths that a command names, and what it does to those that it does not name.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use notary_core::shell::{Access, Command, Effect, EffectKind, Script, Target, WordKind};
use notary_core::workspace::{ProjectPath, Roots, real_path};
use serde::{Deserialize, Serialize};

/// Every hook loads the names of the calls under way, so past this many files their folder stands.
const MAX_NARROWED: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    written: PathSet,
    removed: PathSet,
    /// Those of the written files that take a running program's output.
    streamed: PathSet,
    mentioned: PathSet,
    /// The folders from which it removes some files, as `find -delete` does.
    #[serde(default)]
    thinned: PathSet,
    formatted: PathSet,
    /// What the line has been seen to write or remove, and so is done with.
    done: Vec<ProjectPath>,
    /// What all of its commands do, apart from their plain targets.
    conduct: Conduct,
}

/// Either way it may be by the path itself, a folder that holds it, or a glob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Not,
    Mentions,
    /// As a redirect, `sed -i` or `rm` does.
    Writes,
}

/// What a line does to the files that it does not name, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Conduct {
    SparesSource,
    Formats,
    #[default]
    Unknown,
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
    pub fn of(script: &Script, roots: &Roots) -> Self {
        let mut names = Self::default();
        let (mut runs_checks, mut is_understood) = (false, script.gap.is_none());
        for (command, effect) in script.commands.iter().zip(script.effects()) {
            names.add(command, &effect, roots);
            runs_checks |= effect.kind == EffectKind::Checks;
            is_understood &= effect.kind == EffectKind::Formats || changes_only_targets(&effect);
        }
        names.conduct = match (is_understood, names.formatted.is_empty()) {
            (true, true) if runs_checks => Conduct::SparesSource,
            // A test run beside the formatter gives the user time to save.
            (true, false) if !runs_checks => Conduct::Formats,
            _ => Conduct::Unknown,
        };
        names
    }

    /// For a call that does nothing but remove a folder.
    pub fn removing(folder: &Path, roots: &Roots) -> Self {
        let mut names = Self::default();
        names.removed.add(folder, false, roots);
        names
    }

    fn add(&mut self, command: &Command, effect: &Effect, roots: &Roots) {
        use EffectKind::{Builds, Checks, Formats, Installs, Unknown};
        let runs_on =
            command.reads_pipe || [Unknown, Checks, Builds, Installs].contains(&effect.kind);
        for target in &effect.targets {
            let set = match target.access {
                _ if !target.is_plain() && effect.kind == Formats => &mut self.formatted,
                // A whole root would name all that the user saves.
                _ if !target.is_plain() && roots.at(&target.path).is_some() => continue,
                Access::Remove if !target.is_plain() => &mut self.thinned,
                _ if !target.is_plain() => &mut self.mentioned,
                Access::Remove => &mut self.removed,
                _ if roots.at(&target.path).is_some() => continue,
                _ => &mut self.written,
            };
            set.add(&target.path, target.is_glob, roots);
            if runs_on && target.is_plain() && target.access == Access::Write {
                self.streamed.add(&target.path, target.is_glob, roots);
            }
        }
        if effect.kind == Formats && effect.targets.iter().all(Target::is_plain) {
            // `cargo fmt` finds its workspace from any folder in it.
            let root = effect.dir.as_deref().and_then(|folder| roots.around(folder));
            self.formatted.add(root.unwrap_or(roots.current()).path(), false, roots);
        }
        for word in &effect.unexplained {
            let value = word.text.split_once('=').map_or(word.text.as_str(), |it| it.1);
            let could_be_path =
                !value.starts_with('-') && !value.contains('\n') && value.len() < 1024;
            if could_be_path
                && let Some(path) = word.with_text(value).resolve(effect.dir.as_deref())
                && roots.at(&real_path(&path)).is_none()
            {
                let is_glob = word.kind == WordKind::Glob || value.contains('*');
                self.mentioned.add(&path, is_glob, roots);
            }
        }
    }

    pub fn naming(&self, path: &ProjectPath) -> Naming {
        if self.writes(path) || self.removes(path) {
            Naming::Writes
        } else if self.mentioned.holds(path) || self.thinned.holds(path) {
            Naming::Mentions
        } else {
            Naming::Not
        }
    }

    /// Whether all that the line could do to a file by name is to remove it.
    pub fn may_only_remove(&self, path: &ProjectPath) -> bool {
        self.thinned.holds(path)
            && !self.mentioned.holds(path)
            && !self.writes(path)
            && !self.removes(path)
    }

    /// Once it is known which of a folder's files a command writes, the others are not named.
    pub fn narrow(&mut self, folder: &Path, files: &[PathBuf], roots: &Roots) {
        if files.len() <= MAX_NARROWED && self.mentioned.remove(folder, roots) {
            for file in files.iter().filter(|file| !file.is_dir()) {
                self.mentioned.add(file, false, roots);
            }
        }
    }

    pub fn writes(&self, path: &ProjectPath) -> bool {
        self.streams_to(path) || (self.written.holds(path) && !self.is_done_with(path))
    }

    pub fn removes(&self, path: &ProjectPath) -> bool {
        self.removed.holds(path) && !self.is_done_with(path)
    }

    pub fn streams_to(&self, path: &ProjectPath) -> bool {
        self.streamed.holds(path)
    }

    /// Whether one of the line's commands is a formatter that reaches this file.
    pub fn formats(&self, path: &ProjectPath) -> bool {
        self.formatted.holds(path)
    }

    pub fn conduct(&self, path: &ProjectPath) -> Conduct {
        match self.conduct {
            Conduct::Formats if !self.formats(path) => Conduct::SparesSource,
            conduct => conduct,
        }
    }

    /// For a line that goes on in the background, as a server does over files that others edit.
    /// `changed` is what it has changed so far, sorted.
    pub fn go_to_background(&mut self, changed: Vec<ProjectPath>) {
        (self.mentioned, self.thinned, self.formatted) = Default::default();
        self.done = changed;
        self.done.retain(|path| self.written.holds(path) || self.removed.holds(path));
    }

    fn is_done_with(&self, path: &ProjectPath) -> bool {
        self.done.binary_search(path).is_ok()
    }
}

/// Whether a command leaves alone all existing source but its plain targets.
fn changes_only_targets(effect: &Effect) -> bool {
    use EffectKind::{Copies, Moves, Removes, Writes};
    let names_all = [Writes, Removes, Moves, Copies].contains(&effect.kind)
        && !effect.targets.is_empty()
        && effect.targets.iter().all(Target::is_plain);
    (effect.kind.spares_source() || names_all) && !effect.has_computed_targets
}

impl PathSet {
    fn add(&mut self, path: &Path, is_glob: bool, roots: &Roots) {
        let project = &roots.first().folder;
        if is_glob {
            return self.globs.push(project.locate_entry(path).to_text());
        }
        for path in [project.locate_entry(path), project.locate(path)] {
            if let Err(place) = self.paths.binary_search(&path) {
                self.paths.insert(place, path);
            }
        }
    }

    /// Returns whether it was there.
    fn remove(&mut self, path: &Path, roots: &Roots) -> bool {
        let (project, count) = (&roots.first().folder, self.paths.len());
        let spellings = [project.locate_entry(path), project.locate(path)];
        self.paths.retain(|it| !spellings.contains(it));
        self.paths.len() < count
    }

    fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.globs.is_empty()
    }

    fn holds(&self, path: &ProjectPath) -> bool {
        let is_listed = |path: &ProjectPath| {
            self.paths.binary_search(path).is_ok()
                || (!self.globs.is_empty() && self.glob_set().is_match(path.to_path()))
        };
        let has_first_root = self.paths.first().is_some_and(|it| it.as_bytes().is_empty());
        (has_first_root && !path.is_outside())
            || is_listed(path)
            || path.ancestors().any(|folder| is_listed(&folder))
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
    use notary_core::workspace::Project;

    use super::*;
    use crate::capture::shell_line::parsed;

    fn names(line: &str) -> Names {
        Names::of(&parsed(line), &Roots::new(Project::unresolved("/p".into())))
    }

    #[track_caller]
    fn check(line: &str, path: &str, expected: Naming) {
        assert_eq!(names(line).naming(&path.into()), expected, "{line}");
    }

    #[test]
    fn a_command_names_files_by_path_folder_or_glob() {
        check("cd src && sed -i s/a/b/ ../a.txt", "a.txt", Naming::Writes);
        check("make > build.log", "build.log", Naming::Writes);
        check("rm -rf *", "src/a.js", Naming::Writes);
        check("gen --out=api/types.ts", "api/types.ts", Naming::Mentions);
        check("python gen.py out", "out/a.txt", Naming::Mentions);
    }

    #[test]
    fn where_it_runs_and_what_it_only_reads_are_not_named() {
        check("cd src && npm test", "src/a.js", Naming::Not);
        check("eslint .; gen .; git checkout .", "src/a.js", Naming::Not);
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

    #[test]
    fn what_a_line_does_to_a_file_that_it_does_not_name() {
        for (line, expected) in [
            ("npm test", Conduct::SparesSource),
            ("cd src && mypy . | tail > ../report.txt", Conduct::SparesSource),
            ("sed -i s/a/b/ b.js && npx eslint src", Conduct::SparesSource),
            ("black docs", Conduct::SparesSource),
            ("cd api && cargo fmt -p shop", Conduct::Formats),
            ("npx prettier --write .", Conduct::Formats),
            ("prettier --write 'src/**/*.js' && git status", Conduct::Formats),
            ("cargo fmt && cargo test", Conduct::Unknown),
            ("npm test && ./release.sh", Conduct::Unknown),
            ("rm $OLD; npm test", Conduct::Unknown),
            ("jest -u", Conduct::Unknown),
        ] {
            assert_eq!(names(line).conduct(&"src/deep/a.js".into()), expected, "{line}");
        }
    }

    #[test]
    fn in_the_background_a_line_is_done_with_all_but_its_output() {
        let mut names = names("cp example .env && npm run dev src > dev.log; rm later");
        names.go_to_background(vec![".env".into(), "dev.log".into()]);
        let namings = [".env", "src/a", "dev.log", "later"].map(|it| names.naming(&it.into()));
        assert_eq!(namings, [Naming::Not, Naming::Not, Naming::Writes, Naming::Writes]);
    }
}
