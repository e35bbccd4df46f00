//! A revert in the pane takes two presses. Between them stands a question, which shows what would
//! be written, or why nothing can be and what else there is to try.

use std::collections::BTreeSet;

use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone, View};
use notary_core::workspace::role;

use super::Sessions;
use super::layout::{Drawing, button};
use super::state::{PaneAction, Place, Proposal, Question, Screen};
use crate::capture::activity::Activity;
use crate::session::Session;
use crate::timeline::Span;
use crate::ui::present;
use crate::ui::present::outcome::{self, Tense};
use crate::undo::{self, Plan, Refusal, RefusedFiles, Selection, UndoManner, UndoRequest};

const LISTED_FILES: usize = 8;
/// The most of the lines to be written that is shown, in characters. A merge must show whole.
const PREVIEW_LIMIT: usize = 25_000;

impl Proposal {
    /// `span` is what the button names, since a selection of open changes has no turns of its own.
    pub fn revert(selection: Selection, span: Span) -> Self {
        Self::new(UndoRequest::Revert { selection, with_later: false }, &format!("revert ({span})"))
    }

    pub fn new(request: UndoRequest, name: &str) -> Self {
        Self { request, manner: UndoManner::default(), name: name.to_owned() }
    }
}

impl Question {
    pub(super) fn draw(&self) -> Drawing {
        let mut buttons = Vec::new();
        if self.fingerprint.is_some() {
            buttons.push(button(
                'y',
                &format!("Confirm {}", self.proposal.name),
                &PaneAction::Confirm,
            ));
            if self.proposal.request != UndoRequest::Redo {
                buttons.push(button('c', "Tell Claude why", &PaneAction::GiveReason));
            }
        }
        for (key, label, proposal) in &self.instead {
            buttons.push(button(*key, label, &PaneAction::Propose(proposal.clone())));
        }
        // It comes first, so that the keyboard rests on it even where it cannot be moved.
        let cancel = Line::default().button(button('n', "Cancel", &PaneAction::Back));
        let mut view = View::from(buttons.into_iter().fold(cancel, Line::button));
        view.extend(
            self.reason.iter().map(|it| Line::of(Tone::Dim, "Reason: ").then(Tone::Plain, it)),
        );
        view.gap();
        view.append(self.view.clone());
        Drawing::new(view, "Cancel")
    }
}

/// The first press.
pub fn ask(proposal: Proposal, place: &mut Place, session: &Session) -> Result<()> {
    if let Some(plan) = plan(&proposal, place, session)? {
        offer(&plan, proposal, View::default(), place, session);
    }
    Ok(())
}

/// The second press. Returns whether files were written.
pub fn confirm(place: &mut Place, sessions: Sessions<'_>) -> Result<bool> {
    let session = sessions.shown;
    let Screen::Question(Question { proposal, fingerprint: Some(shown), reason, .. }) =
        &place.screen
    else {
        return Ok(false);
    };
    let (proposal, shown, reason) = (proposal.clone(), *shown, reason.clone());
    if let Some(finished) = undo::finish_broken(session, false)? {
        place.screen = Screen::Files;
        place.status = Line::of(Tone::Warning, finished.news).wrapping().into();
        return Ok(false);
    }
    let Some(mut plan) = plan(&proposal, place, session)? else { return Ok(false) };
    if plan.fingerprint() != shown {
        let words = "Nothing was written: the files have changed since you looked.";
        offer(&plan, proposal, Line::of(Tone::Warning, words).wrapping().into(), place, session);
        if let Screen::Question(question) = &mut place.screen {
            question.reason = reason;
        }
        return Ok(false);
    }
    plan.rewrite.reason = reason;
    plan.carry_out(session, false)?;

    place.screen = Screen::Files;
    place.status = outcome::plan_view(&plan, Tense::Did, 2);
    let told = if session.id == sessions.current.id { " Claude will be told." } else { "" };
    let mut line = Line::of(Tone::Dim, format!("Read back and checked.{told}"));
    if proposal.request != UndoRequest::Redo {
        line = line.button(redo_button());
    }
    place.status.push(line);
    Ok(true)
}

