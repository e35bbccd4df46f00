//! Tells the user's own words from all else that the client files under the user's name.

use crate::client::tasks::{self, element};
use crate::event::EventKind;

/// Context that an editor or a host application puts before the user's words.
const PREFACES: &[&str] =
    &["ide_opened_file", "ide_selection", "system_instruction", "system-reminder"];

#[derive(Debug, PartialEq)]
pub(super) enum UserText {
    Prompt(String),
    /// A slash command as it was typed. It is a prompt only if the model then replies.
    SlashCommand(String),
    /// What a built-in slash command printed.
    SlashOutput,
    /// A `!` command, or a message from another agent: the model may reply, but to no prompt.
    Nudge,
    Notification(Box<EventKind>),
    Interrupt,
    /// A Stop hook sent the model back.
    SendBack,
    Noise,
}

impl UserText {
    pub fn read(text: &str, is_injected: bool) -> Self {
        let text = without_prefaces(text);
        let opens = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
        if let Some(kind) = tasks::notification(text) {
            Self::Notification(Box::new(kind))
        } else if opens(&["Stop hook feedback"]) {
            Self::SendBack
        } else if is_injected || opens(&["<bash-stdout>", "<bash-stderr>"]) {
            Self::Noise
        } else if opens(&["[Request interrupted by user"]) {
            Self::Interrupt
        } else if opens(&["<local-command-"]) {
            Self::SlashOutput
        } else if opens(&["<bash-input>", "<teammate-message"]) {
            Self::Nudge
        } else if opens(&["<command-name>", "<command-message>"]) {
            let part = |name| element(text, name).unwrap_or_default();
            let typed = format!("{} {}", part("command-name"), part("command-args"));
            Self::SlashCommand(typed.trim().to_owned())
        } else {
            Self::Prompt(text.to_owned())
        }
    }
}

fn without_prefaces(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(rest) = after_preface(text) {
        text = rest.trim_start();
    }
    text
}

fn after_preface(text: &str) -> Option<&str> {
    let tagged = text.strip_prefix('<')?;
    let name = PREFACES.iter().find(|name| tagged.starts_with(**name))?;
    Some(tagged.split_once(&format!("</{name}>"))?.1)
}
