//! Where on the timeline the tests passed and failed. Receipts knows, if it is installed.

use std::collections::{HashMap, HashSet};

use notary_core::error::{Error, Result};
use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::Bookmark;
use notary_core::store::shared::changes::Step;
use notary_core::store::shared::receipts::{Public, TestRun};

use super::{Logged, Timeline};

/// The conversation's test runs, by call.
pub struct TestRuns(HashMap<CallId, TestRun>);

impl TestRuns {
    /// `None` without a log of Receipts'.
    pub fn read(session: &SessionId) -> Option<Self> {
        let runs = Bookmark::default().news(session)?.entries.into_iter();
        let mut by_call: HashMap<CallId, TestRun> = HashMap::new();
        for Public::TestRun(run) in runs.map(|entry| entry.record) {
            // Of two suites in one command, a failure is what counts.
            if by_call.get(&run.call).is_none_or(|earlier| earlier.passed) {
                by_call.insert(run.call.clone(), run);
            }
        }
        Some(Self(by_call))
    }

    pub fn passed(&self, call: &CallId) -> Option<bool> {
        self.0.get(call).map(|run| run.passed)
    }

    pub fn last_one_failed(&self, timeline: &Timeline) -> bool {
        timeline.steps.iter().rev().find_map(|step| self.passed(&step.record.call)) == Some(false)
    }

    pub fn any_passed(&self) -> bool {
        self.0.values().any(|run| run.passed)
    }
}

/// The step at which the tests last passed. A run of part of the suite counts only if no whole run
/// has passed. What that command itself changed, as in `sed … && npm test`, was tested with it.
pub fn last<'a>(timeline: &'a Timeline, session: &SessionId) -> Result<&'a Logged<Step>> {
    let runs = TestRuns::read(session).ok_or_else(|| {
        let cause =
            "Receipts has no record of this conversation, and only it knows when the tests passed";
        Error::refusal(cause)
            .hinted("Install the receipts mod, or go back by turns with `changes revert`.")
    })?;
    let mut seen = HashSet::new();
    // A background run's first step is where it started, and that is the code it ran on.
    let starts = timeline.steps.iter().filter(|step| seen.insert(&step.record.call));
    let passes = starts
        .filter_map(|step| Some((step, runs.0.get(&step.record.call).filter(|run| run.passed)?)));
    passes
        .max_by_key(|(step, run)| (!run.is_partial, step.position))
        .map(|(step, _)| step)
        .ok_or_else(|| {
            Error::refusal("there is no passing test run in this conversation")
                .hinted("Go back by turns with `changes revert`.")
        })
}
