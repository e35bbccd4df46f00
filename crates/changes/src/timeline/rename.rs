//! A rename is a deleted file and a created one that hold the same bytes, or mostly the same lines.

use std::collections::HashMap;

use bstr::ByteSlice;
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::workspace::ProjectPath;

use super::{FileChange, Timeline};
use crate::copies::Copies;
use crate::diff;
use crate::record::ChangeKind;

/// Looking for edited renames reads every candidate, so it is left out past this many files or bytes.
const MOST_CANDIDATES: usize = 200;
const MOST_BYTES: u64 = 8 << 20;
/// How much of the larger file the two must share, in percent. Git asks for the same.
const LEAST_SHARE: usize = 50;

/// Pairs files of the same bytes, those of the same name first.
pub(super) fn pair_identical(files: &mut [FileChange<'_>]) {
    for must_share_name in [true, false] {
        let key = |path: &ProjectPath, state: FileState| {
            let is_telling = must_share_name || !matches!(state, FileState::File { size: 0, .. });
            let hash = state.hash().filter(|_| is_telling)?;
            Some((hash, must_share_name.then(|| path.name().to_vec())))
        };
        let mut deleted: HashMap<_, Vec<usize>> = HashMap::new();
        for old in unpaired(files, ChangeKind::Deleted).into_iter().rev() {
            if let Some(key) = key(files[old].path, files[old].before) {
                deleted.entry(key).or_default().push(old);
            }
        }
        for new in unpaired(files, ChangeKind::Created) {
            if let Some(key) = key(files[new].path, files[new].after)
                && let Some(old) = deleted.get_mut(&key).and_then(Vec::pop)
            {
                pair(files, old, new);
            }
        }
    }
}

/// Pairs the text files that are left over, the most alike first.
pub(super) fn pair_edited(files: &mut [FileChange<'_>], copies: &Copies) {
    let candidates = |kind, state_of: fn(&FileChange<'_>) -> FileState| -> Vec<_> {
        let own = unpaired(files, kind).into_iter().filter(|&at| !files[at].is_by_git());
        own.map(|at| (at, state_of(&files[at]))).filter(|(_, state)| size(*state) > 0).collect()
    };
    let deleted = candidates(ChangeKind::Deleted, |file| file.before);
    let created = candidates(ChangeKind::Created, |file| file.after);
    let bytes: u64 = deleted.iter().chain(&created).map(|(_, state)| size(*state)).sum();
    if deleted.is_empty()
        || created.is_empty()
        || deleted.len() + created.len() > MOST_CANDIDATES
        || bytes > MOST_BYTES
    {
        return;
    }

    // A file that has no copy is shown as deleted or created, which is no less true.
    let texts = |side: Vec<(usize, FileState)>| -> Vec<_> {
        let read = side.into_iter().filter_map(|(at, it)| Some((at, copies.bytes_of(it).ok()?)));
        read.filter(|(_, bytes)| !diff::is_binary(bytes)).collect()
    };
    let (deleted, created) = (texts(deleted), texts(created));
    let created: Vec<_> = created.iter().map(|(at, text)| (*at, LineWeights::of(text))).collect();
    let mut pairs = Vec::new();
    for (old, text) in &deleted {
        let weights = LineWeights::of(text);
        pairs.extend(created.iter().map(|(new, other)| (weights.share(other), *old, *new)));
    }
    pairs.retain(|&(share, ..)| share >= LEAST_SHARE);
    pairs.sort_by_key(|&(share, ..)| std::cmp::Reverse(share));
    for (_, old, new) in pairs {
        if files[old].renamed_to.is_none() && files[new].renamed_from.is_none() {
            pair(files, old, new);
        }
    }
}

/// How many of a text's bytes each of its distinct lines makes up.
struct LineWeights<'a> {
    by_line: HashMap<&'a [u8], usize>,
    total: usize,
}

impl<'a> LineWeights<'a> {
    fn of(text: &'a [u8]) -> Self {
        let mut by_line = HashMap::new();
        for line in text.lines() {
            *by_line.entry(line).or_default() += line.len() + 1;
        }
        Self { total: by_line.values().sum(), by_line }
    }

    fn share(&self, other: &Self) -> usize {
        let in_both = |(line, &own): (&&[u8], &usize)| {
            other.by_line.get(line).map_or(0, |&theirs| own.min(theirs))
        };
        self.by_line.iter().map(in_both).sum::<usize>() * 100 / self.total.max(other.total)
    }
}

fn size(state: FileState) -> u64 {
    if let FileState::File { size, .. } = state { size } else { 0 }
}

fn unpaired(files: &[FileChange<'_>], kind: ChangeKind) -> Vec<usize> {
    let is_free = |file: &FileChange<'_>| file.renamed_from.is_none() && file.renamed_to.is_none();
    (0..files.len()).filter(|&at| files[at].kind() == kind && is_free(&files[at])).collect()
}

fn pair(files: &mut [FileChange<'_>], old: usize, new: usize) {
    files[old].renamed_to = Some(files[new].path);
    files[new].renamed_from = Some(files[old].path);
    let edits = files[old].edits.clone();
    files[new].edits_under_old_name = edits;
}

impl Timeline {
    /// Each file's new name, by the place in the log of the step that renamed it and its old name.
    pub fn renames(&self) -> HashMap<(usize, &ProjectPath), &ProjectPath> {
        let mut renames = HashMap::new();
        for step in &self.steps {
            let changes = &step.record.changes;
            if !changes.iter().any(|change| change.after == FileState::Absent) {
                continue;
            }
            let of_change = |change: &Change| {
                let piece = self.history(&change.path).find(|it| it.step.position == step.position);
                FileChange::new(Vec::from_iter(piece))
            };
            let mut files: Vec<_> = changes.iter().filter_map(of_change).collect();
            pair_identical(&mut files);
            for file in files {
                renames.extend(file.renamed_from.map(|old| ((step.position, old), file.path)));
            }
        }
        renames
    }
}

#[cfg(test)]
mod tests {
    use super::LineWeights;

    #[test]
    fn two_texts_share_a_part_of_the_larger() {
        for (old, new, share) in [
            ("a\nb\nc\n", "a\nb\nc\nd\n", 75),
            ("a\nb\n", "b\r\na\r\n", 100),
            ("a\n", "a\na\na\na\n", 25),
            ("}\nlong line\n", "}\nelse here\n", 16),
        ] {
            let [old, new] = [old, new].map(|text| LineWeights::of(text.as_bytes()));
            assert_eq!((old.share(&new), new.share(&old)), (share, share));
        }
    }
}
