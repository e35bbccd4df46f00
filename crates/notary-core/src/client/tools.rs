//! The client's tools: what each can do, and the JSON of its calls and results, which hooks and
//! transcripts share.
//!
//! A tool that is not named here may write anything, so the client's next tool is covered on the
//! day that it ships.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::field::{Field, Flag};
use crate::event::ids::{CallId, TaskId};
use crate::event::{Action, Call, Dialect, Edit, Outcome, Replacement, Status};

/// The tools that write one file, which their input names.
pub const EDIT_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "NotebookEdit", "Write"];

/// The tools that surely write none of the user's files. No hook is run for them: the matchers in
/// each `hooks.json` leave out exactly these.
pub const HARMLESS_TOOLS: &str = "AskUserQuestion|BashOutput|CronDelete|CronList|EnterPlanMode|\
    ExitPlanMode|Glob|Grep|KillShell|LS|LSP|ListAgents|ListMcpResourcesTool|NotebookRead|\
    PushNotification|Read|ReadMcpResourceTool|ScheduleWakeup|SendMessage|SendUserMessage|Skill|\
    TaskCreate|TaskGet|TaskList|TaskOutput|TaskStop|TaskUpdate|TodoRead|TodoWrite|ToolSearch|\
    WebFetch|WebSearch";

/// Whether a tool's input is a command line.
pub fn runs_command(tool_name: &str) -> bool {
    dialect(tool_name).is_some()
}

/// Whether a tool may remove the worktree in which it is called.
pub fn may_remove_worktree(tool_name: &str) -> bool {
    tool_name == "ExitWorktree"
}

/// Whether a tool belongs to an MCP server, and not to the client.
pub fn is_mcp(tool_name: &str) -> bool {
    tool_name.starts_with("mcp__")
}

pub(super) fn call(id: CallId, tool_name: String, input: Option<&ToolInput>) -> Call {
    let nothing = ToolInput::default();
    let input = input.unwrap_or(&nothing);
    let action = action(&tool_name, input).unwrap_or(Action::Unknown);
    let mcp_command = is_mcp(&tool_name).then(|| input.mcp_line()).flatten();
    Call { id, tool_name, action, mcp_command }
}

/// Reads the result of a call that the client counts as a success. An MCP server's command has only
/// a `text`.
pub(super) fn success(
    call: &Call,
    response: Option<&ToolResponse>,
    text: impl FnOnce() -> String,
) -> Outcome {
    if call.mcp_command.is_some() {
        return Outcome { output: text(), ..Outcome::default() };
    }
    let nothing = ToolResponse::default();
    let is_known = !matches!(call.action, Action::Unknown | Action::Harmless);
    let response = response.filter(|_| is_known).unwrap_or(&nothing);
    // A monitor and a workflow answer at once, and run on.
    let launched_task = response.task_id.cloned();
    let monitor = launched_task.clone().filter(|_| call.tool_name == "Monitor");
    let background_task = response.background_task_id.cloned().or(monitor);
    let status = if background_task.is_some() {
        Status::Background
    } else if response.interrupted.is_true() {
        Status::Interrupted
    } else if response.return_code_interpretation.is_present() {
        Status::Failed { exit_code: Some(1) }
    } else {
        Status::Succeeded
    };
    let mut output = response.stdout.cloned().unwrap_or_default();
    if let Some(stderr) = response.stderr.text().filter(|stderr| !stderr.is_empty()) {
        output.push('\n');
        output.push_str(stderr);
    }
    Outcome {
        status,
        output,
        output_file: response
            .persisted_output_path
            .cloned()
            .or(response.background_output_path.cloned()),
        original_text: response.original_file.cloned(),
        original_cell: response.old_source.cloned(),
        task: background_task.or(response.agent_id.cloned()).or(launched_task),
        is_workflow: call.tool_name == "Workflow",
        duration: None,
    }
}

