//! What Receipts writes in a conversation's log. No file's content is among it.

mod code_state;

use std::path::PathBuf;

pub(crate) use code_state::{CodeState, FileDigest};
use jiff::Timestamp;
use notary_core::event::Dialect;
use notary_core::event::ids::{CallId, SessionId, TaskId};
use notary_core::store::Cursor;
use notary_core::store::shared::receipts::TestRun;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::checks::runners::Topic;
use crate::checks::{Outcome, Reading, Suite};
use crate::claims::Kind;
use crate::receipt::Account;
use crate::verdict::Judgement;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// The first of Receipts' own records.
    Began {
        commit: Option<String>,
    },
    /// A command with checks or plain writes is about to run.
    Starting(Start),
    /// An edit or a command has ended, or has gone into the background.
    Called(Call),
    /// A background command has ended.
    Ended {
        call: CallId,
        exit_code: Option<i32>,
        readings: Vec<Option<Reading>>,
    },
    /// What Changes saw, which replaces what was guessed.
    Observed {
        steps: Vec<Observation>,
        up_to: Bookmark,
    },
    /// For Changes.
    TestRun(TestRun),
    /// Smart check found these unsettled sentences to be claims.
    Settled(Vec<(String, Kind)>),
    Judged(Judgement),
    /// How Claude left things when it stopped: the turn's files, and its checks that still count.
    Left {
        files: Vec<(ProjectPath, FileDigest)>,
        fresh: Vec<Suite>,
        code: CodeState,
    },
    /// Claude's own receipt.
    Accounted(Account),
    /// A command line was past a limit, or could not be parsed.
    Unread {
        why: String,
    },
    Reminded,
    ReceiptSkipped,
}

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
    Edits,
    /// It changes comments or layout only.
    Tidies,
    /// It only checks, so the files that it creates are by-products.
    Checks,
    /// Nothing that could write follows its last check, which so ran on what the call left.
    EndsInCheck,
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

/// One check in a command line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The check alone, without the rest of its line.
    pub command: String,
    pub suite: Suite,
    /// The code that it ran on.
    pub code: CodeState,
    /// `None` while it is in the background.
    pub reading: Option<Reading>,
    /// As its command says. Its output may show that it ran tests too.
    pub topic: Option<Topic>,
    /// It ran in a folder outside the project.
    pub is_elsewhere: bool,
    /// `None` if it is not safe, or not possible, to run it again by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
}

impl Run {
    pub fn topic(&self) -> Option<Topic> {
        self.reading.as_ref().map(|reading| reading.topic).or(self.topic)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.reading.as_ref().map(|reading| reading.outcome)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rerun {
    pub words: Vec<String>,
    /// Which of the words are patterns for file names.
    pub globs: Vec<usize>,
    pub variables: Vec<(String, String)>,
    pub dialect: Dialect,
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

/// How far Changes' log has been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    pub session: SessionId,
    pub cursor: Cursor,
    pub at: Timestamp,
}
