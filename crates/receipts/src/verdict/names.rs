//! Runners name a test with its file and its groups, each in a way of its own, and a test's file
//! gives only the last part. This module holds such names against each other.

use notary_core::shell;
use notary_core::workspace::ProjectPath;

use crate::record::{Finding, FindingKind, Reading, Run};

/// How many tests a finding names.
const MAX_NAMED: usize = 10;

pub(super) fn failed(run: &Run) -> Vec<&str> {
    run.reading.iter().flat_map(|it| &it.names.failed).map(String::as_str).collect()
}

/// Whether the run named each test that failed in it. A pipe often cuts some of them off.
pub(super) fn names_all_failures(run: &Run) -> bool {
    let count = run.reading.as_ref().and_then(|reading| reading.failed);
    count.is_some_and(|count| count > 0 && count as usize <= failed(run).len())
}

/// The run's counts, unless they may leave a part of it out.
pub(super) fn counts(run: &Run) -> Option<&Reading> {
    run.reading.as_ref().filter(|it| !it.counts_are_partial && it.passed.or(it.failed).is_some())
}

/// Whether two runs name one test. A line number in the name moves with every edit above it.
fn is_same(name: &str, other: &str) -> bool {
    fn parts(name: &str) -> impl Iterator<Item = &str> {
        name.split([':', ' ']).enumerate().filter_map(|(index, part)| {
            let is_position = (1..=2).contains(&index) && part.parse::<u32>().is_ok();
            (!is_position).then_some(part)
        })
    }
    name == other || (name.contains('›') && parts(name).eq(parts(other)))
}

pub(super) fn is_among(name: &str, tests: &[impl AsRef<str>]) -> bool {
    tests.iter().any(|it| is_same(name, it.as_ref()))
}

/// Whether `part` stands in `whole`, and not as a piece of a longer word.
pub(super) fn mentions(whole: &str, part: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    !part.is_empty()
        && whole.match_indices(part).any(|(at, _)| {
            !whole[..at].ends_with(is_word) && !whole[at + part.len()..].starts_with(is_word)
        })
}

/// Whether a runner's name is of the test that a file declares as `declared`, or of a case of it.
pub(super) fn is_declared_as(name: &str, declared: &str) -> bool {
    let declared = declared.replace('\\', "");
    let own = short(name);
    own == declared
        || own.strip_prefix(&declared).is_some_and(|case| case.starts_with(['/', '[', '(']))
        || name.strip_suffix(&declared).is_some_and(|groups| groups.ends_with([' ', '.', '#']))
}

/// Whether one name may be the other reworded, which is so if they share half of their words.
pub(super) fn are_alike(name: &str, other: &str) -> bool {
    let [own, others] = [name, other].map(|name| {
        let mut words = shell::task_words(name);
        words.retain(|word| !["test", "should", "it", "the", "a"].contains(&word.as_str()));
        words
    });
    own.iter().filter(|word| others.contains(word)).count() * 2 >= own.len().max(1)
}

/// Whether a sentence names a test, with or without its case.
pub(super) fn is_named_in(sentence: &str, name: &str) -> bool {
    mentions(sentence, short(name).split('[').next().unwrap_or_default())
}

pub(super) fn is_in_file(name: &str, path: &ProjectPath) -> bool {
    let file = String::from_utf8_lossy(path.name());
    mentions(name, file.rsplit_once('.').map_or(&*file, |(stem, _)| stem))
}

/// `test_sums` for `test_cart.py::Cart::test_sums`, and for `test_sums (test_cart.Cart.test_sums)`.
pub(super) fn short(name: &str) -> &str {
    if let Some((own, place)) = name.split_once(" (")
        && !own.contains(' ')
        && !place.contains(' ')
    {
        return own;
    }
    let last = |name, mark| str::rsplit(name, mark).next().unwrap_or(name);
    [" > ", " › ", "::"].into_iter().fold(name, last)
}

pub(super) fn finding(kind: FindingKind, names: &[&str]) -> Finding {
    let mut tests: Vec<String> = Vec::new();
    for name in names.iter().map(|name| short(name)) {
        if tests.len() < MAX_NAMED && !tests.iter().any(|other| other == name) {
            tests.push(name.to_owned());
        }
    }
    Finding { kind, tests }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_name_leads_to_the_declared_one() {
        for name in [
            "sums",
            "cart > sums",
            "cart sums",
            "shop cart::sums",
            "test_cart.py::Cart::sums[1-2]",
            "sums (test_cart.Cart.sums)",
            "p/cart.spec.js:4:3 › cart › sums",
            "sums/two",
        ] {
            assert!(is_declared_as(name, "sums"), "{name}");
            assert!(!is_declared_as(name, "sum") && !is_declared_as(name, "cart"), "{name}");
        }
        assert!(is_same("a.spec.js:4:3 › sums 2", "a.spec.js:9:3 › sums 2"));
        assert!(!is_same("a.spec.js:4:3 › sums 2", "a.spec.js:4:3 › sums 3"));
    }
}
