//! Changes, if it is installed, saw what each call did to the disk. This module reads its log, and
//! so knows where Receipts can only guess.

use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::Bookmark;
use notary_core::store::shared::changes::{Change, FileState, Public};
use notary_core::workspace::{Language, ProjectPath};

use crate::evidence::disk::ProjectDisk;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{CodeEdit, FileDigest, Observation, Precision, Record, Role, Weight};

/// How many of a step's paths are kept for the receipt.
const MAX_PATHS: usize = 100;
/// How many of a step's edits are kept by name. The rest are summed.
const MAX_EDITS: usize = 48;

/// The news in Changes' log. Its hook runs beside ours, so a call's step is there by the next event.
pub(crate) fn news(
    session: &SessionId,
    ledger: &EvidenceLedger,
    disk: &ProjectDisk,
) -> Option<Record> {
    // The steps from before Receipts began are not its to judge.
    let since_start = || Some(Bookmark::since(ledger.began.as_ref()?.0));
    let news = ledger.bookmark.clone().or_else(since_start).unwrap_or_default().news(session)?;
    if news.entries.is_empty() {
        return None;
    }
    let steps = news.entries.into_iter().map(|entry| match entry.record {
        Public::Step(step) => {
            observation(ledger, disk, Some(step.call), step.changes, step.unseen.is_empty())
        }
        Public::Rewrite(rewrite) => observation(ledger, disk, None, rewrite.changes, true),
    });
    Some(Record::Observed { steps: steps.collect(), up_to: news.read_to })
}

fn observation(
    ledger: &EvidenceLedger,
    disk: &ProjectDisk,
    call: Option<CallId>,
    mut changes: Vec<Change>,
    is_complete: bool,
) -> Observation {
    let role = call.as_ref().and_then(|call| ledger.role_of(call)).unwrap_or(Role::Edits);
    if role == Role::Checks {
        changes
            .retain(|it| it.before != FileState::Absent && disk.root_of_code(&it.path).is_some());
    }
    // Someone may have saved a source file while the check ran, and after the check had read it.
    let is_doubtful = role == Role::Checks
        && changes
            .iter()
            .any(|it| it.uncertain && Language::of_source(&it.path.to_text()).is_some());
    let edit_of = |change: &Change| {
        let (root, path) = (disk.root_of_code(&change.path)?, &change.path);
        let edit = if change.before.is_known() && change.after.is_known() {
            CodeEdit {
                root,
                path: path.clone(),
                before: FileDigest::of_hash(path, change.before.hash()),
                after: FileDigest::of_hash(path, change.after.hash()),
                precision: Precision::Exact,
                ..CodeEdit::default()
            }
        } else {
            let unique = format!("{call:?} {:?}", ledger.now);
            CodeEdit { precision: Precision::File, ..CodeEdit::unknown(&root, path, &unique) }
        };
        let edit = CodeEdit { is_by_git: change.by_git, ..edit };
        Some(edit.minor_if(role == Role::Tidies || change.by_git || is_doubtful))
    };
    let edits = summed_past_limit(changes.iter().filter_map(edit_of).collect());
    let own = changes.into_iter().filter(|change| !change.by_git);
    let paths = own.take(MAX_PATHS).map(|change| change.path).collect();
    Observation { call, edits, is_doubtful, is_complete, paths, ..Observation::default() }
}

/// Stands one edit of their common folder in for each root's edits past the limit.
fn summed_past_limit(mut edits: Vec<CodeEdit>) -> Vec<CodeEdit> {
    let rest = edits.split_off(edits.len().min(MAX_EDITS));
    for group in rest.chunk_by(|a, b| a.root == b.root) {
        let holds_all = |folder: &ProjectPath| group.iter().all(|edit| edit.path.is_within(folder));
        let root = group[0].root.clone();
        edits.push(CodeEdit {
            path: group[0].path.ancestors().find(holds_all).unwrap_or_else(|| root.clone()),
            root,
            before: group.iter().map(|edit| edit.before).sum(),
            after: group.iter().map(|edit| edit.after).sum(),
            weight: group.iter().map(|edit| edit.weight).max().unwrap_or(Weight::Minor),
            ..CodeEdit::default()
        });
    }
    edits
}
