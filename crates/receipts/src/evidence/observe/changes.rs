//! What Changes saw on the disk, if it is installed. It knows where Receipts can only guess.

use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::Bookmark;
use notary_core::store::shared::changes::{Change, FileState, Public};

use crate::evidence::code;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{CodeState, FileDigest, Observation, Record, Role};

/// How many of a step's paths are kept for the receipt.
const MAX_PATHS: usize = 100;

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
    let role = call
        .as_ref()
        .and_then(|call| ledger.guess_for(call))
        .map_or(Role::Edits, |guess| guess.role);
    // What a check writes to an output folder is its by-product, even if git tracks it.
    if role == Role::Checks {
        changes.retain(|change| change.before != FileState::Absent && code::is_code(&change.path));
    }
    let step_of = |change: &Change| {
        let print = |state: FileState| {
            FileDigest::of(&change.path, state.hash().as_ref().map(|hash| &hash.0[..]))
        };
        let step = if change.before.is_known() && change.after.is_known() {
            CodeState::step(print(change.before), print(change.after))
        } else {
            CodeState::unknown_step(&format!("{call:?} {}", change.path))
        };
        step.minor_if(role == Role::Tidies || change.by_git)
    };
    let step = changes.iter().filter(|change| disk.is_code(&change.path)).map(step_of).sum();
    let paths = changes
        .into_iter()
        .filter(|change| !change.by_git)
        .take(MAX_PATHS)
        .map(|change| change.path)
        .collect();
    Observation { call, step, is_complete, paths }
}
