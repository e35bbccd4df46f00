//! The pane's main screen: totals, the keys, the list of files and the chosen file's diff.
//!
//! A wide pane has the list beside the diff, and a narrow one has it above.

use std::collections::BTreeSet;

use notary_core::store::Log;
use notary_core::store::shared::changes::ContentHash;
use notary_core::text;
use notary_core::ui::pane::PaneSize;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::diff_window::DiffWindow;
use super::layout::{self, Drawing, button, pointer};
use super::review::{Review, ReviewEntry, SHORT_LIST};
use super::state::{Cursor, PaneAction, Place, ReviewAction};
use crate::diff::Comparison;
use crate::timeline::{Span, Timeline};
use crate::ui::present::{self, Standing};

const SIDE_BY_SIDE_COLUMNS: usize = 120;
/// How many of the steps that wrote a file are named, from the newest back.
const NAMED_STEPS: usize = 3;
/// However many marks a row has, its path keeps this many columns.
const LEAST_NAME_COLUMNS: usize = 24;

pub fn draw(
    review: &Review<'_>,
    log: &Log,
    place: &mut Place,
    notices: View,
    size: PaneSize,
) -> Drawing {
    let chosen = review.settle(&mut place.cursor);
    let pieces = chosen.map_or(&[][..], |index| &review.entries[index].file.pieces);
    let turns = pieces.iter().rev().take(NAMED_STEPS).map(|piece| piece.step.turn);
    let turns: BTreeSet<_> = turns.chain(place.span.map(|span| *span.turns().start())).collect();
    let details = Timeline::of_turns(log, turns);

    let earlier = place.earlier.as_ref().map(|id| format!("Conversation {:.8} · ", id.as_str()));
    let earlier = Line::of(Tone::Accent, earlier.unwrap_or_default());
    let mut view = View::from(earlier.followed_by(title(review, place.span, &details)));
    view.append(layout::toolbar(keys(), size.columns));
    view.append(notices);
    view.append(remarks(review));
    let Some(chosen) = chosen else {
        let words =
            if place.span.is_some() { "No file changed." } else { "Nothing is left to review." };
        view.gap();
        view.push(Line::of(
            Tone::Dim,
            format!("{words} View and Timeline show the other changes."),
        ));
        return Drawing::new(view, "View");
    };

    let (entry, cursor) = (&review.entries[chosen], &mut place.cursor);
    let rows = size.rows.saturating_sub(view.height(size.columns)).max(6);
    if size.columns >= SIDE_BY_SIDE_COLUMNS {
        let width = (size.columns / 3).min(60);
        let file = file_view(review, entry, &details, cursor, (size.columns - width - 2, rows - 1));
        view.push(Line::of(Tone::Dim, "─".repeat(size.columns)));
        view.columns(list(review, chosen, (width, rows - 1)), width, file);
    } else {
        let list = list(review, chosen, (size.columns, (rows / 3).max(2)));
        let room = (size.columns, rows - list.height(size.columns) - 1);
        view.append(list);
        view.push(Line::of(Tone::Dim, "─".repeat(size.columns)));
        view.append(file_view(review, entry, &details, cursor, room));
    }
    Drawing::new(view, row_key(entry))
}

/// `Unreviewed · 8 files +120 -30 · 3 of 8 reviewed`
fn title(review: &Review<'_>, span: Option<Span>, details: &Timeline) -> Line {
    let name = match span {
        None => "Unreviewed".to_owned(),
        Some(Span::ALL) => "Whole conversation".to_owned(),
        Some(span @ Span::Range(..)) => format!("Turns {span}"),
        Some(span @ Span::Turn(_)) => format!("Turn {span}"),
        Some(span @ Span::Step(..)) => format!("Step {span}"),
    };
    let (total, reviewed) = (review.entries.len(), review.reviewed());
    let mut line = Line::of(Tone::Strong, name);
    if total > 0 {
        line = line.then(Tone::Plain, format!(" · {}", text::count(total, "file")));
        if total <= SHORT_LIST {
            let standing = review.entries.iter().filter(|it| it.standing != Standing::Reverted);
            let counts = standing.filter_map(|it| review.compare(it)).map(|it| it.counts());
            let sum = counts.fold((0, 0), |sum, more| (sum.0 + more.0, sum.1 + more.1));
            line = line.followed_by(present::counts(sum));
        }
        let tone = if reviewed == total { Tone::Good } else { Tone::Plain };
        line = line.then(Tone::Plain, " · ").then(tone, format!("{reviewed} of {total} reviewed"));
    }
    if let Some(Span::Turn(turn) | Span::Step(turn, _)) = span
        && let Some(turn) = details.turns.get(&turn)
    {
        line = line.then(Tone::Dim, format!("  {}", text::excerpt(&turn.prompt, 100)));
    }
    line
}

