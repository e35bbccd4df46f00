//! Two versions of a file are compared by lines. Nothing is decoded, and only LF ends a line.

pub mod merge;
pub mod patch;
pub mod weave;

use std::collections::BTreeSet;
use std::iter::zip;
use std::ops::Range;

use bstr::ByteSlice;
use notary_core::store::shared::changes::ContentHash;
use notary_core::text;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, ChangeTag, DiffOp, DiffTag};

use crate::copies::NoCopy;
use crate::record::HunkName;

const CONTEXT_LINES: usize = 3;
/// The most lines, of both sides together, that are searched between the first difference and the
/// last. Past this they are one hunk. A time limit would let a hunk's number vary from run to run.
const SEARCHED_LINES: usize = 300_000;
/// A longer line, as of minified code, is cut on a screen.
const SHOWN_LINE_BYTES: usize = 500;

pub enum Comparison {
    Text(Diff),
    Binary { before: Vec<u8>, after: Vec<u8> },
    Unavailable(NoCopy),
}

pub struct Diff {
    before: Vec<u8>,
    after: Vec<u8>,
    hunks: Vec<Vec<DiffOp>>,
}

/// Changed lines with their context.
#[derive(Clone)]
pub struct Hunk<'a> {
    /// How many lines of each side come before it.
    skipped: (usize, usize),
    /// Each line has its line end.
    lines: Vec<(ChangeTag, &'a [u8])>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShownLine {
    /// On the later side. A removed line has the number of the line that is now in its place.
    pub number: usize,
    /// The sign, and the line without its end.
    pub text: String,
}

impl Comparison {
    pub fn new(before: Result<Vec<u8>, NoCopy>, after: Result<Vec<u8>, NoCopy>) -> Self {
        match (before, after) {
            (Err(why), _) | (_, Err(why)) => Self::Unavailable(why),
            (Ok(before), Ok(after)) if is_binary(&before) || is_binary(&after) => {
                Self::Binary { before, after }
            }
            (Ok(before), Ok(after)) => Self::Text(Diff::new(before, after)),
        }
    }

    /// Lines added and removed.
    pub fn counts(&self) -> (usize, usize) {
        let Self::Text(diff) = self else { return (0, 0) };
        let changed = diff.hunks.iter().flatten().filter(|op| op.tag() != DiffTag::Equal);
        changed.fold((0, 0), |(added, removed), op| {
            (added + op.new_range().len(), removed + op.old_range().len())
        })
    }

    pub fn hunk_count(&self) -> usize {
        if let Self::Text(diff) = self { diff.hunks.len() } else { 0 }
    }

    pub fn hunks(&self) -> Vec<Hunk<'_>> {
        if let Self::Text(diff) = self { diff.hunks() } else { Vec::new() }
    }

    pub fn hunk_names(&self) -> Vec<HunkName> {
        let name = |(index, hunk): (usize, &Hunk<'_>)| HunkName { index, id: Some(hunk.id()) };
        self.hunks().iter().enumerate().map(name).collect()
    }

    /// The same as if these hunks had been there from the start.
    #[must_use]
    pub fn taking_for_granted(self, granted: &BTreeSet<usize>) -> Self {
        match self {
            Self::Text(diff) if !granted.is_empty() => {
                let others = (0..diff.hunks.len()).filter(|at| !granted.contains(at)).collect();
                Self::Text(Diff::new(diff.without(&others), diff.after))
            }
            other => other,
        }
    }
}

impl Diff {
    pub fn new(before: Vec<u8>, after: Vec<u8>) -> Self {
        let ops = edit_script(&lines(&before), &lines(&after));
        Self { hunks: similar::group_diff_ops(ops, CONTEXT_LINES), before, after }
    }

    pub fn hunks(&self) -> Vec<Hunk<'_>> {
        let (before, after) = (lines(&self.before), lines(&self.after));
        let (mut hunks, mut growth) = (Vec::new(), 0_isize);
        for ops in &self.hunks {
            let changes = ops.iter().flat_map(|op| op.iter_changes(&before, &after));
            let lines: Vec<_> = changes.map(|change| (change.tag(), change.value())).collect();
            // `similar` can misplace an insertion on the old side, so the start is that of an old line.
            let first = ops.iter().map(DiffOp::old_range).find(|range| !range.is_empty());
            let start = first.map_or(0, |range| range.start);
            let (old, new) = extent(&lines);
            hunks.push(Hunk { skipped: (start, start.saturating_add_signed(growth)), lines });
            growth += new.cast_signed() - old.cast_signed();
        }
        hunks
    }

    /// The later version with these hunks put back.
    pub fn without(&self, reverted: &BTreeSet<usize>) -> Vec<u8> {
        let before = lines(&self.before);
        let mut result: Vec<&[u8]> = Vec::new();
        let mut done = 0;
        for (_, hunk) in
            self.hunks().iter().enumerate().filter(|(index, _)| !reverted.contains(index))
        {
            result.extend(&before[done..hunk.skipped.0]);
            result.extend(
                hunk.lines
                    .iter()
                    .filter(|(sign, _)| *sign != ChangeTag::Delete)
                    .map(|(_, line)| line),
            );
            done = hunk.skipped.0 + hunk.extent().0;
        }
        result.extend(&before[done..]);
        result.concat()
    }
}

