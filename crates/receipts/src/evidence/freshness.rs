//! A run is *fresh* while nothing that it covers has changed. This module holds each run of the
//! ledger against the edits that came after it. It is pure: the caller brings what the disk said.

use jiff::Timestamp;
use notary_core::workspace::ProjectPath;

use super::coverage::{Coverage, Relation};
use super::edits::{NetEdit, NetEdits};
use super::ledger::{EvidenceLedger, LoggedRun};
use super::packages::Workspace;
use crate::record::{Outcome, Run, Weight};

/// A change that the disk shows and the log does not: the user's, or another conversation's.
#[derive(Clone, Debug)]
pub(crate) struct UnrecordedChange {
    pub root: ProjectPath,
    /// `None` if a file is gone and its name is not known.
    pub path: Option<ProjectPath>,
    pub at: Timestamp,
    pub weight: Weight,
}

pub(crate) struct DatedRun<'a> {
    pub logged: &'a LoggedRun,
    pub run: &'a Run,
    pub coverage: Coverage<'a>,
    /// The weightiest change to what the run covers. `None` if the run is fresh.
    pub outdated_by: Option<LaterChange<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct LaterChange<'a> {
    pub weight: Weight,
    pub path: Option<&'a ProjectPath>,
}

/// The ledger's checks, oldest first.
pub(crate) fn dated_runs<'a>(
    ledger: &'a EvidenceLedger,
    workspace: &'a Workspace,
    unrecorded: &'a [UnrecordedChange],
) -> Vec<DatedRun<'a>> {
    let mut runs: Vec<&LoggedRun> = ledger.checks().collect();
    runs.sort_by_key(|logged| logged.position);
    let mut edits = ledger.edits.iter().rev().peekable();
    let mut since = NetEdits::default();
    let mut dated = Vec::new();
    for logged in runs.into_iter().rev() {
        while let Some(edit) = edits.next_if(|edit| edit.position > logged.position) {
            since.add_earlier(edit);
        }
        let coverage = Coverage::of(&logged.run, workspace);
        let mut worst = (!ledger.edits.is_whole_since(logged.position))
            .then_some(LaterChange { weight: Weight::Minor, path: None });
        let recorded = since.iter().filter_map(|net| recorded_change(&coverage, net));
        let on_disk = unrecorded.iter().filter(|change| change.at > logged.at);
        for change in recorded.chain(on_disk.filter_map(|it| unrecorded_change(&coverage, it))) {
            if worst.is_none_or(|worst| change.rank() > worst.rank()) {
                worst = Some(change);
            }
            if change.rank() == (Weight::Substantial, true) {
                break;
            }
        }
        dated.push(DatedRun { logged, run: &logged.run, coverage, outdated_by: worst });
    }
    dated.reverse();
    dated
}

impl DatedRun<'_> {
    pub fn is_fresh(&self) -> bool {
        self.outdated_by.is_none()
    }

    /// Whether at most minor edits have come since.
    pub fn is_nearly_fresh(&self) -> bool {
        self.outdated_by.is_none_or(|change| change.weight == Weight::Minor)
    }

    pub fn has_passed(&self) -> bool {
        self.run.has_passed()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.run.outcome(), Some(Outcome::Failed | Outcome::Doubtful))
    }
}

impl<'a> LaterChange<'a> {
    fn of(relation: Relation, weight: Weight, path: Option<&'a ProjectPath>) -> Option<Self> {
        match relation {
            Relation::Apart => None,
            Relation::Unsure => Some(Self { weight: Weight::Minor, path }),
            Relation::Needed | Relation::Checked => Some(Self { weight, path }),
        }
    }

    fn rank(self) -> (Weight, bool) {
        (self.weight, self.path.is_some())
    }
}

fn recorded_change<'a>(coverage: &Coverage<'_>, net: &NetEdit<'a>) -> Option<LaterChange<'a>> {
    let edit = &net.last.edit;
    if net.scripts.as_ref().is_some_and(|scripts| !coverage.uses_any(scripts)) {
        None
    } else if edit.names_a_file() {
        LaterChange::of(coverage.relation(&edit.root, &edit.path), net.weight(), Some(&edit.path))
    } else {
        LaterChange::of(coverage.relation_of_folder(&edit.root, &edit.path), net.weight(), None)
    }
}

fn unrecorded_change<'a>(
    coverage: &Coverage<'_>,
    change: &'a UnrecordedChange,
) -> Option<LaterChange<'a>> {
    let relation = match &change.path {
        Some(path) => coverage.relation(&change.root, path),
        None => coverage.relation_of_folder(&change.root, &change.root),
    };
    LaterChange::of(relation, change.weight, change.path.as_ref())
}
