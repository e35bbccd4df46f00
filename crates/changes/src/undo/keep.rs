//! To keep a change is to mark it as reviewed. Only the log is written.

use notary_core::error::Result;

use super::selection::Selection;
use crate::record::{Part, Record};
use crate::session::Session;

pub fn keep(session: &Session, selection: &Selection) -> Result<Vec<Part>> {
    let (timeline, copies) = (session.timeline()?, &session.context.copies);
    let mut parts = Vec::new();
    let files = selection.resolve(&timeline, copies)?;
    for (file, hunk) in files.into_iter().filter(|(file, _)| !file.marks.is_undone) {
        let is_settled = |index| {
            hunk == Some(index)
                || file.marks.kept_hunks.contains(&index)
                || file.marks.reverted_hunks.contains(&index)
        };
        // With its last open hunk, the file is kept.
        let is_whole = || (0..file.compare(copies).hunk_count()).all(is_settled);
        parts.push(file.part(hunk.filter(|_| !is_whole())));
    }
    session.journal()?.append(selection.turn, Record::Keep(parts.clone()))?;
    Ok(parts)
}
