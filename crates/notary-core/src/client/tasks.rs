//! The notifications in which the client tells Claude that a background task has ended.

use std::path::PathBuf;

use crate::event::TaskEnd;
use crate::event::ids::CallId;

/// The tasks that a prompt reports as ended, or `None` if it is not a notification.
pub(super) fn ended(prompt: &str) -> Option<Vec<TaskEnd>> {
    const OPENING: &str = "<task-notification>";
    let notifications = prompt.trim_start().strip_prefix(OPENING)?.split(OPENING);
    Some(notifications.filter_map(task_end).collect())
}

fn task_end(notification: &str) -> Option<TaskEnd> {
    // The summary quotes the command, so only its last words are the client's.
    let exit_code = element(notification, "summary")
        .and_then(|summary| summary.rsplit_once("exit code "))
        .and_then(|(_, code)| code.trim_end_matches(')').parse().ok());
    Some(TaskEnd {
        task: element(notification, "task-id")?.into(),
        call: element(notification, "tool-use-id").map(CallId::from),
        exit_code,
        output_file: element(notification, "output-file").map(PathBuf::from),
        output: None,
    })
}

/// The text of the first `<name>…</name>`.
pub(super) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}
