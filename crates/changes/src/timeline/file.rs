//! A turn can change a file in several steps. Here these pieces are summed into one change.

use std::collections::HashMap;

use notary_core::store::shared::changes::FileState;
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use super::{ChangePiece, ReviewMarks, moves};
use crate::copies::Copies;
use crate::diff::{Comparison, merge};
use crate::record::Part;

#[derive(Clone)]
pub struct FileChange<'a> {
    pub path: &'a ProjectPath,
    pub before: FileState,
    pub after: FileState,
    /// The pieces that stand, or all of them if none does. Never empty.
    pub pieces: Vec<ChangePiece<'a>>,
    pub marks: &'a ReviewMarks,
    /// For a created file: the deleted one that had the same bytes.
    pub renamed_from: Option<&'a ProjectPath>,
    pub was_renamed_away: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Deleted,
    Modified,
    Created,
}

impl<'a> FileChange<'a> {
    /// `None` if the pieces cancel out.
    pub fn new(mut pieces: Vec<ChangePiece<'a>>) -> Option<Self> {
        if pieces.iter().any(|piece| !piece.marks.is_undone) {
            pieces.retain(|piece| !piece.marks.is_undone);
        }
        let mut pieces = moves::on_one_branch(pieces);
        // A file that Claude made and removed is still lost, if someone else wrote to it in between.
        if pieces.first()?.change.before == FileState::Absent
            && pieces.last()?.change.after == FileState::Absent
        {
            let last_break =
                pieces.windows(2).rposition(|pair| pair[0].change.after != pair[1].change.before);
            pieces.drain(..last_break.map_or(0, |index| index + 1));
        }
        let (first, last) = (pieces.first()?.change, *pieces.last()?);
        let file = Self {
            path: &first.path,
            before: first.before,
            after: last.change.after,
            marks: last.marks,
            pieces,
            renamed_from: None,
            was_renamed_away: false,
        };
        let cancels_out = file.before.is(file.after) && !file.was_edited_between();
        (!cancels_out).then_some(file)
    }

    pub fn kind(&self) -> ChangeKind {
        match (self.before, self.after) {
            (FileState::Absent, _) => ChangeKind::Created,
            (_, FileState::Absent) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    }

    pub fn is_uncertain(&self) -> bool {
        self.pieces.iter().any(|piece| piece.change.uncertain)
    }

    pub fn is_by_git(&self) -> bool {
        self.pieces.iter().any(|piece| piece.change.by_git)
    }

    /// Whether someone else changed the file between two of the turn's steps.
    pub fn was_edited_between(&self) -> bool {
        self.pieces.windows(2).any(|pair| pair[0].change.after != pair[1].change.before)
    }

    pub fn part(&self, hunk: Option<usize>) -> Part {
        Part { call: self.pieces[0].step.record.call.clone(), path: self.path.clone(), hunk }
    }

    pub fn net(&self) -> NetChange<'a> {
        let Self { path, before, after, .. } = *self;
        let interrupted = self.was_edited_between().then(|| self.pieces.clone());
        NetChange { path, before, after, interrupted }
    }

    pub fn compare(&self, copies: &Copies) -> Comparison {
        self.net().compare(copies)
    }
}

/// What a run of steps did to one file, from its first state to its last.
pub struct NetChange<'a> {
    pub path: &'a ProjectPath,
    pub before: FileState,
    pub after: FileState,
    /// The steps' pieces, if someone else edited the file between them.
    pub interrupted: Option<Vec<ChangePiece<'a>>>,
}

impl NetChange<'_> {
    /// The other person's edits are left out where they can be told apart.
    pub fn compare(&self, copies: &Copies) -> Comparison {
        let own = self.interrupted.as_ref().and_then(|pieces| {
            merge::isolate(pieces.iter().map(|piece| piece.change), self.after, copies)
        });
        own.unwrap_or_else(|| {
            Comparison::new(copies.bytes_of(self.before), copies.bytes_of(self.after))
        })
    }
}

/// Pairs each created file with a deleted one of the same bytes, one of the same name if there is one.
pub(super) fn pair_renames(files: &mut [FileChange<'_>]) {
    for must_share_name in [true, false] {
        let key = |path: &ProjectPath, state: FileState| {
            let is_telling = must_share_name || !matches!(state, FileState::File { size: 0, .. });
            state
                .hash()
                .filter(|_| is_telling)
                .map(|hash| (hash, must_share_name.then(|| path.name().to_vec())))
        };
        let mut deleted: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, file) in files.iter().enumerate().rev() {
            if let (ChangeKind::Deleted, false, Some(key)) =
                (file.kind(), file.was_renamed_away, key(file.path, file.before))
            {
                deleted.entry(key).or_default().push(index);
            }
        }
        for index in 0..files.len() {
            let file = &files[index];
            if file.kind() == ChangeKind::Created
                && file.renamed_from.is_none()
                && let Some(source) =
                    key(file.path, file.after).and_then(|key| deleted.get_mut(&key)?.pop())
            {
                files[source].was_renamed_away = true;
                files[index].renamed_from = Some(files[source].path);
            }
        }
    }
}
