//! The walk stats every covered entry and finds the files that need reading. It opens no file.

mod listing;

use std::collections::BTreeMap;
use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use bstr::ByteSlice;
use notary_core::error::Error;
use notary_core::git::{self, DOT_GIT, Repositories};
use notary_core::store::shared::changes::{FolderChange, GapKind, Unknown};
use notary_core::sys::{self, EntryKind, Stat, TEMPORARY_PREFIX};
use notary_core::workspace::ProjectPath;
use rayon::prelude::*;

use super::findings::{Earlier, Findings, StaleFile};
use super::manifest::{Content, CopyStatus, FileEntry, FolderEntry, Listing, Name, Reach};
use super::{MAX_FILES, OverLimit, SECOND, ScannedRoot};
use crate::context::ProjectContext;
use crate::copies::disk;

pub(super) struct Walk<'a> {
    pub context: &'a ProjectContext,
    pub root: &'a ScannedRoot,
    pub repositories: &'a Repositories,
    /// The client's config folder and the store, where they lie in the project.
    pub excluded: Vec<ProjectPath>,
    /// Whether git may track other files than it did at the last scan.
    pub index_moved: bool,
    /// The folders of which git could not say what it tracks in them, and why.
    pub unanswered: Mutex<BTreeMap<ProjectPath, Error>>,
    /// Nanoseconds since 1970.
    pub started: i64,
    pub deadline: Instant,
    pub files_seen: AtomicUsize,
}

/// What the folder around it knows about a folder.
#[derive(Clone, Copy, Default)]
pub(super) struct Descent {
    pub depth: usize,
    pub is_tracked_only: bool,
    was_uncovered: bool,
}

pub(super) type Entries = Vec<(Name, Stat)>;

