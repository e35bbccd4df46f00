//! This module weighs what is known of one run: its exit status, its output, and how much of that
//! output is in sight.

use notary_core::text;

use super::Check;
use super::exit::Exit;
use super::output::{self, Findings, Output};
use super::view::OutputView;
use crate::checks::runners::{Summaries, mishaps};
use crate::record::{Outcome, Reading, Topic};

const LINE_CHARS: usize = 160;
const MAX_PARTS: usize = 32;
#[rustfmt::skip]
const ALARMS: &[&str] = &[
    "error", "errors", "err", "fail", "failed", "failure", "fatal", "cannot", "unable", "undefined",
];

pub(super) struct RunClues<'a> {
    pub topic: Topic,
    pub findings: Vec<Findings<'a>>,
    pub output: Output<'a>,
    pub view: OutputView,
    pub exit: Exit,
    /// Whether no other check shares the output.
    pub is_alone: bool,
    /// Whether it is known to have started and ended, so that silence means something.
    pub surely_ended: bool,
    /// Whether the tool is known to put the word "error" in each complaint, so that a filter for it misses none.
    pub says_error: bool,
}

impl<'a> RunClues<'a> {
    pub fn reading(&self, check: &Check) -> Reading {
        let (outcome, line) = self.outcome();
        let total = |count: fn(&Findings<'_>) -> Option<u32>| {
            self.findings.iter().filter_map(count).reduce(u32::saturating_add)
        };
        let telling = self
            .findings
            .iter()
            .max_by_key(|found| (found.failure.is_some(), found.summary.is_some()));
        let parts: Vec<u32> = self
            .findings
            .iter()
            .flat_map(|found| found.parts.iter().copied())
            .take(MAX_PARTS)
            .collect();
        let has_parts = parts.len() > 1
            || self.findings.iter().any(|found| found.runner.summaries == Summaries::PerPart);
        Reading {
            topic: self.topic,
            outcome,
            runner: check
                .runner
                .or(telling.map(|found| found.runner))
                .map(|runner| runner.name.to_owned()),
            passed: total(|found| found.tally.passed()),
            failed: total(|found| found.tally.failed),
            skipped: total(|found| found.tally.skipped),
            parts: Some(parts).filter(|parts| parts.len() > 1).unwrap_or_default(),
            counts_are_partial: has_parts && !self.view.is_whole(),
            line: line.map(|line| text::excerpt(line.trim_matches(['=', ' ', '⎯']), LINE_CHARS)),
        }
    }

    fn outcome(&self) -> (Outcome, Option<&'a str>) {
        let failure = self.first(|found| found.failure);
        let summary = self
            .first(|found| found.summary.map(|summary| found.count_of_passes.unwrap_or(summary)));
        // Beside one runner's summary, a line in another's style is most likely a log.
        let trouble = self
            .first(|found| found.trouble.filter(|_| summary.is_none() || found.summary.is_some()))
            .or_else(|| self.failing_progress());
        if self.exit == Exit::Zero {
            return match (
                self.findings.iter().find(|found| found.tally.has_failures()),
                self.emptiness(),
            ) {
                (Some(found), _) => (Outcome::Failed, found.failure),
                // A script may swallow its runner's status; a test may print what looks like a failure.
                _ if self.topic == Topic::Tests
                    && failure.or(trouble).is_some()
                    && summary.is_none() =>
                {
                    (Outcome::Doubtful, failure.or(trouble))
                }
                (None, Some(line)) => (Outcome::Empty, Some(line)),
                _ if self.topic == Topic::Health && !self.is_healthy() => (Outcome::Hidden, None),
                _ => (Outcome::Passed, summary),
            };
        }
        let has_counted = self
            .findings
            .iter()
            .any(|found| found.tally.passed() > Some(0) || found.tally.has_failures());
        // A test may print the same words, but a wrong command ends before much else is said.
        let ended_at_once = !has_counted
            && summary.is_none()
            && (failure.is_none() || self.output.lines.len() <= 12);
        if let Some(line) = self.output.first_of(&mishaps::MISFIRED).filter(|_| ended_at_once) {
            return (Outcome::Misfired, Some(line));
        }
        if failure.is_some() {
            return (Outcome::Failed, failure);
        }
        if let Some(line) = self.emptiness() {
            return (Outcome::Empty, Some(line));
        }
        if trouble.is_some() {
            return (Outcome::Failed, trouble);
        }
        let task_failure = self.output.first_of(&mishaps::TASK_FAILED);
        let (killed, crash) =
            (self.output.first_of(&mishaps::KILLED), self.output.first_of(&mishaps::CRASHED));
        match self.exit {
            Exit::Own(126 | 127) => (Outcome::Misfired, self.last_line()),
            Exit::Own(124 | 130 | 137 | 143) => (Outcome::Doubtful, killed.or(self.last_line())),
            _ if killed.is_some() => (Outcome::Doubtful, killed),
            // The tests passed, and something else in the script did not.
            Exit::Own(_) if summary.is_some() && self.topic == Topic::Tests => {
                (Outcome::Doubtful, self.last_line())
            }
            Exit::Own(_)
                if self.topic == Topic::Health
                    || (self.view.lacks_end && self.output.lines.is_empty()) =>
            {
                (Outcome::Doubtful, self.last_line())
            }
            Exit::Own(_) => (Outcome::Failed, crash.or(task_failure).or(self.last_line())),
            _ if self.is_alone && task_failure.is_some() => {
                let is_sure = self.topic != Topic::Tests || summary.is_none();
                (if is_sure { Outcome::Failed } else { Outcome::Doubtful }, task_failure)
            }
            _ if self.is_alone && self.topic == Topic::Tests && self.lint_failure().is_some() => {
                (Outcome::Doubtful, self.lint_failure())
            }
            _ if self.shows_a_pass() => (Outcome::Passed, summary),
            _ if crash.is_some() && self.is_alone && self.view.filter.is_none() => {
                (Outcome::Doubtful, crash)
            }
            _ => (Outcome::Hidden, None),
        }
    }