/// Reads the text of a failed call. A command's starts with `Exit code N`.
pub(super) fn failure(error: &str) -> Outcome {
    let (first_line, rest) = error.split_once('\n').unwrap_or((error, ""));
    let exit_code = first_line.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    let output = if exit_code.is_some() { rest } else { error };
    Outcome {
        status: Status::Failed { exit_code },
        output: output.to_owned(),
        ..Outcome::default()
    }
}

fn dialect(tool_name: &str) -> Option<Dialect> {
    match tool_name {
        "Bash" | "Monitor" => Some(Dialect::Bash),
        "PowerShell" => Some(Dialect::PowerShell),
        _ => None,
    }
}

/// Returns `None` for an unknown tool, and for a known one whose input cannot be read.
fn action(tool_name: &str, input: &ToolInput) -> Option<Action> {
    if tool_name == "Monitor" && input.ws.is_present() && !input.command.is_present() {
        Some(Action::Harmless)
    } else if let Some(dialect) = dialect(tool_name) {
        Some(Action::Shell { command: input.command.cloned()?, dialect })
    } else if EDIT_TOOLS.contains(&tool_name) {
        input.edit()
    } else if matches!(tool_name, "Agent" | "Task" | "Workflow") {
        Some(Action::Agent { description: input.description.cloned().unwrap_or_default() })
    } else {
        HARMLESS_TOOLS.split('|').any(|name| name == tool_name).then_some(Action::Harmless)
    }
}

#[derive(Default, Deserialize)]
pub(super) struct ToolInput {
    command: Field<String>,
    /// A socket that a monitor listens to, in place of running a command.
    ws: Field<IgnoredAny>,
    description: Field<String>,
    file_path: Field<PathBuf>,
    notebook_path: Field<PathBuf>,
    content: Field<String>,
    old_string: Field<String>,
    new_string: Field<String>,
    replace_all: Flag,
    edits: Field<Vec<Field<Self>>>,
    new_source: Field<String>,
    cmd: Field<String>,
    language: Field<String>,
    code: Field<String>,
}

impl ToolInput {
    /// The command line, under the fields in which MCP servers commonly take one.
    fn mcp_line(&self) -> Option<String> {
        match self.language.text() {
            Some("shell" | "bash" | "sh" | "zsh") => self.code.cloned(),
            _ => self.command.cloned().or_else(|| self.cmd.cloned()),
        }
    }

    fn edit(&self) -> Option<Action> {
        if let Some(path) = self.notebook_path.cloned() {
            let new_source = self.new_source.cloned().unwrap_or_default();
            return Some(Action::Edit { path, edit: Edit::Notebook { new_source } });
        }
        let edit = if let Some(content) = self.content.cloned() {
            Edit::Write { content }
        } else if let Some(edits) = self.edits.get() {
            Edit::Replace(edits.iter().filter_map(|it| it.get()?.replacement()).collect())
        } else {
            Edit::Replace(Vec::from_iter(self.replacement()))
        };
        Some(Action::Edit { path: self.file_path.cloned()?, edit })
    }

    fn replacement(&self) -> Option<Replacement> {
        let (old, new) = (self.old_string.cloned()?, self.new_string.cloned()?);
        Some(Replacement { old, new, everywhere: self.replace_all.is_true() })
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolResponse {
    stdout: Field<String>,
    stderr: Field<String>,
    interrupted: Flag,
    return_code_interpretation: Field<IgnoredAny>,
    persisted_output_path: Field<PathBuf>,
    background_task_id: Field<TaskId>,
    background_output_path: Field<PathBuf>,
    task_id: Field<TaskId>,
    agent_id: Field<TaskId>,
    /// The background command that older clients were asked after.
    pub shell_id: Field<TaskId>,
    #[serde(alias = "original_file")]
    original_file: Field<String>,
    #[serde(rename = "old_source")]
    old_source: Field<String>,
}
