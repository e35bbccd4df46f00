//! The pane shows a page of turns, newest first. Only what is on the page is read or compared.

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::TURNS_PER_PAGE;
use super::page::Page;
use super::state::{Anchor, Fold, PaneAction, PaneState};
use crate::context::ProjectContext;
use crate::session::Session;
use crate::timeline::green::TestRuns;
use crate::timeline::{FileChange, Timeline, Turn};
use crate::ui::present::{self, Standing, Standings};
use crate::undo::{Selection, UndoRequest};

const STEPS_PER_PAGE: usize = 8;
const FILES_PER_PAGE: usize = 20;

pub(super) struct PaneCanvas<'a> {
    pub state: &'a PaneState,
    pub context: &'a ProjectContext,
    pub standings: Standings<'a>,
    pub view: View,
    timeline: &'a Timeline,
    tests: Option<TestRuns>,
}

pub fn pane(state: &PaneState, timeline: &Timeline, session: &Session) -> View {
    if let Some(listing) = &state.listing {
        let back = Button::new("back", "Back to the timeline", &PaneAction::Cancel);
        let mut view = View::from(Line::default().button(back));
        view.append(listing.clone());
        return view;
    }
    let context = &session.context;
    let standings = Standings::new(timeline, context);
    let mut canvas = PaneCanvas {
        state,
        context,
        standings,
        view: View::default(),
        timeline,
        tests: TestRuns::read(&session.id),
    };
    canvas.top();
    let mut turns = timeline.notable_turns().skip(state.page * TURNS_PER_PAGE).peekable();
    if turns.peek().is_none() && state.page == 0 {
        let words = "No changes yet. Each turn that changes files will be listed here, with its steps and diffs, to keep or undo.";
        canvas.view.push(Line::of(Tone::Dim, words).wrapping());
    }
    for (number, turn, files) in turns.by_ref().take(TURNS_PER_PAGE) {
        canvas.turn(number, turn, &files);
    }
    canvas.bottom(timeline.has_older || turns.next().is_some());
    canvas.view
}

impl PaneCanvas<'_> {
    /// Adds Keep and Revert to a row and draws it, with any notice about it underneath.
    pub fn decision_row(
        &mut self,
        mut line: Line,
        selection: Selection,
        what: &str,
        standing: Standing,
    ) {
        let anchor = Anchor::Under(selection.clone());
        let notice = self.state.notice_at(&anchor);
        if standing != Standing::Reverted && !notice.is_some_and(|notice| notice.is_question) {
            let button = |verb: &str, action| {
                let key = format!("{} {}", verb.to_lowercase(), anchor.key());
                Button::new(key, format!("{verb}{what}"), &action)
            };
            if standing == Standing::Open {
                line = line.button(button("Keep", PaneAction::Keep(selection.clone())));
            }
            let revert = UndoRequest::Revert { selection, with_later: false };
            line = line.button(button("Revert", PaneAction::check(revert)));
        }
        self.view.push(line);
        self.notice(&anchor);
    }

    pub fn notice(&mut self, anchor: &Anchor) {
        if let Some(notice) = self.state.notice_at(anchor) {
            self.view.append(notice.view.clone().indented(4));
        }
    }

    /// `lines 41-80 of 200 [Previous] [Next]`, where there is more than one page.
    pub fn pager(&mut self, fold: &Fold, noun: &str, page: Page) {
        if page.total <= page.size {
            return;
        }
        let range = page.range();
        let mut line = Line::of(
            Tone::Dim,
            format!("{noun} {}-{} of {}", range.start + 1, range.end, page.total),
        );
        let neighbours = [
            ("Previous", page.index.checked_sub(1)),
            ("Next", (range.end < page.total).then_some(page.index + 1)),
        ];
        for (label, index) in neighbours.into_iter().filter(|(_, index)| index.is_some()) {
            let action = PaneAction::Fold(fold.clone(), index);
            line = line.button(Button::new(format!("{label} {}", fold.key()), label, &action));
        }
        self.view.push(line.indented(2));
    }

    fn top(&mut self) {
        self.notice(&Anchor::Top);
        if self.state.notice_at(&Anchor::Top).is_some_and(|notice| notice.is_question) {
            return;
        }
        if self
            .tests
            .as_ref()
            .is_some_and(|tests| tests.last_one_failed(self.timeline) && tests.any_passed())
        {
            let back =
                Button::new("green", "Back to green", &PaneAction::check(UndoRequest::ToGreen));
            self.view.push(Line::of(Tone::Bad, "The last test run failed.").button(back));
        }
        if let Some(last) = self.timeline.standing_rewrites().last() {
            let paths = text::some_of(last.record.changes.iter().map(|it| &it.path), 2);
            let redo = Button::new("redo", "Redo", &PaneAction::check(UndoRequest::Redo));
            self.view.push(Line::of(Tone::Dim, format!("Last put back: {paths}")).button(redo));
        }
    }

    fn turn(&mut self, number: TurnNumber, turn: &Turn, files: &[FileChange<'_>]) {
        self.view.gap();
        self.view.append(present::turn_heading(number, &turn.prompt, &turn.follow_ups));
        let calls = present::calls_of(number, self.timeline, self.tests.as_ref());
        let steps = present::step_lines(&calls, self.timeline);
        // The latest steps are the ones to follow, so that list opens at its end.
        let page = self.page(&Fold::Steps(number), steps.len(), STEPS_PER_PAGE, usize::MAX);
        self.view.extend(steps[page.range()].iter().cloned());
        self.view.extend(present::unseen_lines(&turn.unseen).take(STEPS_PER_PAGE));
        self.pager(&Fold::Steps(number), "steps", page);

        let (own, by_git) = present::fold_git(files);
        self.view.append(by_git);
        let page = self.page(&Fold::Files(number), own.len(), FILES_PER_PAGE, 0);
        own[page.range()].iter().for_each(|file| self.file(number, file));
        self.pager(&Fold::Files(number), "files", page);

        if own.len() > 1 {
            let standing = if own.iter().all(|file| file.marks.is_undone) {
                Standing::Reverted
            } else if own.iter().all(|file| file.marks.is_undone || file.marks.is_kept) {
                Standing::Kept
            } else {
                Standing::Open
            };
            let line =
                Line::of(Tone::Dim, format!("All {} files of {number}", own.len())).indented(2);
            let selection = Selection { turn: number, paths: Vec::new(), hunk: None };
            self.decision_row(line, selection, " turn", standing);
        }
    }

    fn bottom(&mut self, has_older: bool) {
        let page = self.state.page;
        let newer = page
            .checked_sub(1)
            .map(|page| Button::new("newer", "Newer turns", &PaneAction::Turn(page)));
        let older =
            has_older.then(|| Button::new("older", "Older turns", &PaneAction::Turn(page + 1)));
        if newer.is_some() || older.is_some() {
            self.view.gap();
            self.view.push(newer.into_iter().chain(older).fold(Line::default(), Line::button));
        }
    }

    fn page(&self, fold: &Fold, total: usize, size: usize, default: usize) -> Page {
        Page::new(self.state.chosen(fold).flatten().unwrap_or(default), size, total)
    }
}
