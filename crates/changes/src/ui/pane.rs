//! The pane keeps no process. Each request brings its state, and gets a new state and a drawing.
//!
//! A press first changes the state, in `press`. Then the screen that the state names is drawn: the
//! review of a list of files, the timeline, a question, a comment's field or one of the small lists.

mod band;
mod compose;
mod diff_window;
mod editor;
mod files;
mod layout;
mod lists;
mod press;
mod question;
mod review;
pub mod state;
mod turns;

use notary_core::error::Result;
use notary_core::ui::pane::{self, PaneSize, Response, Trigger};
use notary_core::ui::view::{Line, Tone, View};

use self::layout::{Drawing, button};
use self::review::Review;
use self::state::{PaneAction, PaneState, Screen};
use crate::session::Session;
use crate::{comments, undo};

const LEAST_ROWS: usize = 14;

pub type PaneRequest = pane::Request<PaneState, PaneAction>;

/// The conversation that the client is in, and the one that the pane shows, which can be an earlier one.
#[derive(Clone, Copy)]
pub struct Sessions<'a> {
    pub current: &'a Session,
    pub shown: &'a Session,
}

/// Acts on a press, and draws the band and, if it is open, the pane.
pub fn respond(
    request: &PaneRequest,
    current: &Session,
    response: &mut Response<PaneState>,
) -> Result<()> {
    if let Trigger::Press(action) = &request.trigger {
        let earlier = earlier_session(&response.state, current)?;
        let sessions = Sessions { current, shown: earlier.as_ref().unwrap_or(current) };
        if let Err(error) = press::press(action, request, sessions, response) {
            let words = format!("Declined: {error}. {}", error.hint().unwrap_or_default());
            response.state.place.screen = Screen::Files;
            response.state.place.status = Line::of(Tone::Bad, words).wrapping().into();
        }
    }
    response.band = band::update(&request.trigger, &mut response.state.band, current)?;
    if !request.is_pane_open && !response.opens_pane {
        return Ok(());
    }

    let earlier = earlier_session(&response.state, current)?;
    let sessions = Sessions { current, shown: earlier.as_ref().unwrap_or(current) };
    let drawing = draw(request, &mut response.state, sessions)?;
    // Left alone, the keyboard would pass from a button that is gone to whichever took its place.
    if matches!(request.trigger, Trigger::Press(_) | Trigger::Command(_)) {
        response.focus = Some(drawing.focus);
    }
    response.takes_window = !drawing.is_empty;
    response.pane = Some(drawing.view);
    Ok(())
}

fn earlier_session(state: &PaneState, current: &Session) -> Result<Option<Session>> {
    let Some(id) = &state.place.earlier else { return Ok(None) };
    let conversation = current.store.conversation(id)?;
    Ok(Some(Session::new(current.store.clone(), id.clone(), &conversation)))
}

fn draw(request: &PaneRequest, state: &mut PaneState, sessions: Sessions<'_>) -> Result<Drawing> {
    let (place, session) = (&mut state.place, sessions.shown);
    // No list and diff fit in a few rows, so there the drawing is taller, and the client scrolls it.
    let rows =
        if request.size.rows < LEAST_ROWS { PaneSize::default().rows } else { request.size.rows };
    let size = PaneSize { rows, ..request.size };
    Ok(match &place.screen {
        Screen::Files => {
            let log = session.log()?;
            let timeline = review::read(&log, place, &session.context);
            let review = Review::new(&timeline, place, session);
            let mut notices = View::default();
            let broken = undo::broken_rewrite(session);
            notices.extend(broken.map(|news| Line::of(Tone::Warning, news).wrapping()));
            notices.append(place.status.clone());
            notices.extend(lists::waiting_line(comments::waiting(sessions.current)?.len()));
            if timeline.steps.is_empty() && timeline.turns.is_empty() {
                lists::nothing_yet(notices, sessions, size)?
            } else {
                files::draw(&review, &log, place, notices, size)
            }
        }
        Screen::Timeline { page, row } => turns::draw(*page, *row, session, size)?,
        Screen::Question(question) => question.draw(),
        Screen::Compose(compose) => compose.draw(size),
        Screen::Comments => lists::comments(sessions.current)?,
        Screen::Conversations => lists::conversations(sessions, size)?,
        Screen::Help => lists::help(),
        Screen::Listing(listing) => {
            let mut view =
                View::from(Line::default().button(button('q', "Back", &PaneAction::Back)));
            view.append(listing.clone());
            Drawing::new(view, "Back")
        }
    })
}