impl Hunk<'_> {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Some of its lines, as a hunk of their own.
    pub fn part(&self, range: Range<usize>) -> Self {
        let (old, new) = extent(&self.lines[..range.start]);
        Self {
            skipped: (self.skipped.0 + old, self.skipped.1 + new),
            lines: self.lines[range].to_vec(),
        }
    }

    /// For a screen, with its header.
    pub fn shown(&self) -> String {
        self.shown_lines().fold(self.header(), |shown, line| shown + &line.text + "\n")
    }

    /// A carriage return shows only where not every line has one.
    pub fn shown_lines(&self) -> impl Iterator<Item = ShownLine> {
        let is_all_crlf =
            self.lines.iter().all(|(_, line)| line.ends_with(b"\r\n") || !line.ends_with(b"\n"));
        let line_end = if is_all_crlf { &b"\r\n"[..] } else { b"\n" };
        let mut next = self.skipped.1 + 1;
        self.lines.iter().map(move |&(sign, line)| {
            let number = next;
            next += usize::from(sign != ChangeTag::Delete);
            let words = shown_text(line.strip_suffix(line_end).unwrap_or(line));
            ShownLine { number, text: format!("{sign}{words}") }
        })
    }

    /// It does not depend on the other hunks, so it outlasts their being put back.
    fn id(&self) -> ContentHash {
        let mut text = Vec::new();
        Self { skipped: (self.skipped.0, 0), lines: self.lines.clone() }.write_to(&mut text);
        ContentHash::of(&text)
    }

    /// Exactly as a patch has it.
    fn write_to(&self, patch: &mut Vec<u8>) {
        patch.extend(self.header().bytes());
        for &(sign, line) in &self.lines {
            patch.extend(sign.to_string().bytes());
            patch.extend(line);
            if !line.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }

    fn header(&self) -> String {
        // An empty side is numbered by the line before it.
        let side =
            |skipped: usize, count: usize| format!("{},{count}", skipped + usize::from(count > 0));
        let (old, new) = self.extent();
        format!("@@ -{} +{} @@\n", side(self.skipped.0, old), side(self.skipped.1, new))
    }

    fn extent(&self) -> (usize, usize) {
        extent(&self.lines)
    }
}

/// One line of a file, without its end, as text of a bounded length.
pub fn shown_text(line: &[u8]) -> String {
    let cut = line.char_indices().map(|it| it.0).find(|&start| start >= SHOWN_LINE_BYTES);
    text::spelled_out(&line[..cut.unwrap_or(line.len())]) + if cut.is_some() { "…" } else { "" }
}

fn edit_script(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let head = zip(old, new).take_while(|(a, b)| a == b).count();
    let tail = zip(old[head..].iter().rev(), new[head..].iter().rev());
    let tail = tail.take_while(|(a, b)| a == b).count();
    let (old_len, new_len) = (old.len() - head - tail, new.len() - head - tail);
    if old_len + new_len <= SEARCHED_LINES {
        return similar::capture_diff_slices(Algorithm::Myers, old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: head },
        DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
        DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
    ]
}

/// As git tells, but from all of the file.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0)
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.lines_with_terminator().collect()
}

/// How many lines of each side these are.
fn extent(lines: &[(ChangeTag, &[u8])]) -> (usize, usize) {
    let without = |sign| lines.iter().filter(|line| line.0 != sign).count();
    (without(ChangeTag::Insert), without(ChangeTag::Delete))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_page_of_a_hunk_keeps_its_line_numbers() {
        let diff = Diff::new(b"a\r\nb\r\nc\r\n".to_vec(), b"a\r\nB\xe9\r\nc\r\nd".to_vec());
        assert_eq!(diff.hunks()[0].part(2..5).shown(), "@@ -3,1 +2,3 @@\n+B\\xe9\n c\n+d\n");
    }

    #[test]
    fn only_the_lines_from_the_first_difference_to_the_last_count_towards_the_limit() {
        let same = "x\n".repeat(SEARCHED_LINES / 2);
        let few = "y\n".repeat(10);
        for (between, around, hunks) in
            [(&few, &same, 2), (&same, &few, 1), (&same, &String::new(), 1)]
        {
            let [before, after] =
                ["a", "b"].map(|it| format!("{around}{it}\n{between}{it}\n{around}").into_bytes());
            let diff = Diff::new(before.clone(), after.clone());
            assert_eq!(diff.hunks().len(), hunks);
            assert!(
                diff.without(&BTreeSet::new()) == after
                    && diff.without(&(0..hunks).collect()) == before
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_hunks_put_back_is_the_new_text_and_all_is_the_old(
            before in "([a-h]\r?\n){0,60}z?", edits in proptest::collection::vec((0..200_usize, "[a-c\n]{0,4}"), 0..5),
        ) {
            let mut after = before.clone();
            for (at, text) in edits {
                let at = at.min(after.len());
                after.replace_range(at..after.len().min(at + 2), &text);
            }
            let diff = Diff::new(before.clone().into(), after.clone().into());
            prop_assert_eq!(diff.without(&BTreeSet::new()), after.into_bytes());
            prop_assert_eq!(diff.without(&(0..diff.hunks.len()).collect()), before.into_bytes());
        }
    }
}
