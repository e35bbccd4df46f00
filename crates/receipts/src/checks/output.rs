//! This module reads a run's output line by line, with the templates of the runners that may have
//! printed it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use notary_core::secrets;

use crate::checks::runners::{
    Fate, Meaning, Opening, Runner, Sign, Summaries, Tally, Template, Trigrams,
};
use crate::record::{TestNames, Topic};

/// A longer line is minified code or data, never a summary.
const MAX_LINE_BYTES: usize = 600;
/// How many names of tests are kept for each fate, and so how far a list is followed.
const MAX_NAMES: usize = 50;
const NAME_CHARS: usize = 200;

/// Some lines of an output, with the trigrams of all of it.
#[derive(Clone, Copy)]
pub(super) struct Output<'a> {
    pub trigrams: &'a Trigrams,
    /// The meanings that the trigrams do not rule out.
    pub likely: &'a [&'static Meaning],
    pub lines: &'a [&'a str],
}

impl<'a> Output<'a> {
    /// The first line that fits any of the templates.
    pub fn first_of(self, templates: &[Template]) -> Option<&'a str> {
        let likely: Vec<_> = templates.iter().filter(|it| it.may_occur_in(self.trigrams)).collect();
        self.lines.iter().find(|line| likely.iter().any(|it| it.fits(line))).map(|line| line.trim())
    }

    /// The lines that fit one of the wanted meanings, each with the first that it fits.
    fn meanings(self, is_wanted: impl Fn(&Meaning) -> bool) -> Vec<(&'static Meaning, &'a str)> {
        let likely: Vec<&Meaning> =
            self.likely.iter().copied().filter(|it| is_wanted(it)).collect();
        if likely.is_empty() {
            return Vec::new();
        }
        let recognise = |at, line| {
            let opening = Opening::of(line);
            let fits = |template: &Template| {
                template.may_open_with(opening)
                    && template.fits(line)
                    && template.heading.as_ref().is_none_or(|it| self.is_under(it, at))
            };
            Some((*likely.iter().find(|it| fits(&it.template))?, line))
        };
        let each = self.lines.iter().enumerate().filter_map(|(at, &line)| {
            recognise(at, line).or_else(|| recognise(at, without_task_label(line.trim())?))
        });
        each.collect()
    }

    fn is_under(self, heading: &Template, at: usize) -> bool {
        let above = self.lines[..at].iter().rev().take_while(|line| !line.is_empty());
        above.take(MAX_NAMES).any(|line| {
            heading.fits(line) || without_task_label(line.trim()).is_some_and(|it| heading.fits(it))
        })
    }

    /// The tests that these runners name.
    pub fn names(self, findings: &[Findings<'_>]) -> TestNames {
        let mut names = TestNames::default();
        let is_wanted = |meaning: &Meaning| {
            matches!(meaning.sign, Sign::Name(_))
                && findings.iter().any(|found| found.runner.name == meaning.runner.name)
        };
        for (meaning, line) in self.meanings(is_wanted) {
            let list = match meaning.sign {
                Sign::Name(Fate::Failed) => &mut names.failed,
                Sign::Name(Fate::Skipped) => &mut names.skipped,
                _ => &mut names.expected_to_fail,
            };
            if list.len() < MAX_NAMES
                && let Some(name) = meaning.template.capture("name", line)
            {
                let name = secrets::masked_excerpt(name, NAME_CHARS);
                if !list.contains(&name) {
                    list.push(name);
                }
            }
        }
        names
    }

    /// Whether a runner that always sums up has printed no more than it does before any test.
    pub fn is_only_preamble_of(self, runner: &Runner) -> bool {
        let preamble =
            || self.meanings(|it| it.runner.name == runner.name && it.sign == Sign::Preamble);
        !runner.preamble.is_empty()
            && preamble().len() == self.lines.iter().filter(|line| !line.is_empty()).count()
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
    pub warning: Option<&'a str>,
    pub incomplete: Option<&'a str>,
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
    let is_wanted = |meaning: &Meaning| {
        may_have_printed(meaning.runner) && !matches!(meaning.sign, Sign::Name(_) | Sign::Preamble)
    };
    let mut by_row = BTreeMap::new();
    for (meaning, line) in output.meanings(is_wanted) {
        by_row
            .entry(meaning.row)
            .or_insert_with(|| Findings::new(meaning.runner))
            .add(meaning, line);
    }
    let mut all: Vec<Findings<'_>> = by_row.into_values().collect();
    all.retain(|found| {
        found.tally != Tally::default()
            || found
                .summary
                .or(found.failure)
                .or(found.trouble)
                .or(found.empty)
                .or(found.warning)
                .is_some()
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
            (None, Summaries::Whole | Summaries::PerPart) if self.tally.set_aside() > 0 => {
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
            warning: None,
            incomplete: None,
        }
    }

    fn add(&mut self, meaning: &Meaning, whole_line: &'a str) {
        let line = whole_line.trim();
        // A build tool counts warnings and files, and Vitest's first line counts files.
        let counts_tests = self.runner.topic == Topic::Tests && !line.starts_with("Test Files");
        let tally = || {
            if counts_tests { Tally::read(&meaning.template, whole_line) } else { Tally::default() }
        };
        match meaning.sign {
            Sign::Empty => {
                self.empty = Some(line);
                self.tally.skipped = self.tally.skipped.or(tally().skipped);
            }
            Sign::Failed => self.failure = self.failure.or(Some(line)),
            Sign::Trouble => self.trouble = self.trouble.or(Some(line)),
            Sign::Warning => self.warning = self.warning.or(Some(line)),
            Sign::Incomplete => self.incomplete = Some(line),
            Sign::Passing => self.lists_a_pass = true,
            Sign::Skipped => self.tally.add_one_skipped(),
            Sign::Summary | Sign::Counts => self.count(meaning.sign, tally(), line),
            Sign::Preamble | Sign::Name(_) => {}
        }
    }

    fn count(&mut self, sign: Sign, tally: Tally, line: &'a str) {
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
        line.as_bytes().find_byteset(":|")?;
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
