//! How a call ended. A transcript has no exit codes or states, only the words that the model got.

use std::path::PathBuf;

use super::rows::{Block, Row};
use crate::client::tasks::element;
use crate::client::tools;
use crate::event::ids::TaskId;
use crate::event::{Action, Call, Dialect, Outcome, Status, TaskEnd};

/// How the client's refusals begin. Older clients mark them in no other way.
const REFUSALS: &[&str] = &[
    "<tool_use_error>",
    "The user doesn't want to",
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
    "Hook PreToolUse:",
    "PreToolUse:",
    "Permission to use ",
    "Permission for this ",
    "Claude requested permissions",
    "Tool permission request failed",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "InputValidationError",
];

pub(super) fn outcome(call: &Call, row: &Row, result: &Block) -> Outcome {
    if result.is_error.is_true() {
        return error(&result.content.joined(), row.tool_denial_kind.is_present());
    }
    match (&call.action, row.tool_use_result.get()) {
        (Action::Shell { .. }, None) => command_without_details(result.content.joined()),
        (_, details) => tools::success(call, details.map(Box::as_ref), || result.content.joined()),
    }
}

/// The same for a call that is not known yet. A command's result holds all that any other's does.
pub(super) fn outcome_of_any_call(row: &Row, result: &Block) -> Outcome {
    let action = Action::Shell { command: String::new(), dialect: Dialect::Bash };
    outcome(
        &Call { mcp_command: None, id: "".into(), tool_name: String::new(), action },
        row,
        result,
    )
}

pub(super) fn created_file(call: &Call, result: &Block) -> bool {
    call.tool_name == "Write" && result.content.joined().starts_with("File created")
}

/// The end of a background task, if this is the result of asking after one that is over.
pub(super) fn polled_end(call: &Call, row: &Row, result: &Block) -> Option<TaskEnd> {
    if !matches!(call.tool_name.as_str(), "TaskOutput" | "BashOutput") {
        return None;
    }
    let text = result.content.joined();
    // The task's own output comes last, and may hold anything.
    let streams = ["<output>", "<stdout>", "<stderr>"];
    let start = streams.iter().filter_map(|tag| text.find(tag)).min().unwrap_or(text.len());
    let (head, printed) = text.split_at(start);
    if !matches!(element(head, "status")?, "completed" | "failed" | "killed") {
        return None;
    }
    let task = match element(head, "task_id") {
        Some(id) => id.into(),
        None => row.tool_use_result.get()?.shell_id.cloned()?,
    };
    let output = ["output", "stdout", "stderr"].map(|name| element(printed, name));
    Some(TaskEnd {
        task,
        call: None,
        exit_code: element(head, "exit_code").and_then(|code| code.parse().ok()),
        output_file: None,
        output: Some(output.into_iter().flatten().collect::<Vec<_>>().join("\n")),
    })
}

fn error(text: &str, was_denied: bool) -> Outcome {
    let mut outcome = tools::failure(text);
    let is_refusal = was_denied || REFUSALS.iter().any(|opening| text.starts_with(opening));
    let was_stopped = outcome.output.starts_with("[Request interrupted by user")
        || (is_refusal && text.contains("was stopped while running"));
    if was_stopped {
        outcome.status = Status::Interrupted;
    } else if is_refusal {
        outcome.status = Status::NeverRan;
    }
    outcome
}

/// Subagents' results often have the text alone.
fn command_without_details(text: String) -> Outcome {
    let first_line = text.lines().next().unwrap_or_default();
    let is_background = first_line.starts_with("Command ") && first_line.contains("background");
    if let Some((_, rest)) = first_line.split_once("ID: ").filter(|_| is_background) {
        let task = rest.split(|c: char| !c.is_ascii_alphanumeric()).next().map(TaskId::from);
        return Outcome { status: Status::Background, task, ..Outcome::default() };
    }
    let output_file = text
        .strip_prefix("<persisted-output>")
        .and_then(|notice| notice.split_once("saved to: ")?.1.lines().next())
        .map(PathBuf::from);
    Outcome { output: text, output_file, ..Outcome::default() }
}
