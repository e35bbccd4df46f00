//! Finds the file that a name in a sentence stands for. A name that fits several stands for none.

use std::cell::OnceCell;
use std::path::Path;

use notary_core::workspace::{Project, ProjectPath};

use crate::consent::{Request, is_short_for};
use crate::record::pseudo_path;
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
        Self { project, top, folder, disputed, files: OnceCell::new() }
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

    /// The paths outside the scope that a yes to this request would approve.
    pub fn requested(&self, request: &Request, rules: &ScopeRules) -> Vec<ProjectPath> {
        request.most_wanted(|name| self.resolve(name).filter(|path| rules.is_outside(path)))
    }

    /// A folder counts only if a call was just stopped at it: people name folders in passing.
    fn nearby(&self, name: &str) -> Option<ProjectPath> {
        let name = name.trim_end_matches('/');
        let mut disputed = self.disputed.iter().filter(|path| is_short_for(name, &path.to_text()));
        if let (Some(&path), None) = (disputed.next(), disputed.next()) {
            return Some(path.clone());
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
