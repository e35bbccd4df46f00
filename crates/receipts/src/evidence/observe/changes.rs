//! What Changes saw on the disk, if it is installed. It knows where Receipts can only guess.

use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::Cursor;
use notary_core::store::shared::changes::{self, Change, FileState, Public};

use crate::evidence::code;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Bookmark, CodeState, FileDigest, Observation, Record, Role};

/// How many of a step's paths are kept for the receipt.
const MAX_PATHS: usize = 100;

/// The news in Changes' log. Its hook runs beside ours, so a call's step is there by the next event.
pub(crate) fn news(session: &SessionId, ledger: &EvidenceLedger) -> Option<Record> {
    let own = ledger.bookmark.as_ref().filter(|bookmark| bookmark.session == *session);
    let excerpt =
        changes::read(session, own.map_or(&Cursor::default(), |bookmark| &bookmark.cursor))?;
    // From the top, the log has steps from before Receipts began, or a fork's copies of its parent's.
    let known_until = ledger
        .bookmark
        .as_ref()
        .map(|bookmark| bookmark.at)
        .or(ledger.began.as_ref().map(|began| began.0));
    let at = excerpt.records.last()?.0;
    let fresh =
        excerpt.records.into_iter().filter(|(at, _)| own.is_some() || Some(*at) > known_until);
    let steps = fresh.map(|(_, record)| match record {
        Public::Step(step) => {
            observation(ledger, Some(step.call), step.changes, step.unseen.is_empty())
        }
        Public::Rewrite(rewrite) => observation(ledger, None, rewrite.changes, true),
    });
    Some(Record::Observed {
        steps: steps.collect(),
        up_to: Bookmark { session: session.clone(), cursor: excerpt.end, at },
    })
}

fn observation(
    ledger: &EvidenceLedger,
    call: Option<CallId>,
    mut changes: Vec<Change>,
    is_complete: bool,
) -> Observation {
    let role = call
        .as_ref()
        .and_then(|call| ledger.guess_for(call))
        .map_or(Role::Edits, |guess| guess.role);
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
    let step = changes.iter().filter(|change| code::is_code(&change.path)).map(step_of).sum();
    let paths = changes
        .into_iter()
        .filter(|change| !change.by_git)
        .take(MAX_PATHS)
        .map(|change| change.path)
        .collect();
    Observation { call, step, is_complete, paths }
}
