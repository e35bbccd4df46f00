//! These rules say how runs bear on each other, and so which pass answers which failure.

use super::names;
use crate::evidence::freshness::DatedRun;
use crate::record::{Outcome, Run};

/// What is left of a failure, given the other runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Stands,
    InDoubt,
    Overturned,
}

/// `runs` are fresh, oldest first, and the one at `index` did not pass.
pub(super) fn standing(runs: &[&DatedRun<'_>], index: usize) -> Standing {
    let failure = runs[index].run;
    let passed = |logged: &&&DatedRun<'_>| logged.run.has_passed();
    let later = &runs[index + 1..];
    // A test may have been broken on purpose, in a way that left no trace, to see it fail.
    let is_experiment = !failure.suite.is_full()
        && runs[..index]
            .iter()
            .filter(passed)
            .any(|pass| pass.run.suite.is_full() && shares_runner(pass.run, failure));
    if is_experiment || later.iter().filter(passed).any(|pass| covers(pass.run, failure)) {
        return Standing::Overturned;
    }
    let may_answer = |other: &&DatedRun<'_>| match other.run.outcome() {
        // Two filters may pick the same tests, and one line's checks share their output.
        Some(Outcome::Passed) => {
            shares_runner(other.run, failure)
                && (!failure.suite.is_full()
                    || is_of_fewer_packages(other.run, failure)
                    || has_twin(runs, index))
        }
        Some(Outcome::Hidden) | None => covers(other.run, failure),
        _ => false,
    };
    if failure.outcome() == Some(Outcome::Failed) && !later.iter().any(may_answer) {
        Standing::Stands
    } else {
        Standing::InDoubt
    }
}

/// Whether `run` checks all that `other` does, as far as their commands and output tell.
pub(super) fn covers(run: &Run, other: &Run) -> bool {
    let (suite, other_suite) = (&run.suite, &other.suite);
    let is_same_suite = suite.name == other_suite.name
        || (suite.is_main() && other_suite.is_main())
        || suite.name.rsplit([':', '-']).next().is_some_and(|last| ["ci", "all"].contains(&last))
        || ran_as_many(run, other);
    let selects_as_much = suite.selection.is_empty()
        || (!other.suite.is_full()
            && suite.selection.iter().all(|part| {
                other_suite
                    .selection
                    .iter()
                    .any(|other| other.starts_with(part.trim_end_matches('.')))
            }))
        || (!other.suite.is_full()
            && other_suite
                .selection
                .iter()
                .all(|part| part.contains(['/', '.']) && suite.selection.contains(part)));
    shares_runner(run, other)
        && selects_as_much
        && suite.excluded.iter().all(|left_out| other_suite.excluded.contains(left_out))
        && !is_of_fewer_packages(run, other)
        && (is_same_suite || (run.suite.is_full() && !other.suite.is_full()))
}

/// Whether a run had failed in every way in which a later one did.
pub(super) fn failed_alike(earlier: &Run, later: &Run) -> bool {
    let (Some(earlier), Some(later)) = (&earlier.reading, &later.reading) else { return false };
    let (then, now) = (&earlier.names.failed, &later.names.failed);
    let has_new_name = !then.is_empty() && now.iter().any(|name| !names::is_among(name, then));
    earlier.outcome == Outcome::Failed && earlier.failed >= later.failed && !has_new_name
}

/// Whether `run` is of some packages, and `other` of the workspace around them.
fn is_of_fewer_packages(run: &Run, other: &Run) -> bool {
    if run.suite.all_packages || !other.suite.package_names().is_empty() {
        return false;
    }
    let picks_packages = !run.suite.package_names().is_empty();
    run.folder.is_within(&other.folder) && (picks_packages || run.folder != other.folder)
}

/// Whether both may be the same runner, at work on the same part of the project.
fn shares_runner(run: &Run, other: &Run) -> bool {
    let runners = run.runner().zip(other.runner());
    let (suite, other_suite) = (&run.suite, &other.suite);
    let is_nested = suite
        .dir
        .as_ref()
        .zip(other_suite.dir.as_ref())
        .is_none_or(|(a, b)| a.starts_with(b) || b.starts_with(a));
    let is_same_package = suite
        .package
        .as_ref()
        .zip(other_suite.package.as_ref())
        .is_none_or(|(a, b)| a.ends_with(b) || b.ends_with(a));
    let is_same_command = suite.name == other_suite.name && suite.dir == other_suite.dir;
    let is_same_tool = run.topic() == other.topic() && runners.is_none_or(|(a, b)| a == b);
    (is_same_command || is_same_tool) && is_nested && is_same_package
}

/// Two scripts that ran the same number of tests are most likely one suite.
fn ran_as_many(run: &Run, other: &Run) -> bool {
    let total = |run: &Run| {
        run.reading
            .as_ref()
            .and_then(|reading| Some(reading.passed?.saturating_add(reading.failed.unwrap_or(0))))
    };
    total(run).is_some() && total(run) == total(other)
}

/// Whether another check of the same line was blamed for the same failing line.
fn has_twin(runs: &[&DatedRun<'_>], index: usize) -> bool {
    let failure = runs[index];
    let is_alike = |other: &&&DatedRun<'_>| {
        other.logged.call == failure.logged.call && other.run.key_line() == failure.run.key_line()
    };
    runs.iter().filter(is_alike).count() > 1
}
