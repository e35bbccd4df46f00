//! The band is the line above the prompt that announces a turn which changed code.

use notary_core::event::turns::TurnNumber;
use notary_core::git::Repositories;
use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone};
use notary_core::workspace::role;

use super::state::{PaneAction, PaneState};
use crate::context::ProjectContext;
use crate::timeline::{ChangeKind, FileChange, Timeline};

/// Picks the turn to announce from the steps logged since last time. A late subagent's is an old one.
pub fn announce(state: &mut PaneState, timeline: &Timeline, context: &ProjectContext) {
    let mut changing =
        timeline.steps.iter().rev().filter(|step| !step.record.changes.is_empty()).peekable();
    let announced = std::mem::replace(&mut state.announced, changing.peek().map(|step| step.at));
    let news =
        changing.take_while(|step| Some(step.at) != announced && step.at >= timeline.news_since);
    let mut turns: Vec<_> = news.map(|step| step.turn).collect();
    turns.dedup();
    state.band =
        turns.into_iter().find(|&turn| describe(turn, timeline, context).is_some()).or(state.band);
}

pub fn line(state: &PaneState, timeline: &Timeline, context: &ProjectContext) -> Option<Line> {
    let line = describe(state.band.filter(|_| context.settings.shows_band)?, timeline, context)?;
    let line = line.button(Button::new("open", "Open", &PaneAction::Open));
    Some(line.button(Button::new("dismiss", "Dismiss", &PaneAction::Dismiss)))
}

/// `None` if the turn has nothing left that is worth a band.
fn describe(turn: TurnNumber, timeline: &Timeline, context: &ProjectContext) -> Option<Line> {
    let mut files = timeline.files(turn);
    files.retain(|file| !file.marks.is_undone && !file.is_by_git() && !file.was_renamed_away);
    let is_sure = files.iter().any(|file| !file.is_uncertain());
    files.retain(|file| file.is_uncertain() != is_sure);

    let repositories = Repositories::default();
    let is_beyond_git = |file: &&FileChange<'_>| {
        let deleted = file
            .pieces
            .last()
            .map(|piece| piece.change.before)
            .filter(|_| file.kind() == ChangeKind::Deleted);
        let Some(state) = deleted else { return false };
        let Ok(bytes) = context.copies.bytes_of(state) else { return true };
        // Where git cannot be asked, it cannot be counted on to bring the file back either.
        !matches!(repositories.holds(&context.project.absolute(file.path), &bytes), Ok(true))
    };
    let open = || files.iter().filter(|file| !file.marks.is_kept);
    let beyond_git = open().filter(is_beyond_git).count();
    if beyond_git == 0
        && open().all(|file| role::is_prose(file.path) || role::is_lockfile(file.path))
    {
        return None;
    }
    let verb = if is_sure { "changed" } else { "may have changed" };
    let line = Line::plain(format!("Turn {turn} {verb} {}", text::count(files.len(), "file")));
    Some(match beyond_git {
        0 => line,
        count => line.then(Tone::Warning, format!("; {count} deleted, not in git")),
    })
}
