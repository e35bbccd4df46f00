//! File locks with a deadline. The system releases them when their holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::sys;

/// Long enough for a queue of scans, and short of the time at which the client kills a hook.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// Held until dropped. The lock is on a file of its own, because on Windows it would bar readers.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn shared(path: &Path) -> Result<Self> {
        Self::acquire(path, PATIENCE, File::try_lock_shared)?.ok_or_else(|| Self::busy(path))
    }

    pub fn exclusive(path: &Path) -> Result<Self> {
        Self::try_exclusive(path, PATIENCE)?.ok_or_else(|| Self::busy(path))
    }

    pub fn try_exclusive(path: &Path, patience: Duration) -> Result<Option<Self>> {
        Self::acquire(path, patience, File::try_lock)
    }

    /// The error for a lock that could not be had in time.
    pub fn busy(path: &Path) -> Error {
        Error::new(format!("another process has held {} for too long", path.display()))
            .hinted("Try again in a moment.")
    }

    fn acquire(
        path: &Path,
        patience: Duration,
        attempt: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Option<Self>> {
        let open = || sys::private_file().read(true).write(true).create(true).open(path);
        let folder = path.parent().unwrap_or(path);
        let file: File =
            open().or_else(|_| sys::create_private_dir(folder).and_then(|()| open()))?.into();
        let start = Instant::now();
        let mut pause = Duration::from_micros(200);
        loop {
            match attempt(&file) {
                Ok(()) => return Ok(Some(Self { _file: file })),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}
