//! What a command is about to remove or overwrite is saved first, where no scan has a copy of it.
//!
//! `survey` finds those files. They are *held*: copied as they are, by a reflink where the disk has
//! them, into a folder of the call's own. Only those that the call then really changes move on to
//! the copies, so a call that is declined or harmless leaves nothing behind.

mod survey;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use notary_core::debug;
use notary_core::error::Result;
use notary_core::git::{self, DOT_GIT, Repositories};
use notary_core::store::shared::changes::{ContentHash, FileState, FolderChange, Unknown};
use notary_core::sys::{self, EntryKind, Stat};
use notary_core::workspace::ProjectPath;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::survey::{Survey, Threat, is_remade, is_scratch};
use self::survey::{ThreatenedFile, is_in_git_folder};
use super::scan::{self, Difference};
use crate::context::ProjectContext;
use crate::copies::LARGEST_FILE;
use crate::copies::disk::{self, Snapshot};

/// The most that is held for one call, and the time after which no further file is begun.
const BUDGET_BYTES: u64 = LARGEST_FILE;
const BUDGET_TIME: Duration = Duration::from_secs(5);
const LIST: &str = "list.json";

/// What is held for one call.
#[derive(Default, Serialize, Deserialize)]
pub struct Held {
    #[serde(skip)]
    folder: PathBuf,
    files: Vec<HeldFile>,
    /// The threatened folders that no scan looks into, each with its mode.
    folders: Vec<(ProjectPath, u32)>,
    /// The paths beyond the scans at which the command is to make something new.
    unborn: Vec<ProjectPath>,
}

#[derive(Serialize, Deserialize)]
struct HeldFile {
    file: ThreatenedFile,
    /// The name of its bytes in the call's folder, or why they are not there.
    copy: Result<usize, Unknown>,
    /// It had changed just before, so a further change may not show in its stat.
    is_racy: bool,
}

/// What became of the held files.
#[derive(Default)]
pub struct Settlement {
    /// Each with whether it lies beyond the scans.
    pub files: Vec<(Difference, bool)>,
    pub folders: Vec<FolderChange>,
    /// The files that the command was sure to destroy, and that could not be saved.
    pub unsaved: Vec<ProjectPath>,
    /// The new paths in a repository that the call itself made, where its writes cannot be told
    /// from the checkout.
    pub unexamined: Vec<ProjectPath>,
}

impl Held {
    /// Saves what the budget allows: first what git cannot give back, and of that the smallest.
    pub fn save(survey: Survey<'_>, folder: PathBuf, context: &ProjectContext) -> Result<Self> {
        let (mut files, folders, unborn) = survey.into_parts();
        let mut held = Self { folder, files: Vec::new(), folders, unborn };
        if files.is_empty() && held.folders.is_empty() && held.unborn.is_empty() {
            return Ok(held);
        }
        sys::create_private_dir(&held.folder)?;
        files.sort_by_key(|file| (file.is_borrowed, file.stat.size));
        let mut budget = BUDGET_BYTES.min(context.settings.max_store_bytes);
        let now = scan::nanoseconds(Timestamp::now());
        for (index, file) in files.into_iter().enumerate() {
            let copy = if !context.settings.may_copy(&file.path) {
                Err(Unknown::Unseen)
            } else if let Some(rest) = budget.checked_sub(file.stat.size) {
                budget = rest;
                Ok(index)
            } else {
                Err(Unknown::TooLarge)
            };
            let is_racy = file.stat.changed > now - scan::clock_tick(file.stat.changed);
            held.files.push(HeldFile { file, copy, is_racy });
        }
        let deadline = Instant::now() + BUDGET_TIME;
        held.files.iter_mut().par_bridge().for_each(|HeldFile { file, copy, .. }| {
            let Ok(index) = *copy else { return };
            let (from, to) =
                (context.project.absolute(&file.path), held.folder.join(index.to_string()));
            if Instant::now() > deadline {
                *copy = Err(Unknown::Unseen);
            } else if copy_entry(&from, &file.stat, &to).is_err() {
                // Half a copy on a full disk would keep the list from being written.
                _ = sys::remove_if_present(&to);
                *copy = Err(Unknown::Unreadable);
            }
        });
        held.write_list()?;
        Ok(held)
    }

