//! What each press does to the state, to the log and, after a confirmation, to the project.

use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::pane::Response;
use notary_core::ui::view::{Line, Tone, View};

use super::diff_window::DiffWindow;
use super::question;
use super::review::{self, Review, ReviewEntry};
use super::state::{Compose, Cursor, PaneAction, PaneState, Place, Proposal, ReviewAction, Screen};
use super::{PaneRequest, Sessions, editor};
use crate::comments;
use crate::diff::Comparison;
use crate::session::Session;
use crate::timeline::Span;
use crate::ui::present::Standing;
use crate::undo::{self, Selection};

/// The comments themselves go with it, as they would with any prompt.
const SEND_PROMPT: &str = "Address my review comments.";

pub fn press(
    action: &PaneAction,
    request: &PaneRequest,
    sessions: Sessions<'_>,
    response: &mut Response<PaneState>,
) -> Result<()> {
    let place = &mut response.state.place;
    place.status = View::default();
    match action {
        PaneAction::Resumed | PaneAction::Rewound(_) | PaneAction::Dismiss => {}
        PaneAction::Open(span) => {
            *place = Place { span: *span, ..Place::default() };
            response.opens_pane = true;
        }
        PaneAction::FinishRewind(turn) => {
            let span = Span::Range(*turn, None);
            *place = Place { span: Some(span), ..Place::default() };
            response.opens_pane = true;
            let proposal = Proposal::revert(Selection::of(span, Vec::new()), span);
            question::ask(proposal, place, sessions.current)?;
        }
        PaneAction::Back => place.screen = Screen::Files,
        PaneAction::List(span) => place.list(Some(*span)),
        &PaneAction::Timeline { page, row } => place.screen = Screen::Timeline { page, row },
        PaneAction::Comments => place.screen = Screen::Comments,
        PaneAction::Conversations => place.screen = Screen::Conversations,
        PaneAction::Conversation(id) => {
            let earlier = (*id != sessions.current.id).then(|| id.clone());
            *place = Place { earlier, ..Place::default() };
            response.opens_pane = true;
        }
        PaneAction::Help => place.screen = Screen::Help,
        // A key that was typed ahead can arrive when another screen has come up.
        PaneAction::Review(action) => {
            if matches!(place.screen, Screen::Files) {
                response.editor = on_review(action, place, sessions.shown)?;
            }
        }
        PaneAction::Propose(proposal) => question::ask(proposal.clone(), place, sessions.shown)?,
        PaneAction::Confirm => {
            if question::confirm(place, sessions)? {
                move_on(place, sessions.shown)?;
            }
        }
        PaneAction::GiveReason => {
            if let Screen::Question(question) = &place.screen {
                place.screen = Screen::Compose(Compose::Reason(question.clone()));
            }
        }
        PaneAction::PickLine(index) => {
            if let Screen::Compose(compose) = &mut place.screen {
                compose.pick(*index);
            }
        }
        PaneAction::Submit => {
            if let Screen::Compose(compose) = &place.screen {
                place.screen = compose.submit(&request.typed, sessions)?;
            }
        }
        PaneAction::Send => {
            let has_comments = !comments::waiting(sessions.current)?.is_empty();
            response.prompt = has_comments.then(|| SEND_PROMPT.to_owned());
        }
        PaneAction::DropComments => {
            comments::take(&mut sessions.current.journal()?)?;
            place.screen = Screen::Files;
        }
    }
    Ok(())
}

