//! `changes export`: the whole ledger as JSON. It holds no file's content.

use std::borrow::Cow;

use jiff::Timestamp;
use notary_core::client::transcript::Skipped;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::ui::{Console, Target};
use serde::Serialize;

use super::choice::{Error, Source};
use super::cost::Cost;
use super::ledger::Change;
use super::undone::{self, Finding};

#[derive(Serialize)]
struct Export<'a> {
    session: &'a SessionId,
    project: Cow<'a, str>,
    began: Option<Timestamp>,
    ended: Option<Timestamp>,
    /// Whether Changes recorded the conversation.
    recorded: bool,
    prompts: Vec<Prompt<'a>>,
    changes: Vec<&'a Change>,
    undone: Vec<Finding<'a>>,
    usage: Cost,
    skipped: Skipped,
    unseen: Vec<String>,
}

#[derive(Serialize)]
struct Prompt<'a> {
    prompt: TurnNumber,
    text: &'a str,
}

pub(super) fn run(source: &Source, target: &Target, console: &mut Console) -> Result<(), Error> {
    let ledger = source.ledger(target)?;
    Ok(console.json(&Export {
        session: &ledger.session,
        project: ledger.project.root().to_string_lossy(),
        began: ledger.facts.began,
        ended: ledger.facts.ended,
        recorded: ledger.is_recorded,
        prompts: ledger.prompts.iter().map(|(&prompt, text)| Prompt { prompt, text }).collect(),
        changes: ledger.changes().collect(),
        undone: undone::losses(&ledger).iter().map(Finding::from).collect(),
        usage: Cost::of(&ledger.facts.usage),
        skipped: ledger.facts.skipped,
        unseen: ledger.unseen(),
    })?)
}
