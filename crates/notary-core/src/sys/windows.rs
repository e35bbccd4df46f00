//! Windows. The only permission bit is read-only, and the store takes its privacy from the profile.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use super::{EntryKind, Stat};

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        match stat(path)?.kind {
            EntryKind::Folder => Ok(Self(path.to_owned())),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        stat(&self.0.join(name))
    }
}

pub fn stat(path: &Path) -> io::Result<Stat> {
    /// Windows counts 100 ns ticks from 1601.
    const TICKS_TO_1970: i64 = 116_444_736_000_000_000;

    let metadata = std::fs::symlink_metadata(path)?;
    let modified = (metadata.last_write_time().cast_signed() - TICKS_TO_1970).saturating_mul(100);
    let kind = if metadata.is_symlink() {
        EntryKind::Link
    } else if metadata.is_dir() {
        EntryKind::Folder
    } else {
        EntryKind::File
    };
    Ok(Stat {
        kind,
        mode: if metadata.permissions().readonly() { 0o444 } else { 0o644 },
        size: metadata.len(),
        // Stable Rust gives neither a file index nor a change time.
        inode: metadata.creation_time(),
        modified,
        changed: modified,
    })
}

pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs_err::create_dir_all(path)
}

pub fn private_file() -> fs_err::OpenOptions {
    fs_err::OpenOptions::new()
}

pub fn user_id() -> u32 {
    0
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs_err::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs_err::set_permissions(path, permissions)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() {
        fs_err::os::windows::fs::symlink_dir(target, link)
    } else {
        fs_err::os::windows::fs::symlink_file(target, link)
    }
}

/// Stable Rust does not tell how many names a file has, so each counts as having one.
pub fn link_count(path: &Path) -> io::Result<u64> {
    fs_err::symlink_metadata(path).map(|_| 1)
}

/// A new file takes its access rights from its folder, so nothing here deals with owners.
pub fn is_someone_elses(_: &Path) -> bool {
    false
}

pub fn copy_owner_and_attributes(_from: &Path, _to: &Path) -> io::Result<()> {
    Ok(())
}

pub fn give_to_folders_owner(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether another process has the file open, and so keeps this one from having it alone.
pub fn is_open_elsewhere(path: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARING_VIOLATION: i32 = 32;
    let alone = File::options().read(true).share_mode(0).open(path);
    alone.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

pub fn kill_group(leader: &Child) -> io::Result<()> {
    Command::new("taskkill").args(["/T", "/F", "/PID", &leader.id().to_string()]).output().map(drop)
}

pub(super) fn detach(command: &mut Command) -> &mut Command {
    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP)
}
