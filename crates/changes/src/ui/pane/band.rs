//! The band is the one line above the prompt. It announces a turn that changed code, says what is
//! unreviewed on resume, or offers to finish what /rewind began.
//!
//! Only its topic is remembered. Its words are made again at each request, so they follow a keep or
//! a revert, and the band goes when its topic has nothing left to say.

use notary_core::client::tools::EDIT_TOOLS;
use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::git::Repositories;
use notary_core::store::Log;
use notary_core::text;
use notary_core::ui::pane::Trigger;
use notary_core::ui::view::{Button, Line, Tone};
use notary_core::workspace::role;

use super::state::{BandState, PaneAction, Topic};
use crate::context::ProjectContext;
use crate::record::ChangeKind;
use crate::session::Session;
use crate::timeline::{FileChange, Span, Timeline};

/// How many turns with changes are looked through for news. A late subagent's turn is an old one.
const RECENT_TURNS: usize = 10;

pub fn update(
    trigger: &Trigger<PaneAction>,
    state: &mut BandState,
    session: &Session,
) -> Result<Option<Line>> {
    let context = &session.context;
    let recent = |log: &Log| Timeline::recent(log, RECENT_TURNS).against_disk(context);
    let outline = |log: &Log| Timeline::outline(log, None).against_disk(context);
    match trigger {
        Trigger::Prompt
        | Trigger::Press(PaneAction::Open(_) | PaneAction::FinishRewind(_) | PaneAction::Dismiss) =>
        {
            state.topic = None;
        }
        Trigger::TurnEnd | Trigger::AgentEnd => {
            announce(state, &recent(&session.log()?), context);
        }
        Trigger::Press(PaneAction::Resumed) => state.topic = Some(Topic::Unreviewed),
        Trigger::Press(PaneAction::Rewound(prompts)) => {
            let timeline = Timeline::whole(&session.log()?);
            let turns = timeline.turns.iter().map(|(&number, turn)| (number, turn.prompt.as_str()));
            state.topic = first_rewound(turns, prompts).map(Topic::Rewound).or(state.topic);
        }
        _ => {}
    }
    let Some(topic) = state.topic.filter(|_| context.settings.shows_band) else { return Ok(None) };
    let log = session.log()?;
    let line = match topic {
        Topic::Turn(turn) => of_turn(turn, state, &recent(&log), context),
        Topic::Unreviewed => of_unreviewed(&outline(&log), context),
        Topic::Rewound(turn) => of_rewind(turn, &outline(&log), context),
    };
    Ok(line.map(|line| line.button(Button::new("dismiss", "Dismiss", &PaneAction::Dismiss))))
}

/// Picks the turn to announce from the steps logged since last time.
fn announce(state: &mut BandState, timeline: &Timeline, context: &ProjectContext) {
    let steps = timeline.steps.iter().rev();
    let mut changing =
        steps.filter(|it| !it.record.changes.is_empty() || !it.record.lost.is_empty()).peekable();
    let announced = std::mem::replace(&mut state.announced, changing.peek().map(|step| step.at));
    let news =
        changing.take_while(|step| Some(step.at) != announced && step.at >= timeline.news_since);
    let mut turns: Vec<_> = news.map(|step| step.turn).collect();
    turns.dedup();
    let turn = turns.into_iter().find(|&turn| of_turn(turn, state, timeline, context).is_some());
    state.topic = turn.map(Topic::Turn).or(state.topic);
}

/// `None` if the turn has nothing left that is worth a band.
fn of_turn(
    turn: TurnNumber,
    state: &mut BandState,
    timeline: &Timeline,
    context: &ProjectContext,
) -> Option<Line> {
    let mut files = standing(timeline.files_in(Span::Turn(turn), None, &context.copies));
    // A rewind of the code alone is not reported, and shows only as edits that are gone.
    let pieces = timeline.pieces_in(Span::Turn(turn)).into_values().flatten();
    let edits: Vec<_> =
        pieces.filter(|it| EDIT_TOOLS.contains(&it.step.record.tool.as_str())).collect();
    if edits.iter().any(|it| it.marks.is_put_back) && edits.iter().all(|it| it.marks.is_undone) {
        return of_rewind(turn, timeline, context);
    }
    let is_sure = files.iter().any(|file| !file.is_uncertain());
    let doubted: Vec<_> = files.extract_if(.., |file| is_sure && file.is_uncertain()).collect();

    let open = || files.iter().filter(|file| !file.marks.is_kept);
    // A file that is gone is worth the warning, whoever removed it.
    let is_open_deletion =
        |file: &&FileChange<'_>| !file.marks.is_kept && file.kind() == ChangeKind::Deleted;
    let deleted: Vec<_> = files.iter().chain(&doubted).filter(is_open_deletion).collect();
    let beyond_git = match state.beyond_git {
        Some((question, count)) if question == (turn, deleted.len()) => count,
        _ => count_beyond_git(&deleted, context),
    };
    state.beyond_git = Some(((turn, deleted.len()), beyond_git));
    let lost: Vec<_> = timeline.steps_of(turn).flat_map(|step| &step.record.lost).collect();
    let is_minor =
        |file: &FileChange<'_>| role::is_prose(file.path) || role::is_lockfile(file.path);
    if beyond_git == 0 && lost.is_empty() && open().all(is_minor) {
        return None;
    }

    let mut line = Line::plain(format!("Turn {turn} "));
    // What cannot be undone comes first, and by its name alone, since a narrow band loses its end.
    if !lost.is_empty() {
        let names = text::some_of(lost.iter().map(|path| text::spelled_out(path.name())), 1);
        line = line.then(Tone::Bad, format!("destroyed {names}, with no copy"));
    }
    if !files.is_empty() {
        let joint = if lost.is_empty() { "" } else { "; it " };
        let verb = if is_sure { "changed" } else { "may have changed" };
        line =
            line.then(Tone::Plain, format!("{joint}{verb} {}", text::count(files.len(), "file")));
    }
    if beyond_git > 0 {
        line = line.then(Tone::Warning, format!("; {beyond_git} deleted, not in git"));
    }
    Some(line.button(open_button(Some(Span::Turn(turn)))))
}