/// All are drawn at all times, since the client hands a key that no button has to the prompt.
fn keys() -> Vec<Button> {
    let on_review = [
        ('a', "Keep", ReviewAction::Keep),
        ('r', "Revert", ReviewAction::Revert),
        ('c', "Comment", ReviewAction::Comment),
        ('u', "Unkeep", ReviewAction::Unkeep),
        ('e', "Edit", ReviewAction::Edit),
        ('x', "Keep all", ReviewAction::KeepAll),
        ('z', "Revert all", ReviewAction::RevertAll),
        ('j', "File↓", ReviewAction::MoveFile(1)),
        ('k', "File↑", ReviewAction::MoveFile(-1)),
        ('n', "Hunk↓", ReviewAction::MoveHunk(1)),
        ('p', "Hunk↑", ReviewAction::MoveHunk(-1)),
        ('v', "View", ReviewAction::NextView),
    ];
    let on_review = on_review.map(|(key, label, it)| button(key, label, &PaneAction::Review(it)));
    let timeline = button('t', "Timeline", &PaneAction::Timeline { page: 0, row: 0 });
    on_review.into_iter().chain([timeline, button('h', "Help", &PaneAction::Help)]).collect()
}

/// What the list leaves out. Old turns' gaps would never leave the list of what is unreviewed.
fn remarks(review: &Review<'_>) -> View {
    let mut view = View::default();
    let span = if review.selection.open_since.is_some() {
        let listed = review.entries.iter().map(|entry| entry.file.pieces[0].step.turn).min();
        let newest = review.timeline.turns.keys().next_back().copied();
        listed.or(newest).map(|first| Span::Range(first, None))
    } else {
        Some(review.selection.span)
    };
    let unseen = span.map(|span| review.timeline.unseen_of(span)).unwrap_or_default();
    if let Some(newest) = unseen.last() {
        let more = match unseen.len() - 1 {
            0 => String::new(),
            count => format!(" The timeline has {count} more."),
        };
        view.push(Line::of(Tone::Warning, format!("! {newest}{more}")).wrapping());
    }
    if review.by_git > 0 {
        let words = format!("HEAD moved: git rewrote {}", text::count(review.by_git, "file"));
        view.push(Line::of(Tone::Dim, words));
    }
    view
}

fn list(review: &Review<'_>, chosen: usize, (columns, rows): (usize, usize)) -> View {
    let total = review.entries.len();
    let shown = layout::window(total, chosen, if total > rows { rows - 1 } else { rows });
    let mut view: View =
        shown.clone().map(|at| row(review, &review.entries[at], at == chosen, columns)).collect();
    if shown.len() < total {
        let words = format!("   files {}-{} of {total}", shown.start + 1, shown.end);
        let mut line = Line::of(Tone::Dim, words);
        for (label, by) in [("Earlier files", -1), ("Later files", 1)] {
            let action = PaneAction::Review(ReviewAction::MoveFile(by * shown.len().cast_signed()));
            line = line.then(Tone::Dim, "  ").link(Tone::Dim, Button::new(label, label, &action));
        }
        view.push(line);
    }
    view
}

/// `▸✓ M src/app.js +3 -1 uncertain`
fn row(review: &Review<'_>, entry: &ReviewEntry<'_>, is_chosen: bool, columns: usize) -> Line {
    let net = entry.file.net();
    let mark = match entry.standing {
        Standing::Open => Line::plain("  "),
        Standing::Kept => Line::of(Tone::Good, "✓ "),
        Standing::Reverted => Line::of(Tone::Warning, "↩ "),
    };
    let (root, mut name) = review.name_of(&entry.path);
    let root = Line::of(Tone::Accent, root.map(|root| format!("{root}: ")).unwrap_or_default());
    let head =
        pointer(is_chosen).followed_by(mark).followed_by(present::letter(&net)).followed_by(root);

    let mut tail = review.compare(entry).map_or(Line::plain("/"), |it| present::sizes(&net, &it));
    for label in entry.concerns.iter().filter_map(|concern| concern.label()) {
        tail = tail.then(Tone::Warning, format!(" {label}"));
    }
    let spare = columns.saturating_sub(head.width() + tail.width()).max(LEAST_NAME_COLUMNS);
    if let Some(old) = net.renamed_from {
        let both = format!("{} → {name}", review.name_of(old).1);
        name = if text::width(&both) <= spare { both } else { name };
    }
    let is_dim =
        entry.standing != Standing::Open || entry.fold().is_some() && entry.concerns.is_empty();
    let choose = PaneAction::Review(ReviewAction::File(entry.path.clone()));
    let link = Button::new(row_key(entry), layout::shortened(&name, spare), &choose);
    head.link(if is_dim { Tone::Dim } else { Tone::Plain }, link).followed_by(tail)
}

