//! A stamp is an empty file whose time says when something last happened. It takes no room.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use notary_core::sys;

pub fn set(stamp: &Path) -> io::Result<()> {
    sys::write_atomically(stamp, b"")
}

pub fn set_to(stamp: &Path, time: SystemTime) -> io::Result<()> {
    sys::private_file().write(true).create(true).open(stamp)?.file().set_modified(time)
}

/// A stamp that is missing, or that lies in the future, is as old as can be.
pub fn age(stamp: &Path) -> Duration {
    let modified = stamp.metadata().and_then(|metadata| metadata.modified());
    modified.ok().and_then(|at| at.elapsed().ok()).unwrap_or(Duration::MAX)
}
