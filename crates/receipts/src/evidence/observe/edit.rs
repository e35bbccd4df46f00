//! This module works out what an edit tool did, from what it was asked and what it found.

use std::borrow::Cow;
use std::time::Duration;

use bstr::ByteSlice;
use notary_core::event::ids::CallId;
use notary_core::event::{Edit, Outcome, Replacement};
use notary_core::workspace::ProjectPath;
use similar::{DiffTag, TextDiff};

use crate::evidence::disk::ProjectDisk;
use crate::evidence::{check_edits, code};
use crate::record::{Call, CheckEdit, CodeEdit, FileDigest, FileEdit, Precision, Role};

/// After this the line counts are approximate.
const DIFF_TIME: Duration = Duration::from_millis(50);
/// How many bytes are compared at once.
const BLOCK: usize = 128;

pub(super) fn call(
    disk: &ProjectDisk,
    id: &CallId,
    path: ProjectPath,
    edit: &Edit,
    outcome: &Outcome,
) -> Call {
    let original = outcome.original_text.as_deref();
    let digest = |text: Option<&str>| match text {
        Some(text) if !disk.is_live => FileDigest::fleeting(&path, text),
        _ => FileDigest::of(&path, text.map(str::as_bytes)),
    };
    let result = match edit {
        Edit::Write { content } if content.contains('\r') => {
            Some(content.replace("\r\n", "\n").into())
        }
        Edit::Write { content } => Some(Cow::from(content)),
        Edit::Replace(replacements) => original.and_then(|text| {
            replacements.iter().try_fold(text.into(), |text: Cow<'_, str>, each| {
                replace(&text, each).map(Cow::from)
            })
        }),
        Edit::Notebook { .. } => None,
    };
    // Where the whole file is unknown the pieces stand for it, so the opposite edit still undoes this one.
    let pieces: Vec<(Option<&str>, &str)> = match (&result, edit) {
        (None, Edit::Replace(replacements)) => {
            replacements.iter().map(|each| (Some(&*each.old), &*each.new)).collect()
        }
        (_, Edit::Notebook { new_source }) => vec![(outcome.original_cell.as_deref(), new_source)],
        _ => vec![(original, result.as_deref().unwrap_or_default())],
    };
    let is_cosmetic = pieces.iter().all(|(old, new)| {
        let (old, new) = differing_lines(old.unwrap_or_default(), new);
        code::is_cosmetic(&path, old, new)
    });
    let before = pieces.iter().map(|&(old, _)| digest(old)).sum();
    let after = pieces.iter().map(|&(_, new)| digest(Some(new))).sum();
    let edit = disk.root_of_code(&path).map(|root| CodeEdit {
        root,
        path: path.clone(),
        before,
        after,
        precision: if result.is_some() { Precision::Exact } else { Precision::File },
        scripts: original
            .zip(result.as_deref())
            .and_then(|(old, new)| code::changed_scripts(&path, old, new)),
        ..CodeEdit::default()
    });
    let counts = pieces.iter().map(|(old, new)| count_lines(old.unwrap_or_default(), new));
    // Only a receipt shows the counts, and a replay prints none.
    let lines =
        disk.is_live.then(|| counts.fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1)));
    let file = FileEdit {
        lines,
        before: result.is_some().then_some(before),
        after: result.is_some().then_some(after),
        checks: edit.as_ref().and_then(|_| check_edit(&path, &pieces)),
        path,
    };
    Call {
        edits: Vec::from_iter(edit.map(|edit| edit.minor_if(is_cosmetic))),
        role: if is_cosmetic { Role::Tidies } else { Role::Edits },
        files: vec![file],
        ..Call::new(id)
    }
}

fn check_edit(path: &ProjectPath, pieces: &[(Option<&str>, &str)]) -> Option<CheckEdit> {
    let mut whole: Option<CheckEdit> = None;
    for &(old, new) in pieces {
        let old = old.unwrap_or_default();
        if let Some(piece) = check_edits::of_tests(path, old, new) {
            let whole =
                whole.get_or_insert(CheckEdit { spares_code: true, ..CheckEdit::default() });
            whole.tests.extend(piece.tests);
            whole.renamed.extend(piece.renamed);
            whole.spares_code &= piece.spares_code;
        }
        let (old, new) = differing_lines(old, new);
        let ignores = check_edits::ignores_added(path, old, new);
        if ignores != 0 {
            whole.get_or_insert_default().ignores += ignores;
        }
    }
    whole
}

fn replace(text: &str, Replacement { old, new, everywhere }: &Replacement) -> Option<String> {
    // Preparing the search for a long text takes longer than a search for its start does.
    let (bytes, start) = (text.as_bytes(), &old.as_bytes()[..old.len().min(16)]);
    let at = bytes.find(start)?;
    let at = if bytes[at..].starts_with(old.as_bytes()) { at } else { bytes.find(old)? };
    Some(if *everywhere && !old.is_empty() {
        text.replace(old, new)
    } else {
        [&text[..at], new, &text[at + old.len()..]].concat()
    })
}

/// Both texts without most of the lines that they start and end with in common.
fn differing_lines<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let same =
        common_length(old.as_bytes().chunks(BLOCK), new.as_bytes().chunks(BLOCK), |it| it.iter());
    let start = old.as_bytes()[..same].rfind_byte(b'\n').map_or(0, |at| at + 1);
    let (old, new) = (&old[start..], &new[start..]);
    let same = common_length(old.as_bytes().rchunks(BLOCK), new.as_bytes().rchunks(BLOCK), |it| {
        it.iter().rev()
    });
    let end = old.as_bytes()[old.len() - same..].find_byte(b'\n').map_or(0, |at| same - at - 1);
    (&old[..old.len() - end], &new[..new.len() - end])
}

/// How many bytes two series of blocks agree in. Only the block that differs is read byte by byte.
fn common_length<'a, Blocks: Iterator<Item = &'a [u8]>, Bytes: Iterator<Item = &'a u8>>(
    old: Blocks,
    new: Blocks,
    bytes: fn(&'a [u8]) -> Bytes,
) -> usize {
    let mut length = 0;
    for (old, new) in old.zip(new) {
        if old != new {
            return length + bytes(old).zip(bytes(new)).take_while(|(a, b)| a == b).count();
        }
        length += old.len();
    }
    length
}

pub(crate) fn count_lines(old: &str, new: &str) -> (usize, usize) {
    let (old, new) = differing_lines(old, new);
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    let changed = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    changed.fold((0, 0), |(added, removed), op| {
        (added + op.new_range().len(), removed + op.old_range().len())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_are_counted_whatever_the_texts_share() {
        for (old, new, expected) in [
            ("a\né\nc\n", "a\nè\nc\n", (1, 1)),
            ("a\nc\n", "a\nb\nc\n", (1, 0)),
            ("a\na\n", "a\n", (0, 1)),
            ("", "a\nb", (2, 0)),
            ("a", "a", (0, 0)),
        ] {
            assert_eq!(super::count_lines(old, new), expected, "{old:?} to {new:?}");
            let [old, new] = [old, new].map(|text| "the same\n".repeat(99) + text);
            assert_eq!(super::count_lines(&old, &new), expected, "{old:?} to {new:?}");
        }
    }

    #[test]
    fn long_texts_are_cut_down_to_the_lines_that_differ() {
        let [old, new] =
            ["a é\n", "a è b\n"].map(|line| format!("{0}{line}{0}", "x\n".repeat(999)));
        assert_eq!(super::differing_lines(&old, &new), ("a é\n", "a è b\n"));
    }
}
