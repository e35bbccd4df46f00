//! Saying which of a step's files have no copy, and why.

use std::collections::BTreeMap;

use notary_core::store::shared::changes::{Change, FileState, Unknown};
use notary_core::text;

use crate::context::ProjectContext;

/// How each of these sentences starts. It is in stored logs, where `verify` looks for it.
pub const NOT_COPIED: &str = "Not copied";

/// One sentence for each reason.
pub(super) fn uncopied(changes: &[Change], context: &ProjectContext) -> Vec<String> {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in changes {
        if let Some(reason) = [change.before, change.after]
            .into_iter()
            .find_map(|state| reason(change, state, context))
        {
            by_reason.entry(reason).or_default().push(&change.path);
        }
    }
    by_reason
        .into_iter()
        .map(|(reason, paths)| format!("{NOT_COPIED}, {reason}: {}.", text::some_of(paths, 3)))
        .collect()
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
