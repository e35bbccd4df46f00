//! The places that are inside or outside whatever the scope is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use notary_core::client;
use notary_core::client::layout::ClientFile;
use notary_core::git::Repositories;
use notary_core::workspace::role::{self, Role};
use notary_core::workspace::{Project, TemporaryFolders, real_path};

use crate::scope::default_scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Protected,
    ClaudesOwn,
    Scratch,
}

/// Resolved, as the paths to be judged are.
#[derive(Clone)]
pub struct Places {
    pub(super) project: Project,
    pub(super) client_config: Option<PathBuf>,
    pub(super) store: Option<PathBuf>,
    pub(super) temporary: TemporaryFolders,
    pub(super) repositories: Arc<Repositories>,
}

impl Places {
    pub fn from_environment(project: &Project) -> Self {
        Self {
            project: project.clone(),
            client_config: client::env::client_config().ok().map(|folder| real_path(&folder)),
            store: notary_core::store::home().ok().map(|folder| real_path(&folder)),
            temporary: TemporaryFolders::from_environment(client::env::temporary_folder()),
            repositories: Arc::default(),
        }
    }

    /// Takes a path relative to the project, or an absolute one outside it.
    pub fn of(&self, path: &str) -> Option<Place> {
        let absolute = self.project.root().join(path);
        let is_elsewhere = Path::new(path).has_root();
        // A project's files stay its own, wherever the project lies.
        let below = |folder: &Option<PathBuf>| -> Vec<&str> {
            let folder =
                folder.as_ref().filter(|it| is_elsewhere || !self.project.root().starts_with(it));
            let rest = folder.and_then(|folder| absolute.strip_prefix(folder).ok());
            rest.into_iter().flatten().filter_map(|name| name.to_str()).collect()
        };
        let names: Vec<&str> = path.split('/').collect();
        let is_store = below(&self.store).first().is_some_and(|name| name.starts_with("notary-"));
        match ClientFile::of(&names, &below(&self.client_config)) {
            _ if is_store || path == default_scope::PATH => Some(Place::Protected),
            Some(ClientFile::Settings) => Some(Place::Protected),
            Some(ClientFile::Notes) => Some(Place::ClaudesOwn),
            _ if is_elsewhere => {
                self.temporary.hold(&absolute, &self.project).then_some(Place::Scratch)
            }
            _ => self.is_scratch(path).then_some(Place::Scratch),
        }
    }

    /// Where git cannot say what it tracks, nothing is waved through for its name.
    fn is_scratch(&self, path: &str) -> bool {
        let is_tracked =
            || self.repositories.tracks(&self.project.root().join(path)).unwrap_or(true);
        matches!(role::of(&path.into(), || false), Role::Scratch | Role::Cache) && !is_tracked()
    }
}
