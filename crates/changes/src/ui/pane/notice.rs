//! A revert in the pane takes two presses. A notice is what the pane says after each.

use std::collections::BTreeSet;

use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::ContentHash;
use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::state::{Anchor, Notice, PaneAction};
use crate::capture::activity::Activity;
use crate::session::Session;
use crate::ui::present;
use crate::ui::present::outcome::{self, Tense};
use crate::undo::{self, Plan, Refusal, RefusedFiles, UndoManner, UndoRequest};

const LISTED_FILES: usize = 5;
/// The most of a merge that is shown, in characters. A larger one is left to the command line.
const MERGE_LIMIT: usize = 25_000;

impl Notice {
    pub fn at(anchor: Anchor, view: impl Into<View>) -> Self {
        Self { anchor, view: view.into(), is_question: false }
    }

    fn asking(anchor: Anchor, mut view: View, choices: Vec<(String, PaneAction)>) -> Self {
        let choices =
            choices.into_iter().chain([("Cancel".to_owned(), PaneAction::Cancel)]).enumerate();
        view.push(choices.fold(Line::default(), |line, (index, (label, action))| {
            line.button(Button::new(choice_key(index), label, &action))
        }));
        Self { anchor, view, is_question: true }
    }
}

pub fn choice_key(index: usize) -> String {
    format!("choice {index}")
}

/// The first press has no fingerprint, and only offers the plan. The second carries it out.
pub fn press(
    request: &UndoRequest,
    manner: UndoManner,
    fingerprint: Option<ContentHash>,
    session: &Session,
) -> Result<Notice> {
    undo::check_idle(&Activity::open(&session.context.folder)?)?;
    if fingerprint.is_some()
        && let Some(finished) = undo::finish_broken(session, false)?
    {
        return Ok(Notice::at(
            Anchor::of(request),
            Line::of(Tone::Warning, finished.news).wrapping(),
        ));
    }
    let plan = match Plan::new(request, manner, session) {
        Ok(plan) => plan,
        Err(error) => return error.cause().map(|it| decline(it, request, manner)).ok_or(error),
    };
    if fingerprint != Some(plan.fingerprint()) {
        let words = "Nothing was written: the files have changed since you looked.";
        let warning = fingerprint.map(|_| Line::of(Tone::Warning, words).wrapping());
        return Ok(offer(&plan, request, manner, session, warning.into_iter().collect()));
    }
    plan.carry_out(session, false)?;
    let mut view = outcome::plan_view(&plan, Tense::Did, LISTED_FILES);
    view.push(Line::of(Tone::Dim, "Read back and checked. Claude will be told.").wrapping());
    Ok(Notice::at(Anchor::of(request), view))
}

fn offer(
    plan: &Plan,
    request: &UndoRequest,
    manner: UndoManner,
    session: &Session,
    mut view: View,
) -> Notice {
    let anchor = Anchor::of(request);
    view.append(outcome::plan_view(plan, Tense::Would, LISTED_FILES));
    if !plan.has_work() {
        view.push(Line::of(Tone::Dim, "There is nothing to write."));
        return Notice::at(anchor, view);
    }
    if manner.merge {
        let merge = outcome::merge_view(plan, &session.context);
        if merge.weight() > MERGE_LIMIT {
            let words =
                "This merge is too long to show here. Use `changes revert --merge` from a shell.";
            return Notice::at(anchor, Line::of(Tone::Warning, words).wrapping());
        }
        view.append(merge);
    }
    let label = match request {
        UndoRequest::Revert { selection, with_later: false } => {
            format!("Confirm revert ({})", selection.turn)
        }
        UndoRequest::Revert { selection, with_later: true } => {
            format!("Confirm revert ({} and later)", selection.turn)
        }
        UndoRequest::ToGreen => "Confirm revert to green".to_owned(),
        UndoRequest::Restore(_) | UndoRequest::Redo => {
            format!("Confirm {}", plan.rewrite.kind.noun())
        }
    };
    let confirm =
        PaneAction::Confirm { request: request.clone(), manner, fingerprint: plan.fingerprint() };
    Notice::asking(anchor, view, vec![(label, confirm)])
}

fn decline(refused: &RefusedFiles, request: &UndoRequest, manner: UndoManner) -> Notice {
    let (can_merge, refused) = (refused.can_merge, &refused.files);
    let lines = refused
        .iter()
        .map(|(path, why)| Line::of(Tone::Bad, format!("Declined {path}: {why}.")).wrapping());
    let mut view = present::first_of(lines, LISTED_FILES, Tone::Bad, "");

    let mut later = BTreeSet::<&TurnNumber>::new();
    for (_, refusal) in refused {
        if let Refusal::LaterTurns(turns) = refusal {
            later.extend(turns);
        }
    }
    let mut choices = Vec::new();
    if let UndoRequest::Revert { selection, .. } = request
        && selection.hunk.is_none()
        && !later.is_empty()
    {
        let request = UndoRequest::Revert { selection: selection.clone(), with_later: true };
        choices
            .push((format!("Revert with {}", text::some_of(later, 3)), PaneAction::check(request)));
    }
    let is_mergeable = |refusal: &Refusal| {
        matches!(refusal, Refusal::EditedSince | Refusal::EditedBetween | Refusal::LaterTurns(_))
    };
    if can_merge && !manner.merge && refused.iter().all(|(_, refusal)| is_mergeable(refusal)) {
        let manner = UndoManner { merge: true, force: false };
        let merge = PaneAction::Check { request: request.clone(), manner };
        choices.push(("Merge around it".to_owned(), merge));
    }
    if choices.is_empty() {
        view.push(Line::of(Tone::Dim, refused[0].1.next_step(false)).wrapping());
        return Notice::at(Anchor::of(request), view);
    }
    Notice::asking(Anchor::of(request), view, choices)
}
