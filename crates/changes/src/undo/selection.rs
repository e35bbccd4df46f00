//! A selection says which changes the user means, for a diff, a keep, a revert or a restore.

use std::collections::HashSet;

use notary_core::error::{Error, Result};
use notary_core::text;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::copies::Copies;
use crate::record::HunkName;
use crate::timeline::{FileChange, Span, Timeline};

pub(super) const SEE_THE_LOG: &str =
    "`changes log` lists each turn's files. Paths are relative to the current folder.";

/// A span's files, some of them, or one hunk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub span: Span,
    /// Files or folders. None means all.
    pub paths: Vec<ProjectPath>,
    /// From 1, through all of the selected files.
    pub hunk: Option<usize>,
    /// Only what is not yet reviewed, as in [`Timeline::files_in`].
    pub open_since: Option<usize>,
}

impl Selection {
    pub fn of(span: Span, paths: Vec<ProjectPath>) -> Self {
        Self { span, paths, hunk: None, open_since: None }
    }

    /// The files, each with the selected hunk of it.
    pub fn resolve<'a>(
        &self,
        timeline: &'a Timeline,
        copies: &Copies,
    ) -> Result<Vec<(FileChange<'a>, Option<HunkName>)>> {
        self.check(timeline)?;
        let mut files = timeline.files_in(self.span, self.open_since, copies);
        // Removing a moved file without bringing its old name back would leave it nowhere.
        let chosen = files.iter().filter(|file| is_among(file.path, &self.paths));
        let old_names: HashSet<_> = chosen.filter_map(|file| file.renamed_from).collect();
        files.retain(|file| is_among(file.path, &self.paths) || old_names.contains(file.path));

        let Some(number) = self.hunk else {
            return Ok(files.into_iter().map(|file| (file, None)).collect());
        };
        files.retain(|file| !old_names.contains(file.path) && self.shows(file));
        let mut passed = 0;
        for file in files {
            let hunks = file.compare(copies).hunk_names();
            if let Some(&hunk) = number.checked_sub(passed + 1).and_then(|at| hunks.get(at)) {
                return Ok(vec![(file, Some(hunk))]);
            }
            passed += hunks.len();
        }
        let hunks = text::count(passed, "hunk");
        Err(Error::new(format!("there is no hunk {number}: that diff has {hunks}"))
            .hinted("Hunks count from 1, in the order of `changes diff` with the same paths."))
    }

    /// A turn's diff is a record of that turn. A range's is what still stands of Claude's own work.
    pub fn shows(&self, file: &FileChange<'_>) -> bool {
        let is_gits = || file.is_by_git() && !self.paths.contains(file.path);
        !matches!(self.span, Span::Range(..)) || !(file.marks.is_undone || is_gits())
    }

    /// Checks that the span and the paths name something.
    fn check(&self, timeline: &Timeline) -> Result<()> {
        let (span, first) = (self.span, *self.span.turns().start());
        if span != Span::ALL && timeline.turns.range(span.turns()).next().is_none() {
            let hint = timeline.turns.keys().next_back().map_or(SEE_THE_LOG.to_owned(), |newest| {
                format!("The newest is {newest}. `changes log` lists those that changed files.")
            });
            let cause = format!("there is no turn {first} in this conversation");
            return Err(Error::new(cause).hinted(hint));
        }
        if matches!(span, Span::Step(..)) && timeline.steps_in(span).is_empty() {
            let steps = text::count(timeline.calls_of(first).len(), "step");
            return Err(Error::new(format!("there is no step {span}: that turn has {steps}"))
                .hinted("`changes log` numbers each turn's steps."));
        }
        let changed = timeline.pieces_in(span);
        match self.paths.iter().find(|path| !changed.keys().any(|it| it.is_within(path))) {
            Some(path) => Err(Error::new(format!("{} did not change {path}", span.in_words()))
                .hinted(SEE_THE_LOG)),
            None => Ok(()),
        }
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
