//! `changes ui` answers one request of the plugin, for the pane, the band or the slash command.

use notary_core::error::Result;
use notary_core::store::{Conversation, Store};
use notary_core::ui::pane::{Response, Trigger};
use notary_core::ui::{Exit, Target, typed};

use super::Cli;
use crate::CHANGES;
use crate::session::Session;
use crate::ui::pane::state::{PaneState, Place, Screen};
use crate::ui::pane::{PaneRequest, respond};

/// What the state may carry of a subcommand's diffs, in characters.
const LISTING_LIMIT: usize = 80_000;

pub fn serve() -> Result<Exit> {
    let mut request = PaneRequest::from_stdin()?;
    let mut response =
        Response { state: request.state.take().unwrap_or_default(), ..Response::default() };
    if let Trigger::Command(arguments) = &request.trigger {
        run_command(&request, arguments, &mut response)?;
    }

    let store = Store::of(CHANGES.name)?;
    let recorded = Some(store.conversation(&request.session)?).filter(|it| it.transcript.is_some());
    let conversation = recorded.unwrap_or_else(|| Conversation::in_project(request.project()));
    let session = Session::new(store, request.session.clone(), &conversation);
    respond(&request, &session, &mut response)?;
    response.print()
}

fn run_command(
    request: &PaneRequest,
    arguments: &str,
    response: &mut Response<PaneState>,
) -> Result<()> {
    response.state.place = Place::default();
    let words = typed::arguments(arguments);
    let named = match words.as_slice() {
        [option, id] if option == "--session" => Some(id.as_str()),
        [word] => word.strip_prefix("--session="),
        _ => None,
    };
    if let Some(id) = named {
        let target = Target { session: Some(id.to_owned()), ..Target::default() };
        let session = target.session(&Store::of(CHANGES.name)?)?;
        response.state.place.earlier = (session != request.session).then_some(session);
    }
    if words.is_empty() || named.is_some() {
        response.opens_pane = true;
        return Ok(());
    }
    let mut output = request.run_subcommand(&CHANGES, words, Cli::run)?;
    if output.view.has_diffs() {
        output.view.cut_at(LISTING_LIMIT);
        output.text.push_str("\nThe lines themselves show only in the pane, or from a shell.");
        response.state.place.screen = Screen::Listing(std::mem::take(&mut output.view));
        response.opens_pane = true;
    }
    response.output = Some(output);
    Ok(())
}
