//! The pane keeps no process. Each request brings its state, and gets a new state and a drawing.

mod band;
mod draw;
mod file;
mod notice;
mod page;
pub mod state;

use notary_core::error::Result;
use notary_core::ui::pane::{self, Response, Trigger};
use notary_core::ui::view::{Line, Tone};

use self::state::{Anchor, Notice, PaneAction, PaneState};
use crate::session::Session;
use crate::timeline::Timeline;
use crate::undo;

const TURNS_PER_PAGE: usize = 10;

pub type PaneRequest = pane::Request<PaneState, PaneAction>;

/// Acts on a press, and draws the band and, if it is open, the pane.
pub fn respond(
    request: &PaneRequest,
    session: &Session,
    response: &mut Response<PaneState>,
) -> Result<()> {
    let state = &mut response.state;
    if let Trigger::Press(action) = &request.trigger {
        response.opens_pane = matches!(action, PaneAction::Open);
        press(action, state, session);
        response.focus = state
            .notice
            .as_ref()
            .filter(|notice| notice.is_question)
            .map(|_| notice::choice_key(0));
    }
    let is_drawn = request.is_pane_open || response.opens_pane;
    if is_drawn
        && state.notice.is_none()
        && let Some(news) = undo::broken_rewrite(session)
    {
        state.notice = Some(Notice::at(Anchor::Top, Line::of(Tone::Warning, news).wrapping()));
    }

    let timeline = Timeline::recent(&session.log()?, (state.page + 1) * TURNS_PER_PAGE);
    match request.trigger {
        Trigger::Prompt => state.band = None,
        Trigger::TurnEnd | Trigger::AgentEnd => band::announce(state, &timeline, &session.context),
        _ => {}
    }
    response.band = band::line(state, &timeline, &session.context);
    response.pane = is_drawn.then(|| draw::pane(state, &timeline, session));
    Ok(())
}

fn press(action: &PaneAction, state: &mut PaneState, session: &Session) {
    let notice = match action {
        PaneAction::Keep(selection) => {
            state.refold(selection);
            undo::keep(session, selection).map(|_| None)
        }
        PaneAction::Check { request, manner } => {
            notice::press(request, *manner, None, session).map(Some)
        }
        PaneAction::Confirm { request, manner, fingerprint } => {
            notice::press(request, *manner, Some(*fingerprint), session).map(Some)
        }
        _ => return state.navigate(action),
    };
    state.notice = notice.unwrap_or_else(|error| {
        let words = format!("Declined: {error}. {}", error.hint().unwrap_or_default());
        Some(Notice::at(action.anchor(), Line::of(Tone::Bad, words).wrapping()))
    });
}
