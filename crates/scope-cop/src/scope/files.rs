//! Listing the project's files, within limits.

use std::path::Path;
use std::time::{Duration, Instant};

use ignore::{DirEntry, WalkBuilder};
use notary_core::client::layout;
use notary_core::git::DOT_GIT;
use notary_core::workspace::{Project, ProjectPath};

const LIMIT: Limit = Limit { entries: 500_000, time: Duration::from_secs(3) };

#[derive(Clone, Copy)]
struct Limit {
    entries: usize,
    time: Duration,
}

/// Visits the files at or below `start` that no ignore file hides. `start` itself is never hidden.
/// Returns whether that was all of them.
pub fn visit(project: &Project, start: &Path, visitor: impl FnMut(ProjectPath)) -> bool {
    visit_within(LIMIT, project, start, visitor)
}

/// The same, under a limit that suits a hook which the user waits for at every edit.
pub fn visit_briefly(project: &Project, start: &Path, visitor: impl FnMut(ProjectPath)) -> bool {
    visit_within(Limit { entries: 10_000, ..LIMIT }, project, start, visitor)
}

fn visit_within(
    limit: Limit,
    project: &Project,
    start: &Path,
    mut visitor: impl FnMut(ProjectPath),
) -> bool {
    let mut walk = WalkBuilder::new(start);
    walk.hidden(false).require_git(false).filter_entry(|entry| {
        let is_named = |name| entry.file_name() == name;
        !(is_named(DOT_GIT)
            || is_named("node_modules")
            || entry.path().ends_with(layout::WORKTREES))
    });
    run(&walk, limit, |entry| {
        if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
            visitor(project.relative(entry.path()));
        }
    })
}

/// Visits what a shell would see, folders too, down to `depth` levels below `start`.
pub fn visit_all(
    project: &Project,
    start: &Path,
    depth: usize,
    mut visitor: impl FnMut(ProjectPath),
) {
    let mut walk = WalkBuilder::new(start);
    walk.standard_filters(false).max_depth(Some(depth));
    run(&walk, LIMIT, |entry| visitor(project.relative(entry.path())));
}

fn run(walk: &WalkBuilder, limit: Limit, mut visitor: impl FnMut(&DirEntry)) -> bool {
    let deadline = Instant::now() + limit.time;
    for (index, entry) in walk.build().flatten().enumerate() {
        if index >= limit.entries || Instant::now() >= deadline {
            return false;
        }
        visitor(&entry);
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_past_either_limit_stops_and_says_so() {
        let folder = tempfile::tempdir().unwrap();
        fs_err::create_dir_all(folder.path().join("a/b")).unwrap();
        let walk = |entries, seconds| {
            let (limit, mut seen) = (Limit { entries, time: Duration::from_secs(seconds) }, 0);
            (run(&WalkBuilder::new(folder.path()), limit, |_| seen += 1), seen)
        };
        assert_eq!([walk(3, 999), walk(2, 999), walk(3, 0)], [(true, 3), (false, 2), (false, 0)]);
    }
}
