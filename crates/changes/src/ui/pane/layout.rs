//! These are the pieces from which every screen is laid out in the room that the client gives.

use std::ops::Range;

use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::state::PaneAction;

/// The client leaves this many columns between two buttons that have no brackets.
const BUTTON_GAP: usize = 2;

pub struct Drawing {
    pub view: View,
    /// The key of an element that writes nothing, where the keyboard is to rest.
    pub focus: String,
    /// Whether there is nothing to review, so that the conversation may stay in sight.
    pub is_empty: bool,
}

impl Drawing {
    pub fn new(view: View, focus: impl Into<String>) -> Self {
        Self { view, focus: focus.into(), is_empty: false }
    }
}

/// Its label is its key. The oldest client takes only a digit or a small letter as a hotkey.
pub fn button(hotkey: char, label: &str, action: &PaneAction) -> Button {
    Button::new(label, label, action).hotkey(hotkey).plain()
}

/// Buttons on as few lines as hold them.
pub fn toolbar(buttons: impl IntoIterator<Item = Button>, columns: usize) -> View {
    let (mut view, mut line, mut used) = (View::default(), Line::default(), 0);
    for button in buttons {
        if used > 0 && used + button.width() > columns {
            view.push(std::mem::take(&mut line));
            used = 0;
        }
        used += button.width() + BUTTON_GAP;
        line = line.button(button);
    }
    view.push(line);
    view
}

/// The mark before the row that the keys act on.
pub fn pointer(is_chosen: bool) -> Line {
    Line::of(Tone::Accent, if is_chosen { "▸" } else { " " })
}

/// The part of a list that shows in `room` rows, with the chosen row near its middle.
pub fn window(total: usize, chosen: usize, room: usize) -> Range<usize> {
    let start = chosen.saturating_sub(room / 2).min(total.saturating_sub(room));
    start..total.min(start + room)
}

/// A path in `room` columns. It loses its start, so that the file's name survives.
pub fn shortened(path: &str, room: usize) -> String {
    if text::width(path) <= room {
        return path.to_owned();
    }
    let ends = || path.char_indices().map(|(start, _)| &path[start..]);
    let fits = |end: &&str| text::width(end) < room;
    let end = ends().filter(fits).find(|end| end.starts_with('/')).or_else(|| ends().find(fits));
    format!("…{}", end.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_follows_the_chosen_row_and_stays_full() {
        for (total, chosen, expected) in [(3, 2, 0..3), (9, 0, 0..5), (9, 4, 2..7), (9, 8, 4..9)] {
            assert_eq!(window(total, chosen, 5), expected);
        }
    }

    #[test]
    fn a_cut_path_keeps_its_name() {
        for (path, expected) in [
            ("src/app.js", "src/app.js"),
            ("packages/web/app.js", "…/web/app.js"),
            ("a/very_long_name.js", "…ong_name.js"),
            ("src/日本語日本語.js", "…語日本語.js"),
        ] {
            assert_eq!(shortened(path, 12), expected);
        }
    }
}
