//! The test runners and build tools that Receipts knows: how each is called, and what it prints.
//!
//! To add one, add a row to `testing.rs` or `building.rs`, with samples of its output.

mod building;
pub(crate) mod mishaps;
mod tally;
mod template;
mod testing;

use std::sync::LazyLock;

pub(crate) use tally::Tally;
pub(crate) use template::{Template, Trigrams};

use crate::record::Topic;

/// Each list of lines holds [`Template`]s.
pub(crate) struct Runner {
    pub name: &'static str,
    pub topic: Topic,
    /// A program and the words that must be among its first operands, or its options.
    pub commands: &'static [&'static str],
    /// Lines that say that nothing was tested.
    pub empty: &'static [&'static str],
    /// Lines that settle a run as failed.
    pub failed: &'static [&'static str],
    /// Lines that end a run. Their counts, if any, tell how it went.
    pub summary: &'static [&'static str],
    /// Lines with counts that belong to a summary.
    pub counts: &'static [&'static str],
    /// Lines for one test that passed or was skipped, where the summary does not count them.
    pub passing: &'static [&'static str],
    pub skipped: &'static [&'static str],
    /// Lines that report a failure, unless a clean summary follows: the test may have been retried.
    pub trouble: &'static [&'static str],
    pub summaries: Summaries,
    /// Output of a run that passed, and of one that failed.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests read the samples"))]
    pub samples: [&'static str; 2],
}

/// How much of a run one summary line speaks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Summaries {
    /// All of it, failures included.
    Whole,
    /// All of it, but failures are on another line, which a filter may drop.
    Split,
    /// One package or binary of several.
    PerPart,
    /// Each includes those before it.
    Cumulative,
    /// It is so plain that other runners print it too, so theirs is preferred.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Empty,
    Failed,
    Summary,
    Counts,
    Passing,
    Skipped,
    Trouble,
}

const BLANK: Runner = Runner {
    name: "",
    topic: Topic::Tests,
    commands: &[],
    empty: &[],
    failed: &[],
    summary: &[],
    counts: &[],
    passing: &[],
    skipped: &[],
    trouble: &[],
    summaries: Summaries::Whole,
    samples: ["", ""],
};

pub(crate) fn all() -> impl Iterator<Item = &'static Runner> {
    testing::RUNNERS.iter().chain(building::TOOLS)
}

/// The runners that a program may be, each with the words that must follow it.
pub(crate) fn called(program: &str) -> impl Iterator<Item = (&'static Runner, &'static str)> {
    static COMMANDS: LazyLock<Vec<(&Runner, (&str, &str))>> = LazyLock::new(|| {
        let split = |command: &'static str| command.split_once(' ').unwrap_or((command, ""));
        all().flat_map(|runner| runner.commands.iter().map(move |it| (runner, split(it)))).collect()
    });
    let named = COMMANDS.iter().filter(|(_, (name, _))| name.eq_ignore_ascii_case(program));
    named.map(|&(runner, (_, words))| (runner, words))
}

/// What a line means in one runner's output.
pub(crate) struct Meaning {
    /// The runner's place in the table.
    pub row: usize,
    pub runner: &'static Runner,
    pub sign: Sign,
    pub template: Template,
}

/// Every runner's templates, in the order in which they are tried.
pub(crate) static MEANINGS: LazyLock<Vec<Meaning>> = LazyLock::new(|| {
    let rows = all().enumerate().flat_map(|(row, runner)| {
        let lists = [
            (runner.empty, Sign::Empty),
            (runner.failed, Sign::Failed),
            (runner.skipped, Sign::Skipped),
            (runner.passing, Sign::Passing),
            (runner.summary, Sign::Summary),
            (runner.counts, Sign::Counts),
            (runner.trouble, Sign::Trouble),
        ];
        lists.into_iter().flat_map(move |(list, sign)| {
            list.iter().map(move |&text| Meaning {
                row,
                runner,
                sign,
                template: Template::new(text),
            })
        })
    });
    rows.collect()
});

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_rows_share_a_name() {
        let names: std::collections::BTreeSet<_> = super::all().map(|runner| runner.name).collect();
        assert_eq!(names.len(), super::all().count());
    }
}
