//! Which of a conversation's roots have scans of their own, and what those scans see together.
//!
//! A root that lies in an earlier one is scanned as a part of that, since a command in the one can
//! as well write in the other. A linked worktree is the exception, and always has its own scan.

use notary_core::git;
use notary_core::workspace::{ProjectPath, Root, is_home_or_above};
use serde::{Deserialize, Serialize};

use super::Manifest;
use crate::context::{ProjectContext, RootKey};

/// A root with a manifest of its own. The default is the first root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScannedRoot {
    /// Its folder, as records name it.
    pub path: ProjectPath,
    /// The earlier roots inside it, which its scan leaves out. Each path is absolute.
    pub(super) inner: Vec<ProjectPath>,
    pub key: RootKey,
}

/// The manifests of the roots that one call can reach.
#[derive(Default)]
pub struct View(pub Vec<(ScannedRoot, Manifest)>);

impl ScannedRoot {
    /// The first root, and then the others that still exist.
    pub fn all(context: &ProjectContext) -> Vec<Self> {
        let project = &context.project;
        let mut scanned = vec![Self::default()];
        for folder in context.roots.iter().skip(1).map(Root::path).filter(|it| it.is_dir()) {
            let (mut is_part_of_earlier, mut inner) = (false, Vec::new());
            for earlier in &scanned {
                let other = project.absolute(&earlier.path);
                if folder.starts_with(&other) && !is_home_or_above(&other) {
                    let mut between = folder.ancestors().take_while(|it| *it != other);
                    is_part_of_earlier |= !between.any(git::is_linked_worktree);
                } else if other.starts_with(folder) && !git::is_linked_worktree(&other) {
                    inner.push(ProjectPath::from_path(&other));
                }
            }
            if !is_part_of_earlier {
                // Another conversation may leave out other folders, and so needs another manifest.
                let key = RootKey::of(format!("{:?}", (folder, &inner)).as_bytes());
                scanned.push(Self { path: project.relative(folder), inner, key });
            }
        }
        scanned
    }

    /// Those of `all` whose scans cover the roots that a call can reach.
    pub fn covering(reached: &[&Root], all: &[Self], context: &ProjectContext) -> Vec<Self> {
        let mut covering: Vec<Self> = Vec::new();
        for root in reached {
            let path = context.project.relative(root.path());
            let Some(around) = innermost(all.iter().map(|it| (it, ())), &path) else { continue };
            let is_inner = |other: &&Self| {
                let folder = context.project.absolute(&other.path);
                around.0.inner.contains(&ProjectPath::from_path(&folder))
            };
            for root in all.iter().filter(is_inner).chain([around.0]) {
                if !covering.contains(root) {
                    covering.push(root.clone());
                }
            }
        }
        covering
    }

    /// A path below this root, as its manifest names it.
    pub fn inside(&self, path: &ProjectPath) -> ProjectPath {
        let rest = path.as_bytes().strip_prefix(&**self.path.as_bytes()).unwrap_or_default();
        ProjectPath::new(rest.strip_prefix(b"/").unwrap_or(rest))
    }

    /// How a sentence names it.
    pub fn name(&self) -> String {
        if self.path.as_bytes().is_empty() {
            "the project".to_owned()
        } else {
            self.path.to_string()
        }
    }
}

impl View {
    /// The manifest that would have a path, and the path as that one names it.
    pub fn around(&self, path: &ProjectPath) -> Option<(&Manifest, ProjectPath)> {
        let (root, manifest) = innermost(self.0.iter().map(|(root, it)| (root, it)), path)?;
        Some((manifest, root.inside(path)))
    }

    /// Whether a write at this path would be seen.
    pub fn covers(&self, path: &ProjectPath) -> bool {
        self.around(path).is_some_and(|(manifest, inside)| {
            inside.as_bytes().is_empty() || manifest.covers(&inside)
        })
    }

    /// Whether a new file in this folder would be seen.
    pub fn covers_inside(&self, folder: &ProjectPath) -> bool {
        self.covers(&folder.join(b"any"))
    }
}

fn innermost<'a, T>(
    roots: impl Iterator<Item = (&'a ScannedRoot, T)>,
    path: &ProjectPath,
) -> Option<(&'a ScannedRoot, T)> {
    let holding = roots.filter(|(root, _)| path.is_within(&root.path));
    holding.max_by_key(|(root, _)| root.path.as_bytes().len())
}
