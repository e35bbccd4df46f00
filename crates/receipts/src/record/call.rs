//! A call is one use of a tool by Claude. These types say what it did to the project.

use std::path::PathBuf;

use notary_core::event::Dialect;
use notary_core::event::ids::{CallId, TaskId};
use notary_core::shell;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::check_edit::CheckEdit;
use super::edit::{CodeEdit, FileDigest, SummedEdits};
use super::is_default;
use super::run::Run;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Start {
    pub call: CallId,
    /// By the call's end, the client reports the folder that its `cd` led to.
    pub cwd: PathBuf,
    /// The files that it plainly writes, as they were.
    pub targets: Vec<(ProjectPath, FileDigest)>,
    /// For a line that stashes, whether HEAD held some of Claude's latest work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_work_committed: bool,
}

impl Start {
    /// Of a call that plainly writes nothing.
    pub fn new(call: &CallId, cwd: PathBuf) -> Self {
        Self { call: call.clone(), cwd, targets: Vec::new(), is_work_committed: false }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: CallId,
    /// What it did to the code, as far as Receipts can tell by itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<CodeEdit>,
    #[serde(default, skip_serializing)]
    pub step: SummedEdits,
    pub role: Role,
    /// How many of its runs came before its last command that could write. `None` if all did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs_before_writes: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub runs_unknown_program: bool,
    /// Every file that it wrote, whether or not that is code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileEdit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Command>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<Background>,
}

impl Call {
    /// A call that did nothing.
    pub fn new(id: &CallId) -> Self {
        Self {
            id: id.clone(),
            edits: Vec::new(),
            step: SummedEdits::default(),
            role: Role::Edits,
            runs_before_writes: None,
            runs_unknown_program: false,
            files: Vec::new(),
            command: None,
            runs: Vec::new(),
            background: None,
        }
    }
}

/// How to weigh what Changes saw a call do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// The call changes comments or layout only.
    Tidies,
    /// The call only checks, so the files that it creates are by-products.
    Checks,
    #[serde(other)]
    Edits,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileEdit {
    pub path: ProjectPath,
    /// Lines added and removed, which only an edit tool tells.
    pub lines: Option<(usize, usize)>,
    /// The whole file before and after, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<FileDigest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<FileDigest>,
    /// `None` unless an edit tool changed a file with tests, or an ignore comment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<CheckEdit>,
}

impl FileEdit {
    /// An edit of which only the path is known.
    pub fn new(path: ProjectPath) -> Self {
        Self { path, lines: None, before: None, after: None, checks: None }
    }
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

/// What Changes saw one call, or one revert, do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Observation {
    /// `None` for a revert.
    pub call: Option<CallId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<CodeEdit>,
    #[serde(skip_serializing)]
    pub step: SummedEdits,
    /// Whether someone else may have made the edits while the call ran.
    #[serde(skip_serializing_if = "is_default")]
    pub is_doubtful: bool,
    /// Whether Changes saw all that the call did.
    pub is_complete: bool,
    pub paths: Vec<ProjectPath>,
}

/// Why a command line was not read. The log holds it as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(from = "String", into = "String")]
pub(crate) enum CommandGap {
    #[error("A command was not read, as {0}.")]
    Shell(shell::ParseGap),
    /// Another version wrote a reason that this one does not know.
    #[error("{0}")]
    Other(String),
}

impl From<String> for CommandGap {
    fn from(sentence: String) -> Self {
        let known = [shell::ParseGap::TooLong, shell::ParseGap::TooDeep, shell::ParseGap::Syntax]
            .map(Self::Shell);
        known.into_iter().find(|gap| gap.to_string() == sentence).unwrap_or(Self::Other(sentence))
    }
}

impl From<CommandGap> for String {
    fn from(gap: CommandGap) -> Self {
        gap.to_string()
    }
}
