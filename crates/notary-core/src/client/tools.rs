//! The JSON of tool calls, their results and task notifications, which hooks and transcripts share.

use std::path::PathBuf;

use bstr::{BString, ByteVec};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::event::ids::{CallId, TaskId};
use crate::event::{Action, Call, Dialect, Edit, Outcome, Replacement, Status, TaskEnd};

/// A JSON string of the client's. It cuts text between UTF-16 units, and the half of an emoji
/// that this can leave is not a valid `String`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::from(BString::deserialize(deserializer)?).into_string_lossy()))
    }
}

pub(crate) fn call(id: CallId, tool_name: String, input: Option<&RawValue>) -> Call {
    let action = action(&tool_name, input.map_or("{}", RawValue::get)).unwrap_or(Action::Other);
    Call { id, tool_name, action }
}

/// Reads the result of a call that the client counts as a success.
pub(crate) fn success(call: &Call, response: Option<&RawValue>) -> Outcome {
    let response: Response = match (&call.action, response) {
        (Action::Mcp | Action::Other, _) | (_, None) => Response::default(),
        (_, Some(json)) => serde_json::from_str(json.get()).unwrap_or_default(),
    };
    let status = if response.background_task_id.is_some() {
        Status::Background
    } else if response.interrupted {
        Status::Interrupted
    } else if response.return_code_interpretation.is_some() {
        Status::Failed { exit_code: Some(1) }
    } else {
        Status::Succeeded
    };
    let mut output = response.stdout.0;
    if !response.stderr.0.is_empty() {
        output.push('\n');
        output.push_str(&response.stderr.0);
    }
    Outcome {
        status,
        output,
        output_file: response.persisted_output_path.or(response.background_output_path),
        original_text: response.original_file.map(|text| text.0),
        original_cell: response.old_source.map(|text| text.0),
        task: response.background_task_id.or(response.agent_id),
        duration: None,
    }
}

/// Reads the text of a failed call. A command's starts with `Exit code N`.
pub(crate) fn failure(error: &str) -> Outcome {
    let (first_line, rest) = error.split_once('\n').unwrap_or((error, ""));
    let exit_code = first_line.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    let output = if exit_code.is_some() { rest } else { error };
    Outcome {
        status: Status::Failed { exit_code },
        output: output.to_owned(),
        ..Outcome::default()
    }
}

/// The tasks that a prompt reports on, or `None` if it is not a task notification.
pub(crate) fn ended_tasks(prompt: &str) -> Option<Vec<TaskEnd>> {
    const OPENING: &str = "<task-notification>";
    let notifications = prompt.trim_start().strip_prefix(OPENING)?.split(OPENING);
    let ended = notifications.filter_map(|text| {
        // The summary quotes the command, so only its last words are the client's.
        let exit_code = element(text, "summary")
            .and_then(|summary| summary.rsplit_once("exit code "))
            .and_then(|(_, code)| code.trim_end_matches(')').parse().ok());
        Some(TaskEnd {
            task: element(text, "task-id")?.into(),
            call: element(text, "tool-use-id").map(CallId::from),
            exit_code,
            output_file: element(text, "output-file").map(PathBuf::from),
            output: None,
        })
    });
    Some(ended.collect())
}

/// The text of the first `<name>…</name>`.
pub(crate) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

fn action(tool_name: &str, json: &str) -> Option<Action> {
    let input = || serde_json::from_str::<Input>(json).ok();
    let shell = |dialect| Some(Action::Shell { command: input()?.command?.0, dialect });
    match tool_name {
        "Bash" => shell(Dialect::Bash),
        "PowerShell" => shell(Dialect::PowerShell),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => input()?.into_edit(),
        "Agent" | "Task" => Some(Action::Agent { description: input()?.description.0 }),
        _ => tool_name.starts_with("mcp__").then_some(Action::Mcp),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    command: Option<Text>,
    description: Text,
    file_path: Option<PathBuf>,
    notebook_path: Option<PathBuf>,
    content: Option<Text>,
    old_string: Option<Text>,
    new_string: Option<Text>,
    replace_all: serde_json::Value,
    edits: Vec<Input>,
    new_source: Text,
}

impl Input {
    fn into_edit(mut self) -> Option<Action> {
        if let Some(path) = self.notebook_path {
            return Some(Action::Edit {
                path,
                edit: Edit::Notebook { new_source: self.new_source.0 },
            });
        }
        let path = self.file_path.take()?;
        let edit = if let Some(content) = self.content {
            Edit::Write { content: content.0 }
        } else {
            let edits = if self.edits.is_empty() { vec![self] } else { self.edits };
            Edit::Replace(edits.into_iter().filter_map(Self::into_replacement).collect())
        };
        Some(Action::Edit { path, edit })
    }

    fn into_replacement(self) -> Option<Replacement> {
        // The model sometimes quotes a boolean, and the client accepts that.
        let everywhere = self.replace_all == true || self.replace_all == "true";
        Some(Replacement { old: self.old_string?.0, new: self.new_string?.0, everywhere })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    stdout: Text,
    stderr: Text,
    interrupted: bool,
    return_code_interpretation: Option<Text>,
    persisted_output_path: Option<PathBuf>,
    background_task_id: Option<TaskId>,
    background_output_path: Option<PathBuf>,
    agent_id: Option<TaskId>,
    #[serde(alias = "original_file")]
    original_file: Option<Text>,
    #[serde(rename = "old_source")]
    old_source: Option<Text>,
}
