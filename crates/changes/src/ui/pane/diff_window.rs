//! The part of a file's diff that fits on the screen. Lines are counted through all of its hunks.

use std::ops::Range;

use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::layout::pointer;
use super::state::{Cursor, PaneAction, ReviewAction};
use crate::diff::{Hunk, ShownLine};
use crate::timeline::HunkStandings;

/// The client draws a line's number and sign before it, in about this many columns.
const GUTTER: usize = 10;

pub struct DiffWindow<'a> {
    pub hunks: Vec<Hunk<'a>>,
}

impl DiffWindow<'_> {
    pub fn total(&self) -> usize {
        self.hunks.iter().map(Hunk::len).sum()
    }

    pub fn lines_of(&self, hunk: usize) -> Range<usize> {
        let start = self.hunks.iter().take(hunk).map(Hunk::len).sum();
        start..start + self.hunks.get(hunk).map_or(0, Hunk::len)
    }

    pub fn lines(&self, range: &Range<usize>) -> Vec<ShownLine> {
        let all = self.hunks.iter().flat_map(Hunk::shown_lines);
        all.skip(range.start).take(range.len()).collect()
    }

    /// Scrolls only if the hunk is not all in sight.
    pub fn choose(&self, hunk: Option<usize>, cursor: &mut Cursor) {
        let wanted = hunk.map_or(0..0, |hunk| self.lines_of(hunk));
        if wanted.start < cursor.lines.start || wanted.end > cursor.lines.end {
            cursor.lines = wanted;
        }
        (cursor.hunk, cursor.is_unfolded) = (hunk, true);
    }

    /// A chosen hunk that leaves the screen hands on to the first in sight, so no key acts unseen.
    pub fn scroll(&self, by: isize, cursor: &mut Cursor) {
        if by > 0 && cursor.lines.end >= self.total() {
            return;
        }
        let start =
            cursor.lines.start.saturating_add_signed(by).min(self.total().saturating_sub(1));
        cursor.lines = start..start + cursor.lines.len();
        let is_in_sight = |hunk: &usize| {
            let lines = self.lines_of(*hunk);
            lines.end > start && lines.start < cursor.lines.end
        };
        if cursor.hunk.is_some_and(|hunk| !is_in_sight(&hunk)) {
            cursor.hunk = (0..self.hunks.len()).find(is_in_sight);
        }
    }

    /// Draws from the cursor's first line on, and leaves in the cursor where that ended.
    pub fn draw(
        &self,
        path: &str,
        standings: &HunkStandings,
        cursor: &mut Cursor,
        (columns, rows): (usize, usize),
    ) -> View {
        let first = if cursor.lines.start < self.total() { cursor.lines.start } else { 0 };
        let (mut view, mut room, mut skipped, mut end) = (View::default(), rows, first, first);
        for (index, hunk) in self.hunks.iter().enumerate() {
            if skipped >= hunk.len() {
                skipped -= hunk.len();
                continue;
            }
            let has_heading = self.hunks.len() > 1;
            room = room.saturating_sub(usize::from(has_heading));
            let mut count = 0;
            for line in hunk.shown_lines().skip(skipped) {
                let height =
                    text::width(&line.text).div_ceil(columns.saturating_sub(GUTTER).max(1));
                // One line always shows, or paging would never get past a very long one.
                if height > room && end + count > first {
                    break;
                }
                (room, count) = (room.saturating_sub(height), count + 1);
            }
            if count > 0 {
                view.extend(has_heading.then(|| self.heading(index, standings, cursor)));
                view.diff(path, &hunk.part(skipped..skipped + count).shown());
            }
            end += count;
            if skipped + count < hunk.len() {
                break;
            }
            skipped = 0;
        }
        cursor.lines = first..end;
        view
    }

    fn heading(&self, index: usize, standings: &HunkStandings, cursor: &Cursor) -> Line {
        let is_chosen = cursor.hunk == Some(index);
        let label = format!("hunk {} of {}", index + 1, self.hunks.len());
        let choose = Button::new(&label, &label, &PaneAction::Review(ReviewAction::Hunk(index)));
        let line = pointer(is_chosen).link(if is_chosen { Tone::Plain } else { Tone::Dim }, choose);
        if standings.reverted.contains(&index) {
            line.then(Tone::Warning, " ↩ reverted")
        } else if standings.kept.contains(&index) {
            line.then(Tone::Good, " ✓ kept")
        } else {
            line
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::Diff;

    #[test]
    fn paging_shows_every_line_once_in_any_room() {
        let text =
            |odd: &str| (0..60).map(|n| if n % 20 == 9 { odd } else { "x\n" }).collect::<String>();
        let diff = Diff::new(text("a\n").into(), text(&("b".repeat(300) + "\n")).into());
        let window = DiffWindow { hunks: diff.hunks() };
        for rows in 0..30 {
            let (mut cursor, mut seen) = (Cursor::default(), Vec::new());
            while seen.len() < window.total() {
                window.draw("a", &HunkStandings::default(), &mut cursor, (40, rows));
                seen.extend(cursor.lines.clone());
                window.scroll(cursor.lines.len().cast_signed(), &mut cursor);
            }
            assert_eq!(seen, (0..window.total()).collect::<Vec<_>>(), "{rows} rows");
        }
    }
}