/// Returns the command that opens the editor, if that is what was asked for.
fn on_review(
    action: &ReviewAction,
    place: &mut Place,
    session: &Session,
) -> Result<Option<Vec<String>>> {
    let timeline = review::read(&session.log()?, place, &session.context);
    let review = Review::new(&timeline, place, session);
    let chosen = review.settle(&mut place.cursor);
    match (action, chosen) {
        (ReviewAction::NextView, _) => next_view(&review, chosen, place),
        (ReviewAction::Unkeep, _) => unkeep(&review, chosen, place, session)?,
        (_, None) => {}
        (ReviewAction::KeepAll, _) => keep(the_rest(&review), place, session)?,
        (ReviewAction::RevertAll, _) => {
            let open = review.entries.iter().filter(|it| it.standing == Standing::Open);
            let span = place.span.or_else(|| span_of(open)).unwrap_or(Span::ALL);
            question::ask(Proposal::revert(the_rest(&review), span), place, session)?;
        }
        (_, Some(chosen)) => return on_file(action, &review, chosen, place, session),
    }
    Ok(None)
}

fn on_file(
    action: &ReviewAction,
    review: &Review<'_>,
    chosen: usize,
    place: &mut Place,
    session: &Session,
) -> Result<Option<Vec<String>>> {
    let (entry, cursor) = (&review.entries[chosen], &mut place.cursor);
    let comparison = review.compare(entry);
    let window = DiffWindow { hunks: comparison.iter().flat_map(Comparison::hunks).collect() };
    // A file's only hunk has no heading that could show it as chosen.
    let choices = if window.hunks.len() > 1 { window.hunks.len() } else { 0 };
    match *action {
        ReviewAction::File(ref path) => {
            *cursor = Cursor { is_unfolded: *path == entry.path, ..Cursor::on(path) };
        }
        ReviewAction::MoveFile(by) => {
            let index = chosen.saturating_add_signed(by).min(review.entries.len() - 1);
            *cursor = Cursor::on(&review.entries[index].path);
        }
        ReviewAction::Hunk(index) => {
            window.choose((cursor.hunk != Some(index)).then_some(index), cursor);
        }
        ReviewAction::MoveHunk(by) => {
            // Before the first hunk comes the whole file.
            let number = cursor.hunk.map_or(0, |index| index + 1).saturating_add_signed(by);
            window.choose(number.min(choices).checked_sub(1), cursor);
        }
        ReviewAction::Page(by) => {
            window.scroll(by * cursor.lines.len().cast_signed(), cursor);
            cursor.is_unfolded = true;
        }
        ReviewAction::Scroll(by) => window.scroll(by, cursor),
        ReviewAction::Keep if entry.standing == Standing::Open => {
            keep(review.select(entry, cursor.hunk), place, session)?;
        }
        ReviewAction::Keep => move_on(place, session)?,
        ReviewAction::Revert => {
            let one = place.span.filter(|span| !matches!(span, Span::Range(..)));
            let span = one.or_else(|| span_of([entry])).unwrap_or(Span::ALL);
            question::ask(
                Proposal::revert(review.select(entry, cursor.hunk), span),
                place,
                session,
            )?;
        }
        ReviewAction::Comment => {
            place.screen = Screen::Compose(Compose::comment(&entry.path, &window, cursor));
        }
        ReviewAction::Edit => {
            let lines = cursor.hunk.map_or(cursor.lines.clone(), |hunk| window.lines_of(hunk));
            let first_change =
                window.lines(&lines).into_iter().find(|it| !it.text.starts_with(' '));
            let path = session.context.project.absolute(&entry.path);
            return editor::command(&path, first_change.map_or(1, |line| line.number)).map(Some);
        }
        ReviewAction::NextView
        | ReviewAction::Unkeep
        | ReviewAction::KeepAll
        | ReviewAction::RevertAll => {}
    }
    Ok(None)
}

/// Unreviewed, then one turn, then the whole conversation. The cursor stays on its file if it can.
fn next_view(review: &Review<'_>, chosen: Option<usize>, place: &mut Place) {
    let of_file =
        chosen.and_then(|index| review.entries[index].file.pieces.last()).map(|it| it.step);
    let newest = || review.timeline.steps.iter().rfind(|step| !step.record.changes.is_empty());
    place.list(match place.span {
        None => Some(of_file.or_else(newest).map_or(Span::ALL, |step| Span::Turn(step.turn))),
        Some(Span::ALL) => None,
        Some(_) => Some(Span::ALL),
    });
    place.cursor.file = chosen.map(|index| review.entries[index].path.clone());
}

