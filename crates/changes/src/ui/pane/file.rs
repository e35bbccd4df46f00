//! Each file in the pane has a row with its buttons, and under that a page of its diff.

use notary_core::event::turns::TurnNumber;
use notary_core::ui::view::{Button, Line, Tone};
use notary_core::workspace::role;

use super::draw::PaneCanvas;
use super::page::Page;
use super::state::{Fold, PaneAction};
use crate::diff::{Comparison, Hunk};
use crate::timeline::FileChange;
use crate::ui::present::{self, Standing};
use crate::undo::Selection;

const LINES_PER_PAGE: usize = 40;
/// Once the pane holds this many characters, further diffs start folded.
const UNFOLDED_LIMIT: usize = 20_000;

impl PaneCanvas<'_> {
    pub fn file(&mut self, turn: TurnNumber, file: &FileChange<'_>) {
        let comparison = file.compare(&self.context.copies);
        let standing = self.standings.of(file);
        let has_lines = comparison.hunk_count() > 0 && file.renamed_from.is_none();
        let starts_open = standing == Standing::Open
            && !role::is_secret(file.path)
            && !role::is_lockfile(file.path)
            && self.view.weight() < UNFOLDED_LIMIT;
        let fold = Fold::Diff(turn, file.path.clone());
        let page = self.state.chosen(&fold).unwrap_or(starts_open.then_some(0));

        let mut line = match standing {
            Standing::Open => Line::default(),
            Standing::Kept => Line::of(Tone::Dim, "kept "),
            Standing::Reverted => Line::of(Tone::Dim, "reverted "),
        }
        .followed_by(present::file_line(file, &comparison));
        if has_lines && (page.is_none() || !starts_open) {
            let (label, next) = if page.is_some() { ("Hide", None) } else { ("Show", Some(0)) };
            let action = PaneAction::Fold(fold.clone(), next);
            line = line.button(Button::new(format!("fold {}", fold.key()), label, &action));
        }
        let selection = Selection { turn, paths: vec![file.path.clone()], hunk: None };
        self.decision_row(line.indented(2).wrapping(), selection.clone(), "", standing);
        for caveat in present::caveats(file, self.context) {
            self.view.push(Line::of(Tone::Warning, caveat).indented(4));
        }

        if let (Comparison::Text(diff), Some(index), true) = (&comparison, page, has_lines) {
            let hunks = diff.hunks();
            let page = Page::new(index, LINES_PER_PAGE, hunks.iter().map(Hunk::len).sum());
            self.hunks(file, &hunks, page, &selection, standing);
            self.pager(&fold, "lines", page);
        }
    }

    fn hunks(
        &mut self,
        file: &FileChange<'_>,
        hunks: &[Hunk<'_>],
        page: Page,
        whole: &Selection,
        of_file: Standing,
    ) {
        let window = page.range();
        let mut start = 0;
        for (index, hunk) in hunks.iter().enumerate() {
            let shown = window.start.saturating_sub(start)
                ..window.end.saturating_sub(start).min(hunk.len());
            start += hunk.len();
            if shown.is_empty() {
                continue;
            }
            let (standing, note) = match of_file {
                Standing::Open if file.marks.reverted_hunks.contains(&index) => {
                    (Standing::Reverted, ", reverted")
                }
                Standing::Open if file.marks.kept_hunks.contains(&index) => {
                    (Standing::Kept, ", kept")
                }
                other => (other, ""),
            };
            if hunks.len() > 1 {
                let line =
                    Line::of(Tone::Dim, format!("hunk {} of {}{note}", index + 1, hunks.len()))
                        .indented(4);
                let selection = Selection { hunk: Some(index + 1), ..whole.clone() };
                self.decision_row(line, selection, " hunk", standing);
            }
            if note.is_empty() {
                self.view.diff(&file.path.to_text(), &hunk.part(shown).shown());
            }
        }
    }
}
