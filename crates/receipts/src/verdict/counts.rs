//! These rules hold the number of tests that a claim gives against the numbers that runs printed.

use crate::record::Run;

/// How many of the newest passes are tried for a sum that matches a claimed count.
const MAX_ADDENDS: usize = 10;

pub(super) fn passed(run: &Run) -> Option<u32> {
    run.reading.as_ref()?.passed
}

/// Whether a run's count of passes is known, and is of all of the run.
pub(super) fn is_exact(run: &Run) -> bool {
    run.reading.as_ref().is_some_and(|it| it.passed.is_some() && !it.counts_are_partial)
}

/// Whether the count is that of a run, or a sum of runs. It may be, if a run's count is unknown.
pub(super) fn is_counted(count: u32, passes: &[&Run]) -> bool {
    let mut sums = vec![0_u32];
    for reading in passes.iter().rev().take(MAX_ADDENDS).filter_map(|run| run.reading.as_ref()) {
        let Some(own) = reading.passed.filter(|_| !reading.counts_are_partial) else {
            return true;
        };
        if own.saturating_add(reading.skipped.unwrap_or(0)) == count
            || reading.parts.contains(&count)
        {
            return true;
        }
        sums.extend(sums.clone().into_iter().map(|sum| sum.saturating_add(own)));
    }
    sums.contains(&count)
}
