//! The test runners and build tools that Receipts knows: how each is called, and what it prints.
//!
//! To add one, add a row to `testing.rs` or `building.rs`, with samples of its output.

mod building;
pub(crate) mod mishaps;
mod tally;
mod template;
mod testing;

use std::sync::LazyLock;

use foldhash::HashMap;
pub(crate) use tally::Tally;
pub(crate) use template::{Opening, Template, Trigrams};

use crate::record::{Outcome, Topic};

/// Each list of lines holds [`Template`]s.
pub(crate) struct Runner {
    /// Rows that share a name are read together, as one command prints the lines of both.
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
    /// Lines that report a warning, which fails a run only if its command says so.
    pub warnings: &'static [&'static str],
    /// Lines that say that the runner does not count its run as whole.
    pub incomplete: &'static [&'static str],
    /// All that a runner which always sums up its tests may print when it exits 0 without any.
    pub preamble: &'static [&'static str],
    /// Lines that name a test, and what became of it.
    pub names: &'static [(Fate, &'static str)],
    /// Exit codes other than 0 that do not mean that the check failed.
    pub exit_codes: &'static [(i32, Outcome)],
    pub summaries: Summaries,
    /// The telling lines of a run that passed, and of one that failed. `recorded/` has whole runs.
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
    /// The last part of it, with no word of failures in the parts before.
    LastPart,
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
    Warning,
    Incomplete,
    Preamble,
    Name(Fate),
}

/// What became of a test that did not simply pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Failed,
    Skipped,
    ExpectedToFail,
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
    warnings: &[],
    incomplete: &[],
    preamble: &[],
    names: &[],
    exit_codes: &[],
    summaries: Summaries::Whole,
    samples: ["", ""],
};

pub(crate) fn all() -> impl Iterator<Item = &'static Runner> {
    testing::RUNNERS.iter().chain(building::TOOLS)
}

/// The runners that a program may be, each with the words that must follow it.
pub(crate) fn called(program: &str) -> impl Iterator<Item = (&'static Runner, &'static str)> {
    static COMMANDS: LazyLock<HashMap<String, Vec<(&Runner, &str)>>> = LazyLock::new(|| {
        let mut by_program = HashMap::<_, Vec<_>>::default();
        for (runner, command) in all().flat_map(|row| row.commands.iter().map(move |it| (row, *it)))
        {
            let (program, words) = command.split_once(' ').unwrap_or((command, ""));
            by_program.entry(program.to_ascii_lowercase()).or_default().push((runner, words));
        }
        by_program
    });
    COMMANDS.get(&program.to_ascii_lowercase()).into_iter().flatten().copied()
}

/// What a line means in one runner's output.
pub(crate) struct Meaning {
    /// The runner's place in the table.
    pub row: usize,
    pub runner: &'static Runner,
    pub sign: Sign,
    pub template: Template,
}

/// The meanings that a line of an output may have, in the order in which they are tried.
pub(crate) fn likely_meanings(output: &Trigrams) -> Vec<&'static Meaning> {
    // These lie close together, so that most templates are ruled out without being fetched.
    static PROBES: LazyLock<Vec<Option<u16>>> =
        LazyLock::new(|| MEANINGS.iter().map(|it| it.template.probe()).collect());
    let probed = MEANINGS.iter().zip(&*PROBES).filter(|(_, it)| it.is_none_or(|it| output.has(it)));
    probed.map(|(meaning, _)| meaning).filter(|it| it.template.may_occur_in(output)).collect()
}

static MEANINGS: LazyLock<Vec<Meaning>> = LazyLock::new(|| {
    let rows = all().enumerate().flat_map(|(row, runner)| {
        let lists = [
            (runner.empty, Sign::Empty),
            (runner.failed, Sign::Failed),
            (runner.skipped, Sign::Skipped),
            (runner.passing, Sign::Passing),
            (runner.summary, Sign::Summary),
            (runner.counts, Sign::Counts),
            (runner.trouble, Sign::Trouble),
            (runner.warnings, Sign::Warning),
            (runner.incomplete, Sign::Incomplete),
            (runner.preamble, Sign::Preamble),
        ];
        let signs =
            lists.into_iter().flat_map(|(list, sign)| list.iter().map(move |&it| (sign, it)));
        let names = runner.names.iter().map(|&(fate, text)| (Sign::Name(fate), text));
        signs.chain(names).map(move |(sign, text)| Meaning {
            row,
            runner,
            sign,
            template: Template::new(text),
        })
    });
    rows.collect()
});

#[cfg(test)]
mod tests {
    #[test]
    fn every_template_compiles() {
        for meaning in super::MEANINGS.iter() {
            assert_eq!(meaning.template.capture("name", ""), None);
        }
    }
}
