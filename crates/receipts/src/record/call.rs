//! A call is one use of a tool by Claude. These types say what it did to the project.

use std::path::PathBuf;

use notary_core::event::Dialect;
use notary_core::event::ids::{CallId, TaskId};
use notary_core::shell;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::code_state::{CodeState, FileDigest};
use super::run::Run;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Start {
    pub call: CallId,
    /// By the call's end, the client reports the folder that its `cd` led to.
    pub cwd: PathBuf,
    pub code: CodeState,
    /// The files that it plainly writes, as they were.
    pub targets: Vec<(ProjectPath, FileDigest)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: CallId,
    /// What it did to the code, as far as Receipts can tell by itself.
    pub step: CodeState,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileEdit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Command>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<Background>,
}

/// How to weigh what Changes saw a call do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// The call changes comments or layout only.
    Tidies,
    /// The call only checks, so the files that it creates are by-products.
    Checks,
    /// Nothing that could write follows its last check, which so ran on what the call left.
    EndsInCheck,
    #[serde(other)]
    Edits,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileEdit {
    pub path: ProjectPath,
    /// Lines added and removed, which only an edit tool tells.
    pub lines: Option<(usize, usize)>,
    pub after: Option<FileDigest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Command {
    /// Its start, on one line.
    pub text: String,
    pub exit_code: Option<i32>,
}

/// What it takes to read a background command's checks once it ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Background {
    pub task: Option<TaskId>,
    pub line: String,
    pub dialect: Dialect,
    pub cwd: PathBuf,
    pub output_file: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Observation {
    /// `None` for a revert.
    pub call: Option<CallId>,
    pub step: CodeState,
    /// Whether Changes saw all that the call did.
    pub is_complete: bool,
    pub paths: Vec<ProjectPath>,
}

/// Why a command line was not read. The log holds it as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(from = "String", into = "String")]
pub(crate) enum CommandGap {
    #[error("A command was not read, as {0}.")]
    Shell(shell::Gap),
    /// Another version wrote a reason that this one does not know.
    #[error("{0}")]
    Other(String),
}

impl From<String> for CommandGap {
    fn from(sentence: String) -> Self {
        let known = [shell::Gap::TooLong, shell::Gap::TooDeep, shell::Gap::Syntax].map(Self::Shell);
        known.into_iter().find(|gap| gap.to_string() == sentence).unwrap_or(Self::Other(sentence))
    }
}

impl From<CommandGap> for String {
    fn from(gap: CommandGap) -> Self {
        gap.to_string()
    }
}
