//! Marking changes as reviewed. It writes to the log alone.

use notary_core::error::Result;

use super::selection::Selection;
use crate::record::{Part, Record};
use crate::session::Session;

pub fn keep(session: &Session, selection: &Selection) -> Result<Vec<Part>> {
    let (timeline, copies) = (session.timeline()?, &session.context.copies);
    let mut parts = Vec::new();
    for (file, hunk) in
        selection.resolve(&timeline, copies)?.into_iter().filter(|(file, _)| !file.marks.is_undone)
    {
        let is_settled = |index| {
            hunk == Some(index)
                || file.marks.kept_hunks.contains(&index)
                || file.marks.reverted_hunks.contains(&index)
        };
        // With its last open hunk, the file is kept.
        parts.push(
            file.part(hunk.filter(|_| !(0..file.compare(copies).hunk_count()).all(is_settled))),
        );
    }
    session.journal()?.append(selection.turn, Record::Keep(parts.clone()))?;
    Ok(parts)
}
