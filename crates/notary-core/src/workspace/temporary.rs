//! The folders whose files nobody means to keep.

use std::env;
use std::path::{Path, PathBuf};

use super::{Project, real_path};
use crate::sys::path_variable;

/// Resolved, as the paths that they are asked about are.
#[derive(Clone, Debug, Default)]
pub struct TemporaryFolders(pub Vec<PathBuf>);

impl TemporaryFolders {
    /// The system's and the user's, and the one that the client was given.
    pub fn from_environment(clients: Option<PathBuf>) -> Self {
        let cache = env::home_dir().map(|home| home.join(".cache"));
        let named = [clients, path_variable("XDG_CACHE_HOME"), cache].into_iter().flatten();
        let folders = [env::temp_dir(), "/tmp".into(), "/var/tmp".into()].into_iter().chain(named);
        // To Windows `/tmp` is not absolute, but Claude's Bash writes there too.
        Self(folders.filter(|folder| folder.has_root()).map(|folder| real_path(&folder)).collect())
    }

    /// Whether a path lies in a usual one of Linux or macOS, by its spelling alone.
    pub fn is_spelled_in(path: &Path) -> bool {
        let path = path.strip_prefix("/private").or_else(|_| path.strip_prefix("/"));
        path.is_ok_and(|path| {
            ["tmp", "var/tmp", "var/folders"].iter().any(|it| path.starts_with(it))
        })
    }

    pub fn includes(&self, folder: &Path) -> bool {
        self.0.iter().any(|temporary| temporary == folder)
    }

    /// Whether a path lies in one of them. What lies beside a project that is itself in a temporary
    /// folder is as real as the project.
    pub fn hold(&self, path: &Path, project: &Project) -> bool {
        self.0.iter().any(|folder| {
            let top = |path: &Path| Some(path.strip_prefix(folder).ok()?.iter().next()?.to_owned());
            top(path).is_some() && top(path) != top(project.root())
        })
    }
}
