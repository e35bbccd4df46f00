//! Which of a turn's changes the user means, for a diff, a keep or a revert.

use std::collections::HashSet;

use notary_core::event::turns::TurnNumber;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::copies::Copies;
use crate::error::{Error, Result};
use crate::timeline::{FileChange, Timeline};

/// A turn's files, some of them, or one hunk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub turn: TurnNumber,
    /// Files or folders. None means all.
    pub paths: Vec<ProjectPath>,
    /// From 1, through all of the selected files.
    pub hunk: Option<usize>,
}

impl Selection {
    /// The files, each with the selected hunk's index in it.
    pub fn resolve<'a>(
        &self,
        timeline: &'a Timeline,
        copies: &Copies,
    ) -> Result<Vec<(FileChange<'a>, Option<usize>)>> {
        if !timeline.turns.contains_key(&self.turn) {
            return Err(Error::NoSuchTurn {
                turn: self.turn,
                newest: timeline.turns.keys().next_back().copied(),
            });
        }
        let mut files = timeline.files(self.turn);
        if let Some(path) =
            self.paths.iter().find(|path| !files.iter().any(|file| file.path.is_within(path)))
        {
            return Err(Error::NotInTurn { turn: self.turn, path: path.clone() });
        }
        // Removing a moved file without bringing its old name back would leave it nowhere.
        let chosen = files.iter().filter(|file| is_among(file.path, &self.paths));
        let old_names: HashSet<_> = chosen.filter_map(|file| file.renamed_from).collect();
        files.retain(|file| is_among(file.path, &self.paths) || old_names.contains(file.path));

        let Some(number) = self.hunk else {
            return Ok(files.into_iter().map(|file| (file, None)).collect());
        };
        let mut passed = 0;
        for file in files {
            let count = file.compare(copies).hunk_count();
            if (passed + 1..=passed + count).contains(&number) {
                return Ok(vec![(file, Some(number - passed - 1))]);
            }
            passed += count;
        }
        Err(Error::NoSuchHunk { number, count: passed })
    }
}

/// Whether the path lies in one of those chosen. To choose none is to choose all.
pub(super) fn is_among(path: &ProjectPath, chosen: &[ProjectPath]) -> bool {
    chosen.is_empty() || chosen.iter().any(|folder| path.is_within(folder))
}

/// Which files a restore is about, by path and by what the conversation did to them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restore {
    pub paths: Vec<ProjectPath>,
    pub deleted: bool,
    pub modified: bool,
    pub created: bool,
}
