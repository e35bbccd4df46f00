//! Windows. The only permission bit is read-only, and the store takes its privacy from the profile.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FileBasicInfo,
    GetFileInformationByHandleEx,
};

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

    let nanoseconds = |ticks: i64| (ticks - TICKS_TO_1970).saturating_mul(100);
    let entry = open_entry(path)?;
    let (metadata, times) = (entry.metadata()?, basic_info(&entry)?);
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
        inode: winapi_util::file::information(&entry)?.file_index(),
        modified: nanoseconds(times.LastWriteTime),
        // FAT keeps no change time, and gives 0.
        changed: nanoseconds(if times.ChangeTime == 0 {
            times.LastWriteTime
        } else {
            times.ChangeTime
        }),
    })
}

/// Opens a file, a folder or a link itself, with no right but to ask about it.
fn open_entry(path: &Path) -> io::Result<File> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    File::options().access_mode(0).custom_flags(flags).open(path)
}

#[expect(unsafe_code, reason = "stable Rust does not give a file's change time")]
fn basic_info(file: &File) -> io::Result<FILE_BASIC_INFO> {
    let mut info = FILE_BASIC_INFO::default();
    let size = u32::try_from(size_of_val(&info)).map_err(io::Error::other)?;
    // SAFETY: the handle is open, and the buffer has the type and size that `FileBasicInfo` asks for.
    let status = unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            FileBasicInfo,
            (&raw mut info).cast(),
            size,
        )
    };
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(info) }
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

pub fn link_count(path: &Path) -> io::Result<u64> {
    Ok(winapi_util::file::information(open_entry(path)?)?.number_of_links())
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
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    streams.into_iter().for_each(keep_from_children);
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP)
}

/// A child gets every inheritable handle, whatever its own streams are, and the client would wait
/// for it to close the hook's pipes. A stream that is passed on purpose is a copy, and still works.
#[expect(unsafe_code, reason = "stable Rust cannot keep a handle from a child")]
fn keep_from_children(stream: RawHandle) {
    // SAFETY: this only clears a flag. It fails for a stream that is not there, which is no leak.
    unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
}
