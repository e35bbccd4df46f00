//! Finds the file that a name in a sentence stands for. A name that fits several stands for none.

use std::cell::OnceCell;
use std::path::Path;

use notary_core::workspace::{Project, ProjectPath};

use crate::consent::{Request, is_short_for};
use crate::record::pattern::Patterns;
use crate::record::pseudo_path;
use crate::record::request::Rank;
use crate::record::state::ScopeState;
use crate::scope::files;
use crate::scope::reader::PatternReader;
use crate::scope::rules::ScopeRules;

pub struct NameResolver<'a> {
    project: &'a Project,
    /// The checkout that Claude works in, from whose top a path starts.
    top: Project,
    /// Claude's folder.
    folder: &'a Path,
    disputed: Vec<&'a ProjectPath>,
    approved: &'a Patterns,
    /// Listed at most once, and only for a name that is not a path from the top. `None` if there
    /// are too many to tell that a name is unique.
    files: OnceCell<Option<Vec<String>>>,
}

impl<'a> NameResolver<'a> {
    pub fn new(
        project: &'a Project,
        top: Project,
        state: &'a ScopeState,
        folder: &'a Path,
    ) -> Self {
        let disputed = state.disputed.iter().map(|dispute| &dispute.path);
        // In a sentence, `/scope` is the slash command.
        let disputed = disputed.filter(|path| !pseudo_path::is_scope(path)).collect();
        Self { project, top, folder, disputed, approved: &state.approved, files: OnceCell::new() }
    }

    /// Whether a word is surely a file's name, whatever it looks like.
    pub fn is_known(&self, name: &str) -> bool {
        self.nearby(name).is_some()
    }

    /// A name that no file has stands for a new one.
    pub fn resolve(&self, name: &str) -> Option<ProjectPath> {
        let as_typed =
            || {
                Some(self.project.relative(
                    &self.top.absolute(&PatternReader::of_settings(&self.top).path(name)),
                ))
            };
        self.nearby(name).or_else(|| {
            if Path::new(name).has_root() || name.starts_with("~/") || name.contains("./") {
                return as_typed();
            }
            let mut found = self.files()?.iter().filter(|path| is_short_for(name, path));
            match (found.next(), found.next()) {
                (None, _) => as_typed(),
                (Some(path), None) => Some(self.project.locate(&self.top.root().join(path))),
                _ => None,
            }
        })
    }

    /// The file that a name would open up. A bare name that a file in the scope has too means that
    /// one, unless a call was just stopped at the other.
    pub fn outside(&self, name: &str, rules: &ScopeRules) -> Option<ProjectPath> {
        let path = self.resolve(name).filter(|path| rules.is_outside(path))?;
        let mut has_namesake = false;
        if !name.contains('/') && !self.disputed.contains(&&path) {
            for base in rules.scope.bases() {
                files::visit_briefly(&self.top, &self.top.root().join(base), |file| {
                    has_namesake |= file.name() == name.as_bytes()
                        && rules.scope.covering(&file.to_text()).is_some();
                });
            }
        }
        (!has_namesake).then_some(path)
    }

    /// The paths outside the scope that a yes to this request would approve. A file that Claude only
    /// reports on is among them if it was flagged, and not if it was merely read.
    pub fn requested(&self, request: &Request, rules: &ScopeRules) -> Vec<ProjectPath> {
        request.most_wanted(|name, rank| {
            self.outside(name, rules)
                .filter(|path| rank != Rank::Reported || self.disputed.contains(&path))
        })
    }

    /// A folder counts only if a call was just stopped at it, or it is approved: people name folders in passing.
    fn nearby(&self, name: &str) -> Option<ProjectPath> {
        let name = name.trim_end_matches('/');
        let mut disputed = self.disputed.iter().filter(|path| is_short_for(name, &path.to_text()));
        if let (Some(&path), None) = (disputed.next(), disputed.next()) {
            return Some(path.clone());
        }
        if self
            .approved
            .iter()
            .any(|it| !it.is_carve_out() && it.base() == name && !name.is_empty())
        {
            return Some(self.project.locate(&self.top.root().join(name)));
        }
        let places = [self.top.root(), self.folder].map(|folder| folder.join(name));
        places.iter().find(|path| path.is_file()).map(|path| self.project.locate(path))
    }

    fn files(&self) -> Option<&Vec<String>> {
        let list = || {
            let mut all = Vec::new();
            files::visit(&self.top, self.top.root(), |path| all.push(path.to_text())).then_some(all)
        };
        self.files.get_or_init(list).as_ref()
    }
}
