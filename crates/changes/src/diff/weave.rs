//! A weave tells Claude's lines from other people's, in a file that both have edited in turn.
//!
//! It holds every line that the file has had, in order, with who added it and who removed it.
//! Unlike a merge it cannot conflict, so it is for showing changes and never for writing them.

use similar::DiffTag;

use super::{edit_script, lines};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Editor {
    Claude,
    Other,
}

pub struct Weave(Vec<WovenLine>);

struct WovenLine {
    text: Vec<u8>,
    /// `None` if it was there from the start.
    added_by: Option<Editor>,
    removed_by: Option<Editor>,
}

impl Weave {
    pub fn new(start: &[u8]) -> Self {
        Self(lines(start).into_iter().map(|text| WovenLine::new(text, None)).collect())
    }

    /// Records that the file became `next`.
    pub fn edit(&mut self, editor: Editor, next: &[u8]) {
        let present = self.0.iter().filter(|line| line.removed_by.is_none());
        let present: Vec<&[u8]> = present.map(|line| line.text.as_slice()).collect();
        let next = lines(next);
        let script = edit_script(&present, &next);

        let mut earlier = std::mem::take(&mut self.0).into_iter();
        for op in script {
            let is_equal = op.tag() == DiffTag::Equal;
            let mut remaining = op.old_range().len();
            while remaining > 0
                && let Some(mut line) = earlier.next()
            {
                if line.removed_by.is_none() {
                    line.removed_by = (!is_equal).then_some(editor);
                    remaining -= 1;
                }
                self.0.push(line);
            }
            if !is_equal {
                let added = op.new_range().map(|at| WovenLine::new(next[at], Some(editor)));
                self.0.extend(added);
            }
        }
        self.0.extend(earlier);
    }

    /// The file as it would be now, had this editor never touched it.
    pub fn without(&self, editor: Editor) -> Vec<u8> {
        let mut text = Vec::new();
        for line in &self.0 {
            if line.added_by != Some(editor) && line.removed_by.is_none_or(|by| by == editor) {
                // A line that once was the last may have no line end.
                if text.last().is_some_and(|&last| last != b'\n') {
                    text.push(b'\n');
                }
                text.extend(&line.text);
            }
        }
        text
    }
}

impl WovenLine {
    fn new(text: &[u8], added_by: Option<Editor>) -> Self {
        Self { text: text.to_owned(), added_by, removed_by: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_claudes_lines_are_taken_out() {
        // Each letter is a line. Claude and the user take turns, and Claude starts.
        for (versions, without_claude) in [
            (["ab", "aXb", "aXub", "aXuYb"], "aub"),
            (["abc", "aXc", "auc", "aucY"], "abuc"),
            (["abc", "abcX", "bcX", "cX"], "bc"),
            (["a", "aX", "aXu", "aX"], "au"),
            (["", "X", "uX", "uY"], "u"),
        ] {
            let text =
                |letters: &str| letters.bytes().flat_map(|it| [it, b'\n']).collect::<Vec<_>>();
            let mut weave = Weave::new(&text(versions[0]));
            let editors = [Editor::Claude, Editor::Other, Editor::Claude];
            editors.into_iter().zip(&versions[1..]).for_each(|(by, it)| weave.edit(by, &text(it)));
            assert_eq!(weave.without(Editor::Claude), text(without_claude), "{versions:?}");
        }
    }
}