/// Keys count towards what one drawing may hold, and a path can be long.
fn row_key(entry: &ReviewEntry<'_>) -> String {
    format!("file {:.12}", ContentHash::of(entry.path.as_bytes()))
}

fn file_view(
    review: &Review<'_>,
    entry: &ReviewEntry<'_>,
    details: &Timeline,
    cursor: &mut Cursor,
    (columns, rows): (usize, usize),
) -> View {
    let (file, comparison) = (&entry.file, review.compare(entry));
    let mut about = View::from(written_by(entry, details, columns));
    about.extend(file.renamed_from.map(|old| Line::of(Tone::Dim, format!("renamed from {old}"))));
    let caveats = present::caveats(file, review.context);
    about.extend((!caveats.is_empty()).then(|| Line::of(Tone::Warning, caveats.join("; "))));

    let window = DiffWindow { hunks: comparison.iter().flat_map(Comparison::hunks).collect() };
    cursor.hunk = cursor.hunk.filter(|&hunk| hunk < window.hunks.len());
    let mut position = String::new();
    let body = match (&comparison, entry.fold()) {
        (None, _) => note("A repository's own files are kept or reverted together."),
        (Some(Comparison::Unavailable(why)), _) => note(&format!("No lines can be shown: {why}.")),
        (Some(Comparison::Binary { .. }), _) => note("It is not text."),
        _ if window.hunks.is_empty() => note("No line changed."),
        (_, Some(why)) if !cursor.is_unfolded => {
            let show = PaneAction::Review(ReviewAction::File(entry.path.clone()));
            let line = Line::of(Tone::Dim, format!("{why} Enter shows its lines."));
            line.button(Button::new("show", "Show", &show)).into()
        }
        (Some(comparison), _) => {
            let room = (columns, rows.saturating_sub(about.height(columns) + 1));
            let body =
                window.draw(&file.path.to_text(), &file.hunk_standings(comparison), cursor, room);
            let (shown, total) = (&cursor.lines, window.total());
            if shown.len() < total {
                position = format!("  lines {}-{} of {total}", shown.start + 1, shown.end);
            }
            body
        }
    };

    let pages = [('f', "Page↓", 1), ('b', "Page↑", -1)]
        .map(|(key, label, by)| button(key, label, &PaneAction::Review(ReviewAction::Page(by))));
    let room = columns
        .saturating_sub(position.len() + pages.iter().map(|it| it.width() + 2).sum::<usize>());
    let heading = Line::of(Tone::Strong, layout::shortened(&entry.path.to_string(), room));
    let heading = pages.into_iter().fold(heading.then(Tone::Warning, position), Line::button);
    let mut view = View::from(heading);
    view.append(about);
    view.append(body);
    view
}

fn note(words: &str) -> View {
    Line::of(Tone::Dim, words).wrapping().into()
}

/// `by 3.1 Edit · 3.4 Bash ruff format .`, where each step leads to all that it changed.
fn written_by(entry: &ReviewEntry<'_>, details: &Timeline, columns: usize) -> Line {
    let mut steps: Vec<_> = entry.file.pieces.iter().map(|piece| piece.step).collect();
    let mut seen = BTreeSet::new();
    steps.retain(|step| seen.insert(&step.record.call));
    let (earlier, named) = steps.split_at(steps.len().saturating_sub(NAMED_STEPS));
    let mut line = Line::of(Tone::Dim, "by ");
    if !earlier.is_empty() {
        line = line.then(Tone::Dim, format!("{} earlier · ", earlier.len()));
    }
    let calls: Vec<_> =
        details.turns.keys().flat_map(|&it| present::calls_of(it, details, None)).collect();
    let named =
        named.iter().filter_map(|step| calls.iter().find(|it| *it.call == step.record.call));
    let count = named.clone().count();
    for (index, call) in named.enumerate() {
        let room = (columns.saturating_sub(line.width()) / (count - index)).saturating_sub(3);
        // An edit's summary is the path, which stands just above.
        let label = if call.summary == entry.path.to_text() {
            format!("{}.{} {}", call.turn.0, call.step, call.tool)
        } else {
            call.title(room)
        };
        let span = Span::Step(call.turn, call.step);
        let open = Button::new(format!("step {span}"), label, &PaneAction::List(span));
        line = line.then(Tone::Dim, if index > 0 { " · " } else { "" }).link(Tone::Dim, open);
    }
    line
}
