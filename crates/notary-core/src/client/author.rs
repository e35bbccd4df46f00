//! Tells who wrote a prompt, from the hook's `source` and from the frame that the client puts
//! around words that it relays.

use crate::event::Author;

const RELAYING_SOURCES: [&str; 4] = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];
const FRAMES: [&str; 5] = [
    "<channel ",
    "<channel>",
    "<task-notification",
    "<teammate-message",
    "Another Claude session sent a message",
];

/// The client often leaves `source` out. Scope Cop's module then fills it in.
pub(super) fn of_prompt(text: &str, source: Option<&str>) -> Author {
    let text = text.trim_start();
    let is_framed = FRAMES.iter().any(|frame| text.starts_with(frame));
    let is_relayed = source.is_some_and(|source| RELAYING_SOURCES.contains(&source));
    if is_framed || is_relayed { Author::Program } else { Author::Person }
}
