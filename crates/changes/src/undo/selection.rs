//! A selection says which changes the user means, for a diff, a keep, a revert or a restore.

use std::collections::HashSet;

use notary_core::error::{Error, Result};
use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::copies::Copies;
use crate::timeline::{FileChange, Timeline};

pub(super) const SEE_THE_LOG: &str =
    "`changes log` lists each turn's files. Paths are relative to the current folder.";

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
        let turn = self.turn;
        if !timeline.turns.contains_key(&turn) {
            let hint = timeline.turns.keys().next_back().map_or(SEE_THE_LOG.to_owned(), |newest| {
                format!("The newest is {newest}. `changes log` lists those that changed files.")
            });
            return Err(
                Error::new(format!("there is no turn {turn} in this conversation")).hinted(hint)
            );
        }
        let mut files = timeline.files(self.turn);
        if let Some(path) =
            self.paths.iter().find(|path| !files.iter().any(|file| file.path.is_within(path)))
        {
            return Err(
                Error::new(format!("turn {turn} did not change {path}")).hinted(SEE_THE_LOG)
            );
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
        let hunks = text::count(passed, "hunk");
        Err(Error::new(format!("there is no hunk {number}: that diff has {hunks}"))
            .hinted("Hunks count from 1, in the order of `changes diff` with the same paths."))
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
