//! Why a command or a hook of Scope Cop can fail.

use std::path::PathBuf;

use crate::record::pattern::MAX_PATTERNS;
use crate::scope::default_scope::BadFile;
use crate::scope::reader::BadPattern;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Core(#[from] notary_core::error::Error),
    #[error(transparent)]
    Pattern(#[from] BadPattern),
    #[error(transparent)]
    File(#[from] BadFile),
    #[error("no pattern was given")]
    NoPatterns,
    #[error("a scope holds at most {MAX_PATTERNS} patterns")]
    TooManyPatterns,
    #[error("there is no scope to check against")]
    NoScope,
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("git knows no commit `{0}`")]
    UnknownBase(String),
    #[error("`{0}` and HEAD share no history")]
    UnrelatedBase(String),
}

/// The error of a hook, whose step then went unchecked.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct HookError(pub Error);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Core(error.into())
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Core(error.into())
    }
}

impl From<Error> for notary_core::error::Error {
    fn from(error: Error) -> Self {
        let (hint, is_refusal) = (error.hint(), error.is_refusal());
        let error = match error {
            Error::Core(error) => return error,
            _ if is_refusal => Self::refusal(error),
            _ => Self::new(error),
        };
        hint.into_iter().fold(error, Self::hinted)
    }
}

impl Error {
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Core(error) => return error.hint().map(str::to_owned),
            Self::Pattern(bad) => return Some(format!("{} Nothing was changed.", bad.cure())),
            Self::File(bad) => bad.cure(),
            Self::NoPatterns => "Name files, folders or globs, such as src/auth/**.",
            Self::TooManyPatterns => "Name folders, and quote globs to keep them from the shell.",
            Self::NoScope => "Name the patterns, or list them in .claude/scope.",
            Self::NoRepository(_) => "Run it in one, or name one with --project.",
            Self::UnknownBase(_) => "Fetch it first. In CI, a branch is often origin/<name>.",
            Self::UnrelatedBase(_) => "If this is a shallow clone, run `git fetch --unshallow`.",
        };
        Some(hint.to_owned())
    }

    fn is_refusal(&self) -> bool {
        match self {
            Self::Core(error) => error.is_refusal(),
            _ => false,
        }
    }
}

impl From<HookError> for notary_core::error::Error {
    fn from(HookError(error): HookError) -> Self {
        let cure = error.hint().unwrap_or_else(|| "`scope-cop doctor` may tell why.".to_owned());
        Self::from(error).hinted(format!("While this lasts, a scope may not be enforced. {cure}"))
    }
}
