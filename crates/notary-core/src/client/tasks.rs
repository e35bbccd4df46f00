//! The notifications in which the client tells Claude of a background task's end or its output.

use std::path::PathBuf;

use crate::event::ids::CallId;
use crate::event::{EventKind, TaskEnd};

/// What a prompt reports, or `None` if it is not a notification.
pub(super) fn notification(prompt: &str) -> Option<EventKind> {
    const OPENING: &str = "<task-notification>";
    let (mut ended, mut running) = (Vec::new(), None);
    for text in prompt.trim_start().strip_prefix(OPENING)?.split(OPENING) {
        // A monitor's output may hold anything, so only what stands outside it is read.
        let own_words = text.split_once("<event>").map(|(before, rest)| {
            format!("{before}{}", rest.rsplit_once("</event>").map_or("", |(_, after)| after))
        });
        match own_words {
            Some(words) if element(&words, "status").is_none() => {
                running = element(&words, "task-id").map(Into::into);
            }
            words => ended.extend(task_end(words.as_deref().unwrap_or(text))),
        }
    }
    let output = running.filter(|_| ended.is_empty()).map(EventKind::TaskOutput);
    Some(output.unwrap_or(EventKind::TasksEnded(ended)))
}

fn task_end(notification: &str) -> Option<TaskEnd> {
    let exit_code = element(notification, "summary").and_then(exit_code);
    Some(TaskEnd {
        task: element(notification, "task-id")?.into(),
        call: element(notification, "tool-use-id").map(CallId::from),
        exit_code,
        output_file: element(notification, "output-file").map(PathBuf::from),
        output: None,
    })
}

/// The summary quotes the command, so only its last words are the client's: `(exit code 3)` for a
/// command, and `(exit 3)` or `stream ended` for a monitor.
fn exit_code(summary: &str) -> Option<i32> {
    if summary.ends_with("stream ended") {
        return Some(0);
    }
    let (_, code) = summary.rsplit_once("exit ")?;
    code.trim_start_matches("code ").trim_end_matches(')').parse().ok()
}

/// The text of the first `<name>…</name>`.
pub(super) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_has_ended_only_when_the_client_says_so() {
        let cases = [
            ("<status>failed</status><summary>x failed with exit code 2</summary>", Some(Some(2))),
            ("<status>completed</status><summary>x (exit code 0)</summary>", Some(Some(0))),
            ("<status>killed</status><summary>\"exit 1\" was stopped</summary>", Some(None)),
            ("<status>failed</status><summary>x script failed (exit 3)</summary>", Some(Some(3))),
            (
                "<status>completed</status><summary>x stream ended</summary><event>y</event>",
                Some(Some(0)),
            ),
            ("<summary>x</summary><event>tick</event>", None),
            ("<event><status>completed</status></event>", None),
        ];
        for (body, expected) in cases {
            let prompt =
                format!("<task-notification><task-id>t</task-id>{body}</task-notification>");
            let end = match notification(&prompt).unwrap() {
                EventKind::TasksEnded(ended) => Some(ended[0].exit_code),
                EventKind::TaskOutput(_) => None,
                other => panic!("{other:?}"),
            };
            assert_eq!(end, expected, "{body}");
        }
    }
}
