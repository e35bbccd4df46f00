//! What can go wrong in the shared code, and what every error owes the user: a cause and a cure.

use std::io;
use std::path::PathBuf;

use crate::event::ids::SessionId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error that a command can end with.
pub trait Failure: std::error::Error + 'static {
    /// What to do about it.
    fn hint(&self) -> Option<String>;

    /// A refusal is a check doing its job, and exits 1 where a failure exits 2.
    fn is_refusal(&self) -> bool {
        false
    }

    /// The reader of the output has gone, as `head` does. That is no failure of ours.
    fn is_closed_pipe(&self) -> bool;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// From `fs_err`, which names the path.
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("git: {}", .0.message())]
    Git(#[from] git2::Error),
    #[error("there is no home folder to keep the store in")]
    NoHome,
    #[error("another process has held {} for too long", .0.display())]
    Busy(PathBuf),
    #[error("{} is in format {format}, which a newer Notary wrote", .path.display())]
    NewerLog { path: PathBuf, format: u32 },
    #[error("record {line} of {} is damaged", .path.display())]
    DamagedLog { path: PathBuf, line: usize },
    #[error("`{0}` is not a conversation id")]
    BadSessionId(String),
    #[error("no conversation is recorded for {}", .0.display())]
    NoConversation(PathBuf),
    #[error("no recorded conversation's id starts with `{0}`")]
    UnknownSession(String),
    #[error("several conversations' ids start with `{prefix}`: {}", list(.matches))]
    AmbiguousSession { prefix: String, matches: Vec<SessionId> },
    #[error("several conversations are active in this project: {}", list(.0))]
    SeveralActive(Vec<SessionId>),
    #[error("there is no option `{name}`")]
    UnknownOption { name: String, known: Vec<&'static str> },
    #[error("`{value}` is not a value of `{name}`")]
    BadOptionValue { name: &'static str, value: String, expected: String },
    #[error("the hook's input is over {limit_mb} MB")]
    OversizedInput { limit_mb: u64 },
}

impl Failure for Error {
    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Io(error) => match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some disk space.".into(),
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                    "Check that path's owner and permissions.".into()
                }
                _ => return None,
            },
            Self::Json(_) | Self::Git(_) | Self::OversizedInput { .. } => return None,
            Self::NoHome => "Set NOTARY_HOME or CLAUDE_CONFIG_DIR.".into(),
            Self::Busy(_) => "Try again in a moment.".into(),
            Self::NewerLog { .. } => "Update this mod.".into(),
            Self::DamagedLog { .. } => "Delete that file, or start a new conversation, to record afresh.".into(),
            Self::NoConversation(_) => {
                "Use Claude Code there with this mod installed, or name another folder with --project.".into()
            }
            Self::BadSessionId(_) | Self::UnknownSession(_) => {
                "Claude Code's /status shows the id. Leave --session out for the last conversation.".into()
            }
            Self::AmbiguousSession { .. } | Self::SeveralActive(_) => "Name one with --session.".into(),
            Self::UnknownOption { known, .. } => format!("The options are {}.", known.join(", ")),
            Self::BadOptionValue { expected, .. } => format!("It takes {expected}."),
        })
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::SeveralActive(_))
    }

    fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

fn list(sessions: &[SessionId]) -> String {
    sessions.iter().map(SessionId::as_str).collect::<Vec<_>>().join(", ")
}
