//! Which folders a scan leaves out: dependencies and build output, but never a tracked file.

use std::collections::BTreeMap;
use std::path::Path;

use notary_core::error::{Error, Result};
use notary_core::git::Repositories;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use super::manifest::{Name, Reach};

/// Nobody keeps their own work under these names.
const DEPENDENCIES: &[&str] = &[
    "node_modules",
    "bower_components",
    ".pnpm-store",
    "target",
    ".venv",
    ".tox",
    ".nox",
    "__pycache__",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
    ".angular",
    ".dart_tool",
    ".terraform",
    ".stack-work",
    ".zig-cache",
    ".direnv",
    ".hg",
    ".svn",
    ".jj",
    "DerivedData",
];
/// These hold sources as often as output, so they are left out only where git ignores them.
const OFTEN_OUTPUT: &[&str] = &[
    "build", "_build", ".build", "dist", "out", "obj", "vendor", "deps", "Pods", "coverage",
    ".cache", "zig-out",
];
/// Files that mark their folder as a cache or a virtual environment, whatever its name.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

/// Whether a folder is one that nobody keeps their own work in. `has` looks for a name in it.
pub(super) fn is_dependency(path: &ProjectPath, has: impl Fn(&str) -> bool) -> bool {
    (is_among(path, DEPENDENCIES) && !is_source_module(path))
        || MARKERS.iter().any(|marker| has(marker))
}

/// How much of a folder to cover, where the folder around it is covered in full.
pub(super) fn reach(
    path: &ProjectPath,
    absolute: &Path,
    is_dependency: bool,
    repositories: &Repositories,
) -> Result<Reach> {
    if !is_dependency && !is_among(path, OFTEN_OUTPUT) {
        return Ok(Reach::All);
    }
    let tracked = tracked(absolute, repositories)?;
    let is_own_work = !is_dependency || tracked != Reach::Only(Vec::new());
    Ok(if is_own_work && !repositories.ignores_folder(absolute)? { Reach::All } else { tracked })
}

/// Whether its name alone puts a folder in doubt.
pub(super) fn is_suspect(path: &ProjectPath) -> bool {
    is_among(path, DEPENDENCIES) || is_among(path, OFTEN_OUTPUT)
}

pub(super) fn tracked(folder: &Path, repositories: &Repositories) -> Result<Reach> {
    let names = repositories.tracked_names(folder)?;
    Ok(Reach::Only(names.into_iter().map(|name| Name(name.into())).collect()))
}

/// What to tell the user of the folders in which git could not say what it tracks.
pub(super) fn unanswered_gap(folders: &BTreeMap<ProjectPath, Error>) -> Option<String> {
    let (_, why) = folders.iter().find(|(path, _)| is_worth_missing(path))?;
    let folders = text::some_of(folders.keys().filter(|path| is_worth_missing(path)), 3);
    Some(format!("Changes to tracked files in {folders} may be missing, since {why}"))
}

/// Whether to tell the user that an uncovered folder is gone. Nobody misses a cache.
pub(super) fn is_worth_missing(path: &ProjectPath) -> bool {
    !path.name().ends_with(b"cache") && path.name() != b"__pycache__"
}

fn is_among(path: &ProjectPath, names: &[&str]) -> bool {
    names.iter().any(|name| name.as_bytes() == path.name())
}

/// A compiler's `src/target` is code. Cargo's own has a marker, wherever it lies.
fn is_source_module(path: &ProjectPath) -> bool {
    path.name() == b"target" && path.components().any(|name| name == b"src")
}
