//! `changes log` lists the turns that changed files or have a gap, with their calls and files.

use std::collections::BTreeSet;

use notary_core::error::Result;
use notary_core::event::ids::{CallId, SessionId};
use notary_core::event::turns::TurnNumber;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::ProjectPath;
use serde::{Serialize, Serializer};

use super::{Access, open};
use crate::context::ProjectContext;
use crate::record::ChangeKind;
use crate::timeline::green::TestRuns;
use crate::timeline::{FileChange, Timeline};
use crate::ui::present::{self, CallRow, Standing, StepRow};

#[derive(Serialize)]
struct LogReport<'a> {
    session: &'a SessionId,
    turns: Vec<LoggedTurn<'a>>,
    #[serde(skip)]
    timeline: &'a Timeline,
}

#[derive(Serialize)]
struct LoggedTurn<'a> {
    turn: TurnNumber,
    prompt: &'a str,
    follow_ups: &'a [String],
    files: TurnFiles<'a>,
    steps: Vec<CallRow<'a>>,
    unseen: &'a [String],
}

/// A file is compared only when it is printed, since the view folds all that a checkout rewrote.
struct TurnFiles<'a> {
    files: Vec<FileChange<'a>>,
    calls: Vec<&'a CallId>,
    context: &'a ProjectContext,
}

#[derive(Serialize)]
struct LoggedFile {
    path: String,
    change: ChangeKind,
    added: usize,
    removed: usize,
    state: Standing,
    restorable: bool,
    uncertain: bool,
    renamed_from: Option<String>,
    renamed_to: Option<String>,
    steps: BTreeSet<usize>,
    by_git: bool,
}

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let session = open(target, Access::Read, console)?;
    let (timeline, context) = (&session.timeline()?, &session.context);
    let tests = TestRuns::read(&session.id);
    let turns = timeline.notable_turns(&context.copies).map(|(number, turn, files)| LoggedTurn {
        turn: number,
        prompt: &turn.prompt,
        follow_ups: &turn.follow_ups,
        files: TurnFiles { files, calls: timeline.calls_of(number), context },
        steps: present::calls_of(number, timeline, tests.as_ref()),
        unseen: &turn.unseen,
    });
    console.report(&LogReport { session: &session.id, turns: turns.collect(), timeline })?;
    Ok(Exit::Done)
}

impl Report for LogReport<'_> {
    fn view(&self) -> View {
        if self.turns.is_empty() {
            return Line::plain("No turn of this conversation has changed a file.").into();
        }
        let mut view = View::default();
        for turn in &self.turns {
            view.gap();
            view.append(present::turn_heading(turn.turn, turn.prompt, turn.follow_ups));
            view.extend(present::step_rows(&turn.steps, self.timeline).iter().map(StepRow::line));
            view.extend(present::unseen_lines(turn.unseen));
            let (own, by_git) = present::fold_git(&turn.files.files);
            view.extend(own.into_iter().map(|file| turn.files.line(file).indented(2)));
            view.append(by_git);
        }
        view
    }
}

impl TurnFiles<'_> {
    fn step_numbers(&self, file: &FileChange<'_>) -> BTreeSet<usize> {
        let index_of = |call| self.calls.iter().position(|&it| it == call);
        file.pieces
            .iter()
            .filter_map(|piece| Some(index_of(&piece.step.record.call)? + 1))
            .collect()
    }

    fn line(&self, file: &FileChange<'_>) -> Line {
        let line = present::change_line(&file.net(), &file.compare(&self.context.copies));
        let line = match Standing::of(file) {
            Standing::Open => line,
            Standing::Kept => line.then(Tone::Dim, " (kept)"),
            Standing::Reverted => line.then(Tone::Dim, " (reverted)"),
        };
        let caveats = present::caveats(file, self.context).into_iter();
        caveats.fold(line, |line, words| line.then(Tone::Warning, format!(" ({words})")))
    }
}

impl Serialize for TurnFiles<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.files.iter().map(|file| {
            // A rename's lines are counted once, under its new name.
            let (added, removed) = match file.renamed_to {
                Some(_) => (0, 0),
                None => file.compare(&self.context.copies).counts(),
            };
            LoggedFile {
                path: file.path.to_text(),
                change: file.kind(),
                added,
                removed,
                state: Standing::of(file),
                restorable: self.context.copies.can_restore(file.before),
                uncertain: file.is_uncertain(),
                renamed_from: file.renamed_from.map(ProjectPath::to_text),
                renamed_to: file.renamed_to.map(ProjectPath::to_text),
                steps: self.step_numbers(file),
                by_git: file.is_by_git(),
            }
        }))
    }
}
