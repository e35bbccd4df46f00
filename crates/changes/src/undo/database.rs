//! An `SQLite` database is one thing in several files. With a journal from another moment it is
//! corrupt or silently wrong, and a program that has it open would go on with the file that was
//! replaced. So its files go back together or not at all, and only while it is closed.

use std::io::Read;

use notary_core::sys;
use notary_core::workspace::{Project, ProjectPath};

use super::Refusal;
use super::write_target;
use crate::timeline::{ChangePiece, Timeline};

const HEADER: &[u8] = b"SQLite format 3\0";
const JOURNALS: [&str; 2] = ["-wal", "-journal"];
/// This file holds no data: it is built again from the journal.
const JOURNAL_INDEX: &str = "-shm";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Database(ProjectPath);

impl Database {
    pub fn is_main_file(bytes: &[u8]) -> bool {
        bytes.starts_with(HEADER)
    }

    /// The database that the file would be a part of, going by its name alone.
    pub fn named_by(path: &ProjectPath) -> Self {
        let mut suffixes = JOURNALS.into_iter().chain([JOURNAL_INDEX]);
        let main = suffixes.find_map(|suffix| path.as_bytes().strip_suffix(suffix.as_bytes()));
        Self(main.map_or_else(|| path.clone(), ProjectPath::new))
    }

    pub fn is_on_disk(&self, project: &Project) -> bool {
        let mut header = [0; HEADER.len()];
        let file = sys::open_unfollowed(&project.absolute(&self.0));
        file.and_then(|mut file| file.read_exact(&mut header)).is_ok() && header == HEADER
    }

    /// The main file and its journals, whether or not they exist.
    pub fn data_files(&self) -> impl Iterator<Item = ProjectPath> {
        let with = |suffix: &str| ProjectPath::new([self.0.as_bytes(), suffix.as_bytes()].concat());
        [""].into_iter().chain(JOURNALS).map(with)
    }

    pub fn check_closed(&self, project: &Project) -> Result<(), Refusal> {
        if sys::is_open_elsewhere(&project.absolute(&self.0)) {
            return Err(Refusal::DatabaseOpen);
        }
        Ok(())
    }

    /// Refuses unless each file that stays is still as it was before `first`, the oldest change to
    /// the database that is taken back.
    pub fn check_together(
        &self,
        goes_back: impl Fn(&ProjectPath) -> bool,
        first: ChangePiece<'_>,
        timeline: &Timeline,
        project: &Project,
    ) -> Result<(), Refusal> {
        for path in self.data_files().filter(|path| !goes_back(path)) {
            let is_since = |piece: &ChangePiece<'_>| {
                piece.step.position >= first.step.position && !piece.marks.is_undone
            };
            let since: Vec<_> = timeline.history(&path).filter(is_since).collect();
            let has_moved_on = match (since.first(), sys::stat(&project.absolute(&path))) {
                (Some(piece), _) => !write_target::WriteTarget::at(project, &path)
                    .found
                    .state
                    .is(piece.change.before),
                (None, Ok(stat)) => {
                    stat.size > 0 && write_target::is_after(stat.modified, first.step)
                }
                (None, Err(_)) => path == self.0,
            };
            if has_moved_on {
                return Err(Refusal::DatabaseApart(path));
            }
        }
        Ok(())
    }
}
