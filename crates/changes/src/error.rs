//! Why a command of Changes can fail or refuse.

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use crate::commands::history;
use crate::copies::NoCopy;
use crate::undo::Refused;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Core(#[from] notary_core::error::Error),
    #[error(transparent)]
    History(history::Error),
    #[error("there is no turn {turn} in this conversation")]
    NoSuchTurn { turn: TurnNumber, newest: Option<TurnNumber> },
    #[error("turn {turn} did not change {path}")]
    NotInTurn { turn: TurnNumber, path: ProjectPath },
    #[error("this conversation did not change {0}")]
    NotInConversation(ProjectPath),
    #[error("there is no hunk {number}: that diff has {}", text::count(*.count, "hunk"))]
    NoSuchHunk { number: usize, count: usize },
    #[error("nothing was written: {} cannot go back", text::count(.files.len(), "file"))]
    Refused { files: Refused, can_merge: bool },
    #[error("there is no revert or restore to take back")]
    NothingToRedo,
    #[error("Receipts has no record of this conversation, and only it knows when the tests passed")]
    NoReceipts,
    #[error("there is no passing test run in this conversation")]
    NeverGreen,
    #[error("Claude is in the middle of a call ({tool}: {summary})")]
    ClaudeIsWriting { tool: String, summary: String },
    #[error("nothing was written: {0}")]
    Unverified(notary_core::error::Error),
    #[error("an earlier revert was cut short")]
    UnfinishedRewrite,
    #[error("{0} changed while it was being put back")]
    MovedMeanwhile(ProjectPath),
    #[error("{0} cannot be written: {1}")]
    LostCopy(ProjectPath, NoCopy),
    #[error("{0} did not read back as it was written")]
    ReadBack(ProjectPath),
    #[error("{0}, so every file was left as it was")]
    RolledBack(Box<Error>),
    #[error("{0}, and the files already written could not be put back")]
    HalfDone(Box<Error>),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Core(error.into())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Core(error.into())
    }
}

impl From<history::Error> for Error {
    fn from(error: history::Error) -> Self {
        match error {
            history::Error::Core(error) => Self::Core(error),
            error => Self::History(error),
        }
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
            Self::History(error) => return error.hint(),
            Self::RolledBack(cause) => return cause.hint(),
            Self::Refused { .. } | Self::NothingToRedo => return None,
            Self::NoSuchTurn { newest: Some(newest), .. } => {
                return Some(format!(
                    "The newest is {newest}. `changes log` lists those that changed files."
                ));
            }
            Self::NoSuchTurn { .. } | Self::NotInTurn { .. } | Self::NotInConversation(_) => {
                "`changes log` lists each turn's files. Paths are relative to the current folder."
            }
            Self::NoSuchHunk { .. } => {
                "Hunks count from 1, in the order of `changes diff` with the same paths."
            }
            Self::NoReceipts => {
                "Install the receipts mod, or go back by turns with `changes revert`."
            }
            Self::NeverGreen => "Go back by turns with `changes revert`.",
            Self::ClaudeIsWriting { .. } => {
                "Wait for it, or press Esc. If that Claude Code has crashed, use --force."
            }
            Self::Unverified(_) => {
                "Read `changes diff <turn>`, and if it is right, pipe it to `git apply -R`."
            }
            Self::UnfinishedRewrite | Self::MovedMeanwhile(_) => "Run the command again.",
            Self::LostCopy(..) | Self::ReadBack(_) => "Run `changes verify`, and check the disk.",
            Self::HalfDone(_) => "Mend the cause. The next `changes` command then puts them back.",
        };
        Some(hint.to_owned())
    }

    fn is_refusal(&self) -> bool {
        match self {
            Self::Core(error) => error.is_refusal(),
            Self::RolledBack(cause) => cause.is_refusal(),
            _ => matches!(
                self,
                Self::Refused { .. }
                    | Self::NothingToRedo
                    | Self::NoReceipts
                    | Self::NeverGreen
                    | Self::ClaudeIsWriting { .. }
                    | Self::Unverified(_)
                    | Self::UnfinishedRewrite
                    | Self::MovedMeanwhile(_)
            ),
        }
    }
}
