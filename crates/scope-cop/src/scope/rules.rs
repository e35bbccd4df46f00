//! Decides whether a path is inside the scope, and by which rule. Paths come to it resolved.

#[cfg(test)]
mod tests;

use std::fmt;

use notary_core::client::layout;
use notary_core::store::options::Options;
use notary_core::workspace::{Project, ProjectPath, role};

use super::own_tests;
use super::places::{Place, Places};
use crate::record::pattern::{Pattern, Patterns};
use crate::scope::settings;

#[derive(Clone)]
pub struct ScopeRules {
    pub scope: Patterns,
    pub approved: Patterns,
    always_allowed: Patterns,
    places: Places,
}

/// Why a path is inside or outside, in the order in which the rules are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule<'a> {
    NoScope,
    /// It could switch Scope Cop off, so it is inside only if it is named exactly.
    Protected,
    Listed(&'a Pattern),
    CarvedOut(&'a Pattern),
    OwnTest(&'a Pattern),
    AlwaysAllow(&'a Pattern),
    ClaudesOwn,
    Scratch,
    Lockfile,
    Unlisted,
}

impl ScopeRules {
    pub fn new(project: &Project, options: &Options, scope: Patterns, approved: Patterns) -> Self {
        let always_allowed =
            settings::always_allow(options, project).into_iter().flatten().collect();
        Self { scope, approved, always_allowed, places: Places::from_environment(project) }
    }

    /// With no conversation, and so no options and no approvals.
    pub fn of_project(project: &Project, scope: Patterns) -> Self {
        Self::new(project, &Options::default(), scope, Patterns::default())
    }

    pub fn judge(&self, path: &ProjectPath) -> Rule<'_> {
        if self.scope.is_empty() {
            return Rule::NoScope;
        }
        let text = as_judged(path);
        let place = self.places.of(&text);
        if place == Some(Place::Protected) {
            let named = self.scope.covering(&text).filter(|pattern| pattern.names(&text));
            return named.map_or(Rule::Protected, Rule::Listed);
        }
        match self.scope.deciding(&text) {
            Some(pattern) if pattern.is_carve_out() => return Rule::CarvedOut(pattern),
            Some(pattern) => return Rule::Listed(pattern),
            None => {}
        }
        let unlisted = match place {
            Some(Place::ClaudesOwn) => Rule::ClaudesOwn,
            Some(Place::Scratch) => Rule::Scratch,
            _ if !path.is_outside() && role::is_lockfile(path) => Rule::Lockfile,
            _ => Rule::Unlisted,
        };
        let tested = (!path.is_outside()).then(|| own_tests::tested_by(&text, &self.scope));
        let own_test = tested.flatten().map(Rule::OwnTest);
        own_test
            .or_else(|| self.always_allowed.covering(&text).map(Rule::AlwaysAllow))
            .unwrap_or(unlisted)
    }

    pub fn is_outside(&self, path: &ProjectPath) -> bool {
        !self.judge(path).is_inside()
    }

    pub fn is_approved(&self, path: &ProjectPath) -> bool {
        self.is_approved_by(&self.approved, path)
    }

    pub fn is_approved_by(&self, approvals: &Patterns, path: &ProjectPath) -> bool {
        [path.to_text(), as_judged(path)].iter().any(|text| {
            approvals.covering(text).is_some_and(|pattern| {
                pattern.names(text) || self.places.of(&as_judged(path)) != Some(Place::Protected)
            })
        })
    }

    /// Whether it is outside, and not approved either.
    pub fn forbids(&self, path: &ProjectPath) -> bool {
        self.is_outside(path) && !self.is_approved(path)
    }

    /// How many levels of a folder must be judged in its place. Most folders stand for all of it.
    pub fn depth_to_judge(&self, folder: &ProjectPath) -> usize {
        let has_carve_outs = self.scope.iter().any(Pattern::is_carve_out);
        match (folder.name(), self.is_outside(folder)) {
            (_, false) if has_carve_outs => usize::MAX,
            // As far as the protected files.
            (b"", false) => 2,
            (name, false) if name == layout::PROJECT_FOLDER.as_bytes() => 1,
            (b"", true) => 1,
            _ => 0,
        }
    }
}

impl<'a> Rule<'a> {
    pub fn is_inside(self) -> bool {
        !matches!(self, Self::Protected | Self::CarvedOut(_) | Self::Unlisted)
    }

    /// For JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoScope => "no-scope",
            Self::Protected => "protected",
            Self::Listed(_) => "listed",
            Self::CarvedOut(_) => "carved-out",
            Self::OwnTest(_) => "own-test",
            Self::AlwaysAllow(_) => "always-allow",
            Self::ClaudesOwn => "plans-and-memory",
            Self::Scratch => "scratch",
            Self::Lockfile => "lockfile",
            Self::Unlisted => "unlisted",
        }
    }

    pub fn pattern(self) -> Option<&'a Pattern> {
        match self {
            Self::Listed(it) | Self::CarvedOut(it) | Self::OwnTest(it) | Self::AlwaysAllow(it) => {
                Some(it)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoScope => write!(f, "no scope is set"),
            Self::Protected => {
                write!(f, "it controls Claude Code or Notary, and is not named exactly")
            }
            Self::Listed(pattern) => write!(f, "it matches {pattern}"),
            Self::CarvedOut(pattern) => write!(f, "it is carved out by {pattern}"),
            Self::OwnTest(pattern) => write!(f, "it is a test of {pattern}"),
            Self::AlwaysAllow(pattern) => write!(f, "it matches {pattern} in alwaysAllow"),
            Self::ClaudesOwn => write!(f, "it is one of Claude's own plans or memories"),
            Self::Scratch => write!(f, "it is a temporary file, a cache or a screenshot"),
            Self::Lockfile => write!(f, "it is a lockfile"),
            Self::Unlisted => write!(f, "no pattern matches it"),
        }
    }
}

/// A file in a subagent's worktree stands for the project's file of the same name.
fn as_judged(path: &ProjectPath) -> String {
    layout::without_worktree(&path.to_text()).to_owned()
}
