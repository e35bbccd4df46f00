//! The one error that a command or a hook ends with: a cause, and if there is one, a cure.
//!
//! An error is built where it happens, since only that code knows the cure:
//!
//! ```
//! # use notary_core::error::Error;
//! let error = Error::refusal("there is no revert to take back").hinted("Run `changes log`.");
//! assert!(error.is_refusal());
//! ```
//!
//! A cause is usually a sentence. It is a type of its own only where a caller has to recognise it,
//! with [`Error::cause`].

use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug)]
pub struct Error {
    cause: Cause,
    hint: Option<String>,
    is_refusal: bool,
}

impl Error {
    /// Something went wrong. A command exits 2.
    pub fn new(cause: impl Into<Cause>) -> Self {
        Self { cause: cause.into(), hint: None, is_refusal: false }
    }

    /// A check did its job. A command exits 1.
    pub fn refusal(cause: impl Into<Cause>) -> Self {
        Self { is_refusal: true, ..Self::new(cause) }
    }

    /// Adds what the user can do about it, as a full sentence.
    #[must_use]
    pub fn hinted(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Puts the cause into a longer sentence, and keeps the hint and the exit code.
    #[must_use]
    pub fn reworded(self, sentence: impl FnOnce(&str) -> String) -> Self {
        Self { cause: sentence(&self.cause.to_string()).into(), ..self }
    }

    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.downcast_ref()
    }

    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub fn is_refusal(&self) -> bool {
        self.is_refusal
    }

    /// Whether the reader of the output has gone, as `head` does. That is no failure of ours.
    pub fn is_closed_pipe(&self) -> bool {
        self.cause::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Files are opened through `fs_err`, so the cause names the path.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded => Self::new(error).hinted("Free some disk space."),
            PermissionDenied | ReadOnlyFilesystem => {
                Self::new(error).hinted("Check that path's owner and permissions.")
            }
            _ => Self::new(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new(error)
    }
}
