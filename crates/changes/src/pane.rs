//! `changes ui`: the pane, the band and the slash command.

mod band;
mod draw;
mod file;
mod notice;
mod page;
mod state;

use notary_core::store::{Conversation, Store};
use notary_core::ui::Exit;
use notary_core::ui::pane::{self, Response, Trigger};
use notary_core::ui::view::{Line, Tone};

use self::notice::Notice;
use self::state::{Action, Anchor, State};
use crate::commands::{Cli, keep};
use crate::error::Result;
use crate::session::Session;
use crate::timeline::Timeline;
use crate::{CHANGES, undo};

const TURNS_PER_PAGE: usize = 10;
/// What the state may carry of a subcommand's diffs, in characters.
const LISTING_LIMIT: usize = 80_000;

type Request = pane::Request<State, Action>;

pub fn serve() -> Result<Exit> {
    let mut request = Request::from_stdin()?;
    let mut response =
        Response { state: request.state.take().unwrap_or_default(), ..Response::default() };
    if let Trigger::Command(arguments) = &request.trigger {
        run_command(&request, arguments, &mut response)?;
    }

    let store = Store::of(CHANGES.name)?;
    let recorded = Some(store.conversation(&request.session)?).filter(|it| it.transcript.is_some());
    let conversation = recorded.unwrap_or_else(|| Conversation::in_project(request.project()));
    let session = Session::new(store, request.session.clone(), &conversation);
    let state = &mut response.state;
    if let Trigger::Press(action) = &request.trigger {
        response.opens_pane = matches!(action, Action::Open);
        press(action, state, &session);
        response.focus = state
            .notice
            .as_ref()
            .filter(|notice| notice.is_question)
            .map(|_| notice::choice_key(0));
    }
    let is_drawn = request.is_pane_open || response.opens_pane;
    if is_drawn && let Some(news) = undo::recover(&session)? {
        state.notice = Some(Notice::at(Anchor::Top, Line::of(Tone::Warning, news).wrapping()));
    }

    let timeline = Timeline::recent(&session.log()?, (state.page + 1) * TURNS_PER_PAGE);
    match request.trigger {
        Trigger::Prompt => state.band = None,
        Trigger::TurnEnd | Trigger::AgentEnd => band::announce(state, &timeline, &session.site),
        _ => {}
    }
    response.band = band::line(state, &timeline, &session.site);
    response.pane = is_drawn.then(|| draw::pane(state, &timeline, &session));
    Ok(response.print()?)
}

fn run_command(request: &Request, arguments: &str, response: &mut Response<State>) -> Result<()> {
    response.state.reset_pane();
    let words = match pane::words(arguments) {
        Ok(words) => words,
        Err(complaint) => {
            response.output = Some(complaint);
            return Ok(());
        }
    };
    if words.is_empty() {
        response.opens_pane = true;
        return Ok(());
    }
    let mut output = request.run_subcommand(&CHANGES, words, Cli::run)?;
    if output.view.has_diffs() {
        output.view.cut_at(LISTING_LIMIT);
        output.text.push_str("\nThe lines themselves show only in the pane, or from a shell.");
        response.state.listing = Some(std::mem::take(&mut output.view));
        response.opens_pane = true;
    }
    response.output = Some(output);
    Ok(())
}

fn press(action: &Action, state: &mut State, session: &Session) {
    let notice = match action {
        Action::Keep(selection) => {
            state.refold(selection);
            keep::keep(session, selection).map(|_| None)
        }
        Action::Check { request, manner } => notice::check(request, *manner, session).map(Some),
        Action::Confirm { request, manner, fingerprint } => {
            notice::confirm(request, *manner, *fingerprint, session).map(Some)
        }
        Action::Open | Action::Dismiss | Action::Cancel | Action::Turn(_) | Action::Fold(..) => {
            state.navigate(action);
            return;
        }
    };
    state.notice = notice.unwrap_or_else(|error| {
        let words = format!("Declined: {error}. {}", error.hint().unwrap_or_default());
        Some(Notice::at(action.anchor(), Line::of(Tone::Bad, words).wrapping()))
    });
}
