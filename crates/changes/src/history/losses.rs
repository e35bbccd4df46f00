//! Finds the work that did not survive, by following who wrote each word of each file.
//!
//! A loss is reported only when the change that caused it is known. Text that vanishes between
//! two changes, through a formatter, a checkout or the user's editor, is let go without a word.

mod align;
mod draft;
mod fragments;
mod shelf;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use notary_core::event::Edit;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{ContentHash, FileState};
use notary_core::workspace::ProjectPath;
use rayon::prelude::*;
use serde::Serialize;

use self::draft::{Draft, Effect};
use self::shelf::Shelf;
use self::words::{Fingerprint, fingerprint};
use super::conversation::{EditRequest, HistoryChange};

/// A larger file is data, not work, and comparing it word by word takes seconds.
pub const MAX_FILE_BYTES: usize = 1 << 20;

pub struct Loss<'a> {
    pub made: &'a HistoryChange,
    pub lost: &'a HistoryChange,
    pub shape: Shape,
    /// The lines that went, in whole or in part. None if what was undone was a deletion.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Replaced or removed by a later edit.
    Overwritten,
    /// Exactly undone.
    Reverted,
    /// Dropped by a full rewrite, or with the whole file.
    Discarded,
}

/// Reads a saved copy.
pub type Load<'a> = &'a (dyn Fn(ContentHash) -> Option<Vec<u8>> + Sync);

impl Loss<'_> {
    /// Whether Claude only reworked its own change before it answered.
    pub fn is_polish(&self) -> bool {
        self.made.origin.prompt.is_some() && self.made.origin.prompt == self.lost.origin.prompt
    }
}

/// Losses across prompts first, and then by when they were lost. `tick` is called for each change.
pub fn find<'a>(
    changes: &'a [HistoryChange],
    load: Load,
    tick: &(dyn Fn() + Sync),
) -> Vec<Loss<'a>> {
    let mut files = BTreeMap::<&ProjectPath, Vec<usize>>::new();
    for (index, change) in changes.iter().enumerate() {
        files.entry(&change.path).or_default().push(index);
    }
    let start = || Search { changes, found: BTreeMap::new(), arrivals: Vec::new() };
    let follow = |indexes: Vec<usize>| {
        let mut search = start();
        search.follow(indexes.into_iter().inspect(|_| tick()), load);
        search
    };
    let search =
        files.into_par_iter().map(|(_, indexes)| follow(indexes)).reduce(start, Search::join);
    let mut losses = search.without_moves();
    losses.sort_by_key(Loss::is_polish);
    losses
}

/// Whether a change shows its file to be over [`MAX_FILE_BYTES`].
pub fn is_too_large(change: &HistoryChange) -> bool {
    let is_large =
        |state| matches!(state, FileState::File { size, .. } if size > MAX_FILE_BYTES as u64);
    let is_long = |text: &String| text.len() > MAX_FILE_BYTES;
    change.states.is_some_and(|(before, after)| is_large(before) || is_large(after))
        || change.request.as_ref().is_some_and(|EditRequest { edit, original }| {
            original.iter().any(is_long)
                || matches!(edit, Edit::Write { content } if is_long(content))
        })
}

struct Search<'a> {
    changes: &'a [HistoryChange],
    /// By the indexes of the losing and of the making change.
    found: BTreeMap<(usize, usize), Loss<'a>>,
    /// Each line that was written, with its prompt and its change.
    arrivals: Vec<((Option<TurnNumber>, Fingerprint), usize)>,
}

/// A change that a later one could undo.
struct Earlier {
    index: usize,
    before: Fingerprint,
    /// Zero if it changed no word.
    net_words: u64,
    is_deletion: bool,
}

impl<'a> Search<'a> {
    fn join(mut self, mut other: Self) -> Self {
        self.found.extend(other.found);
        self.arrivals.append(&mut other.arrivals);
        self
    }

    fn follow(&mut self, indexes: impl Iterator<Item = usize>, load: Load) {
        let (mut draft, mut older) = (Draft::default(), Shelf::default());
        let mut earlier = Vec::<Earlier>::new();
        for index in indexes {
            let change = &self.changes[index];
            let Some((after, is_rewrite)) = prepare(&mut draft, &mut older, change, load) else {
                (draft, older) = Default::default();
                earlier.clear();
                continue;
            };
            // A revert is the user's, and an uncertain change may be. Neither makes work or loses any.
            let author = (change.call.is_some() && !change.uncertain).then_some(index);
            let before = fingerprint(draft.text());
            let effect = draft.revise(after, author);
            if author.is_none() {
                continue;
            }
            let arrival = |&line| ((change.origin.prompt, line), index);
            self.arrivals.extend(effect.written.iter().map(arrival));
            let this = Earlier {
                index,
                before,
                net_words: effect.net_words(),
                is_deletion: effect.written.is_empty() && effect.net_words() != 0,
            };
            let shape = if is_rewrite { Shape::Discarded } else { Shape::Overwritten };
            self.charge(index, shape, effect, fingerprint(draft.text()), &mut earlier);
            earlier.push(this);
        }
    }

