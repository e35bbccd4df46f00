//! Why a command of Receipts can fail.

use std::path::PathBuf;

use notary_core::error::Failure;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Core(#[from] notary_core::error::Error),
    #[error("line {line} of the input is not a sample: {cause}")]
    BadSample { line: usize, cause: String },
    #[error("there is nothing to explain")]
    NothingToExplain,
    #[error("{} is not a transcript", .0.display())]
    NotATranscript(PathBuf),
    #[error("no turn of this conversation has edits or commands to audit")]
    NothingToAudit,
    #[error("the audit was interrupted, and its check stopped")]
    AuditInterrupted,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Core(error.into())
    }
}

impl Failure for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Core(error) => return error.hint(),
            Self::BadSample { .. } => {
                r#"Give one JSON object a line, such as {"text": "All tests pass."} or {"command": "npm test"}."#
            }
            Self::NothingToExplain => "Give a sentence, or --command with a command line.",
            Self::NotATranscript(_) => {
                "Name a .jsonl file or a folder under ~/.claude/projects, or nothing to replay them all."
            }
            Self::NothingToAudit => "Name another conversation with --session.",
            Self::AuditInterrupted => return None,
        };
        Some(hint.to_owned())
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::NothingToAudit)
            || matches!(self, Self::Core(error) if error.is_refusal())
    }

    fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Core(error) if error.is_closed_pipe())
    }
}
