//! Every call that differs between operating systems. Both halves offer the same functions.

mod files;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde::{Deserialize, Serialize};

pub use self::files::{
    TEMPORARY_PREFIX, entries_of, if_present, remove_if_present, stream_atomically,
    sweep_temporary_files, write_atomically,
};
#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

/// What tells, without reading a file, that it may have changed. Links are not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    pub kind: EntryKind,
    /// Permission bits.
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// The same for the inode's last change, which no program can set back.
    pub changed: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    File,
    Link,
    Folder,
    /// A FIFO, socket or device, which must never be opened.
    Special,
}

/// A path from a Bash command as the system spells it: on Windows, Git Bash's `/c/a` is `c:/a`.
pub fn native_spelling(path: &Path) -> PathBuf {
    path.to_str().filter(|_| cfg!(windows)).and_then(with_drive).unwrap_or_else(|| path.to_owned())
}

fn with_drive(path: &str) -> Option<PathBuf> {
    let (drive, rest) = path.strip_prefix(['/', '\\'])?.split_once(['/', '\\'])?;
    (drive.len() == 1).then(|| format!("{drive}:/{rest}").into())
}

/// The path in an environment variable. An empty one counts as not set.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Starts a child that outlives the client, and holds none of the pipes that the client waits on.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))
        .spawn()
        .map(drop)
}

/// Starts a child that [`kill_group`] can end along with all that it starts.
pub fn spawn_in_own_group(command: &mut Command) -> io::Result<Child> {
    detach(command).spawn()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_letter_at_the_top_is_a_drive() {
        assert_eq!(with_drive("/c/app/a.js"), Some("c:/app/a.js".into()));
        assert_eq!([with_drive("/tmp/a"), with_drive("c/a")], [None, None]);
    }
}
