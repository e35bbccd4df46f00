//! A net change is what a run of Claude's edits did to one file, without what others did between.

use notary_core::store::shared::changes::FileState;
use notary_core::workspace::ProjectPath;

use crate::copies::{Copies, NoCopy};
use crate::diff::weave::{Editor, Weave};
use crate::diff::{self, Comparison};

/// A file's state before and after.
pub type Edit = (FileState, FileState);

pub struct NetChange<'a> {
    pub path: &'a ProjectPath,
    pub renamed_from: Option<&'a ProjectPath>,
    pub before: FileState,
    pub after: FileState,
    /// In the order made. Where one does not start from the last one's end, someone else edited.
    pub edits: Vec<Edit>,
}

/// Which of a diff's sides is a real state of the file, if others edited it between Claude's steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Footing {
    /// The diff ends at the file that Claude left, so it has the present lines around it.
    AsLeft,
    /// The diff starts from the file that Claude found, so it applies where the others' edits are not.
    AsFound,
}

impl NetChange<'_> {
    pub fn compare(&self, copies: &Copies) -> Comparison {
        self.compare_on(Footing::AsLeft, copies)
    }

    pub fn compare_on(&self, footing: Footing, copies: &Copies) -> Comparison {
        let whole = Comparison::new(copies.bytes_of(self.before), copies.bytes_of(self.after));
        let versions = self.versions();
        let is_all_claudes = versions.iter().all(|&(editor, _)| editor == Editor::Claude);
        if is_all_claudes || !matches!(whole, Comparison::Text(_)) {
            return whole;
        }
        match self.own_lines(&versions, footing, copies) {
            Ok(own) => own.unwrap_or(whole),
            Err(why) => Comparison::Unavailable(why),
        }
    }

    /// The states at which the file changed hands, each with who made it, and the last state.
    fn versions(&self) -> Vec<(Editor, FileState)> {
        let mut versions: Vec<(Editor, FileState)> = Vec::new();
        let mut present = self.before;
        for &(before, after) in &self.edits {
            if before == present {
                versions.pop();
            } else {
                versions.push((Editor::Other, before));
            }
            versions.push((Editor::Claude, after));
            present = after;
        }
        if present != self.after {
            versions.push((Editor::Other, self.after));
        }
        versions
    }

    /// `None` if the file was not text all along, so that it has no lines to tell apart.
    fn own_lines(
        &self,
        versions: &[(Editor, FileState)],
        footing: Footing,
        copies: &Copies,
    ) -> Result<Option<Comparison>, NoCopy> {
        let found = copies.bytes_of(self.before)?;
        let (mut weave, mut text) = (Weave::new(&found), Vec::new());
        for &(editor, state) in versions {
            text = copies.bytes_of(state)?;
            if diff::is_binary(&text) {
                return Ok(None);
            }
            weave.edit(editor, &text);
        }
        // A new file has no earlier side that could hold the others' lines.
        Ok(Some(if footing == Footing::AsFound || self.before == FileState::Absent {
            let is_gone = self.after == FileState::Absent;
            Comparison::new(
                Ok(found),
                Ok(if is_gone { text } else { weave.without(Editor::Other) }),
            )
        } else {
            Comparison::new(Ok(weave.without(Editor::Claude)), Ok(text))
        }))
    }
}
