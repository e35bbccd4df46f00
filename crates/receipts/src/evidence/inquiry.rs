//! An inquiry fetches what a verdict may need beyond the ledger. Each thing costs time, so the
//! verdict asks for it only once its outcome depends on it.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use notary_core::client::transcript::Transcript;
use notary_core::event::EventKind;
use notary_core::workspace::{Language, ProjectPath};

use super::disk::ProjectDisk;
use super::freshness::UnrecordedChange;
use super::ledger::EvidenceLedger;
use super::packages::Workspace;
use super::survey::DiskSurvey;
use crate::record::{RootSnapshot, Weight};

/// Something that Claude said between two calls of this turn, and when.
pub(crate) type Remark = (Timestamp, String);

pub(crate) trait Inquiry {
    fn workspace(&mut self, needs_test_files: bool) -> Rc<Workspace>;
    fn unrecorded_changes(&mut self, root: &ProjectPath, since: Timestamp)
    -> Vec<UnrecordedChange>;
    fn remarks(&mut self) -> Vec<Remark>;
}

/// A replay has no disk to ask, and has collected the remarks on its way.
pub(crate) struct PastInquiry<'a>(pub &'a [Remark]);

impl Inquiry for PastInquiry<'_> {
    fn workspace(&mut self, _: bool) -> Rc<Workspace> {
        Rc::default()
    }

    fn unrecorded_changes(&mut self, _: &ProjectPath, _: Timestamp) -> Vec<UnrecordedChange> {
        Vec::new()
    }

    fn remarks(&mut self) -> Vec<Remark> {
        self.0.to_vec()
    }
}

pub(crate) struct LiveInquiry<'a> {
    disk: &'a ProjectDisk,
    ledger: &'a EvidenceLedger,
    /// `None` where what Claude said earlier in the turn does not count.
    transcript: Option<&'a Path>,
    workspace: Option<Rc<Workspace>>,
    /// One for each root that was surveyed and found unchanged.
    pub snapshots: Vec<RootSnapshot>,
}

impl<'a> LiveInquiry<'a> {
    pub fn new(
        disk: &'a ProjectDisk,
        ledger: &'a EvidenceLedger,
        transcript: Option<&'a Path>,
    ) -> Self {
        Self { disk, ledger, transcript, workspace: None, snapshots: Vec::new() }
    }
}

impl Inquiry for LiveInquiry<'_> {
    fn workspace(&mut self, needs_test_files: bool) -> Rc<Workspace> {
        let read = || Rc::new(workspace(self.disk, self.ledger, needs_test_files));
        Rc::clone(self.workspace.get_or_insert_with(read))
    }

    fn unrecorded_changes(
        &mut self,
        root: &ProjectPath,
        since: Timestamp,
    ) -> Vec<UnrecordedChange> {
        match DiskSurvey::of(self.disk, self.ledger, root) {
            Ok(survey) => {
                let changes = survey.changes_since(since);
                // A snapshot stands for tested bytes, so it must hold no change that came later.
                if changes.is_empty() {
                    self.snapshots.push(survey.snapshot());
                }
                changes
            }
            // Anything may have changed, which ends a ✅ and raises no alarm.
            Err(error) => {
                notary_core::debug!("the disk could not be surveyed: {error}");
                let (root, weight) = (root.clone(), Weight::Minor);
                vec![UnrecordedChange { root, path: None, at: Timestamp::MAX, weight }]
            }
        }
    }

    fn remarks(&mut self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let Some(transcript) = self.transcript else { return remarks };
        let read = Transcript::at(transcript).read_uncounted(|entry| {
            if matches!(entry.event.kind, EventKind::Prompt { .. }) {
                remarks.clear();
            }
            remarks.extend(entry.remark);
        });
        if let Err(error) = read {
            notary_core::debug!("the turn's remarks could not be read: {error}");
        }
        remarks
    }
}

/// Reads the manifests only if an edit lies in a package, since no other edit is told apart by them.
fn workspace(disk: &ProjectDisk, ledger: &EvidenceLedger, needs_test_files: bool) -> Workspace {
    let mut roots: Vec<&ProjectPath> = ledger.checks().map(|logged| &logged.run.root).collect();
    roots.sort();
    roots.dedup();
    let edits = || ledger.edits.iter().map(|logged| &logged.edit);
    let mut folders: Vec<ProjectPath> = edits()
        .flat_map(|edit| edit.path.ancestors().take_while(|folder| *folder != edit.root))
        .collect();
    folders.sort();
    folders.dedup();
    let is_needed = needs_test_files || folders.iter().any(|folder| disk.has_manifest(folder));
    let mut workspace = if is_needed { Workspace::read(disk, &roots) } else { Workspace::single() };

    let edited_roots: BTreeSet<&ProjectPath> = edits().map(|edit| &edit.root).collect();
    workspace.removed_roots =
        edited_roots.into_iter().filter(|root| disk.is_removed(root)).cloned().collect();

    let first_run = ledger.checks().map(|logged| logged.position).min();
    for logged in ledger.edits.iter().filter(|it| first_run.is_some_and(|run| it.position > run)) {
        let path = &logged.edit.path;
        if Language::of_source(&path.to_text()).is_none() && disk.is_in_ignored_folder(path) {
            workspace.ignored.push(path.clone());
        }
    }
    workspace
}
