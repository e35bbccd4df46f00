//! `changes export` prints a conversation's history, always as JSON. It holds no file's content.

use std::borrow::Cow;

use jiff::Timestamp;
use notary_core::client::transcript::Skipped;
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::ui::{Console, Target};
use serde::Serialize;

use super::choice::TranscriptArgs;
use super::undone;
use crate::history::conversation::HistoryChange;
use crate::history::cost::Cost;
use crate::history::losses::Loss;

#[derive(Serialize)]
struct Export<'a> {
    session: &'a SessionId,
    project: Cow<'a, str>,
    began: Option<Timestamp>,
    ended: Option<Timestamp>,
    /// Whether Changes recorded the conversation.
    recorded: bool,
    prompts: Vec<Prompt<'a>>,
    changes: Vec<&'a HistoryChange>,
    undone: Vec<Loss<'a>>,
    usage: Cost,
    skipped: Skipped,
    unseen: Vec<String>,
}

#[derive(Serialize)]
struct Prompt<'a> {
    prompt: TurnNumber,
    text: &'a str,
}

pub(super) fn run(source: &TranscriptArgs, target: &Target, console: &mut Console) -> Result<()> {
    let history = source.read(target)?;
    console.json(&Export {
        session: &history.session,
        project: history.project.root().to_string_lossy(),
        began: history.facts.began,
        ended: history.facts.ended,
        recorded: history.is_recorded,
        prompts: history.prompts.iter().map(|(&prompt, text)| Prompt { prompt, text }).collect(),
        changes: history.changes().collect(),
        undone: undone::losses(&history),
        usage: Cost::of(&history.facts.usage),
        skipped: history.facts.skipped,
        unseen: history.unseen(),
    })
}
