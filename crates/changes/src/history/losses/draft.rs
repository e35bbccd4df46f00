//! A file's text with the author of each word, carried from one version to the next.

use std::collections::BTreeMap;
use std::ops::Range;

use similar::DiffTag;

use super::align::align;
use super::words::{Fingerprint, fingerprint, has_letters, line_fingerprint, words};

/// Two long texts share a run of this many words only if one was made from the other.
const ANCHOR_WORDS: usize = 6;
/// Fewer words in common, in the middle of a rewritten passage, may be there by chance.
const MIN_KEPT_WORDS: usize = 4;

/// Stands for a part of the file that is not known. No edit can match across it.
pub(super) const GAP: &str = "\n\0\n";

/// The index of a change, or `NOBODY`.
pub(super) type Author = u32;
pub(super) const NOBODY: Author = Author::MAX;

#[derive(Default)]
pub(super) struct Draft {
    text: String,
    /// One for each byte of the text.
    authors: Vec<Author>,
}

/// What one revision did.
#[derive(Default)]
pub(super) struct Effect {
    /// For each earlier change, the lines in which it lost words.
    pub lost: BTreeMap<usize, Vec<String>>,
    /// The lines that have new words.
    pub written: Vec<Fingerprint>,
    /// For each run of changed lines, what it added to the sum of the words' fingerprints. Undoing
    /// a change takes that away again, however a diff happens to align the two.
    hunks: Vec<u64>,
}

impl Effect {
    pub fn net_words(&self) -> u64 {
        self.hunks.iter().copied().fold(0, u64::wrapping_add)
    }

    /// Whether this, or one hunk of it, is the opposite of a change with these net words.
    pub fn cancels(&self, net_words: u64) -> bool {
        let opposite = net_words.wrapping_neg();
        net_words != 0 && (self.net_words() == opposite || self.hunks.contains(&opposite))
    }
}

impl Draft {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Appends text, with the authors of the bytes that it has them for.
    pub fn push(&mut self, text: &str, authors: &[Author]) {
        self.text.push_str(text);
        self.authors.extend(authors);
        self.authors.resize(self.text.len(), NOBODY);
    }

    pub fn authors(&self) -> &[Author] {
        &self.authors
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        Self { text: self.text[range.clone()].to_owned(), authors: self.authors[range].to_vec() }
    }

    /// Moves on to the next version. Words that stay keep their authors.
    pub fn revise(&mut self, text: String, author: Option<usize>) -> Effect {
        let mut effect = Effect::default();
        if text == self.text {
            return effect;
        }
        let author = author.and_then(|index| index.try_into().ok()).unwrap_or(NOBODY);
        let mut next = Self { authors: vec![author; text.len()], text: String::new() };
        let (old, new) = (lines(&self.text), lines(&text));
        for op in align(&fingerprints(&old), &fingerprints(&new), 1) {
            let (tag, old_range, new_range) = op.as_tag_tuple();
            let (old, new) = (&old[old_range], &new[new_range]);
            if tag == DiffTag::Equal {
                old.iter().zip(new).for_each(|(from, to)| self.hand_over(*from, *to, &mut next));
            } else {
                self.rewrite(old, new, &mut next, &mut effect);
            }
        }
        *self = Self { text, ..next };
        effect
    }

    /// Compares a run of changed lines word by word.
    fn rewrite(&self, old: &[Piece], new: &[Piece], next: &mut Self, effect: &mut Effect) {
        let (old_words, new_words) = (words_of(old), words_of(new));
        let (old_prints, new_prints) = (fingerprints(&old_words), fingerprints(&new_words));
        let weight = |words: &[Fingerprint]| words.iter().copied().fold(0, u64::wrapping_add);
        effect.hunks.push(weight(&new_prints).wrapping_sub(weight(&old_prints)));

        let ops = align(&old_prints, &new_prints, ANCHOR_WORDS);
        let (mut lost, mut written) = (Vec::new(), Vec::new());
        for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
            let is_local = |range: Range<usize>| range.len() == 1;
            for &(start, word) in &old_words[op.old_range()] {
                // Which of many brackets a change wrote is the diff's guess. An operator that
                // was swapped for another is not.
                if has_letters(word) || (is_local(op.old_range()) && is_local(op.new_range())) {
                    lost.push((line_at(old, start), self.authors[start]));
                }
            }
            written.extend(new_words[op.new_range()].iter().map(|word| line_at(new, word.0)));
        }
        lost.sort_unstable();
        lost.dedup();
        written.dedup();

        for (position, op) in ops.iter().enumerate().filter(|(_, op)| op.tag() == DiffTag::Equal) {
            let is_edge = position == 0 || position == ops.len() - 1;
            let is_chance = !is_edge && op.old_range().len() < MIN_KEPT_WORDS;
            for (from, to) in old_words[op.old_range()].iter().zip(&new_words[op.new_range()]) {
                // A line is lost once. What is left of it is nobody's, as is a word that either
                // change may have written.
                if is_chance
                    || lost.binary_search(&(line_at(old, from.0), self.authors[from.0])).is_ok()
                {
                    next.authors[to.0..][..to.1.len()].fill(NOBODY);
                } else {
                    self.hand_over(*from, *to, next);
                }
            }
        }

        effect.written.extend(written.into_iter().map(|line| line_fingerprint(new[line].1)));
        for (line, author) in lost.into_iter().filter(|(_, author)| *author != NOBODY) {
            effect.lost.entry(author as usize).or_default().push(old[line].1.to_owned());
        }
    }

    fn hand_over(&self, (from, text): Piece, (to, _): Piece, next: &mut Self) {
        next.authors[to..][..text.len()].copy_from_slice(&self.authors[from..][..text.len()]);
    }
}

/// A line or a word, with its byte offset in the file.
type Piece<'a> = (usize, &'a str);

/// The lines that hold any text, trimmed.
fn lines(text: &str) -> Vec<Piece<'_>> {
    let mut end = 0;
    let pieces = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.trim_start().len(), line.trim())
    });
    pieces.filter(|(_, line)| !line.is_empty() && *line != GAP.trim()).collect()
}

fn words_of<'a>(lines: &[Piece<'a>]) -> Vec<Piece<'a>> {
    let in_file =
        |&(start, line): &Piece<'a>| words(line).map(move |(at, word)| (start + at, word));
    lines.iter().flat_map(in_file).collect()
}

fn line_at(lines: &[Piece], offset: usize) -> usize {
    lines.partition_point(|&(start, _)| start <= offset) - 1
}

fn fingerprints(pieces: &[Piece]) -> Vec<Fingerprint> {
    pieces.iter().map(|piece| fingerprint(piece.1)).collect()
}
