//! What happens in a conversation, in terms that owe nothing to a hook's or a transcript's format.

pub mod ids;
pub mod turns;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::ids::{CallId, PromptId, TaskId};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The prompt that the client was on, which for a late subagent is not the one it serves.
    pub prompt: Option<PromptId>,
    /// The subagent that acted, or `None` on the main thread.
    pub agent: Option<TaskId>,
    /// Claude's folder, which follows its `cd`.
    pub cwd: PathBuf,
    pub kind: EventKind,
}

impl Event {
    /// The call that starts or ends.
    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            EventKind::CallStart(call) | EventKind::CallEnd { call, .. } => Some(call),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    SessionStart {
        is_fork: bool,
    },
    SessionEnd,
    /// Words that start a turn, or join the running one.
    Prompt {
        text: String,
        author: Author,
    },
    /// Background commands or subagents have ended.
    TasksEnded(Vec<TaskEnd>),
    /// A task that is still running has woken Claude with some of its output.
    TaskOutput(TaskId),
    /// A call is about to run, if it is permitted. It may never end.
    CallStart(Call),
    /// The client wants permission for the newest call of this tool.
    PermissionRequest {
        tool_name: String,
    },
    CallEnd {
        call: Call,
        outcome: Outcome,
    },
    /// Every call of one model message is over, whether or not it ran.
    BatchEnd {
        calls: Vec<CallId>,
    },
    /// The user gave Claude one more folder to work in.
    FolderAdded(PathBuf),
    AgentStart {
        /// A workflow starts its agents itself, with no call for each.
        in_workflow: bool,
    },
    AgentStop,
    /// The main thread's last words before it stops.
    Answer {
        text: String,
        was_sent_back: bool,
    },
    /// Esc, or No in a dialog, in which case the pending call never ran.
    Interrupt {
        call_was_declined: bool,
    },
    /// The model's API failed, so there is no answer.
    ApiFailure,
}

/// Who wrote a prompt. It counts as a person's unless something shows otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Person,
    /// A schedule, a task, another agent, a plugin or a channel.
    Program,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: CallId,
    /// As the client spells it, such as `Edit` or `mcp__files__put`.
    pub tool_name: String,
    pub action: Action,
    /// The command line that an MCP tool is given. Whether, and where, the tool runs it is not known.
    pub mcp_command: Option<String>,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tool_name, self.id)
    }
}

/// What a call asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Edit {
        path: PathBuf,
        edit: Edit,
    },
    Shell {
        command: String,
        dialect: Dialect,
    },
    /// A subagent, or a workflow of them.
    Agent {
        description: String,
    },
    /// A call that could write anything: an MCP tool's, a new tool's, or one that cannot be read.
    Unknown,
    /// A call that surely writes none of the user's files.
    Harmless,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Edit or MultiEdit.
    Replace(Vec<Replacement>),
    Write {
        content: String,
    },
    Notebook {
        new_source: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Bash,
    PowerShell,
}

/// How a call ended, as far as the client tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub status: Status,
    /// A command's stdout and stderr, which the client may have cut.
    pub output: String,
    /// The file with all of a command's output, if it was cut or is still being written.
    pub output_file: Option<PathBuf>,
    /// The text that an edit tool found, decoded and with LF line ends.
    pub original_text: Option<String>,
    /// A notebook cell's source before the edit.
    pub original_cell: Option<String>,
    /// The subagent or background command that the call started.
    pub task: Option<TaskId>,
    /// Whether that task is a workflow, which goes on starting subagents.
    pub is_workflow: bool,
    /// How long the tool ran, without the time in a permission dialog.
    pub duration: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Succeeded,
    /// An error, or the exit 1 that the client excuses for `grep`, `diff` and `test`.
    Failed { exit_code: Option<i32> },
    /// Still running, as `Outcome::task`.
    Background,
    /// Stopped part-way by the user.
    Interrupted,
    /// It is over, and the client does not say how it went or what it printed.
    Unreported,
    /// Declined, blocked or cancelled. Hooks report no end for such a call; transcripts do.
    NeverRan,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskEnd {
    pub task: TaskId,
    pub call: Option<CallId>,
    /// `None` for a subagent, or a command that was killed.
    pub exit_code: Option<i32>,
    pub output_file: Option<PathBuf>,
    /// What a command printed, if Claude asked for it. Only a transcript tells.
    pub output: Option<String>,
}
