//! A step says which of its files have no copy, and why, so that a later refusal is no surprise.

use std::collections::BTreeMap;

use notary_core::store::shared::changes::{Change, FileState, GapKind, Step, Unknown};
use notary_core::text;

use crate::context::ProjectContext;

/// Adds one gap for each reason.
pub(super) fn note_uncopied(step: &mut Step, context: &ProjectContext) {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &step.changes {
        let why = |state| reason(change, state, context);
        if let Some(reason) = why(change.before).or_else(|| why(change.after)) {
            by_reason.entry(reason).or_default().push(change.path.clone());
        }
    }
    for (reason, paths) in by_reason {
        let paths = text::some_of(paths, 3);
        step.add_gap(GapKind::NotCopied, format!("Not copied, {reason}: {paths}."));
    }
}

fn reason(change: &Change, state: FileState, context: &ProjectContext) -> Option<&'static str> {
    Some(match state {
        FileState::Unknown(Unknown::TooLarge) => "being larger than maxFileMb",
        FileState::Unknown(Unknown::Unreadable) => "being unreadable",
        FileState::Unknown(Unknown::Unseen) => "not having been read in time",
        _ if context.copies.can_restore(state) => return None,
        _ if !context.settings.may_copy(&change.path) => "because of neverCopy",
        _ => "for want of room",
    })
}
