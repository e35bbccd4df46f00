//! The places that are inside or outside whatever the scope is.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notary_core::client;
use notary_core::client::layout::ClientFile;
use notary_core::git::Repositories;
use notary_core::sys;
use notary_core::workspace::role::{self, Role};
use notary_core::workspace::{Project, real_path};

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
    pub(super) project: PathBuf,
    pub(super) client_config: Option<PathBuf>,
    pub(super) store: Option<PathBuf>,
    pub(super) temporary: Vec<PathBuf>,
    pub(super) repositories: Arc<Repositories>,
}

impl Places {
    pub fn from_environment(project: &Project) -> Self {
        let named = [client::env::temporary_folder(), sys::path_variable("XDG_CACHE_HOME")];
        let temporary = [env::temp_dir(), "/tmp".into(), "/var/tmp".into()]
            .into_iter()
            .chain(named.into_iter().flatten())
            .chain(env::home_dir().map(|home| home.join(".cache")))
            // To Windows `/tmp` is not absolute, but Claude's Bash writes there too.
            .filter(|folder| folder.has_root());
        Self {
            project: project.root().to_owned(),
            client_config: client::env::client_config().ok().map(|folder| real_path(&folder)),
            store: notary_core::store::home().ok().map(|folder| real_path(&folder)),
            temporary: temporary.map(|folder| real_path(&folder)).collect(),
            repositories: Arc::default(),
        }
    }

    /// Takes a path relative to the project, or an absolute one outside it.
    pub fn of(&self, path: &str) -> Option<Place> {
        let absolute = self.project.join(path);
        let is_elsewhere = Path::new(path).has_root();
        // A project's files stay its own, wherever the project lies.
        let below = |folder: &Option<PathBuf>| -> Vec<&str> {
            let folder = folder.as_ref().filter(|it| is_elsewhere || !self.project.starts_with(it));
            let rest = folder.and_then(|folder| absolute.strip_prefix(folder).ok());
            rest.into_iter().flatten().filter_map(|name| name.to_str()).collect()
        };
        let names: Vec<&str> = path.split('/').collect();
        let is_store = below(&self.store).first().is_some_and(|name| name.starts_with("notary-"));
        match ClientFile::of(&names, &below(&self.client_config)) {
            _ if is_store || path == default_scope::PATH => Some(Place::Protected),
            Some(ClientFile::Settings) => Some(Place::Protected),
            Some(ClientFile::Notes) => Some(Place::ClaudesOwn),
            _ if is_elsewhere => self.is_temporary(&absolute).then_some(Place::Scratch),
            _ => self.is_scratch(path).then_some(Place::Scratch),
        }
    }

    /// Where git cannot say what it tracks, nothing is waved through for its name.
    fn is_scratch(&self, path: &str) -> bool {
        let is_tracked = || self.repositories.tracks(&self.project.join(path)).unwrap_or(true);
        matches!(role::of(&path.into(), || false), Role::Scratch | Role::Cache) && !is_tracked()
    }

    /// What lies beside a project that is itself in a temporary folder is as real as the project.
    fn is_temporary(&self, path: &Path) -> bool {
        self.temporary.iter().any(|folder| {
            let top = |path: &Path| Some(path.strip_prefix(folder).ok()?.iter().next()?.to_owned());
            top(path).is_some() && top(path) != top(&self.project)
        })
    }
}
