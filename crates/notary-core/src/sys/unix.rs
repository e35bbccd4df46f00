//! Linux and macOS.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags};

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
