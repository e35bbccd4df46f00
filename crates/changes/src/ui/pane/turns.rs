//! The timeline's screen lists a page of turns, newest first, with their steps and subagents. A turn
//! or a step leads to its files. Only the turns on the page are read.

use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::pane::PaneSize;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::layout::{self, Drawing, button, pointer};
use super::question;
use super::state::{PaneAction, Proposal};
use crate::session::Session;
use crate::timeline::green::TestRuns;
use crate::timeline::{Span, Timeline};
use crate::ui::present::{self, StepRow};
use crate::undo::UndoRequest;

const TURNS_PER_PAGE: usize = 10;

/// A row, and the span that it leads to, if the cursor can stop on it.
type TimelineRow = (Line, Option<Span>);

/// `row` counts the rows that the cursor stops on.
pub fn draw(page: usize, row: usize, session: &Session, size: PaneSize) -> Result<Drawing> {
    let timeline = Timeline::recent(&session.log()?, (page + 1) * TURNS_PER_PAGE)
        .against_disk(&session.context);
    let tests = TestRuns::read(&session.id);
    let (rows, has_older) = rows(&timeline, page, tests.as_ref(), session, size.columns);
    let stops: Vec<_> = rows.iter().enumerate().filter_map(|(at, it)| Some((at, it.1?))).collect();
    let last = stops.len().saturating_sub(1);
    let (row, chosen) = (row.min(last), stops.get(row.min(last)).copied());

    let go = |page, row| PaneAction::Timeline { page, row };
    let turn_stops = || (0..stops.len()).filter(|&stop| matches!(stops[stop].1, Span::Turn(_)));
    let older = if has_older { go(page + 1, 0) } else { go(page, last) };
    let newer = page.checked_sub(1).map_or(go(0, 0), |page| go(page, usize::from(u16::MAX)));
    let next_turn = turn_stops().find(|&it| it > row).map_or(older.clone(), |it| go(page, it));
    let previous_turn = turn_stops().rfind(|&it| it < row).map_or(newer.clone(), |it| go(page, it));
    let since = chosen.map_or(Span::ALL, |(_, span)| Span::Range(*span.turns().start(), None));
    let keys = [
        button('t', "Files", &PaneAction::Back),
        button('j', "Step↓", &if row < last { go(page, row + 1) } else { older }),
        button('k', "Step↑", &if row > 0 { go(page, row - 1) } else { newer }),
        button('n', "Turn↓", &next_turn),
        button('p', "Turn↑", &previous_turn),
        button('l', "From here on", &PaneAction::List(since)),
        button('o', "Earlier", &PaneAction::Conversations),
    ];
    let title = Line::of(Tone::Strong, "Timeline");
    let mut view =
        View::from(title.then(Tone::Dim, " · Enter shows what a turn or a step changed"));
    view.append(layout::toolbar(keys, size.columns));
    view.append(ways_back(&timeline, tests.as_ref()));
    view.push(Line::of(Tone::Dim, "─".repeat(size.columns)));

    let at = chosen.map_or(0, |(at, _)| at);
    let room = size.rows.saturating_sub(view.height(size.columns)).max(4);
    for index in layout::window(rows.len(), at, room) {
        view.push(pointer(index == at).followed_by(rows[index].0.clone()));
    }
    Ok(Drawing::new(view, chosen.map_or("Files".to_owned(), |(_, span)| span.to_string())))
}

/// Also returns whether there are older turns than the page's.
fn rows(
    timeline: &Timeline,
    page: usize,
    tests: Option<&TestRuns>,
    session: &Session,
    columns: usize,
) -> (Vec<TimelineRow>, bool) {
    let link =
        |span: Span, label: String| Button::new(span.to_string(), label, &PaneAction::List(span));
    let mut rows = Vec::new();
    let mut turns = timeline.notable_turns(&session.context.copies).skip(page * TURNS_PER_PAGE);
    for (number, turn, files) in turns.by_ref().take(TURNS_PER_PAGE) {
        let count = files.iter().filter(|file| file.renamed_to.is_none()).count();
        let (span, prompt) = (Span::Turn(number), present::prompt_title(&turn.prompt));
        let heading = Line::of(Tone::Accent, format!("{number} "))
            .link(Tone::Plain, link(span, text::excerpt(prompt, columns.saturating_sub(20))))
            .then(Tone::Accent, format!(" {}", text::count(count, "file")));
        rows.push((heading, Some(span)));
        let follow_ups =
            turn.follow_ups.iter().map(|it| format!("  and then: {}", text::excerpt(it, 100)));
        rows.extend(follow_ups.map(|words| (Line::of(Tone::Dim, words), None)));

        let calls = present::calls_of(number, timeline, tests);
        for step in present::step_rows(&calls, timeline) {
            let StepRow::Call(call) = step else {
                rows.push((Line::plain("  ").followed_by(step.line()), None));
                continue;
            };
            // The tags give way before the command has less than two thirds of the line.
            let (tags, room) = (call.tags(), columns.saturating_sub(call.indent() + 2));
            let title = call.title(room.saturating_sub(tags.width()).max(room * 2 / 3));
            let tone = if call.paths.is_empty() { Tone::Dim } else { Tone::Plain };
            let span = Span::Step(number, call.step);
            let command = Line::plain(" ".repeat(call.indent())).link(tone, link(span, title));
            rows.push((command.followed_by(tags), Some(span)));
        }
        rows.extend(
            turn.unseen.iter().map(|why| (Line::of(Tone::Warning, format!("  ! {why}")), None)),
        );
    }
    let has_older = timeline.has_older || turns.next().is_some();
    rows.extend(has_older.then(|| (Line::of(Tone::Dim, "Older turns follow."), None)));
    (rows, has_older)
}

fn ways_back(timeline: &Timeline, tests: Option<&TestRuns>) -> View {
    let mut view = View::default();
    if tests.is_some_and(|tests| tests.last_one_failed(timeline) && tests.any_passed()) {
        let action = PaneAction::Propose(Proposal::new(UndoRequest::ToGreen, "revert to green"));
        let line = Line::of(Tone::Bad, "The last test run failed.");
        view.push(line.button(button('g', "Back to green", &action)));
    }
    if let Some(last) = timeline.standing_rewrites().last() {
        let paths = text::some_of(last.record.changes.iter().map(|it| &it.path), 2);
        view.push(
            Line::of(Tone::Dim, format!("Last put back: {paths}")).button(question::redo_button()),
        );
    }
    view
}
