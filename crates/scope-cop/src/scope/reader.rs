//! Turns a pattern as it was typed into its stored spelling.
//!
//! It asks the disk where links lead, and what a spelling means where it could mean two things.

#[cfg(test)]
mod tests;

use std::env;
use std::path::{Path, PathBuf};

use notary_core::error::{Error, Result};
use notary_core::text;
use notary_core::ui::typed;
use notary_core::workspace::{Project, ProjectPath, real_path};

use crate::record::pattern::{Pattern, WILDCARDS, is_floating};

const MAX_PATTERN_BYTES: usize = 1024;

const HOW_TO_NAME: &str =
    "Name a file, a folder or a glob, such as src/auth or 'src/**/*.{js,ts}'.";

pub struct PatternReader<'a> {
    project: &'a Project,
    /// Where relative patterns start.
    folder: PathBuf,
    /// Whether `/src` is the project's even if it has no such folder yet, as in a `.gitignore`.
    is_slash_the_project: bool,
    may_leave_project: bool,
}

impl<'a> PatternReader<'a> {
    /// For arguments, which start at the current folder if that is in the project.
    pub fn of_arguments(project: &'a Project) -> Self {
        let current = env::current_dir().ok().map(|folder| real_path(&folder));
        let folder = current.filter(|folder| folder.starts_with(project.root()));
        let folder = folder.unwrap_or_else(|| project.root().to_owned());
        Self { project, folder, is_slash_the_project: false, may_leave_project: false }
    }

    /// For a file or an option, which mean the same wherever they are read.
    pub fn of_settings(project: &'a Project) -> Self {
        let folder = project.root().to_owned();
        Self { project, folder, is_slash_the_project: true, may_leave_project: false }
    }

    #[must_use]
    pub fn reaching_outside(self) -> Self {
        Self { is_slash_the_project: false, may_leave_project: true, ..self }
    }

    /// The patterns in an argument or a line.
    pub fn each(&self, text: &str) -> impl Iterator<Item = Result<Pattern>> {
        let words = if !text.is_empty() && self.exists(text) {
            vec![text]
        } else {
            typed::items(text).into_iter().flat_map(|item| self.words(item)).collect()
        };
        words.into_iter().map(|word| {
            let about_word = |flaw: &str| format!("`{}` {flaw}", text::excerpt(word, 80));
            self.pattern(word).map_err(|error| error.reworded(about_word))
        })
    }

    /// Where one path leads. Nothing in it is a wildcard.
    pub fn path(&self, word: &str) -> ProjectPath {
        let path = if self.exists(word) { word.to_owned() } else { self.unquoted(word) };
        self.project.locate(&self.folder.join(from_home(&path)))
    }