impl Walk<'_> {
    pub fn run<'m>(&self, root: &'m mut FolderEntry) -> Result<Findings<'m>, OverLimit> {
        let path = &self.root.path;
        let (earlier, stat) = (root.stat, sys::stat(&self.context.project.absolute(path)).ok());
        let mut findings = self.visit(root, path, stat, Descent::default())?;
        if let (Some(Stat { mode, .. }), None) = (earlier, stat)
            && !path.as_bytes().is_empty()
        {
            findings.folders.push(FolderChange::Deleted { path: path.clone(), mode });
        }
        Ok(findings)
    }

    fn visit<'m>(
        &self,
        folder: &'m mut FolderEntry,
        path: &ProjectPath,
        stat: Option<Stat>,
        mut descent: Descent,
    ) -> Result<Findings<'m>, OverLimit> {
        if let Some(subfolders) = self.if_untouched(folder, path, stat)? {
            return self.descend(&mut folder.folders, subfolders, path, |_| Descent {
                depth: descent.depth + 1,
                ..descent
            });
        }
        let mut findings = Findings::default();
        if descent.depth > 0 && self.stands_apart(path) {
            findings.folders_moved = folder.reach != Reach::Apart;
            let name = mem::take(&mut folder.name);
            *folder = FolderEntry { name, reach: Reach::Apart, ..FolderEntry::default() };
            return Ok(findings);
        }
        if folder.reach == Reach::Apart {
            (folder.reach, descent.was_uncovered) = (Reach::All, true);
        }
        let (is_new, has_moved) = (folder.stat.is_none(), folder.stat != stat);
        let earlier = (folder.listing, folder.reach.clone());
        let listed = self.entries(folder, path, stat, descent);
        if is_new && descent.depth > 0 && !descent.was_uncovered && folder.reach == Reach::All {
            findings.folders.push(FolderChange::Created { path: path.clone() });
        }
        if let Some((before, after)) = folder.stat.zip(stat).map(|(was, is)| (was.mode, is.mode))
            && before != after
            && descent.depth > 0
        {
            findings.folders.push(FolderChange::ModeChanged { path: path.clone(), before, after });
        }
        folder.stat = stat;
        findings.folders_moved = has_moved || folder.reach != earlier.1;
        let mut entries = match listed {
            Ok(entries) => entries,
            Err(error) if disk::is_gone(&error) => Vec::new(),
            Err(error) => {
                folder.listing = Listing::Failed;
                let sentence = format!("The folder {path} was not scanned: {error}.");
                findings.unseen.extend(has_moved.then_some((GapKind::NotScanned, sentence)));
                return Ok(findings);
            }
        };
        self.count(entries.len())?;

        let had_git =
            mem::replace(&mut folder.has_git, entries.iter().any(|(name, _)| name.0 == DOT_GIT));
        if had_git && !folder.has_git {
            findings.uncovered_losses.push(path.join(DOT_GIT.as_bytes()));
        }
        entries.retain(|(name, stat)| self.is_covered(path, name, stat));
        let (folders, files): (Entries, Entries) =
            entries.into_iter().partition(|(_, stat)| stat.kind == EntryKind::Folder);

        if earlier.0 == Listing::Failed {
            descent.was_uncovered = true;
            let sentence = format!(
                "The folder {path} could not be read before, so not all changes in it show."
            );
            findings.unseen.push((GapKind::NotScanned, sentence));
        }
        let was_uncovered = |name: &Name| {
            descent.was_uncovered
                || matches!(&earlier.1, Reach::Only(names) if names.binary_search(name).is_err())
        };
        self.update_files(folder.files.get_mut(), files, path, &was_uncovered, &mut findings);
        for child in
            reconcile(&mut folder.folders, &folders, |child| &child.name, FolderEntry::named)
        {
            findings.bury(child, path);
        }

        let is_tracked_only = folder.reach != Reach::All;
        let descent_to = |name: &Name| Descent {
            depth: descent.depth + 1,
            is_tracked_only,
            was_uncovered: was_uncovered(name),
        };
        let stats = folders.into_iter().map(|(_, stat)| stat).collect();
        Ok(findings.and(self.descend(&mut folder.folders, stats, path, descent_to)?))
    }

    /// Whether a folder is another root's, or a worktree that becomes a root once Claude writes in it.
    fn stands_apart(&self, path: &ProjectPath) -> bool {
        let folder = self.context.project.absolute(path);
        self.root.inner.contains(&ProjectPath::from_path(&folder))
            || git::is_linked_worktree(&folder)
    }

    fn descend<'m>(
        &self,
        folders: &'m mut [FolderEntry],
        stats: Vec<Stat>,
        parent: &ProjectPath,
        descent_to: impl Fn(&Name) -> Descent + Sync,
    ) -> Result<Findings<'m>, OverLimit> {
        let visits = folders.par_iter_mut().zip(stats).map(|(folder, stat)| {
            let (path, descent) = (parent.join(&folder.name.0), descent_to(&folder.name));
            self.visit(folder, &path, Some(stat), descent)
        });
        visits.try_reduce(Findings::default, |a, b| Ok(a.and(b)))
    }

    /// The usual case, which allocates next to nothing: no file directly in the folder has changed.
    /// Returns its subfolders' stats.
    fn if_untouched(
        &self,
        folder: &FolderEntry,
        path: &ProjectPath,
        stat: Option<Stat>,
    ) -> Result<Option<Vec<Stat>>, OverLimit> {
        let check = || {
            let is_settled = folder.listing == Listing::Settled
                && folder.stat == stat
                && folder.reach == Reach::All;
            let files = is_settled.then(|| folder.files.peek())??;
            let handle = sys::Folder::open(&self.context.project.absolute(path)).ok()?;
            let stat_of = |name: &[u8]| handle.stat(&name.to_os_str_lossy()).ok();
            let is_same = |file: &FileEntry<&[u8]>| {
                !file.is_racy
                    && stat_of(file.name) == Some(file.stat)
                    && !self.is_worth_another_try(path, file.name, file)
            };
            let subfolders = folder
                .folders
                .iter()
                .map(|it| stat_of(&it.name.0).filter(|it| it.kind == EntryKind::Folder));
            Some((
                files.len(),
                files.iter().all(is_same).then(|| subfolders.collect::<Option<Vec<_>>>())??,
            ))
        };
        check()
            .map(|(files, subfolders)| self.count(files + subfolders.len()).map(|()| subfolders))
            .transpose()
    }

    fn update_files<'m>(
        &self,
        files: &'m mut Vec<FileEntry>,
        found: Entries,
        folder: &ProjectPath,
        was_uncovered: &impl Fn(&Name) -> bool,
        findings: &mut Findings<'m>,
    ) {
        let known: Option<Vec<Name>> =
            (!files.iter().map(|file| &file.name).eq(found.iter().map(|(name, _)| name)))
                .then(|| files.iter().map(|file| file.name.clone()).collect());
        let gone = reconcile(files, &found, |file| &file.name, FileEntry::unread);
        findings.gone.extend(gone.into_iter().map(|file| (folder.join(&file.name.0), file)));

        for (file, (name, stat)) in files.iter_mut().zip(found) {
            let earlier = if known.as_ref().is_some_and(|known| known.binary_search(&name).is_err())
            {
                if was_uncovered(&name) { Earlier::Uncovered } else { Earlier::Absent }
            } else if file.stat != stat
                || file.is_racy
                || self.is_worth_another_try(folder, &name.0, file)
            {
                Earlier::Was(file.clone())
            } else {
                continue;
            };
            (file.stat, file.is_racy) = (stat, self.is_racy(&stat));
            findings.stale.push(StaleFile { path: folder.join(&name.0), file, earlier });
        }
    }

    /// Whether a file that was not copied could be now.
    fn is_worth_another_try<N>(
        &self,
        folder: &ProjectPath,
        name: &[u8],
        file: &FileEntry<N>,
    ) -> bool {
        match file.content {
            Content::Unknown(Unknown::Unseen) => true,
            Content::Unknown(Unknown::TooLarge) => {
                file.stat.size <= self.context.settings.max_file_bytes
            }
            Content::Known { copy: CopyStatus::Forbidden, .. } => {
                self.context.settings.may_copy(&folder.join(name))
            }
            _ => false,
        }
    }

    fn is_covered(&self, folder: &ProjectPath, name: &Name, stat: &Stat) -> bool {
        match stat.kind {
            EntryKind::Special => false,
            _ if name.0 == DOT_GIT || name.0.starts_with(TEMPORARY_PREFIX.as_bytes()) => false,
            EntryKind::Folder => {
                self.excluded.is_empty() || !self.excluded.contains(&folder.join(&name.0))
            }
            EntryKind::File | EntryKind::Link => true,
        }
    }

    pub fn is_racy(&self, stat: &Stat) -> bool {
        let tick = super::clock_tick(stat.changed);
        // A time far in the future comes from another clock, and would be read again for ever.
        (self.started - tick..self.started + 600 * SECOND).contains(&stat.changed)
    }

    fn count(&self, entries: usize) -> Result<(), OverLimit> {
        if self.files_seen.fetch_add(entries, Ordering::Relaxed) + entries > MAX_FILES {
            Err(OverLimit::Files)
        } else if Instant::now() > self.deadline {
            Err(OverLimit::Time)
        } else {
            Ok(())
        }
    }
}

/// Makes `known` match `found` name for name, and returns those that are no longer there.
fn reconcile<T>(
    known: &mut Vec<T>,
    found: &Entries,
    name_of: fn(&T) -> &Name,
    new: fn(&Name, &Stat) -> T,
) -> Vec<T> {
    if known.iter().map(name_of).eq(found.iter().map(|(name, _)| name)) {
        return Vec::new();
    }
    let mut earlier = mem::take(known).into_iter().peekable();
    let mut gone = Vec::new();
    for (name, stat) in found {
        gone.extend(std::iter::from_fn(|| earlier.next_if(|item| name_of(item) < name)));
        known
            .push(earlier.next_if(|item| name_of(item) == name).unwrap_or_else(|| new(name, stat)));
    }
    gone.extend(earlier);
    gone
}
