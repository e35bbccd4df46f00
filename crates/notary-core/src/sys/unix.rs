//! Linux and macOS.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::{EntryKind, Stat};

/// An open folder. A `stat` relative to it spares the kernel the walk down from the root.
pub struct Folder(OwnedFd);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(Self(rustix::fs::open(path, flags, Mode::empty())?))
    }

    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        Ok(convert(&rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
    }
}

pub fn stat(path: &Path) -> io::Result<Stat> {
    Ok(convert(&rustix::fs::statat(CWD, path, AtFlags::SYMLINK_NOFOLLOW)?))
}

/// Opens a file without following a link or waiting on a FIFO that has just taken its place.
pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("failed to create directory `{}`: {error}", path.display()),
        )
    })
}

/// Options under which a new file is the user's alone.
pub fn private_file() -> fs_err::OpenOptions {
    let mut options = fs_err::OpenOptions::new();
    options.mode(0o600);
    options
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, Permissions::from_mode(mode))
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, link)
}

pub fn user_id() -> u32 {
    rustix::process::getuid().as_raw()
}

/// How many names the file has.
pub fn link_count(path: &Path) -> io::Result<u64> {
    Ok(fs_err::symlink_metadata(path)?.nlink())
}

/// Whether a file in this one's place could not be given the same owner.
pub fn is_someone_elses(path: &Path) -> bool {
    let user = rustix::process::geteuid();
    !user.is_root() && path.symlink_metadata().is_ok_and(|it| it.uid() != user.as_raw())
}

/// Gives `to` the owner, group and extended attributes of `from`, as far as this user may.
pub fn copy_owner_and_attributes(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs_err::symlink_metadata(from)?;
    where_allowed(lchown(to, None, Some(metadata.gid())))?;
    for name in where_allowed(xattr::list(from))?.into_iter().flatten() {
        // The system takes this one away whenever a file's content changes.
        if name != "security.capability"
            && let Some(Some(value)) = where_allowed(xattr::get(from, &name))?
        {
            where_allowed(xattr::set(to, &name, &value))?;
        }
    }
    where_allowed(lchown(to, Some(metadata.uid()), None)).map(drop)
}

/// What root makes in a user's folder becomes that user's. What anyone else makes stays theirs.
pub fn give_to_folders_owner(path: &Path) -> io::Result<()> {
    if let Some(folder) = path.parent().filter(|_| rustix::process::geteuid().is_root()) {
        let folder = fs_err::metadata(folder)?;
        where_allowed(lchown(path, Some(folder.uid()), Some(folder.gid())))?;
    }
    Ok(())
}

/// `None` for what this user may not do, or this file system cannot.
fn where_allowed<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match result {
        Err(error) if matches!(error.kind(), PermissionDenied | Unsupported | InvalidInput) => {
            Ok(None)
        }
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOTSUP) => Ok(None),
        other => other.map(Some),
    }
}

/// Whether another process has a lock on the file or, as far as this user may see, has it open.
pub fn is_open_elsewhere(path: &Path) -> bool {
    use rustix::process::{FlockType, fcntl_getlk};
    let lock = |file| fcntl_getlk(file, &FlockType::WriteLock.into());
    if matches!(open_unfollowed(path).map(lock), Ok(Ok(Some(_)))) {
        return true;
    }
    if !cfg!(target_os = "linux") {
        let listing = Command::new("lsof").args(["-t", "--"]).arg(path).output();
        return listing.is_ok_and(|listing| !listing.stdout.is_empty());
    }
    // Processes end while they are listed, and those of other users cannot be looked into.
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let mut open = entries(Path::new("/proc")).flat_map(|it| entries(&it.path().join("fd")));
    open.any(|descriptor| descriptor.path().read_link().is_ok_and(|target| target == path))
}

pub fn kill_group(leader: &Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    Ok(kill_process_group(Pid::from_child(leader), Signal::KILL)?)
}

pub(super) fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

// The fields' widths and signs differ from one system to the next.
#[allow(
    clippy::useless_conversion,
    clippy::unnecessary_cast,
    clippy::cast_possible_wrap,
    clippy::cast_sign_loss
)]
fn convert(stat: &rustix::fs::Stat) -> Stat {
    let nanoseconds = |seconds: i64, fraction: i64| {
        seconds.saturating_mul(1_000_000_000).saturating_add(fraction)
    };
    Stat {
        kind: match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => EntryKind::File,
            FileType::Symlink => EntryKind::Link,
            FileType::Directory => EntryKind::Folder,
            _ => EntryKind::Special,
        },
        mode: u32::from(stat.st_mode) & 0o7777,
        size: stat.st_size as u64,
        inode: stat.st_ino as u64,
        modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
    }
}
