//! `receipts ui`: the band, the stamp, the pane and the slash command.

use notary_core::cli::Exit;
use notary_core::store::Store;
use notary_core::ui::{self, Request, Response, Trigger};
use notary_core::view::{Button, Line, View};
use serde::{Deserialize, Serialize};

use super::{Cli, log};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::{RECEIPTS, wording};

/// How many answers the pane lists at first, and how many more at each press.
const PAGE: usize = 20;

#[derive(Default, Serialize, Deserialize)]
struct State {
    has_band: bool,
    extra_pages: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Open,
    Dismiss,
    Older,
}

pub(super) fn run() -> Result<Exit> {
    let mut request = Request::<State, Action>::from_stdin()?;
    let mut response =
        Response { state: request.state.take().unwrap_or_default(), ..Response::default() };
    let state = &mut response.state;
    match &request.trigger {
        Trigger::TurnEnd => state.has_band = true,
        Trigger::Prompt | Trigger::Press(Action::Dismiss) => state.has_band = false,
        Trigger::Press(Action::Open) => (*state, response.opens_pane) = (State::default(), true),
        Trigger::Press(Action::Older) => state.extra_pages += 1,
        Trigger::Command(typed) if typed.trim().is_empty() => {
            (*state, response.opens_pane) = (State::default(), true);
        }
        Trigger::Command(typed) => {
            response.output = Some(match ui::words(typed) {
                Ok(words) => request.run_subcommand(&RECEIPTS, words, Cli::run)?,
                Err(complaint) => complaint,
            });
        }
        Trigger::Refresh | Trigger::AgentEnd => {}
    }

    let store = Store::of(RECEIPTS.name)?;
    let (_, ledger) = store.state::<Ledger>(&request.session)?;
    let current = ledger.judged.as_ref().filter(|_| ledger.is_judgement_current && state.has_band);
    if let Some(headline) =
        current.and_then(|(_, judgement)| judgement.headline()).map(wording::headline)
    {
        response.stamp = matches!(request.trigger, Trigger::TurnEnd).then(|| headline.to_string());
        let buttons = [
            Button::new("receipts-open", "Open", &Action::Open),
            Button::new("receipts-dismiss", "Dismiss", &Action::Dismiss),
        ];
        response.band = Some(buttons.into_iter().fold(headline, Line::button));
    }
    if response.opens_pane || request.is_pane_open {
        response.pane = Some(pane(
            log::newest_first(&store.log(&request.session)?),
            PAGE * (1 + state.extra_pages),
        ));
    }
    Ok(response.print()?)
}

fn pane(mut items: impl Iterator<Item = log::Item>, count: usize) -> View {
    let mut view = log::view(items.by_ref().take(count));
    if items.next().is_some() {
        view.gap();
        view.push(Line::default().button(Button::new("older", "Older answers", &Action::Older)));
    }
    view
}
