//! Which files a [`Target`] stands for, going by the disk as it is before the command runs.
//!
//! This lists folders, reads patch files and asks git, and only for a target whose extent needs that.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::glob::{self, NamePattern};
use super::{Access, Extent, FindFilter, Target};
use crate::error::Result;
use crate::git::{self, DOT_GIT, Repositories, Status};
use crate::sys;
use crate::workspace::{ProjectPath, real_path};

const MAX_ENTRIES: usize = 500_000;
const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_PATCH_BYTES: u64 = 32 << 20;

/// Turns targets into files, within one limit for all of a command line.
pub struct TargetExpander {
    entries_left: usize,
    deadline: Instant,
}

impl Default for TargetExpander {
    fn default() -> Self {
        Self { entries_left: MAX_ENTRIES, deadline: Instant::now() + MAX_TIME }
    }
}

impl TargetExpander {
    /// The files and folders that a target stands for, each with no pattern and [`Extent::Whole`].
    /// Only a folder of which the program alone knows the files keeps [`Extent::Part`].
    pub fn expand(&mut self, target: &Target) -> Result<Vec<Target>> {
        let mut expanded = Vec::new();
        for (path, source) in self.without_patterns(target) {
            let path =
                if target.follows_link && path.is_symlink() { real_path(&path) } else { path };
            let mut extent = Extent::Whole;
            let paths = match &target.extent {
                Extent::Whole => vec![path],
                Extent::WholeOrInside => match source.as_deref().and_then(Path::file_name) {
                    Some(name) if path.is_dir() => vec![path.join(name)],
                    _ => vec![path],
                },
                Extent::Part if path.is_file() => vec![path],
                Extent::Part => {
                    extent = Extent::Part;
                    vec![path]
                }
                Extent::Found(filter) => self.found(&path, filter),
                Extent::Gathered(sources) => {
                    for Target { path: source, .. } in self.expand(sources)? {
                        let (source, extent) = (Some(source), Extent::WholeOrInside);
                        let one = Target {
                            path: path.clone(),
                            is_glob: false,
                            source,
                            extent,
                            ..*target
                        };
                        expanded.extend(self.expand(&one)?);
                    }
                    continue;
                }
                Extent::Uncommitted => uncommitted(&real_path(&path))?,
                Extent::UncommittedInRepository => match git::root(&real_path(&path)) {
                    Some(work_tree) => uncommitted(work_tree)?,
                    None => Vec::new(),
                },
                &Extent::Untracked { unignored, ignored, folders } => {
                    untracked(&real_path(&path), unignored, ignored, folders)?
                }
                Extent::Patched { patch, strip } => patched(&path, patch, *strip)?,
            };
            expanded.extend(paths.into_iter().map(|path| Target {
                path,
                is_glob: false,
                follows_link: false,
                access: target.access,
                extent: extent.clone(),
                source: source.clone(),
            }));
        }
        Ok(expanded)
    }

    /// Whether the limit was reached, so that some files are missing from an answer.
    pub fn was_cut_short(&self) -> bool {
        self.entries_left == 0
    }

    fn may_go_on(&mut self) -> bool {
        self.entries_left =
            if Instant::now() < self.deadline { self.entries_left.saturating_sub(1) } else { 0 };
        !self.was_cut_short()
    }

    /// Each path with its source. What `cp *.js lib` writes is not there yet, so its sources are listed.
    fn without_patterns(&mut self, target: &Target) -> Vec<(PathBuf, Option<PathBuf>)> {
        if !target.is_glob {
            return vec![(target.path.clone(), target.source.clone())];
        }
        let mut expand = |pattern| glob::expand(pattern, &mut || self.may_go_on()).into_iter();
        match &target.source {
            Some(source)
                if target.access == Access::Write
                    && source.file_name() == target.path.file_name() =>
            {
                let arrival = |source: PathBuf| {
                    Some((target.path.with_file_name(source.file_name()?), Some(source)))
                };
                expand(source).filter_map(arrival).collect()
            }
            // A compressor's results differ from their sources by an ending.
            Some(source) if source.parent() == target.path.parent() => {
                let endings =
                    [source, &target.path].map(|path| path.to_string_lossy().into_owned());
                let pairs = endings[0].bytes().zip(endings[1].bytes());
                let shared = pairs.take_while(|(old, new)| old == new).count();
                let [old, new] =
                    endings.each_ref().map(|path| path.get(shared..).unwrap_or_default());
                let result = |source: PathBuf| {
                    Some((
                        format!("{}{new}", source.to_str()?.strip_suffix(old)?).into(),
                        Some(source),
                    ))
                };
                expand(source).filter_map(result).collect()
            }
            source => expand(&target.path).map(|path| (path, source.clone())).collect(),
        }
    }

