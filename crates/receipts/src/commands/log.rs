//! `receipts log`, and the list that the pane shares with it.

use notary_core::event::turns::TurnNumber;
use notary_core::store::{self, Common, Entry, Log};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::RecordedConversation;
use crate::error::Result;
use crate::record::Record;
use crate::ui::wording;
use crate::verdict::Judgement;

const EMPTY: &str = "No answer has been judged yet. Once Claude has edited code or run a check, \
    each claim such as “the tests pass” appears here, with the command that backs it or does not.";

/// What the list shows.
pub(super) enum Item {
    Answer(TurnNumber, Judgement),
    Gap(TurnNumber, String),
}

pub(super) fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let RecordedConversation { session, log, .. } = RecordedConversation::open(target)?;
    if target.json {
        let answers = newest_first(&log).filter_map(|item| match item {
            Item::Answer(turn, judgement) => Some(judgement.json(json!({ "turn": turn }))),
            Item::Gap(..) => None,
        });
        console.json(&json!({ "session": session, "answers": answers.collect::<Vec<_>>() }))?;
    } else {
        console.show(view(newest_first(&log)))?;
    }
    Ok(Exit::Done)
}

pub(super) fn newest_first(log: &Log) -> impl Iterator<Item = Item> {
    log.entries().rev().filter_map(|Entry { turn, record, .. }| match record {
        store::Record::Own(Record::Judged(judgement)) => Some(Item::Answer(turn, judgement)),
        store::Record::Common(Common::Gap { why }) | store::Record::Own(Record::Unread { why }) => {
            Some(Item::Gap(turn, why))
        }
        _ => None,
    })
}

pub(super) fn view(items: impl Iterator<Item = Item>) -> View {
    let mut view = View::default();
    for item in items {
        view.gap();
        match item {
            Item::Answer(turn, judgement) => view.append(wording::answer(turn, &judgement)),
            Item::Gap(turn, why) => {
                view.push(Line::of(Tone::Warning, format!("Turn {turn}: {why}")).wrapping());
            }
        }
    }
    if view.weight() == 0 {
        view.push(Line::of(Tone::Dim, EMPTY).wrapping());
    }
    view
}
