//! Keeps the fragments of a file that no recent edit has touched out of its draft, so that an edit
//! costs the same however many came before it.

use std::collections::HashMap;

use notary_core::event::Replacement;

use super::draft::{Draft, GAP};
use super::words::{Fingerprint, has_letters, line_fingerprint};

/// A draft with twice this many fragments is cut down to its newest ones.
const KEPT_FRAGMENTS: usize = 24;
/// A line that more fragments than this share does not tell which of them an edit is about.
const MAX_NAMESAKES: usize = 8;

#[derive(Default)]
pub(super) struct Shelf {
    /// Each with its [`GAP`], or `None` once it has gone back into the draft.
    fragments: Vec<Option<Draft>>,
    by_line: HashMap<Fingerprint, Vec<usize>>,
}

impl Shelf {
    pub fn take_oldest_of(&mut self, draft: &mut Draft) {
        let ends: Vec<_> = draft.text().match_indices(GAP).map(|(at, _)| at + GAP.len()).collect();
        if ends.len() < 2 * KEPT_FRAGMENTS {
            return;
        }
        let mut start = 0;
        for &end in &ends[..ends.len() - KEPT_FRAGMENTS] {
            let fragment = draft.part(start..end);
            for line in telling_lines(fragment.text()) {
                self.by_line.entry(line).or_default().push(self.fragments.len());
            }
            self.fragments.push(Some(fragment));
            start = end;
        }
        *draft = draft.part(start..draft.text().len());
    }

    /// Gives the draft back the fragments that a replacement may touch.
    pub fn give_back_for(
        &mut self,
        Replacement { old, everywhere, .. }: &Replacement,
        draft: &mut Draft,
    ) {
        let sharing = telling_lines(old).filter_map(|line| self.by_line.get(&line));
        let mut wanted: Vec<usize> =
            sharing.filter(|it| it.len() <= MAX_NAMESAKES).flatten().copied().collect();
        // A passage with no whole line in it can only be searched for.
        if *everywhere || (old.matches('\n').count() < 2 && !draft.text().contains(old)) {
            let holds = |it: &Draft| it.text().contains(old);
            let indexes = 0..self.fragments.len();
            wanted
                .extend(indexes.filter(|&index| self.fragments[index].as_ref().is_some_and(holds)));
        }
        for fragment in wanted.into_iter().filter_map(|index| self.fragments[index].take()) {
            draft.push(fragment.text(), fragment.authors());
        }
    }

    pub fn give_all_back(&mut self, draft: &mut Draft) {
        for fragment in std::mem::take(self).fragments.into_iter().flatten() {
            draft.push(fragment.text(), fragment.authors());
        }
    }
}

fn telling_lines(text: &str) -> impl Iterator<Item = Fingerprint> {
    text.lines().filter(|line| has_letters(line)).map(line_fingerprint)
}
