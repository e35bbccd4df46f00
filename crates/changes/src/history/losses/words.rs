//! The unit in which authorship is followed: a word, or one mark of punctuation. White space
//! belongs to nobody, so indenting or wrapping text loses nothing.

use std::hash::{BuildHasher, Hasher};
use std::iter;

use foldhash::quality::FixedState;

pub(super) type Fingerprint = u64;

/// Each word, with its byte offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text;
    iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let letters = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
        let start = text.len() - rest.len();
        let word;
        (word, rest) = rest.split_at(letters.max(first.len_utf8()));
        Some((start, word))
    })
}

pub(super) fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

pub(super) fn fingerprint(text: &str) -> Fingerprint {
    FixedState::default().hash_one(text)
}

/// The same for two lines that differ only in white space.
pub(super) fn line_fingerprint(line: &str) -> Fingerprint {
    let mut hasher = FixedState::default().build_hasher();
    line.chars().filter(|c| !c.is_whitespace()).for_each(|c| hasher.write_u32(c.into()));
    hasher.finish()
}