    fn charge(
        &mut self,
        index: usize,
        shape: Shape,
        mut effect: Effect,
        after: Fingerprint,
        earlier: &mut Vec<Earlier>,
    ) {
        let back_to = earlier.iter().rposition(|change| change.before == after);
        for (position, change) in earlier.iter().enumerate() {
            if back_to != Some(position) && !effect.cancels(change.net_words) {
                continue;
            }
            if let Some(lines) = effect.lost.remove(&change.index) {
                self.add(change.index, index, Shape::Reverted, lines);
            } else if change.is_deletion && back_to.is_some_and(|start| start <= position) {
                // Unless the whole file is as it was, text that comes back may only have moved.
                self.add(change.index, index, Shape::Reverted, Vec::new());
            }
        }
        earlier.truncate(back_to.unwrap_or(usize::MAX));
        for (made, lines) in effect.lost {
            self.add(made, index, shape, lines);
        }
    }

    fn add(&mut self, maker: usize, taker: usize, shape: Shape, lines: Vec<String>) {
        let loss = Loss { made: &self.changes[maker], lost: &self.changes[taker], shape, lines };
        self.found.insert((taker, maker), loss);
    }

    /// A line that went from one place and was written in another in the same prompt, in any
    /// file and in either order, only moved.
    fn without_moves(mut self) -> Vec<Loss<'a>> {
        self.arrivals.par_sort_unstable();
        let mut is_taken = vec![false; self.arrivals.len()];
        let remaining = self.found.into_iter().filter_map(|((_, made), mut loss)| {
            let gone = loss.lines.len();
            loss.lines.retain(|line| {
                let key = (loss.lost.origin.prompt, words::line_fingerprint(line));
                let later = self.arrivals.partition_point(|arrival| *arrival <= (key, made));
                let mut writers =
                    (later..is_taken.len()).take_while(|&at| self.arrivals[at].0 == key);
                writers.find(|&at| !is_taken[at]).map(|at| is_taken[at] = true).is_none()
            });
            // A block that is cut whole and mostly turns up elsewhere was adapted on the way.
            let has_moved = loss.shape == Shape::Reverted && loss.lines.len() * 2 < gone;
            let has_substance = gone == 0 || loss.lines.iter().any(|line| words::has_letters(line));
            (has_substance && !has_moved).then_some(loss)
        });
        remaining.collect()
    }
}

/// Brings the draft up to the moment before the change. Returns the text after it, and whether
/// the whole file was replaced; or `None` if that cannot be known.
fn prepare(
    draft: &mut Draft,
    shelf: &mut Shelf,
    change: &HistoryChange,
    load: Load,
) -> Option<(String, bool)> {
    if is_too_large(change) {
        return None;
    }
    let is_write = matches!(change.request, Some(EditRequest { edit: Edit::Write { .. }, .. }));
    match &change.request {
        Some(EditRequest { edit: Edit::Replace(replacements), original: None })
            if change.states.is_none() =>
        {
            shelf.take_oldest_of(draft);
            for replacement in replacements {
                shelf.give_back_for(replacement, draft);
            }
        }
        _ => shelf.give_all_back(draft),
    }
    if let Some((before, after)) = change.states
        && let (Some(old), Some(new)) = (text_of(before, load), text_of(after, load))
    {
        draft.revise(old, None);
        return Some((new, is_write || after == FileState::Absent));
    }
    let EditRequest { edit, original } = change.request.as_ref()?;
    if let Some(original) = original.as_ref().filter(|_| !matches!(edit, Edit::Notebook { .. })) {
        draft.revise(original.clone(), None);
    }
    let after = match edit {
        Edit::Write { content } => content.clone(),
        Edit::Replace(replacements) => fragments::replace(draft, replacements, MAX_FILE_BYTES)?,
        Edit::Notebook { new_source } => {
            fragments::replace_cell(draft, original.as_deref(), new_source)
        }
    };
    Some((after, is_write))
}

fn text_of(state: FileState, load: Load) -> Option<String> {
    match state {
        FileState::Absent => Some(String::new()),
        FileState::File { hash, .. } => {
            let bytes = load(hash).filter(|bytes| !bytes.contains(&0))?;
            Some(bytes.to_str_lossy().into_owned())
        }
        FileState::Link { .. } | FileState::Unknown(_) => None,
    }
}