    /// A call for which nothing was held has no list.
    pub fn load(folder: PathBuf) -> Result<Self> {
        let list = sys::if_present(fs_err::read(folder.join(LIST)))?;
        let held = list.map(|json| serde_json::from_slice(&json)).transpose()?;
        Ok(Self { folder, ..held.unwrap_or_default() })
    }

    /// What the command is sure to destroy, and what neither Changes nor git could bring back.
    pub fn at_risk(&self, context: &ProjectContext) -> Vec<ProjectPath> {
        let repositories = Repositories::default();
        let loses_git = self.folders.iter().any(|(path, _)| is_in_git_folder(path));
        let is_in_git = |file: &ThreatenedFile| {
            let path = context.project.absolute(&file.path);
            !loses_git && matches!(repositories.unchanged_blob(&path, &file.stat), Ok(Some(_)))
        };
        let unsaved = self.files.iter().filter(|it| it.copy.is_err()).map(|it| &it.file);
        let at_risk = unsaved.filter(|file| file.is_doomed && !is_in_git(file));
        at_risk.map(|file| file.path.clone()).collect()
    }

    /// Holds the disk against the list, and moves what has changed to the copies. What has not
    /// changed stays held, for a call that goes on.
    pub fn settle(&mut self, context: &ProjectContext) -> Result<Settlement> {
        let mut settlement = Settlement::default();
        let differences: Vec<_> = self
            .files
            .par_iter()
            .map(|held| held.settle(&self.folder, context))
            .collect::<io::Result<_>>()?;
        for (held, difference) in std::mem::take(&mut self.files).into_iter().zip(differences) {
            let Some(difference) = difference else {
                self.files.push(held);
                continue;
            };
            if held.file.is_doomed && held.copy.is_err() {
                settlement.unsaved.push(held.file.path);
            }
            settlement.files.push((difference, !held.file.is_covered));
        }

        // A repository that was replaced went whole, though the new one has the same folders.
        let lost_repositories: Vec<_> = (settlement.files.iter().map(|(it, _)| &it.path))
            .filter(|path| path.name() == b"HEAD")
            .filter_map(|head| head.ancestors().next().filter(|it| it.name() == DOT_GIT.as_bytes()))
            .collect();
        let gone = self.folders.extract_if(.., |(path, _)| {
            !context.project.absolute(path).is_dir()
                || lost_repositories.iter().any(|it| path.is_within(it))
        });
        settlement.folders.extend(gone.map(|(path, mode)| FolderChange::Deleted { path, mode }));

        let deadline = Instant::now() + BUDGET_TIME;
        let is_born = |path: &mut ProjectPath| sys::stat(&context.project.absolute(path)).is_ok();
        for path in self.unborn.extract_if(.., is_born) {
            list_newborn(path, &mut settlement, deadline, context)?;
        }
        Ok(settlement)
    }

    pub fn write_list(&self) -> Result<()> {
        if self.folder.exists() {
            sys::write_atomically(&self.folder.join(LIST), &serde_json::to_vec(self)?)?;
        }
        Ok(())
    }
}

impl HeldFile {
    fn settle(&self, folder: &Path, context: &ProjectContext) -> io::Result<Option<Difference>> {
        let ThreatenedFile { path, stat: earlier, .. } = &self.file;
        let absolute = context.project.absolute(path);
        let stat = match sys::stat(&absolute) {
            Ok(stat) => Some(stat).filter(|stat| stat.kind != EntryKind::Folder),
            Err(error) if disk::is_gone(&error) => None,
            Err(_) => return Ok(None),
        };
        // Git goes on writing to a repository that stands, and only its loss is of interest.
        let is_gits = is_in_git_folder(path);
        let is_untouched = match (stat, self.copy) {
            (None, _) => false,
            (Some(stat), Ok(_)) if !is_gits => stat == *earlier && !self.is_racy,
            (Some(stat), _) => Stat { changed: 0, ..stat } == Stat { changed: 0, ..*earlier },
        };
        if is_untouched {
            return Ok(None);
        }
        let stat = stat.filter(|_| !is_gits);
        let copy = self.copy.map(|index| folder.join(index.to_string()));
        if let (Ok(copy), Some(stat)) = (&copy, &stat)
            && (stat.kind, stat.size, stat.mode) == (earlier.kind, earlier.size, earlier.mode)
            && has_bytes_of(&absolute, stat, copy)
        {
            return Ok(None);
        }
        let before = match copy {
            Ok(_) if !context.settings.may_copy(path) => FileState::Unknown(Unknown::Unseen),
            Ok(copy) => save_whole(&copy, earlier, context),
            Err(why) => FileState::Unknown(why),
        };
        let after = match &stat {
            // A revert must be able to tell that the large file is still as the command left it.
            Some(stat) if before.is_known() && is_large(stat, context) => {
                save_whole(&absolute, stat, context)
            }
            Some(_) => copy_present(path, context)?,
            None => FileState::Absent,
        };
        Ok(Some(Difference { path: path.clone(), before, after, stat }))
    }
}