fn count_beyond_git(deleted: &[&FileChange<'_>], context: &ProjectContext) -> usize {
    let repositories = Repositories::default();
    let is_in_git = |file: &FileChange<'_>| {
        let Some(last) = file.pieces.last() else { return false };
        let Ok(bytes) = context.copies.bytes_of(last.change.before) else { return false };
        // Where git cannot be asked, it cannot be counted on to bring the file back either.
        matches!(repositories.keeps(&context.project.absolute(file.path), &bytes), Ok(true))
    };
    deleted.iter().filter(|file| !is_in_git(file)).count()
}

fn of_unreviewed(timeline: &Timeline, context: &ProjectContext) -> Option<Line> {
    let files = unreviewed(timeline, context);
    let since = files.iter().map(|file| file.pieces[0].step.turn).min()?;
    let words =
        format!("{} not yet reviewed, since turn {since}", text::count(files.len(), "file"));
    Some(Line::plain(words).button(open_button(None)))
}

/// Claude's files that are neither kept nor reverted.
pub fn unreviewed<'a>(timeline: &'a Timeline, context: &ProjectContext) -> Vec<FileChange<'a>> {
    standing(timeline.files_in(Span::ALL, Some(timeline.decision_count), &context.copies))
}

fn of_rewind(turn: TurnNumber, timeline: &Timeline, context: &ProjectContext) -> Option<Line> {
    let count = standing(timeline.files_in(Span::Range(turn, None), None, &context.copies)).len();
    let words = format!("Since turn {turn}: {} still changed", text::count(count, "file"));
    let finish = Button::new("finish", "Finish going back", &PaneAction::FinishRewind(turn));
    (count > 0).then(|| Line::of(Tone::Warning, words).button(finish))
}

/// Claude's own files that have not gone back. A rename counts once.
fn standing(mut files: Vec<FileChange<'_>>) -> Vec<FileChange<'_>> {
    files.retain(|file| !file.marks.is_undone && !file.is_by_git() && file.renamed_to.is_none());
    files
}

fn open_button(span: Option<Span>) -> Button {
    Button::new("open", "Open", &PaneAction::Open(span))
}

/// The turn of the oldest prompt that was rewound. The same words may have been typed many times,
/// so the prompts are matched from the newest back. The log holds only a long prompt's start.
fn first_rewound<'a>(
    turns: impl DoubleEndedIterator<Item = (TurnNumber, &'a str)>,
    rewound: &[String],
) -> Option<TurnNumber> {
    const COMPARED_CHARS: usize = 200;

    let turns: Vec<_> =
        turns.rev().map(|(number, it)| (number, text::excerpt(it, COMPARED_CHARS))).collect();
    let mut older = turns.as_slice();
    let mut first = None;
    for prompt in rewound.iter().rev().map(|prompt| text::excerpt(prompt, COMPARED_CHARS)) {
        if let Some(index) = older.iter().position(|(_, known)| *known == prompt) {
            (first, older) = (Some(older[index].0), &older[index + 1..]);
        }
    }
    first
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewind_is_placed_by_its_prompts() {
        let prompts = ["fix it", "go on", "tidy\nup", "go on"];
        for (rewound, expected) in [
            (&["go on"][..], Some(4)),
            (&["go on", "tidy\nup", "go on"], Some(2)),
            (&["tidy\nup", "[Request interrupted]", "go on"], Some(3)),
            (&["never typed"], None),
        ] {
            let rewound: Vec<_> = rewound.iter().map(ToString::to_string).collect();
            let turns = (1..5).map(TurnNumber).zip(prompts).collect::<Vec<_>>();
            assert_eq!(first_rewound(turns.into_iter(), &rewound), expected.map(TurnNumber));
        }
    }
}
