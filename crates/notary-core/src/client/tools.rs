//! The client's tools: what each can do, and the JSON of its calls and results, which hooks and
//! transcripts share.
//!
//! A tool that is not named here may write anything, so the client's next tool is covered on the
//! day that it ships.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::field::{Field, Text};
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

pub(super) fn call(id: CallId, tool_name: String, input: Option<&RawValue>) -> Call {
    let action = action(&tool_name, input).unwrap_or(Action::Unknown);
    let mcp_command = is_mcp(&tool_name).then(|| fields_of::<McpInput<'_>>(input).line()).flatten();
    Call { id, tool_name, action, mcp_command }
}

/// Reads the result of a call that the client counts as a success.
pub(super) fn success(call: &Call, response: Option<&RawValue>) -> Outcome {
    if call.mcp_command.is_some() {
        return Outcome { output: mcp_text(response), ..Outcome::default() };
    }
    let response: ToolResponse<'_> = match call.action {
        Action::Unknown | Action::Harmless => ToolResponse::default(),
        _ => fields_of(response),
    };
    // A monitor and a workflow answer at once, and run on.
    let launched_task = response.task_id.get();
    let monitor = launched_task.clone().filter(|_| call.tool_name == "Monitor");
    let background_task = response.background_task_id.get().or(monitor);
    let status = if background_task.is_some() {
        Status::Background
    } else if response.interrupted.is_true() {
        Status::Interrupted
    } else if response.return_code_interpretation.is_present() {
        Status::Failed { exit_code: Some(1) }
    } else {
        Status::Succeeded
    };
    let mut output = response.stdout.text().unwrap_or_default();
    if let Some(stderr) = response.stderr.text().filter(|stderr| !stderr.is_empty()) {
        output.push('\n');
        output.push_str(&stderr);
    }
    Outcome {
        status,
        output,
        output_file: response.persisted_output_path.get().or(response.background_output_path.get()),
        original_text: response.original_file.text(),
        original_cell: response.old_source.text(),
        task: background_task.or(response.agent_id.get()).or(launched_task),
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
fn action(tool_name: &str, input: Option<&RawValue>) -> Option<Action> {
    let input = || fields_of::<ToolInput<'_>>(input);
    if tool_name == "Monitor" && input().ws.is_present() && !input().command.is_present() {
        Some(Action::Harmless)
    } else if let Some(dialect) = dialect(tool_name) {
        Some(Action::Shell { command: input().command.text()?, dialect })
    } else if EDIT_TOOLS.contains(&tool_name) {
        input().edit()
    } else if matches!(tool_name, "Agent" | "Task" | "Workflow") {
        Some(Action::Agent { description: input().description.text().unwrap_or_default() })
    } else {
        HARMLESS_TOOLS.split('|').any(|name| name == tool_name).then_some(Action::Harmless)
    }
}

/// What is not a JSON object has none of the fields.
fn fields_of<'a, T: Deserialize<'a> + Default>(json: Option<&'a RawValue>) -> T {
    json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ToolInput<'a> {
    command: Field<'a, Text>,
    /// A socket that a monitor listens to, in place of running a command.
    ws: Field<'a, ()>,
    description: Field<'a, Text>,
    file_path: Field<'a, PathBuf>,
    notebook_path: Field<'a, PathBuf>,
    content: Field<'a, Text>,
    old_string: Field<'a, Text>,
    new_string: Field<'a, Text>,
    replace_all: Field<'a, bool>,
    edits: Field<'a, Vec<ToolInput<'a>>>,
    new_source: Field<'a, Text>,
}

impl ToolInput<'_> {
    fn edit(&self) -> Option<Action> {
        if let Some(path) = self.notebook_path.get() {
            let new_source = self.new_source.text().unwrap_or_default();
            return Some(Action::Edit { path, edit: Edit::Notebook { new_source } });
        }
        let edit = if let Some(content) = self.content.text() {
            Edit::Write { content }
        } else if let Some(edits) = self.edits.get() {
            Edit::Replace(edits.iter().filter_map(Self::replacement).collect())
        } else {
            Edit::Replace(Vec::from_iter(self.replacement()))
        };
        Some(Action::Edit { path: self.file_path.get()?, edit })
    }

    fn replacement(&self) -> Option<Replacement> {
        let (old, new) = (self.old_string.text()?, self.new_string.text()?);
        Some(Replacement { old, new, everywhere: self.replace_all.is_true() })
    }
}

/// The fields under which MCP servers commonly take a command line.
#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct McpInput<'a> {
    command: Field<'a, Text>,
    cmd: Field<'a, Text>,
    language: Field<'a, Text>,
    code: Field<'a, Text>,
}

impl McpInput<'_> {
    fn line(&self) -> Option<String> {
        match self.language.text().as_deref() {
            Some("shell" | "bash" | "sh" | "zsh") => self.code.text(),
            _ => self.command.text().or_else(|| self.cmd.text()),
        }
    }
}

/// An MCP tool's result is a string, or a list of blocks.
fn mcp_text(response: Option<&RawValue>) -> String {
    #[derive(Deserialize)]
    #[serde(bound(deserialize = "'de: 'a"))]
    struct Block<'a> {
        text: Field<'a, Text>,
    }

    let blocks: Vec<Block<'_>> = fields_of(response);
    let texts: Vec<String> = blocks.iter().filter_map(|block| block.text.text()).collect();
    fields_of::<Field<'_, Text>>(response).text().unwrap_or_else(|| texts.join("\n"))
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ToolResponse<'a> {
    stdout: Field<'a, Text>,
    stderr: Field<'a, Text>,
    interrupted: Field<'a, bool>,
    return_code_interpretation: Field<'a, Text>,
    persisted_output_path: Field<'a, PathBuf>,
    background_task_id: Field<'a, TaskId>,
    background_output_path: Field<'a, PathBuf>,
    task_id: Field<'a, TaskId>,
    agent_id: Field<'a, TaskId>,
    #[serde(alias = "original_file")]
    original_file: Field<'a, Text>,
    #[serde(rename = "old_source")]
    old_source: Field<'a, Text>,
}
