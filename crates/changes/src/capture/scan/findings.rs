//! Each folder of a walk yields findings, which are added up here. No file has been read yet.

use notary_core::git::DOT_GIT;
use notary_core::store::shared::changes::{FolderChange, GapKind};
use notary_core::sys::Stat;
use notary_core::workspace::ProjectPath;

use super::coverage;
use super::manifest::{FileEntry, FolderEntry, Listing, Reach};

#[derive(Default)]
pub(super) struct Findings<'m> {
    pub stale: Vec<StaleFile<'m>>,
    pub gone: Vec<(ProjectPath, FileEntry)>,
    pub folders: Vec<FolderChange>,
    pub unseen: Vec<(GapKind, String)>,
    pub uncovered_losses: Vec<ProjectPath>,
    /// Whether the manifest differs in more than its files.
    pub folders_moved: bool,
}

/// A file to read. Its entry already has the present stat.
pub(super) struct StaleFile<'m> {
    pub path: ProjectPath,
    pub file: &'m mut FileEntry,
    pub earlier: Earlier,
}

pub(super) enum Earlier {
    Was(FileEntry),
    Absent,
    /// It has only now come into view, and may be as old as the project.
    Uncovered,
}

impl Findings<'_> {
    pub fn and(mut self, other: Self) -> Self {
        self.stale.extend(other.stale);
        self.gone.extend(other.gone);
        self.folders.extend(other.folders);
        self.unseen.extend(other.unseen);
        self.uncovered_losses.extend(other.uncovered_losses);
        self.folders_moved |= other.folders_moved;
        self
    }

    /// Takes note of a folder that is no more, and of all that it held.
    pub fn bury(&mut self, mut folder: FolderEntry, parent: &ProjectPath) {
        let path = parent.join(&folder.name.0);
        if folder.has_git {
            self.uncovered_losses.push(path.join(DOT_GIT.as_bytes()));
        }
        if folder.reach != Reach::All || folder.listing == Listing::Failed {
            self.uncovered_losses.extend(coverage::is_worth_missing(&path).then(|| path.clone()));
        } else if let Some(stat) = folder.stat {
            self.folders.push(FolderChange::Deleted { path: path.clone(), mode: stat.mode });
        }
        self.gone
            .extend(folder.files.get_mut().drain(..).map(|file| (path.join(&file.name.0), file)));
        for child in folder.folders {
            self.bury(child, &path);
        }
    }
}

impl StaleFile<'_> {
    pub fn is_news(&self) -> bool {
        !matches!(&self.earlier, Earlier::Was(was) if was.stat == self.file.stat && was.content == self.file.content)
    }

    /// If the file really changed: what it was, which is `None` for a new one.
    #[expect(clippy::option_option, reason = "changed or not, and then from something or nothing")]
    pub fn changed_from(&self) -> Option<Option<&FileEntry>> {
        let was = match &self.earlier {
            Earlier::Was(was) => was,
            Earlier::Absent => return Some(None),
            Earlier::Uncovered => return None,
        };
        let is_same = if was.state().is_known() && self.file.state().is_known() {
            was.state() == self.file.state()
        } else {
            // A new hard link moves the change time and nothing else.
            Stat { changed: 0, ..was.stat } == Stat { changed: 0, ..self.file.stat }
        };
        (!is_same).then_some(Some(was))
    }
}
