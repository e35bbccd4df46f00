//! The folder that a conversation works in, and how a path as typed becomes a [`ProjectPath`].

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::workspace::ProjectPath;

/// As many as Linux follows before it calls it a loop.
const MAX_LINKS: u32 = 40;

/// A project's folder, with links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project(PathBuf);

impl Project {
    pub fn at(folder: &Path) -> Self {
        Self(real_path(folder))
    }

    /// Takes a folder's name on trust, as for a transcript from another machine.
    pub fn unresolved(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Where a path really leads, through `..` and every link. It need not exist.
    pub fn locate(&self, path: &Path) -> ProjectPath {
        self.relative(&real_path(path))
    }

    /// The same, but a link at the end of the path is itself the file that is meant.
    pub fn locate_entry(&self, path: &Path) -> ProjectPath {
        let path = &absolute(path);
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if path.is_symlink() && real_path(path) != self.0 => {
                self.relative(&real_path(folder).join(name))
            }
            _ => self.locate(path),
        }
    }

    /// An absolute path by its spelling alone, with no look at the disk.
    pub fn relative(&self, path: &Path) -> ProjectPath {
        ProjectPath::from_path(path.strip_prefix(&self.0).unwrap_or(path))
    }

    pub fn absolute(&self, path: &ProjectPath) -> PathBuf {
        if path.as_bytes().is_empty() { self.0.clone() } else { self.0.join(path.to_path()) }
    }
}

/// Like `canonicalize`, but for a path whose end does not exist, or not any more.
pub fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        spelled_as_on_disk(follow(PathBuf::new(), &absolute(path), &mut { MAX_LINKS }))
    })
}

/// A volume that ignores case, or normalises Unicode, answers to other spellings than its own.
fn spelled_as_on_disk(path: PathBuf) -> PathBuf {
    let respell = |existing: &Path| {
        Some(dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?))
    };
    path.ancestors().skip(1).find_map(respell).unwrap_or(path)
}

/// Whether a resolved path is the user's home folder, or holds it as the root does.
pub fn is_home_or_above(folder: &Path) -> bool {
    folder.parent().is_none()
        || std::env::home_dir().is_some_and(|home| real_path(&home).starts_with(folder))
}

/// Takes each `..` by the path's spelling alone, with no look at the disk.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut clean = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn follow(mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => {
                real.push(component);
                if *links_left > 0
                    && let Ok(target) = real.read_link()
                {
                    *links_left -= 1;
                    real.pop();
                    real = follow(real, &target, links_left);
                }
            }
        }
    }
    real
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys;

    #[test]
    fn a_path_is_located_where_it_really_leads() {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::at(folder.path());
        let at = |path: &str| folder.path().join(path);
        fs_err::create_dir_all(at("src/deep")).unwrap();
        sys::symlink(Path::new("src/deep"), &at("short")).unwrap();
        sys::symlink(Path::new("src/unborn"), &at("dangling")).unwrap();
        sys::symlink(Path::new("loop"), &at("loop")).unwrap();

        assert_eq!(project.locate(&at("short/new/a.js")), "src/deep/new/a.js".into());
        assert_eq!(project.locate(&at("short/../b.js")), "src/b.js".into());
        assert_eq!(project.locate(&at("dangling")), "src/unborn".into());
        assert_eq!(project.locate_entry(&at("dangling")), "dangling".into());
        assert_eq!(project.locate(&at("loop/a")), "loop/a".into());
        assert!(project.locate(&at("../elsewhere")).is_outside());
    }
}
