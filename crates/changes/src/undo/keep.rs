//! To keep a change is to mark it as reviewed. Only the log is written.

use std::collections::BTreeSet;

use notary_core::error::Result;
use notary_core::workspace::ProjectPath;

use super::selection::{Selection, is_among};
use crate::record::{Part, Record};
use crate::session::Session;
use crate::timeline::{FileChange, Timeline, parts_of};

/// Returns the files that it kept.
pub fn keep(session: &Session, selection: &Selection) -> Result<Vec<ProjectPath>> {
    let (timeline, copies) = (session.timeline()?, &session.context.copies);
    let mut files = selection.resolve(&timeline, copies)?;
    files.retain(|(file, _)| !file.marks.is_undone);
    let mut parts = whole_parts(selection, &files, &timeline);
    if let [(file, Some(hunk))] = files.as_slice() {
        let comparison = file.compare(copies);
        let standings = file.hunk_standings(&comparison);
        // With its last open hunk, the file is kept.
        if (0..comparison.hunk_count()).any(|at| at != hunk.index && standings.is_open(at)) {
            parts = parts_of(&file.pieces, Some(*hunk));
        }
    }
    append(session, [Record::Keep(parts)])?;
    Ok(files.into_iter().map(|(file, _)| file.path.clone()).collect())
}

/// Takes keeps back. Returns the files that had any.
pub fn unkeep(session: &Session, selection: &Selection) -> Result<Vec<ProjectPath>> {
    let (timeline, copies) = (session.timeline()?, &session.context.copies);
    let files = selection.resolve(&timeline, copies)?;
    let mut records = vec![Record::Unkeep(whole_parts(selection, &files, &timeline))];
    if let [(file, Some(hunk))] = files.as_slice() {
        let comparison = file.compare(copies);
        let kept = file.hunk_standings(&comparison).kept;
        let mut others = comparison.hunk_names();
        others.retain(|it| it != hunk && (file.marks.is_kept || kept.contains(&it.index)));
        let parts = others.into_iter().flat_map(|other| parts_of(&file.pieces, Some(other)));
        records.push(Record::Keep(parts.collect()));
    }
    append(session, records)?;
    let was_kept = |file: &&FileChange<'_>| file.pieces.iter().any(|it| it.marks.has_keeps());
    Ok(files.iter().map(|(file, _)| file).filter(was_kept).map(|it| it.path.clone()).collect())
}

/// Pieces that cancel out are in no diff, but they are reviewed with the span that holds them.
fn whole_parts<Hunk>(
    selection: &Selection,
    files: &[(FileChange<'_>, Hunk)],
    timeline: &Timeline,
) -> Vec<Part> {
    let listed: BTreeSet<_> =
        files.iter().flat_map(|(file, _)| [Some(file.path), file.renamed_from]).flatten().collect();
    let mut parts = Vec::new();
    for (path, mut pieces) in timeline.pieces_in(selection.span) {
        if listed.contains(path) || selection.hunk.is_none() && is_among(path, &selection.paths) {
            pieces.retain(|piece| {
                let is_reviewed = |since| piece.marks.was_settled_before(since);
                !piece.marks.is_undone && !selection.open_since.is_some_and(is_reviewed)
            });
            parts.extend(parts_of(&pieces, None));
        }
    }
    parts
}

fn append(session: &Session, records: impl IntoIterator<Item = Record>) -> Result<()> {
    let mut journal = session.journal()?;
    let turn = journal.conversation().turns.current();
    records.into_iter().try_for_each(|record| journal.append(turn, record))
}