/// All that is listed. Among the unreviewed, that leaves out what this sitting has settled.
fn the_rest(review: &Review<'_>) -> Selection {
    let open_since = review.selection.open_since.map(|_| review.timeline.decision_count);
    Selection { open_since, ..review.selection.clone() }
}

/// The turns that wrote these files.
fn span_of<'a>(entries: impl IntoIterator<Item = &'a ReviewEntry<'a>>) -> Option<Span> {
    let pieces = entries.into_iter().flat_map(|entry| &entry.file.pieces);
    let turns: Vec<_> = pieces.map(|piece| piece.step.turn).collect();
    let (&first, &last) = turns.iter().min().zip(turns.iter().max())?;
    Some(if first == last { Span::Turn(first) } else { Span::Range(first, Some(last)) })
}

fn keep(selection: Selection, place: &mut Place, session: &Session) -> Result<()> {
    undo::keep(session, &selection)?;
    place.keeps.push(selection);
    move_on(place, session)
}

/// Takes back the keep of the chosen file, or else the sitting's last keep.
fn unkeep(
    review: &Review<'_>,
    chosen: Option<usize>,
    place: &mut Place,
    session: &Session,
) -> Result<()> {
    let kept =
        chosen.map(|index| &review.entries[index]).filter(|it| it.standing == Standing::Kept);
    let is_about =
        |keep: &Selection, it: &ReviewEntry<'_>| keep.paths.iter().all(|path| *path == it.path);
    let selection = match kept {
        Some(entry) if !place.keeps.last().is_some_and(|last| is_about(last, entry)) => {
            let selection = review.select(entry, place.cursor.hunk);
            place.keeps.retain(|keep| keep.paths != selection.paths);
            Some(selection)
        }
        _ => place.keeps.pop(),
    };
    let Some(selection) = selection else {
        place.status = Line::of(Tone::Dim, "Choose a kept file to unkeep it.").into();
        return Ok(());
    };
    let reopened = undo::unkeep(session, &selection)?;
    let (file, hunk) = (selection.paths.first().cloned(), selection.hunk.map(|number| number - 1));
    place.cursor = Cursor { file, hunk, ..Cursor::default() };
    if selection.paths.is_empty() {
        let words = format!("Reopened {}.", text::count(reopened.len(), "file"));
        place.status = Line::of(Tone::Dim, words).into();
    }
    Ok(())
}

/// After a decision, the cursor goes to the file's next open hunk, or to the next open file.
fn move_on(place: &mut Place, session: &Session) -> Result<()> {
    let timeline = review::read(&session.log()?, place, &session.context);
    let review = Review::new(&timeline, place, session);
    let Some(chosen) = review.settle(&mut place.cursor) else { return Ok(()) };
    let entry = &review.entries[chosen];
    if let Some(hunk) = place.cursor.hunk
        && entry.standing == Standing::Open
        && let Some(comparison) = review.compare(entry)
    {
        let (standings, count) = (entry.file.hunk_standings(&comparison), comparison.hunk_count());
        let mut around = (hunk..count).chain(0..hunk.min(count));
        let Some(next) = around.find(|&index| standings.is_open(index)) else {
            // The last open hunk was reverted, and the others had been kept.
            place.cursor.hunk = None;
            return keep(review.select(entry, None), place, session);
        };
        DiffWindow { hunks: comparison.hunks() }
            .choose((count > 1).then_some(next), &mut place.cursor);
        return Ok(());
    }
    place.cursor = Cursor::on(&review.entries[review.next_open(chosen).unwrap_or(chosen)].path);
    Ok(())
}
