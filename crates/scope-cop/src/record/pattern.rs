//! Defines patterns in their one stored spelling, and the paths that they match. It reads no disk.

use std::cell::OnceCell;
use std::fmt;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use notary_core::error::{Error, Result};
use notary_core::text;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

pub const MAX_PATTERNS: usize = 200;
/// How many patterns a line names.
const LISTED_PATTERNS: usize = 20;

pub const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A file, a folder or a glob, with `/`, relative to the project unless it is absolute.
/// A leading `!` carves it out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    pub text: String,
    /// Compiled only when a path gets past the literal checks, which few do.
    #[serde(skip)]
    globs: OnceCell<GlobSet>,
}

/// Patterns that are read together, in the order given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patterns(Vec<Pattern>);

impl Pattern {
    /// The pattern for one path, or for a glob that starts at the project's folder.
    pub fn rooted(path: &str) -> Self {
        let is_misread = path.starts_with('!') || is_floating(path);
        Self::new(if is_misread { format!("./{path}") } else { path.to_owned() })
    }

    pub fn of_path(path: &ProjectPath) -> Self {
        Self::rooted(&path.to_text())
    }

    pub fn new(text: String) -> Self {
        Self { text, globs: OnceCell::new() }
    }

    #[must_use]
    pub fn carved_out(self) -> Self {
        Self::new(format!("!{}", self.text))
    }

    pub fn is_carve_out(&self) -> bool {
        self.text.starts_with('!')
    }

    /// The file or folder that the pattern names before its first wildcard.
    pub fn base(&self) -> &str {
        let body = self.body();
        body.find(WILDCARDS).map_or(body, |at| &body[..body[..at].rfind('/').unwrap_or(0)])
    }

    /// Whether it spells out this very path.
    pub fn names(&self, path: &str) -> bool {
        self.body() == path
    }

    /// Whether it matches the path or a folder above it. `!` plays no part.
    pub fn matches(&self, path: &str) -> bool {
        let body = self.body();
        if Path::new(path).has_root() != Path::new(body).has_root() {
            return false;
        }
        let stem = body.strip_suffix("/**").unwrap_or(body);
        if body == "**" || is_within(path, stem) {
            return true;
        }
        let compile = || self.compile(true).or_else(|_| self.compile(false)).unwrap_or_default();
        stem.contains(WILDCARDS)
            && is_within(path, self.base())
            && self.globs.get_or_init(compile).is_match(path)
    }

    fn unsigned(&self) -> &str {
        self.text.strip_prefix('!').unwrap_or(&self.text)
    }

    pub fn body(&self) -> &str {
        self.unsigned().strip_prefix("./").unwrap_or(self.unsigned())
    }

    /// Brackets always match themselves, since web frameworks name folders `[id]`.
    pub fn compile(&self, has_classes: bool) -> Result<GlobSet, globset::Error> {
        let depth = if is_floating(self.unsigned()) { "**/" } else { "" };
        let glob = format!("{depth}{}", self.body());
        let mut spellings = vec![glob.replace('[', "[[]")];
        if has_classes && glob.contains('[') {
            spellings.push(glob);
        }
        let mut set = GlobSet::builder();
        for glob in spellings {
            let relative = match glob.strip_suffix("/**") {
                Some(folder) if folder.ends_with('*') => None,
                Some(folder) => Some(folder.to_owned()),
                None if glob == "*" || glob.ends_with("/*") => None,
                None => Some(format!("{glob}/**")),
            };
            for glob in relative.iter().chain([&glob]) {
                set.add(
                    GlobBuilder::new(glob)
                        .literal_separator(true)
                        .empty_alternates(true)
                        .build()?,
                );
            }
        }
        set.build()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.contains([' ', ',']) && !self.text.contains('{') {
            write!(f, "\"{}\"", self.text)
        } else {
            f.write_str(&self.text)
        }
    }
}

impl Patterns {
    /// The scope in which nothing may change.
    pub fn read_only() -> Self {
        Self(["**", "!**"].map(|text| Pattern::new(text.to_owned())).into())
    }

    pub fn is_read_only(&self) -> bool {
        self.0.last().is_some_and(|last| last.text == "!**")
    }

    /// The scope that these patterns make. Carve-outs alone are carved out of the whole project,
    /// but one that only cancels the last listed pattern must not open that.
    pub fn scope(given: Vec<Pattern>) -> Result<Self> {
        let listed = given.iter().rfind(|it| !it.is_carve_out()).cloned();
        let mut scope = Self::from_iter(given);
        if !scope.is_empty() && scope.iter().all(Pattern::is_carve_out) {
            if let Some(listed) = listed.filter(|_| !scope.is_read_only()) {
                return Err(Error::new(format!("!{listed} leaves nothing in the scope"))
                    .hinted("Name what may change, or use `/scope read-only`."));
            }
            scope.0.insert(0, Pattern::new("**".to_owned()));
        }
        Ok(scope)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Pattern> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The topmost files and folders that hold all that the patterns match.
    pub fn bases(&self) -> Vec<&str> {
        let mut bases: Vec<&str> = self.iter().map(Pattern::base).collect();
        bases.sort_unstable();
        bases.dedup();
        let is_below =
            |base: &str| bases.iter().any(|other| *other != base && is_within(base, other));
        bases.iter().copied().filter(|base| !is_below(base)).collect()
    }

    /// Drops the oldest patterns past `limit`.
    pub fn keep_last(&mut self, limit: usize) {
        self.0.drain(..self.0.len().saturating_sub(limit));
    }

    /// The pattern that decides about a path. A carve-out wins, wherever it stands, over all but
    /// a later pattern that lies within it.
    pub fn deciding(&self, path: &str) -> Option<&Pattern> {
        self.iter().filter(|pattern| pattern.matches(path)).reduce(|held, later| {
            let holds = held.is_carve_out() && !later.is_carve_out() && !held.matches(later.base());
            if holds { held } else { later }
        })
    }

    pub fn covering(&self, path: &str) -> Option<&Pattern> {
        self.deciding(path).filter(|pattern| !pattern.is_carve_out())
    }
}

impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_read_only() {
            return f.write_str("read-only");
        }
        f.write_str(&text::some_of(self.iter(), LISTED_PATTERNS))
    }
}

/// A pattern that is given again takes the place of the earlier one, with or without its `!`.
impl Extend<Pattern> for Patterns {
    fn extend<I: IntoIterator<Item = Pattern>>(&mut self, patterns: I) {
        for pattern in patterns {
            self.0.retain(|held| held.unsigned() != pattern.unsigned());
            self.0.push(pattern);
        }
    }
}

impl FromIterator<Pattern> for Patterns {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        let mut all = Self::default();
        all.extend(patterns);
        all
    }
}

/// Whether a glob applies at any depth, as `*.md` does in a `.gitignore`.
pub fn is_floating(glob: &str) -> bool {
    glob != "**" && !glob.contains('/') && glob.contains(['*', '?'])
}

/// The empty folder is the project's own.
pub fn is_within(path: &str, folder: &str) -> bool {
    let is_below = |rest: &str| rest.is_empty() || rest.starts_with('/');
    folder.is_empty() || path.strip_prefix(folder).is_some_and(is_below)
}
