//! A scan finds what changed on the disk since a manifest was made. It does not say who wrote.

pub mod baseline;
mod coverage;
mod findings;
mod manifest;
mod read;
mod roots;
mod walk;

use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use notary_core::client;
use notary_core::git::{IndexStamp, Repositories};
use notary_core::store::shared::changes::{FileState, FolderChange, GapKind};
use notary_core::sys::Stat;
use notary_core::workspace::ProjectPath;

use self::findings::{Findings, StaleFile};
use self::manifest::{Content, CopyStatus, FileEntry};
pub use self::manifest::{Keeping, Manifest};
pub use self::roots::{ScannedRoot, View};
use self::walk::Walk;
use crate::context::ProjectContext;
use crate::record::ChangeKind;

pub const MAX_FILES: usize = 500_000;
const MAX_DEPTH: usize = 100;
/// The most that one scan copies.
const COPY_BUDGET_MB: u64 = 200;
/// The time for a scan that a call waits on.
pub const HOOK_TIME: Duration = Duration::from_secs(10);
/// With fewer files than this to read again at each scan, a new manifest would cost more.
const REREADS_WORTH_A_MANIFEST: usize = 32;

/// In nanoseconds, as `Stat` has its times.
const SECOND: i64 = 1_000_000_000;

#[derive(Debug, Default)]
pub struct Scan {
    /// Sorted by path.
    pub files: Vec<Difference>,
    pub folders: Vec<FolderChange>,
    pub unseen: Vec<(GapKind, String)>,
    /// The folders that are gone, and that no scan had looked into.
    pub uncovered_losses: Vec<ProjectPath>,
    /// Whether some files were not copied for want of budget.
    pub is_over_budget: bool,
    /// Whether the updated manifest is worth saving.
    pub is_news: bool,
}

#[derive(Debug)]
pub struct Difference {
    pub path: ProjectPath,
    pub before: FileState,
    pub after: FileState,
    /// The file as it is now, if it is still there.
    pub stat: Option<Stat>,
}

impl Difference {
    pub fn kind(&self) -> ChangeKind {
        ChangeKind::of(self.before, self.after)
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum OverLimit {
    #[error("the project has over {MAX_FILES} files")]
    Files,
    #[error("the scan ran out of time")]
    Time,
}

/// Brings a root's manifest up to date, and copies what is new. After `OverLimit`, it is only half
/// so. The scan names files as records do.
pub fn scan(
    manifest: &mut Manifest,
    root: &ScannedRoot,
    context: &ProjectContext,
    time: Duration,
) -> io::Result<Result<Scan, OverLimit>> {
    let deadline = Instant::now() + time;
    let repositories = Repositories::default();
    let index = IndexStamp::now(&context.project.absolute(&root.path)).ok();
    let own_folders =
        [client::env::client_config(), notary_core::store::home()].into_iter().flatten();
    let walk = Walk {
        context,
        root,
        repositories: &repositories,
        excluded: own_folders
            .map(|folder| context.project.locate(&folder))
            .filter(|path| path.is_within(&root.path))
            .collect(),
        index_moved: index.is_none() || index != manifest.index,
        unanswered: Mutex::default(),
        started: nanoseconds(Timestamp::now()),
        deadline,
        files_seen: AtomicUsize::new(0),
    };
    let mut findings = match walk.run(&mut manifest.root) {
        Ok(findings) => findings,
        Err(limit) => return Ok(Err(limit)),
    };
    let unanswered = walk.unanswered.into_inner().unwrap_or_else(PoisonError::into_inner);
    manifest.index = index.filter(|_| unanswered.is_empty());
    let gap = coverage::unanswered_gap(&unanswered);
    findings.unseen.extend(gap.map(|sentence| (GapKind::NotScanned, sentence)));
    read::read_all(&mut findings.stale, context, &repositories, deadline)?;

    let is_news = findings.folders_moved
        || (walk.index_moved && repositories.were_consulted())
        || !findings.gone.is_empty()
        || findings.stale.len() >= REREADS_WORTH_A_MANIFEST
        || findings.stale.iter().any(StaleFile::is_news);
    let mut files = Vec::new();
    let changed = findings
        .stale
        .iter()
        .filter_map(|stale| Some((&stale.path, stale.changed_from()?, Some(&*stale.file))));
    for (path, before, after) in
        changed.chain(findings.gone.iter().map(|(path, file)| (path, Some(file), None)))
    {
        before.into_iter().try_for_each(|file| read::secure(path, file, context, &repositories))?;
        let state = |file: Option<&FileEntry>| file.map_or(FileState::Absent, FileEntry::state);
        let stat = after.map(|file| file.stat);
        let [before, after] = [before, after].map(|file| without_placeholder(path, state(file)));
        if before != FileState::Absent || after != FileState::Absent {
            files.push(Difference { path: path.clone(), before, after, stat });
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let is_over_budget = findings.stale.iter().any(|stale| {
        matches!(stale.file.content, Content::Known { copy: CopyStatus::OverBudget, .. })
    });
    let Findings { folders, unseen, uncovered_losses, .. } = findings;
    Ok(Ok(Scan { files, folders, unseen, uncovered_losses, is_over_budget, is_news }))
}

/// Where the sandbox holds a place, the project has no file.
pub fn without_placeholder(path: &ProjectPath, state: FileState) -> FileState {
    match state {
        FileState::File { size, mode, .. } if client::sandbox::is_placeholder(path, size, mode) => {
            FileState::Absent
        }
        _ => state,
    }
}

impl Scan {
    /// Adds what the scan of another root found.
    pub fn extend(&mut self, other: Self) {
        self.files.extend(other.files);
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.folders.extend(other.folders);
        self.unseen.extend(other.unseen);
        self.uncovered_losses.extend(other.uncovered_losses);
    }
}

/// A time as `Stat` has it.
pub fn nanoseconds(time: Timestamp) -> i64 {
    i64::try_from(time.as_nanosecond()).unwrap_or(i64::MAX)
}

/// How far the clock that gave a file this time may lag. A time with no fraction comes from a file
/// system that counts in whole seconds, or in two.
pub fn clock_tick(file_time: i64) -> i64 {
    if file_time % SECOND == 0 { 2 * SECOND } else { SECOND / 50 }
}

#[cfg(test)]
mod tests {
    use notary_core::store::options::Options;
    use notary_core::workspace::{Project, Roots};

    use super::*;
    use crate::context::ProjectFolder;
    use crate::copies::Copies;
    use crate::settings::Settings;

    #[test]
    fn a_scan_that_is_out_of_time_says_so_and_reports_no_files() {
        let [project, store] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs_err::write(project.path().join("a.txt"), "a").unwrap();
        let context = ProjectContext {
            project: Project::at(project.path()),
            roots: Roots::new(Project::at(project.path())),
            settings: Settings::new(&Options::default()),
            copies: Copies::at(store.path().join("copies")),
            folder: ProjectFolder(store.path().join("project")),
        };
        let scan_within =
            |time| scan(&mut Manifest::default(), &ScannedRoot::default(), &context, time).unwrap();
        assert!(matches!(scan_within(Duration::ZERO), Err(OverLimit::Time)));
        assert_eq!(scan_within(Duration::from_secs(3600)).unwrap().files.len(), 1);
    }
}
