//! A rename is on record as a deletion and a creation. To name one half is to mean both.

use std::collections::HashSet;

use notary_core::error::Result;

use super::likeness;
use super::selection::{Selection, is_among};
use crate::copies::Copies;
use crate::record::ChangeKind;
use crate::timeline::{FileChange, Timeline};

/// Adds the other half of each rename to the selection's paths.
pub(super) fn complete(
    selection: &mut Selection,
    timeline: &Timeline,
    copies: &Copies,
) -> Result<()> {
    if selection.paths.is_empty() || selection.hunk.is_some() {
        return Ok(());
    }
    let whole = Selection { paths: Vec::new(), ..selection.clone() };
    let files = whole.resolve(timeline, copies)?;
    let standing = files.iter().map(|(file, _)| file).filter(|file| !file.marks.is_undone);
    let (chosen, others): (Vec<_>, Vec<_>) =
        standing.partition(|file| is_among(file.path, &selection.paths));

    let chosen_paths: HashSet<_> = chosen.iter().map(|file| file.path).collect();
    for other in others {
        let is_new_name = other.renamed_from.is_some_and(|old| chosen_paths.contains(old));
        if is_new_name || chosen.iter().any(|new| was_renamed_and_edited(other, new, copies)) {
            selection.paths.push(other.path.clone());
        }
    }
    Ok(())
}

/// Such a rename left other bytes than it took, so only one step and a likeness tie its halves.
fn was_renamed_and_edited(old: &FileChange<'_>, new: &FileChange<'_>, copies: &Copies) -> bool {
    if old.kind() != ChangeKind::Deleted || old.renamed_to.is_some() || new.renamed_from.is_some() {
        return false;
    }
    let Some(deletion) = old.pieces.last() else { return false };
    let Some(arrival) = new.pieces.iter().find(|it| it.step.position == deletion.step.position)
    else {
        return false;
    };
    if new.kind() != ChangeKind::Created && arrival.change.origin.is_none() {
        return false;
    }
    match (copies.bytes_of(arrival.change.after), copies.bytes_of(deletion.change.before)) {
        (Ok(newer), Ok(older)) => likeness::resembles(&newer, &older),
        _ => false,
    }
}
