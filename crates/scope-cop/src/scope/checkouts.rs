//! Makes a scope mean the same paths in every checkout of its repository.
//!
//! A scope's *home* is the folder at which its patterns start. Each worktree of the repository has
//! a *twin* of that folder, and a path below a twin is judged as the same path below the home.

use std::path::{Path, PathBuf};

use notary_core::client::layout;
use notary_core::git;
use notary_core::workspace::{Project, ProjectPath, Roots};

/// The home follows `/cd`, but not into a worktree or into a folder of the same project.
pub fn home(roots: &Roots) -> Project {
    let current = roots.unmirrored(roots.current().path());
    let known = roots.iter().find(|root| current.starts_with(root.path()));
    known.map_or_else(|| Project::unresolved(current.clone()), |root| root.folder.clone())
}

#[derive(Clone)]
pub struct Checkouts {
    /// The conversation's first project, from which every `ProjectPath` starts.
    pub project: Project,
    pub home: Project,
    /// Where the calls that are judged come from.
    pub working_folder: PathBuf,
}

impl Checkouts {
    pub fn of(project: &Project) -> Self {
        let working_folder = project.root().to_owned();
        Self { project: project.clone(), home: project.clone(), working_folder }
    }

    /// The path as patterns see it: from the home or a twin, or else absolute.
    pub fn as_judged(&self, path: &ProjectPath) -> String {
        let path = self.project.absolute(path);
        let start = self.start_of(&path);
        let rest = start.as_ref().and_then(|start| path.strip_prefix(start).ok());
        // The client's own worktrees are known by name even after they are gone.
        layout::without_worktree(&ProjectPath::from_path(rest.unwrap_or(&path)).to_text())
            .to_owned()
    }

    /// The home or the twin that holds this absolute path.
    pub fn start_of(&self, path: &Path) -> Option<PathBuf> {
        let home = self.home.root();
        self.twin_around(path).or_else(|| path.starts_with(home).then(|| home.to_owned()))
    }

    /// Whether the calls come from a worktree, and this path is in the main checkout.
    pub fn escapes_worktree(&self, path: &ProjectPath) -> bool {
        let Some(Ok(Some(main))) = git::root(&self.working_folder).map(git::main_checkout) else {
            return false;
        };
        let path = self.project.absolute(path);
        git::root(&path) == Some(&main) && !path.starts_with(main.join(layout::WORKTREES))
    }

    fn twin_around(&self, path: &Path) -> Option<PathBuf> {
        let (tree, home_tree) = (git::root(path)?, git::root(self.home.root())?);
        // A work tree that git cannot place is no twin, which leaves its files outside.
        if tree == home_tree || git::shared_dir(tree).ok()? != git::shared_dir(home_tree).ok()? {
            return None;
        }
        let below = self.home.root().strip_prefix(home_tree).ok()?;
        let twin: PathBuf = tree.components().chain(below.components()).collect();
        path.starts_with(&twin).then_some(twin)
    }
}
