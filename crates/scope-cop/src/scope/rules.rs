//! Decides whether a path is inside the scope, and by which rule. Paths come to it resolved.

#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::fmt;
use std::path::Path;

use notary_core::client::layout;
use notary_core::store::options::Options;
use notary_core::workspace::{Project, ProjectPath, role};

use super::checkouts::Checkouts;
use super::own_tests;
use super::places::{Place, Places};
use crate::record::pattern::{Pattern, Patterns, is_within};
use crate::scope::settings;

#[derive(Clone)]
pub struct ScopeRules {
    pub scope: Patterns,
    pub approved: Patterns,
    always_allowed: Patterns,
    pub checkouts: Checkouts,
    places: Places,
    /// Listed at most once, and only for a test that no other rule lets in.
    sources: OnceCell<Vec<String>>,
}

/// Why a path is inside or outside, in the order in which the rules are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule<'a> {
    NoScope,
    /// It could switch Scope Cop off, so it is inside only if it is named exactly.
    Protected,
    ReadOnly,
    /// It is in the main checkout, and Claude works in a worktree.
    MainCheckout,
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
    pub fn new(
        checkouts: Checkouts,
        options: &Options,
        scope: Patterns,
        approved: Patterns,
    ) -> Self {
        let allowed = settings::always_allow(options, &checkouts.home).into_iter().flatten();
        Self {
            // Approvals rest while the scope is read-only, and hold again afterwards.
            approved: if scope.is_read_only() { Patterns::default() } else { approved },
            scope,
            always_allowed: allowed.collect(),
            places: Places::from_environment(&checkouts.home),
            checkouts,
            sources: OnceCell::new(),
        }
    }

    /// With no conversation, and so no options and no approvals.
    pub fn of_project(project: &Project, scope: Patterns) -> Self {
        Self::new(Checkouts::of(project), &Options::default(), scope, Patterns::default())
    }

    pub fn judge(&self, path: &ProjectPath) -> Rule<'_> {
        if self.scope.is_empty() {
            return Rule::NoScope;
        }
        let text = self.checkouts.as_judged(path);
        let free = match self.places.of(&text) {
            Some(Place::Protected) => {
                let named = self.scope.covering(&text).filter(|pattern| pattern.names(&text));
                return named.map_or(Rule::Protected, Rule::Listed);
            }
            Some(Place::ClaudesOwn) => Some(Rule::ClaudesOwn),
            Some(Place::Scratch) => Some(Rule::Scratch),
            None => None,
        };
        if self.scope.is_read_only() {
            return free.unwrap_or(Rule::ReadOnly);
        }
        if free.is_none() && self.checkouts.escapes_worktree(path) {
            return Rule::MainCheckout;
        }
        match self.scope.deciding(&text) {
            Some(pattern) if pattern.is_carve_out() => return Rule::CarvedOut(pattern),
            Some(pattern) => return Rule::Listed(pattern),
            None => {}
        }
        let is_in_project = !Path::new(&text).has_root();
        if is_in_project && let Some(pattern) = self.tested_by(&text) {
            Rule::OwnTest(pattern)
        } else if let Some(pattern) = self.always_allowed.covering(&text) {
            Rule::AlwaysAllow(pattern)
        } else if is_in_project && role::is_lockfile(path) {
            free.unwrap_or(Rule::Lockfile)
        } else {
            free.unwrap_or(Rule::Unlisted)
        }
    }

    fn tested_by(&self, path: &str) -> Option<&Pattern> {
        let list = || own_tests::sources(&self.scope, &self.checkouts.home);
        own_tests::tested_by(path, &self.scope).or_else(|| {
            self.scope.covering(own_tests::namesake(path, &self.checkouts.home, || {
                self.sources.get_or_init(list)
            })?)
        })
    }

    /// Whether `other` is surely no wider than this scope. In doubt, it is wider.
    pub fn holds_all_of(&self, other: &Patterns) -> bool {
        if self.scope.is_empty() || other.is_read_only() || *other == self.scope {
            return true;
        }
        let listed = || other.iter().filter(|pattern| !pattern.is_carve_out());
        let is_held = |pattern: &Pattern| {
            let is_ours = self.scope.iter().any(|ours| ours == pattern);
            match self.judge(&pattern.base().into()) {
                Rule::CarvedOut(_) | Rule::ReadOnly => false,
                // A glob that matches a folder need not match all that is in it.
                Rule::Listed(ours) => {
                    is_ours
                        || ours.body().trim_end_matches("**").trim_end_matches('/') == ours.base()
                }
                _ => is_ours,
            }
        };
        // A carve-out also keeps out tests and lockfiles, so it may go only with what it lay in.
        let stays_out = |carved: &Pattern| {
            let overlaps = |it: &Pattern| {
                is_within(it.base(), carved.base()) || is_within(carved.base(), it.base())
            };
            let lay_within = self.scope.iter().any(|it| !it.is_carve_out() && overlaps(it));
            other.iter().any(|it| it == carved) || (lay_within && !listed().any(overlaps))
        };
        !other.is_empty()
            && listed().all(is_held)
            && self.scope.iter().filter(|pattern| pattern.is_carve_out()).all(stays_out)
    }

    pub fn is_outside(&self, path: &ProjectPath) -> bool {
        !self.judge(path).is_inside()
    }

    pub fn is_approved(&self, path: &ProjectPath) -> bool {
        !self.approved.is_empty() && self.is_approved_by(&self.approved, path)
    }

    pub fn is_approved_by(&self, approvals: &Patterns, path: &ProjectPath) -> bool {
        let judged = self.checkouts.as_judged(path);
        [&path.to_text(), &judged].into_iter().any(|text| {
            approvals.covering(text).is_some_and(|pattern| {
                pattern.names(text) || self.places.of(&judged) != Some(Place::Protected)
            })
        })
    }

    /// Whether it is outside, and not approved either.
    pub fn forbids(&self, path: &ProjectPath) -> bool {
        self.is_outside(path) && !self.is_approved(path)
    }

    /// How many levels of a folder must be judged in its place. Most folders stand for all of it.
    pub fn depth_to_judge(&self, folder: &ProjectPath) -> usize {
        // `src/*` matches the folder `src/auth`, and nothing in it.
        let is_partial =
            |it: &Pattern| it.is_carve_out() || it.body().rsplit('/').next() == Some("*");
        let has_gaps = self.scope.iter().any(is_partial);
        match (
            ProjectPath::from(self.checkouts.as_judged(folder).as_str()).name(),
            self.is_outside(folder),
        ) {
            (_, false) if has_gaps => usize::MAX,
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
        !matches!(
            self,
            Self::Protected
                | Self::ReadOnly
                | Self::MainCheckout
                | Self::CarvedOut(_)
                | Self::Unlisted
        )
    }

    /// For JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoScope => "no-scope",
            Self::Protected => "protected",
            Self::ReadOnly => "read-only",
            Self::MainCheckout => "main-checkout",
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
            Self::ReadOnly => write!(f, "the scope is read-only"),
            Self::MainCheckout => {
                write!(f, "it is in the main checkout, and Claude works in a worktree")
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