pub fn redo_button() -> Button {
    button('d', "Redo", &PaneAction::Propose(Proposal::new(UndoRequest::Redo, "redo")))
}

/// `None` if files were refused, which the screen then says.
fn plan(proposal: &Proposal, place: &mut Place, session: &Session) -> Result<Option<Plan>> {
    undo::check_idle(&Activity::open(&session.context.folder)?)?;
    match Plan::new(&proposal.request, proposal.manner, session) {
        Ok(plan) => Ok(Some(plan)),
        Err(error) => {
            let Some(refused) = error.cause() else { return Err(error) };
            place.screen = Screen::Question(decline(refused, proposal));
            Ok(None)
        }
    }
}

fn offer(plan: &Plan, proposal: Proposal, mut view: View, place: &mut Place, session: &Session) {
    view.append(outcome::plan_view(plan, Tense::Would, LISTED_FILES));
    if !plan.has_work() {
        view.push(Line::of(Tone::Dim, "There is nothing to write."));
        (place.screen, place.status) = (Screen::Files, view);
        return;
    }
    let changes = &plan.rewrite.changes;
    let mut preview = View::default();
    for change in changes {
        if preview.weight() > PREVIEW_LIMIT {
            break;
        }
        preview.gap();
        preview
            .extend((changes.len() > 1).then(|| Line::of(Tone::Strong, change.path.to_string())));
        if role::is_secret(&change.path) && !proposal.manner.merge {
            preview.push(Line::of(Tone::Dim, "Its lines may hold secrets, and are not shown."));
        } else {
            preview
                .append(present::diff_view(&change.path, &plan.preview(change, &session.context)));
        }
    }
    let mut fingerprint = Some(plan.fingerprint());
    if proposal.manner.merge && preview.weight() > PREVIEW_LIMIT {
        let words =
            "This merge is too long to show here. Use `changes revert --merge` from a shell.";
        (preview, fingerprint) = (Line::of(Tone::Warning, words).wrapping().into(), None);
    }
    preview.cut_at(PREVIEW_LIMIT);
    view.append(preview);
    let question = Question { proposal, fingerprint, instead: Vec::new(), view, reason: None };
    place.screen = Screen::Question(question);
}

fn decline(refused: &RefusedFiles, proposal: &Proposal) -> Question {
    let (can_merge, refused) = (refused.can_merge, &refused.files);
    let lines = refused
        .iter()
        .map(|(path, why)| Line::of(Tone::Bad, format!("Declined {path}: {why}.")).wrapping());
    let mut view = present::first_of(lines, LISTED_FILES, Tone::Bad, "");

    let mut later = BTreeSet::new();
    for (_, refusal) in refused {
        if let Refusal::LaterTurns(turns) = refusal {
            later.extend(turns.iter().copied());
        }
    }
    let mut instead = Vec::new();
    let is_mergeable = |refusal: &Refusal| {
        matches!(refusal, Refusal::EditedSince | Refusal::EditedBetween | Refusal::LaterTurns(_))
    };
    if can_merge && !proposal.manner.merge && refused.iter().all(|(_, why)| is_mergeable(why)) {
        let manner = UndoManner { merge: true, force: false };
        instead.push(('m', "Merge around it".to_owned(), Proposal { manner, ..proposal.clone() }));
    }
    if let UndoRequest::Revert { selection, with_later: false } = &proposal.request
        && selection.hunk.is_none()
        && !later.is_empty()
    {
        let request = UndoRequest::Revert { selection: selection.clone(), with_later: true };
        let name = proposal.name.replace(" and later", "").replace(')', " and later)");
        let label = format!("Revert with {}", text::some_of(later, 3));
        instead.push(('l', label, Proposal::new(request, &name)));
    }
    if instead.is_empty() {
        view.push(Line::of(Tone::Dim, refused[0].1.next_step(false)).wrapping());
    }
    Question { proposal: proposal.clone(), fingerprint: None, instead, view, reason: None }
}
