//! The only code that writes to a project. Each file changes in one step, and is read back.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::sys::{self, EntryKind, TEMPORARY_PREFIX};
use notary_core::workspace::{Project, ProjectPath};

use super::folders::{self, OWNER_MAY_WRITE};
use super::write_target::WriteTarget;
use crate::context::ProjectContext;
use crate::record::FolderMove;

const CHECK_THE_DISK: &str = "Run `changes verify`, and check the disk.";

/// Makes the changes, and skips what is done already. `on_moved` hears of each file that is in
/// neither of its two states.
///
/// Files are written before any is removed, so that a renamed file has a name at every moment. Only
/// what has a file or a folder in its way waits for the removals.
pub(super) fn apply(
    changes: &[Change],
    folders: &[FolderMove],
    context: &ProjectContext,
    on_moved: &mut dyn FnMut(&ProjectPath) -> Result<()>,
) -> Result<()> {
    let project = &context.project;
    let (removals, writes): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| change.after == FileState::Absent);
    let (free, obstructed): (Vec<_>, Vec<_>) =
        writes.into_iter().partition(|it| WriteTarget::obstacle_at(project, &it.path).is_none());
    let mut make =
        |change: &Change| if replace(change, context)? { Ok(()) } else { on_moved(&change.path) };

    for folder in folders {
        if let Some(mode) =
            folders::mode_of(project, &folder.path).filter(|mode| mode & OWNER_MAY_WRITE == 0)
        {
            sys::set_mode(&project.absolute(&folder.path), mode | OWNER_MAY_WRITE)?;
        }
    }
    make_folders(folders, project)?;
    free.into_iter().try_for_each(&mut make)?;
    removals.into_iter().try_for_each(&mut make)?;
    remove_folders(folders, project)?;
    make_folders(folders, project)?;
    obstructed.into_iter().try_for_each(&mut make)?;
    // Last, since a folder may be read-only.
    for folder in folders.iter().rev() {
        if let (Some(now), Some(mode)) = (folders::mode_of(project, &folder.path), folder.after)
            && now != mode
        {
            sys::set_mode(&project.absolute(&folder.path), mode)?;
        }
    }
    Ok(())
}

/// Removes what a write that failed or was killed may have left beside these files.
pub(super) fn remove_temporary_files(changes: &[Change], context: &ProjectContext) {
    for change in changes {
        let obstacle = WriteTarget::obstacle_at(&context.project, &change.path);
        if !matches!(obstacle, Some((_, EntryKind::Link))) {
            // A temporary file that could not be made cannot be removed either.
            let _ = fs_err::remove_file(temporary_beside(&context.project.absolute(&change.path)));
        }
    }
}

fn make_folders(folders: &[FolderMove], project: &Project) -> io::Result<()> {
    for folder in folders.iter().filter(|folder| folder.after.is_some()) {
        let target = WriteTarget::at(project, &folder.path);
        if target.obstacle.is_none() && target.found.state == FileState::Absent {
            let path = project.absolute(&folder.path);
            fs_err::create_dir_all(&path)?;
            sys::give_to_folders_owner(&path)?;
        }
    }
    Ok(())
}

/// A folder that is not empty stays.
fn remove_folders(folders: &[FolderMove], project: &Project) -> io::Result<()> {
    for folder in folders.iter().rev().filter(|folder| folder.after.is_none()) {
        if folders::mode_of(project, &folder.path).is_some()
            && let Err(error) = fs_err::remove_dir(project.absolute(&folder.path))
            && error.kind() != io::ErrorKind::DirectoryNotEmpty
        {
            return Err(error);
        }
    }
    Ok(())
}

/// Changes one file in one step, and reads it back. Returns false if it is not as expected.
fn replace(change: &Change, context: &ProjectContext) -> Result<bool> {
    let path = context.project.absolute(&change.path);
    let look = || WriteTarget::at(&context.project, &change.path);
    let target = look();
    if target.found.state == change.after {
        return Ok(true);
    }
    if target.found.state != change.before || target.obstacle.is_some() {
        return Ok(false);
    }
    if change.after == FileState::Absent {
        fs_err::remove_file(&path)?;
    } else {
        let bytes = context.copies.bytes_of(change.after).map_err(|why| {
            Error::new(format!("{} cannot be written: {why}", change.path)).hinted(CHECK_THE_DISK)
        })?;
        let temporary = temporary_beside(&path);
        write_new(&temporary, &bytes, change.after, &path)?;
        // Writing took time, in which the user's editor may have saved.
        if look().found.state != change.before {
            fs_err::remove_file(temporary)?;
            return Ok(false);
        }
        fs_err::rename(temporary, &path)?;
    }
    if look().found.state.hash() != change.after.hash() {
        let cause = format!("{} did not read back as it was written", change.path);
        return Err(Error::new(cause).hinted(CHECK_THE_DISK));
    }
    Ok(true)
}

/// Writes a file that is to take the place of `replaced`, with the owner and attributes of that one.
fn write_new(path: &Path, bytes: &[u8], state: FileState, replaced: &Path) -> io::Result<()> {
    sys::remove_if_present(path)?;
    // The project's own folder may have gone too.
    path.parent().into_iter().try_for_each(fs_err::create_dir_all)?;
    let FileState::File { mode, .. } = state else {
        sys::symlink(&bytes.to_path_lossy(), path)?;
        return sys::give_to_folders_owner(path);
    };
    let mut file = sys::private_file().write(true).create_new(true).open(path)?;
    file.write_all(bytes)?;
    // Or a power cut after the rename could leave an empty file.
    file.sync_data()?;
    match sys::if_present(sys::stat(replaced))? {
        Some(stat) if stat.kind == EntryKind::File => {
            sys::copy_owner_and_attributes(replaced, path)?;
        }
        _ => sys::give_to_folders_owner(path)?,
    }
    // Last, since a change of owner clears the set-user-ID bit.
    sys::set_mode(path, mode)
}

/// The rewrite lock allows one rewrite at a time, so one name will do, and recovery can find it.
fn temporary_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!("{TEMPORARY_PREFIX}rewrite"))
}
