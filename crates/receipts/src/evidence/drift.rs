//! Drift is whatever has happened to the code since Claude stopped, by anyone's hand.

use std::collections::BTreeSet;

use jiff::Timestamp;
use notary_core::error::Result;
use notary_core::workspace::ProjectPath;

use super::disk::ProjectDisk;
use super::edits::Position;
use super::ledger::EvidenceLedger;
use super::survey::DiskSurvey;

#[derive(Default)]
pub(crate) struct Drift {
    pub has_code_changed: bool,
    /// The files that changed, as far as they have names.
    pub changed: BTreeSet<ProjectPath>,
}

impl Drift {
    /// Looks at every root that the conversation has edited or checked, and that is still there.
    pub fn since(
        position: Position,
        at: Timestamp,
        ledger: &EvidenceLedger,
        disk: &ProjectDisk,
    ) -> Result<Self> {
        let recorded = ledger.edits.net(|logged| logged.position > position);
        let mut drift =
            Self { has_code_changed: !ledger.edits.is_whole_since(position), ..Self::default() };
        for edit in recorded.iter().map(|net| &net.last.edit) {
            drift.add(edit.names_a_file().then(|| edit.path.clone()));
        }
        let edited = ledger.edits.iter().map(|logged| &logged.edit.root);
        let roots: BTreeSet<_> = edited.chain(ledger.checks().map(|it| &it.run.root)).collect();
        for root in roots {
            if disk.project.absolute(root).try_exists()? {
                for change in DiskSurvey::of(disk, ledger, root)?.changes_since(at) {
                    drift.add(change.path);
                }
            }
        }
        Ok(drift)
    }

    fn add(&mut self, path: Option<ProjectPath>) {
        self.has_code_changed = true;
        self.changed.extend(path);
    }
}
