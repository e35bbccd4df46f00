//! The screen with a field, in which the user writes a comment or the reason for a revert.

use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::pane::PaneSize;
use notary_core::ui::view::{Button, Field, Line, Tone, View};
use notary_core::workspace::ProjectPath;

use super::Sessions;
use super::diff_window::DiffWindow;
use super::layout::{Drawing, pointer};
use super::state::{CommentDraft, Compose, Cursor, PaneAction, Screen};
use crate::comments;
use crate::diff::ShownLine;
use crate::record::Comment;

const FIELD: &str = "field";
const MOST_OFFERED_LINES: usize = 100;

impl Compose {
    pub(super) fn comment(path: &ProjectPath, window: &DiffWindow<'_>, cursor: &Cursor) -> Self {
        let mut range = cursor.hunk.map_or(cursor.lines.clone(), |hunk| window.lines_of(hunk));
        if range.len() > MOST_OFFERED_LINES {
            range = range.start.max(cursor.lines.start)..range.end.min(cursor.lines.end);
        }
        let (is_on_hunk, lines) = (cursor.hunk.is_some(), window.lines(&range));
        Self::Comment(CommentDraft { path: path.clone(), is_on_hunk, lines, picked: None })
    }

    /// Picking the picked line again widens the comment back.
    pub(super) fn pick(&mut self, index: usize) {
        if let Self::Comment(draft) = self {
            draft.picked =
                (draft.picked != Some(index) && index < draft.lines.len()).then_some(index);
        }
    }

    /// Returns the screen to go on to. An empty field leaves no comment and no reason.
    pub(super) fn submit(&self, typed: &str, sessions: Sessions<'_>) -> Result<Screen> {
        let words = comments::users_words(typed)?;
        match (self, words) {
            (Self::Reason(question), reason) => {
                let mut question = question.clone();
                question.reason = reason;
                return Ok(Screen::Question(question));
            }
            (Self::Comment(draft), Some(words)) => {
                // The comment is for the Claude that is here now, whose project may be another.
                let mut comment = draft.finish(&words);
                let absolute = sessions.shown.context.project.absolute(&comment.path);
                comment.path = sessions.current.context.project.relative(&absolute);
                comments::queue(comment, sessions.current)?;
            }
            (Self::Comment(_), None) => {}
        }
        Ok(Screen::Files)
    }

    pub(super) fn draw(&self, size: PaneSize) -> Drawing {
        let (title, draft) = match self {
            Self::Reason(_) => ("Why is this reverted? Claude will be told.".to_owned(), None),
            Self::Comment(draft) => (format!("Comment on {}", draft.subject()), Some(draft)),
        };
        // Pressed as a button, it submits no text.
        let cancel = Button::new("Cancel", "Cancel", &PaneAction::Submit);
        let mut view = View::from(Line::of(Tone::Strong, title).button(cancel));
        view.field(Field::new(
            FIELD,
            "Enter saves it, or cancels if it is empty",
            &PaneAction::Submit,
        ));
        if let Some(draft) = draft.filter(|draft| !draft.lines.is_empty()) {
            let example =
                draft.lines.iter().find(|it| it.text.starts_with('+')).unwrap_or(&draft.lines[0]);
            let hint = format!(
                "For one line, click it or start with its number, as in `{}: why?`",
                example.number
            );
            view.push(Line::of(Tone::Dim, hint));
            view.extend((0..draft.lines.len()).map(|index| draft.row(index, size.columns)));
        }
        Drawing::new(view, FIELD)
    }
}

impl CommentDraft {
    fn subject(&self) -> String {
        match self.picked {
            Some(index) => format!("line {} of {}", self.lines[index].number, self.path),
            None if self.is_on_hunk => format!("this hunk of {}", self.path),
            None => self.path.to_string(),
        }
    }

    fn row(&self, index: usize, columns: usize) -> Line {
        let ShownLine { number, text: signed } = &self.lines[index];
        let (sign, words) = signed.split_at(1);
        let (tone, number) = match sign {
            "-" => (Tone::Bad, String::new()),
            "+" => (Tone::Good, number.to_string()),
            _ => (Tone::Dim, number.to_string()),
        };
        let room = columns.saturating_sub(10);
        let words: String = text::inert(&words.replace('\t', "  ")).chars().take(room).collect();
        let pick =
            Button::new(format!("line {index}"), format!("{words} "), &PaneAction::PickLine(index));
        let head = pointer(self.picked == Some(index)).then(tone, format!("{number:>5} {sign}"));
        head.link(if sign == "+" { Tone::Plain } else { Tone::Dim }, pick)
    }

    /// Words that start with the number of a line on offer and a colon are about that line.
    fn finish(&self, words: &str) -> Comment {
        let numbered = words.split_once(':').and_then(|(number, rest)| {
            let is_meant =
                |it: &ShownLine| !it.text.starts_with('-') && it.number.to_string() == number;
            Some((self.lines.iter().position(is_meant)?, rest.trim()))
        });
        let (picked, words) = match numbered {
            Some((index, rest)) if self.picked.is_none() && !rest.is_empty() => (Some(index), rest),
            _ => (self.picked, words),
        };
        let lines = match picked {
            Some(index) => &self.lines[index..=index],
            None if self.is_on_hunk => without_context(&self.lines),
            None => &[],
        };
        Comment {
            path: self.path.clone(),
            line: lines.first().map(|line| line.number),
            quoted: lines.iter().map(|line| line.text.clone()).collect(),
            text: words.to_owned(),
        }
    }
}

/// One unchanged line stays after lines that were only removed, so that their place can be found.
fn without_context(lines: &[ShownLine]) -> &[ShownLine] {
    let is_changed = |line: &ShownLine| !line.text.starts_with(' ');
    match lines.iter().position(is_changed).zip(lines.iter().rposition(is_changed)) {
        Some((first, last)) if lines[last].text.starts_with('-') => {
            &lines[first..lines.len().min(last + 2)]
        }
        Some((first, last)) => &lines[first..=last],
        None => lines,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_about_a_line_a_hunk_or_the_file() {
        let lines = [(7, " a"), (8, "-b"), (8, "+B"), (9, " c")];
        let lines = lines.map(|(number, text)| ShownLine { number, text: text.to_owned() });
        for (is_on_hunk, picked, typed, expected) in [
            (false, None, "why?", (None, "", "why?")),
            (true, None, "why?", (Some(8), "-b+B", "why?")),
            (true, Some(1), "why?", (Some(8), "-b", "why?")),
            (false, None, "8: why?", (Some(8), "+B", "why?")),
            (false, None, "404: is not handled", (None, "", "404: is not handled")),
        ] {
            let draft =
                CommentDraft { path: "a".into(), is_on_hunk, lines: lines.to_vec(), picked };
            let Comment { line, quoted, text, .. } = draft.finish(typed);
            assert_eq!((line, quoted.concat().as_str(), text.as_str()), expected);
        }
    }
}
