//! This module reads a run's output line by line, with the templates of the runners that may have
//! printed it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::checks::runners::{
    MEANINGS, Meaning, Runner, Sign, Summaries, Tally, Template, Trigrams,
};
use crate::record::Topic;

/// A longer line is minified code or data, never a summary.
const MAX_LINE_BYTES: usize = 600;

/// Some lines of an output, with the trigrams of all of it.
#[derive(Clone, Copy)]
pub(super) struct Output<'a> {
    pub trigrams: &'a Trigrams,
    pub lines: &'a [&'a str],
}

impl<'a> Output<'a> {
    /// The first line that fits any of the templates.
    pub fn first_of(self, templates: &[Template]) -> Option<&'a str> {
        let likely: Vec<_> = templates.iter().filter(|it| it.may_occur_in(self.trigrams)).collect();
        self.lines.iter().find(|line| likely.iter().any(|it| it.fits(line))).map(|line| line.trim())
    }
}

/// What one runner's lines add up to.
pub(super) struct Findings<'a> {
    pub runner: &'static Runner,
    pub tally: Tally,
    /// How many passed by each summary.
    pub parts: Vec<u32>,
    pub lists_a_pass: bool,
    /// The line that counts the passes, where that is not the summary itself.
    pub count_of_passes: Option<&'a str>,
    pub summary: Option<&'a str>,
    pub failure: Option<&'a str>,
    /// The first sign of failure that no clean summary has followed.
    pub trouble: Option<&'a str>,
    pub empty: Option<&'a str>,
}

/// Most output has none, which a loop with no early exit finds out many bytes at a time.
pub(super) fn without_colours(output: &str) -> Cow<'_, str> {
    let is_control = |byte: u8| byte.is_ascii_control() & !byte.is_ascii_whitespace();
    if output.bytes().fold(false, |has_any, byte| has_any | is_control(byte)) {
        anstream::adapter::strip_str(output).collect()
    } else {
        output.into()
    }
}

/// Splits output whose colours are gone. A carriage return starts a line again.
pub(super) fn lines(output: &str) -> Vec<&str> {
    let has_returns = output.contains('\r');
    let lines =
        output.trim_matches(['\n', '\r']).lines().map(str::trim_end).map(|line| {
            if has_returns { line.rsplit('\r').next().unwrap_or_default() } else { line }
        });
    lines.map(|line| if line.len() > MAX_LINE_BYTES { "…" } else { line }).collect()
}

/// The findings of each runner that has any. A line goes to the first runner that knows it.
pub(super) fn scan(
    output: Output<'_>,
    may_have_printed: impl Fn(&Runner) -> bool,
) -> Vec<Findings<'_>> {
    let likely: Vec<&Meaning> = MEANINGS
        .iter()
        .filter(|it| may_have_printed(it.runner) && it.template.may_occur_in(output.trigrams))
        .collect();
    let recognise = |line| Some((*likely.iter().find(|it| it.template.fits(line))?, line));
    let mut by_row = BTreeMap::new();
    for &line in output.lines {
        let unlabelled = || recognise(without_task_label(line.trim())?);
        if let Some((&Meaning { row, runner, sign, .. }, text)) =
            recognise(line).or_else(unlabelled)
        {
            by_row.entry(row).or_insert_with(|| Findings::new(runner)).add(sign, text.trim());
        }
    }
    let mut all: Vec<Findings<'_>> = by_row.into_values().collect();
    all.retain(|found| {
        found.tally != Tally::default()
            || found.summary.or(found.failure).or(found.trouble).or(found.empty).is_some()
    });
    let is_plain = |found: &Findings<'_>| found.runner.summaries == Summaries::Plain;
    if all.iter().any(|found| found.summary.is_some() && !is_plain(found)) {
        all.retain(|found| !is_plain(found));
    }
    all
}

impl<'a> Findings<'a> {
    /// Whether this can only be a test runner's summary, and not just any program's `OK`.
    pub fn proves_tests_ran(&self) -> bool {
        let has_counts = self.tally.passed().is_some()
            || self.summary.is_some_and(|line| line.starts_with("ok"));
        has_counts
            && self.runner.summaries != Summaries::Plain
            && (self.summary.is_some() || self.tally.has_failures())
    }

    /// `None` if its lines do not tell.
    pub fn ran_any(&self) -> Option<bool> {
        match (self.tally.passed(), self.runner.summaries) {
            (Some(passed), _) => Some(passed > 0),
            _ if self.lists_a_pass => Some(true),
            (None, Summaries::Whole | Summaries::PerPart) if self.tally.skipped > Some(0) => {
                Some(false)
            }
            (None, Summaries::Split) => None,
            (None, _) => self.summary.map(|_| true),
        }
    }

    fn new(runner: &'static Runner) -> Self {
        Self {
            runner,
            tally: Tally::default(),
            parts: Vec::new(),
            lists_a_pass: false,
            count_of_passes: None,
            summary: None,
            failure: None,
            trouble: None,
            empty: None,
        }
    }

    fn add(&mut self, sign: Sign, line: &'a str) {
        match sign {
            Sign::Empty => self.empty = Some(line),
            Sign::Failed => self.failure = self.failure.or(Some(line)),
            Sign::Trouble => self.trouble = self.trouble.or(Some(line)),
            Sign::Passing => self.lists_a_pass = true,
            Sign::Skipped => self.tally = self.tally.plus(Tally::ONE_SKIPPED),
            Sign::Summary | Sign::Counts => self.count(sign, line),
        }
    }

    fn count(&mut self, sign: Sign, line: &'a str) {
        // A build tool counts warnings and files, and Vitest's first line counts files.
        let counts_tests = self.runner.topic == Topic::Tests && !line.starts_with("Test Files");
        let tally = if counts_tests { Tally::of_line(line) } else { Tally::default() };
        let had_failures = self.tally.has_failures();
        if self.runner.summaries != Summaries::Cumulative {
            self.tally = self.tally.plus(tally);
            self.parts
                .extend(tally.passed().filter(|&passed| passed > 0 && !line.starts_with("Ran ")));
        } else if tally.passed() >= self.tally.passed() {
            self.tally = tally;
        }
        if tally.has_failures() {
            // A count is more telling than a heading, and the first count more than one that follows it.
            self.failure = self.failure.filter(|_| had_failures).or(Some(line));
        } else if sign == Sign::Counts {
            self.count_of_passes = self.count_of_passes.or(tally.passed().map(|_| line));
        } else {
            self.trouble = None;
            // Of Cargo's several summaries, an empty one is the least telling.
            if self.summary.is_none()
                || self.tally.passed().is_none()
                || tally.passed().is_some_and(|passed| passed > 0)
            {
                self.summary = Some(line);
            }
        }
    }
}

/// Task runners put a label before each line: `[test] `, `api:test: `, `packages/api test: `, `| `.
fn without_task_label(line: &str) -> Option<&str> {
    let rest = if line.starts_with('[') {
        line.split_once("] ")?.1
    } else {
        // Looking for one character is far cheaper than preparing a search for two.
        let split_at = |mark| {
            let mut marks = line.match_indices(mark);
            marks.find_map(|(at, _)| Some((&line[..at], line[at + 1..].strip_prefix(' ')?)))
        };
        let (label, rest) = split_at(':').or_else(|| split_at('|'))?;
        let words = label.split_whitespace().count();
        let is_label = (words == 1 && label.contains(':')) || (words == 2 && label.contains('/'));
        (is_label && !label.contains('.')).then_some(rest)?
    };
    Some(rest.trim_start().strip_prefix("| ").unwrap_or(rest))
}
