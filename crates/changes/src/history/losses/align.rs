//! Lines up two sequences of lines or words, in about linear time.
//!
//! An exact diff takes time in the square of what differs, so only short sequences get one. Long
//! ones are cut at *anchors*: runs of items that occur exactly once in each, in the same order.

use foldhash::{HashMap, HashMapExt};
use similar::{Algorithm, DiffOp, DiffTag};

use super::words::Fingerprint;

/// The most pairs of items for an exact diff: of all that differs, and of what is between anchors.
const MAX_PAIRS: usize = 128 * 128;
const MAX_PAIRS_BETWEEN: usize = 32 * 32;

/// An anchor is a run of `anchor_length` items.
pub(super) fn align(old: &[Fingerprint], new: &[Fingerprint], anchor_length: usize) -> Vec<DiffOp> {
    let (start, end) = common_ends(old, new);
    if (old.len() - start - end) * (new.len() - start - end) <= MAX_PAIRS {
        return similar::capture_diff_slices(Algorithm::Myers, old, new);
    }
    let mut alignment = Alignment::default();
    for (old_at, new_at) in anchors(old, new, anchor_length) {
        if old_at >= alignment.old_end && new_at >= alignment.new_end {
            alignment.bridge(&old[..old_at], &new[..new_at]);
            alignment.add_equal(common_ends(&old[old_at..], &new[new_at..]).0);
        }
    }
    alignment.bridge(old, new);
    alignment.ops
}

#[derive(Default)]
struct Alignment {
    ops: Vec<DiffOp>,
    old_end: usize,
    new_end: usize,
}

impl Alignment {
    /// Goes on to the ends of these two.
    fn bridge(&mut self, old: &[Fingerprint], new: &[Fingerprint]) {
        let (old, new) = (&old[self.old_end..], &new[self.new_end..]);
        let (start, end) = common_ends(old, new);
        let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
        self.add_equal(start);
        if old.len() * new.len() <= MAX_PAIRS_BETWEEN {
            for op in similar::capture_diff_slices(Algorithm::Myers, old, new) {
                match op.as_tag_tuple() {
                    (DiffTag::Equal, same, _) => self.add_equal(same.len()),
                    (_, gone, come) => self.add_unequal(gone.len(), come.len()),
                }
            }
        } else {
            self.add_unequal(old.len(), new.len());
        }
        self.add_equal(end);
    }

    fn add_equal(&mut self, count: usize) {
        let (old_index, new_index) = (self.old_end, self.new_end);
        match self.ops.last_mut() {
            _ if count == 0 => {}
            Some(DiffOp::Equal { len, .. }) => *len += count,
            _ => self.ops.push(DiffOp::Equal { old_index, new_index, len: count }),
        }
        (self.old_end, self.new_end) = (old_index + count, new_index + count);
    }

    fn add_unequal(&mut self, old_len: usize, new_len: usize) {
        let (old_index, new_index) = (self.old_end, self.new_end);
        self.ops.push(DiffOp::Replace { old_index, old_len, new_index, new_len });
        (self.old_end, self.new_end) = (old_index + old_len, new_index + new_len);
    }
}

/// How many items the two share at their start, and how many more at their end.
fn common_ends(old: &[Fingerprint], new: &[Fingerprint]) -> (usize, usize) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
    (start, backwards.take_while(|(a, b)| a == b).count())
}

/// Where each anchor starts in the two.
fn anchors(old: &[Fingerprint], new: &[Fingerprint], length: usize) -> Vec<(usize, usize)> {
    let key = |run: &[Fingerprint]| run.iter().fold(0, |key: u64, item| key.rotate_left(7) ^ item);
    // For each run of the old one: how often, and where last, each of the two has it.
    let mut runs = HashMap::<u64, [(u32, usize); 2]>::with_capacity(old.len());
    for (at, run) in old.windows(length).enumerate() {
        let [(count, place), _] = runs.entry(key(run)).or_default();
        (*count, *place) = (*count + 1, at);
    }
    for (at, run) in new.windows(length).enumerate() {
        if let Some([_, (count, place)]) = runs.get_mut(&key(run)) {
            (*count, *place) = (*count + 1, at);
        }
    }
    let unique = runs.into_values().filter(|[in_old, in_new]| (in_old.0, in_new.0) == (1, 1));
    let mut pairs: Vec<_> = unique.map(|[in_old, in_new]| (in_old.1, in_new.1)).collect();
    pairs.sort_unstable();
    longest_rising(&pairs)
}

/// The most pairs that are in the same order by their second halves, by patience sorting.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tops, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, pair) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|&top| pairs[top].1 < pair.1);
        previous.push(tops[..pile].last().copied());
        match tops.get_mut(pile) {
            Some(top) => *top = index,
            None => tops.push(index),
        }
    }
    let backwards = std::iter::successors(tops.last().copied(), |&index| previous[index]);
    let mut rising: Vec<_> = backwards.map(|index| pairs[index]).collect();
    rising.reverse();
    rising
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::words::fingerprint;
    use super::*;

    fn items(numbers: impl IntoIterator<Item = u32>) -> Vec<Fingerprint> {
        numbers.into_iter().map(|number| fingerprint(&number.to_string())).collect()
    }

    #[test]
    fn a_passage_that_stays_is_found_amid_a_long_rewrite() {
        let old = items((1000..1400).chain(0..50).chain(2000..2300));
        let new = items((3000..3200).chain(0..50).chain(4000..4500));
        let kept: Vec<_> =
            align(&old, &new, 6).into_iter().filter(|op| op.tag() == DiffTag::Equal).collect();
        assert_eq!(kept, [DiffOp::Equal { old_index: 400, new_index: 200, len: 50 }]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_steps_turn_the_old_into_the_new(
            old in prop::collection::vec(0..12_u32, 0..400),
            new in prop::collection::vec(0..12_u32, 0..400),
        ) {
            let (old, new, mut made) = (items(old), items(new), Vec::<Fingerprint>::new());
            for op in align(&old, &new, 3) {
                let (tag, from, to) = op.as_tag_tuple();
                made.extend(if tag == DiffTag::Equal { &old[from] } else { &new[to] });
            }
            prop_assert_eq!(made, new);
        }
    }
}