    fn entries(&mut self, folder: &Path) -> Vec<PathBuf> {
        // The command cannot reach what this user cannot list.
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.take_while(|_| self.may_go_on()).map(|entry| entry.path()).collect()
    }

    fn found(&mut self, start: &Path, filter: &FindFilter) -> Vec<PathBuf> {
        let (mut found, mut pending) = (Vec::new(), vec![(start.to_owned(), 0)]);
        while let Some((path, depth)) = pending.pop() {
            let Ok(mut kind) = path.symlink_metadata().map(|it| it.file_type()) else { continue };
            let leads_back =
                || path.ancestors().skip(1).any(|it| real_path(it) == real_path(&path));
            if filter.follows_links && kind.is_symlink() && !leads_back() {
                kind = path.metadata().map_or(kind, |it| it.file_type());
            }
            let below = path.strip_prefix(start).unwrap_or(&path);
            let visit = (depth >= filter.min_depth).then(|| filter.visit(&path, below, kind));
            let visit = visit.unwrap_or_default();
            if kind.is_dir() && depth < filter.max_depth && !visit.is_pruned {
                pending.extend(self.entries(&path).into_iter().map(|entry| (entry, depth + 1)));
            }
            found.extend(visit.is_picked.then_some(path));
        }
        found
    }
}

fn untracked(start: &Path, unignored: bool, ignored: bool, folders: bool) -> Result<Vec<PathBuf>> {
    let Some(work_tree) = git::root(start) else { return Ok(Vec::new()) };
    let repositories = Repositories::default();
    let mut found = Vec::new();
    for (path, status) in git::status_without_filters(work_tree)? {
        let is_wanted = match status {
            Status::Untracked => unignored,
            Status::Ignored => ignored,
            Status::Staged | Status::Unstaged => false,
        };
        // Git leaves other repositories alone.
        if !is_wanted || !path.starts_with(start) || path.join(DOT_GIT).exists() {
            continue;
        }
        let parent = path.parent().unwrap_or(start);
        if folders || (!path.is_dir() && (parent == start || repositories.tracks(parent)?)) {
            found.push(path);
        }
    }
    Ok(found)
}

/// Git expands a pattern in a path itself, and there `*` matches a `/` too.
fn uncommitted(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(work_tree) = git::root(path) else { return Ok(Vec::new()) };
    let text = path.to_string_lossy();
    let pattern = text.contains('*').then(|| NamePattern::new(&text, false));
    let mut files = git::status_without_filters(work_tree)?;
    files.retain(|file, status| {
        let is_meant =
            file.starts_with(path) || pattern.as_ref().is_some_and(|it| it.matches(file));
        is_meant && matches!(status, Status::Staged | Status::Unstaged)
    });
    Ok(files.into_keys().collect())
}

/// The files that a patch names. One that an earlier command of the line has yet to write names none.
fn patched(folder: &Path, patch: &Path, strip: usize) -> Result<Vec<PathBuf>> {
    let mut text = Vec::new();
    if patch.is_file() {
        sys::open_unfollowed(&real_path(patch))?.take(MAX_PATCH_BYTES).read_to_end(&mut text)?;
    }
    let lines: Vec<&[u8]> = text.lines().collect();
    let mut names = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        // A removed line may start with `-- ` too, but no hunk starts two lines after it.
        let starts = |offset: usize, start: &str| {
            lines.get(at + offset).is_some_and(|it| it.starts_with_str(start))
        };
        if starts(0, "--- ") && starts(1, "+++ ") && starts(2, "@@") {
            let is_removal = starts(1, "+++ /dev/null");
            names.push((&lines[at + usize::from(!is_removal)][4..], strip));
        } else if let Some(name) =
            line.strip_prefix(b"rename from ").or(line.strip_prefix(b"rename to "))
        {
            names.push((name, strip.saturating_sub(1)));
        }
    }
    let file = |(name, strip): (&[u8], usize)| {
        let name = name.split_str("\t").next()?.trim_with(|c| c == '"');
        let rest = name.splitn_str(strip.saturating_add(1), "/").last()?;
        Some(folder.join(ProjectPath::new(rest).to_path()))
    };
    Ok(names.into_iter().filter_map(file).collect())
}