    /// The line that shows that no test ran, unless some that did may be out of sight.
    fn emptiness(&self) -> Option<&'a str> {
        let view = &self.view;
        let is_cut = view.lacks_start
            || view.lacks_end
            || !(view.would_show("ok") || view.would_show("result"));
        let may_hide_parts =
            |found: &Findings<'_>| found.runner.summaries == Summaries::PerPart && is_cut;
        // Maven says that its build succeeded whether or not it ran tests.
        let ran_some = |found: &Findings<'_>| {
            found.ran_any() == Some(true)
                && (found.empty.is_none()
                    || found.runner.summaries == Summaries::PerPart
                    || found.tally.passed().is_some())
        };
        if self.topic != Topic::Tests
            || self.findings.iter().any(|found| may_hide_parts(found) || ran_some(found))
        {
            return None;
        }
        let counted_none =
            |found: &Findings<'a>| found.summary.filter(|_| found.ran_any() == Some(false));
        self.first(|found| found.empty)
            .or_else(|| self.first(counted_none))
            .or_else(|| self.output.first_of(&mishaps::TASK_SKIPPED))
    }

    /// Whether the output shows a pass, and would have shown a failure.
    fn shows_a_pass(&self) -> bool {
        match self.topic {
            Topic::Health => self.is_healthy(),
            Topic::Tests => self.findings.iter().any(|found| self.shows_passing_tests(found)),
            _ if self.view.lacks_end || self.view.is_foreign => false,
            _ if self.findings.iter().any(|found| found.summary.is_some()) && self.is_alone => true,
            // Most build tools pass in silence.
            _ => {
                let is_banner = |line: &str| {
                    line.is_empty() || line.starts_with(['$', '>']) || line.contains("] $ ")
                };
                let is_heard = self.exit == Exit::Hidden
                    && self.surely_ended
                    && self.view.would_show("error")
                    && (self.view.filter.is_none() || self.says_error);
                is_heard
                    && (!self.view.lacks_start || !self.is_alone || self.texts().all(is_banner))
                    && !self.texts().any(is_alarming)
            }
        }
    }

    fn shows_passing_tests(&self, found: &Findings<'_>) -> bool {
        let (view, tally) = (&self.view, &found.tally);
        let shows_failures = tally.failed.is_some() || view.would_show("fail");
        // Cargo's last word on a failure is not a summary, so a filter for those drops it.
        let is_cut_twice = view.filter.is_some() && view.lacks_start && tally.failed.is_some();
        found.summary.is_some()
            && found.ran_any() == Some(true)
            && match found.runner.summaries {
                Summaries::Whole => true,
                Summaries::Split => shows_failures && (!view.lacks_end || tally.failed.is_some()),
                Summaries::PerPart | Summaries::Cumulative | Summaries::Plain => {
                    shows_failures && !view.lacks_end && !is_cut_twice
                }
            }
    }

    /// `curl` exits 0 on an error page, so the answer itself must look well.
    fn is_healthy(&self) -> bool {
        let words = || self.texts().flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
        let is_well = |word: &str| {
            ["ok", "200", "healthy", "up", "pong", "ready"]
                .iter()
                .any(|well| word.eq_ignore_ascii_case(well))
        };
        (words().any(is_well) || (self.output.lines.is_empty() && self.exit == Exit::Zero))
            && !self.texts().any(is_alarming)
    }

    /// Output that stops in a row of dots and `F`s.
    fn failing_progress(&self) -> Option<&'a str> {
        let is_progress =
            |marks: &str| marks.contains('F') && marks.chars().all(|mark| ".FEsSx".contains(mark));
        self.last_line().filter(|line| {
            self.topic == Topic::Tests && line.rsplit(' ').next().is_some_and(is_progress)
        })
    }

    /// A test script may run a linter or a compiler as well.
    fn lint_failure(&self) -> Option<&'a str> {
        let lines = &self.output.lines[self.output.lines.len().saturating_sub(3)..];
        let last = Output { lines, ..self.output };
        output::scan(last, |tool| tool.topic != Topic::Tests).iter().find_map(|found| found.failure)
    }

    fn first(&self, line: impl Fn(&Findings<'a>) -> Option<&'a str>) -> Option<&'a str> {
        self.findings.iter().find_map(line)
    }

    fn texts(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.output.lines.iter().map(|line| line.trim())
    }

    fn last_line(&self) -> Option<&'a str> {
        self.texts().rfind(|line| !line.is_empty())
    }
}

/// Whether a line speaks of errors or failures, other than to count none or to name a file.
fn is_alarming(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let words: Vec<&str> = line
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .collect();
    words.iter().enumerate().any(|(index, word)| {
        let is_none = words[index.saturating_sub(1)..words.len().min(index + 2)]
            .iter()
            .any(|word| ["0", "no"].contains(word));
        !is_none && ALARMS.contains(word)
    })
}