    /// The shell has taken the quotes off `"my docs"`, so a space separates only after a word that
    /// is a pattern by itself.
    fn words<'t>(&self, item: &'t str) -> Vec<&'t str> {
        let words = typed::words(item);
        let [first, _, ..] = words[..] else { return vec![item] };
        let bare = |word: &str| self.unquoted(word.trim_start_matches('!'));
        let name_end =
            item[first.len()..].find(['/', '\\']).map_or(item.len(), |at| first.len() + at);
        let stands_alone = first.contains(['*', '}'])
            || first.ends_with(['/', '\\', '"', '\''])
            || self.exists(&bare(first));
        if stands_alone && !self.exists(&bare(&item[..name_end])) { words } else { vec![item] }
    }

    fn pattern(&self, word: &str) -> Result<Pattern> {
        if word.len() > MAX_PATTERN_BYTES {
            return Err(flaw(format!("is over {MAX_PATTERN_BYTES} bytes long")));
        }
        if word.contains(char::is_control) {
            return Err(flaw("holds a control character"));
        }
        let word = typed::unquote(word);
        let unsigned = word.strip_prefix('!');
        let path = self.unquoted(unsigned.unwrap_or(&word));
        if path.trim().is_empty() {
            return Err(Error::new("names no path")
                .hinted("Put the path right after any `!`, as in !src/generated."));
        }
        if path.starts_with(['"', '\'', '“']) && !self.exists(&path) {
            return Err(flaw("has a quote that is never closed"));
        }
        let pattern = self.placed(&path)?;
        let is_on_disk = |end: usize| self.project.root().join(&pattern.body()[..=end]).exists();
        let has_literal_brackets = pattern.body().match_indices(']').any(|(at, _)| {
            is_on_disk(pattern.body()[at..].find('/').map_or(pattern.body().len() - 1, |n| at + n))
        });
        if pattern.body().trim_end_matches("/**").contains(['*', '?', '[', '{', '}']) {
            pattern
                .compile(!has_literal_brackets)
                .map_err(|error| flaw(format!("is not a valid glob: {}", error.kind())))?;
        }
        Ok(if unsigned.is_some() { pattern.carved_out() } else { pattern })
    }

    /// Resolves the part before the first wildcard, as the paths to be judged are resolved.
    fn placed(&self, path: &str) -> Result<Pattern> {
        let (start, path) = self.start(path);
        let literal_end = match path.find(WILDCARDS) {
            Some(at) => path[..at].rfind('/').map_or(0, |slash| slash + 1),
            None => path.len(),
        };
        let (literal, glob) = path.split_at(literal_end);
        let base = self.project.locate(&start.join(from_home(literal)));
        if base.is_outside() && !self.may_leave_project {
            return Err(Error::new("leads outside the project")
                .hinted("A scope lies within the project; `allow` takes a path elsewhere."));
        }

        let mut parts = Vec::from_iter(Some(base.to_text()).filter(|base| !base.is_empty()));
        if literal.is_empty() && is_floating(glob) {
            if parts.is_empty() && !glob.starts_with("**") {
                return Ok(Pattern::new(glob.to_owned()));
            }
            parts.push("**".to_owned());
        }
        for part in glob.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match part.strip_prefix("**") {
                _ if part == ".." => return Err(flaw("has `..` after a wildcard")),
                // To a glob `**.js` is `*.js`, which nobody means by it.
                Some(ending) if !ending.is_empty() => {
                    parts.extend(["**".into(), format!("*{ending}")]);
                }
                _ => parts.push(part.to_owned()),
            }
        }
        if path.ends_with('/') || (glob.is_empty() && self.project.absolute(&base).is_dir()) {
            parts.push("**".to_owned());
        }
        parts.dedup_by(|a, b| a == "**" && b == "**");
        Ok(Pattern::rooted(&parts.join("/")))
    }

    /// The folder that a pattern starts at, and the rest of it.
    fn start(&self, path: &str) -> (&Path, String) {
        let root = self.project.root();
        // Taken off first, since the project's own path may hold brackets.
        if let Some(rest) =
            path.strip_prefix(&format!("{}/", ProjectPath::from_path(root).to_text()))
        {
            return (root, format!("./{rest}"));
        }
        let is_anchored = path.strip_prefix('/').is_some_and(|rest| {
            let top = rest.split('/').next().unwrap_or_default();
            let is_elsewhere = Path::new(path).exists() && !root.join(rest).exists();
            (self.is_slash_the_project || (root.join(top).exists() && !is_elsewhere))
                && self.project.locate(Path::new(path)).is_outside()
                && !(self.may_leave_project && Path::new("/").join(top).exists())
        });
        if is_anchored { (root, format!(".{path}")) } else { (&self.folder, path.to_owned()) }
    }

    fn unquoted(&self, word: &str) -> String {
        typed::path(word, |name| self.exists(name))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.folder.join(path).symlink_metadata().is_ok()
    }
}

/// Takes the rest of a sentence that starts with the pattern.
fn flaw(predicate: impl Into<String>) -> Error {
    Error::new(predicate.into()).hinted(HOW_TO_NAME)
}

fn from_home(path: &str) -> PathBuf {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.into())
}