/// Lists a new file, or a new folder with all that is in it.
fn list_newborn(
    top: ProjectPath,
    settlement: &mut Settlement,
    deadline: Instant,
    context: &ProjectContext,
) -> io::Result<()> {
    let work_tree = git::root(&context.project.absolute(&top)).map(Path::to_owned);
    if work_tree.is_some_and(|it| git::is_linked_worktree(&it) && context.roots.at(&it).is_none()) {
        settlement.unexamined.push(top);
        return Ok(());
    }
    let mut pending = vec![top.clone()];
    while let Some(path) = pending.pop() {
        if Instant::now() > deadline {
            settlement.unexamined.push(top);
            break;
        }
        let absolute = context.project.absolute(&path);
        let Ok(stat) = sys::stat(&absolute) else { continue };
        match stat.kind {
            EntryKind::Special => {}
            EntryKind::Folder if path.name() == DOT_GIT.as_bytes() || is_remade(&path, context) => {
            }
            EntryKind::Folder => match survey::entries(&path, context) {
                Ok(entries) => {
                    pending.extend(entries);
                    settlement.folders.push(FolderChange::Created { path });
                }
                Err(_) => settlement.unexamined.push(path),
            },
            EntryKind::File | EntryKind::Link => {
                let (before, after) = (FileState::Absent, copy_present(&path, context)?);
                settlement.files.push((Difference { path, before, after, stat: Some(stat) }, true));
            }
        }
    }
    Ok(())
}

/// Saves a file of any size, whose kind, size and mode are to be those of `stat`. If that fails, the
/// step is still logged, and names the file among those that have no copy.
fn save_whole(file: &Path, stat: &Stat, context: &ProjectContext) -> FileState {
    if stat.size > LARGEST_FILE {
        return FileState::Unknown(Unknown::TooLarge);
    }
    match context.copies.save_file(file) {
        // A power cut can leave a held file empty.
        Ok((_, 0)) if stat.size > 0 => FileState::Unknown(Unknown::Unreadable),
        Ok((hash, _)) if stat.kind == EntryKind::Link => FileState::Link { hash },
        Ok((hash, size)) if size >= stat.size => FileState::File { hash, size, mode: stat.mode },
        saved => {
            debug!("{} could not be saved whole: {saved:?}", file.display());
            FileState::Unknown(Unknown::Unreadable)
        }
    }
}

fn copy_present(path: &ProjectPath, context: &ProjectContext) -> io::Result<FileState> {
    let snapshot = context.snapshot(path);
    if let Some(hash) = snapshot.state.hash().filter(|_| context.settings.may_copy(path)) {
        context.copies.save(hash, &snapshot.bytes)?;
    }
    Ok(snapshot.state)
}

fn is_large(stat: &Stat, context: &ProjectContext) -> bool {
    stat.kind == EntryKind::File && stat.size > context.settings.max_file_bytes
}

/// A link is held as a file with the path that it points to.
fn copy_entry(from: &Path, stat: &Stat, to: &Path) -> io::Result<()> {
    if stat.kind == EntryKind::Link {
        return sys::write_atomically(to, &Snapshot::of(from, stat, LARGEST_FILE).bytes);
    }
    fs_err::copy(from, to)?;
    sys::set_mode(to, 0o600)
}

/// A file that cannot be read is not known to be the same.
fn has_bytes_of(file: &Path, stat: &Stat, copy: &Path) -> bool {
    let hash = |path: &Path| {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(sys::open_unfollowed(path).ok()?).ok()?;
        Some(ContentHash(hasher.finalize().into()))
    };
    let present = match stat.kind {
        EntryKind::File => hash(file),
        _ => Snapshot::of(file, stat, LARGEST_FILE).state.hash(),
    };
    present.is_some() && present == hash(copy)
}
