//! How the disk and git stand now, against what a turn left.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use notary_core::error::Result;
use notary_core::git::{self, typed_command};
use notary_core::workspace::{Project, ProjectPath};

use crate::evidence::code;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::ledger::EvidenceLedger;
use crate::receipt::Receipt;

pub(crate) struct Drift {
    /// The receipt's files whose content differs, and other uncommitted code that was written since.
    pub changed: Vec<ProjectPath>,
    /// What differs from the last commit. `None` outside a repository.
    pub uncommitted: Option<BTreeSet<ProjectPath>>,
}

/// What the ledger has recorded since of other files is left out: its state of the code tells that.
pub(crate) fn since(
    receipt: &Receipt,
    ledger: &EvidenceLedger,
    disk: &ProjectDisk,
) -> Result<Drift> {
    let uncommitted = uncommitted(&disk.project)?;
    let left = |path: &ProjectPath| receipt.files.get(path).and_then(|file| file.left);
    let is_newer = |path: &&ProjectPath| {
        let recorded = ledger.files.iter().find(|file| file.path == **path).map(|file| file.at);
        receipt.stopped_at.is_some()
            && written_at(&disk.project.absolute(path)) > recorded.max(receipt.stopped_at)
    };
    let own =
        receipt.files.keys().filter(|path| left(path).is_some() && left(path) != disk.digest(path));
    let others = uncommitted
        .iter()
        .flatten()
        .filter(|path| code::is_code(path) && left(path).is_none())
        .filter(is_newer);
    Ok(Drift { changed: own.chain(others).cloned().collect(), uncommitted })
}

/// For a deleted file, when the folder that held it last changed.
fn written_at(path: &Path) -> Option<Timestamp> {
    let metadata = path.ancestors().find_map(|path| path.symlink_metadata().ok())?;
    Timestamp::try_from(metadata.modified().ok()?).ok()
}

fn uncommitted(project: &Project) -> Result<Option<BTreeSet<ProjectPath>>> {
    let Some(work_tree) = git::root(project.root()) else { return Ok(None) };
    let files = typed_command::changed_files(work_tree, None)?;
    Ok(Some(files.iter().map(|file| project.relative(file)).collect()))
}
