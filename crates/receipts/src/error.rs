//! Why a command of Receipts can fail.

use std::path::PathBuf;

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
}
