//! This module weighs what is known of one run: its exit status, its output, and how much of that
//! output is in sight.

use notary_core::secrets;

use super::Check;
use super::exit::Exit;
use super::output::{self, Findings, Output};
use super::view::OutputView;
use crate::checks::runners::{Summaries, Tally, mishaps};
use crate::record::{Outcome, Proof, Reading, Topic};

const LINE_CHARS: usize = 160;
const MAX_PARTS: usize = 32;
/// How much of an output counts as its end, which a task runner may add a few lines to.
const LAST_LINES: usize = 5;
#[rustfmt::skip]
const ALARMS: &[&str] = &[
    "error", "errors", "err", "fail", "failed", "failure", "fatal", "cannot", "unable", "undefined",
];

pub(super) struct RunClues<'a> {
    pub check: &'a Check,
    pub topic: Topic,
    pub findings: Vec<Findings<'a>>,
    pub output: Output<'a>,
    pub view: OutputView,
    pub exit: Exit,
    /// Whether no other check shares the output.
    pub is_alone: bool,
    /// Whether the status was watched, so that Claude has not seen it.
    pub is_watched: bool,
}

impl<'a> RunClues<'a> {
    pub fn reading(&self) -> Reading {
        let (outcome, line) = match self.tasks_succeeded() {
            _ if self.exit == Exit::Zero => self.after_success(),
            Some(line) => {
                let (outcome, summary) = self.after_success();
                (outcome, summary.or(Some(line)))
            }
            None => self.without_success(),
        };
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
            proof: match (outcome, self.exit) {
                (Outcome::Hidden, _) => Proof::None,
                (Outcome::Passed, Exit::Zero) | (_, Exit::Own(_)) => Proof::ExitCode,
                _ => Proof::Summary,
            },
            runner: self
                .check
                .runner
                .or(telling.map(|found| found.runner))
                .map(|runner| runner.name.to_owned()),
            passed: total(|found| found.tally.passed()),
            failed: total(|found| found.tally.failed),
            skipped: total(|found| found.tally.skipped),
            expected_failures: total(|found| found.tally.expected_failures),
            deselected: total(|found| found.tally.deselected),
            names: self.output.names(&self.findings),
            parts: Some(parts).filter(|parts| parts.len() > 1).unwrap_or_default(),
            counts_are_partial: has_parts && !self.view.is_whole(),
            failed_after_tests: outcome == Outcome::Hidden && self.failed_after_tests(),
            line: self.key_line(line),
        }
    }

    /// A line that does not itself report a failure is given with the status that does.
    fn key_line(&self, line: Option<&str>) -> Option<String> {
        let is_telling = line.is_some() && line == self.failure().or(self.trouble());
        let line = line
            .map(|line| secrets::masked_excerpt(line.trim_matches(['=', ' ', '⎯']), LINE_CHARS));
        match (self.exit, line) {
            (Exit::Own(code), Some(line)) if self.is_watched && !is_telling => {
                Some(format!("exit code {code}, after: {line}"))
            }
            (Exit::Own(code), None) if self.is_watched => Some(format!("exit code {code}")),
            (_, line) => line,
        }
    }

    /// How it went, given that it exited 0.
    fn after_success(&self) -> (Outcome, Option<&'a str>) {
        let summary = self.summary();
        let complaint = self.failure().or(self.trouble());
        if let Some(found) = self.findings.iter().find(|found| found.tally.has_failures()) {
            return (Outcome::Failed, found.failure);
        }
        // A script may swallow its runner's status; a test may print what looks like a failure.
        if self.topic == Topic::Tests && complaint.is_some() && summary.is_none() {
            return (Outcome::Doubtful, complaint);
        }
        if let Some(line) = self.emptiness() {
            return (Outcome::Empty, Some(line));
        }
        if summary.is_none()
            && let Some(line) = self.output.first_of(&mishaps::NOTHING_PICKED)
        {
            return (Outcome::Misfired, Some(line));
        }
        if self.view.is_whole()
            && self.check.runner.is_some_and(|it| self.output.is_only_preamble_of(it))
        {
            return (Outcome::Empty, None);
        }
        // A filter that matches nothing exits 0, and only the part that is out of sight would tell.
        let may_have_run_none = !self.check.suite.filters.is_empty()
            && self.topic == Topic::Tests
            && !self.view.is_whole()
            && !self.findings.iter().any(|found| found.ran_any() == Some(true))
            && self
                .check
                .runner
                .map_or(!self.findings.is_empty(), |runner| runner.exit_codes.is_empty());
        if may_have_run_none || (self.topic == Topic::Health && !self.is_healthy()) {
            return (Outcome::Hidden, None);
        }
        (Outcome::Passed, summary)
    }

    /// How it went, given that it failed or that its status is not known.
    fn without_success(&self) -> (Outcome, Option<&'a str>) {
        if let Some(line) = self.misfire() {
            return (Outcome::Misfired, Some(line));
        }
        if let Some(line) = self.failure() {
            return (Outcome::Failed, Some(line));
        }
        if let Some(line) = self.emptiness() {
            return (Outcome::Empty, Some(line));
        }
        if let Some(line) = self.trouble() {
            return (Outcome::Failed, Some(line));
        }
        let killed = self.output.first_of(&mishaps::KILLED);
        match (self.exit, killed.or(self.first(|found| found.incomplete))) {
            (Exit::Own(126 | 127), _) => (Outcome::Misfired, self.last_line()),
            (_, Some(line)) => (Outcome::Doubtful, Some(line)),
            (Exit::Own(code), None) => self.by_status(code),
            (_, None) => self.by_output(),
        }
    }

    /// What a status other than 0 means, where no runner has reported a failure.
    fn by_status(&self, code: i32) -> (Outcome, Option<&'a str>) {
        let mut meanings = self.check.runner.iter().flat_map(|runner| runner.exit_codes);
        if let Some(&(_, outcome)) = meanings.find(|(meant, _)| *meant == code) {
            return (outcome, self.last_line());
        }
        let tests_passed = self.topic == Topic::Tests && self.summary().is_some();
        if !self.view.lacks_start && self.failed_after_tests() {
            return (Outcome::Hidden, None);
        }
        let was_killed = [124, 130, 137, 143].contains(&code);
        let is_unheard = self.view.lacks_end && self.output.lines.is_empty();
        if tests_passed || was_killed || is_unheard || self.topic == Topic::Health {
            return (Outcome::Doubtful, self.last_line());
        }
        let cause = self.crash().or_else(|| self.output.first_of(&mishaps::TASK_FAILED));
        (Outcome::Failed, cause.or(self.last_line()))
    }

    /// What the output shows with no status, where no runner has reported a failure.
    fn by_output(&self) -> (Outcome, Option<&'a str>) {
        let is_tests = self.topic == Topic::Tests;
        if self.is_alone && self.failed_after_tests() {
            return (Outcome::Hidden, None);
        }
        if self.is_alone
            && let Some(line) = self.output.first_of(&mishaps::TASK_FAILED)
        {
            let is_sure = !is_tests || self.summary().is_none();
            return (if is_sure { Outcome::Failed } else { Outcome::Doubtful }, Some(line));
        }
        let crash = self.crash().filter(|_| self.is_alone && self.view.filter.is_none());
        // A test that passes may log a crash, but a build that goes well does not.
        if self.shows_a_pass() && (is_tests || crash.is_none()) {
            (Outcome::Passed, self.summary())
        } else if crash.is_some() {
            (Outcome::Doubtful, crash)
        } else {
            (Outcome::Hidden, None)
        }
    }

    fn summary(&self) -> Option<&'a str> {
        self.first(|found| found.summary.map(|summary| found.count_of_passes.unwrap_or(summary)))
    }

    fn failure(&self) -> Option<&'a str> {
        let denied = || self.first(|found| found.warning.filter(|_| self.check.denies_warnings));
        self.first(|found| found.failure).or_else(denied)
    }

    fn trouble(&self) -> Option<&'a str> {
        // Beside one runner's summary, a line in another's style is most likely a log.
        let has_summary = self.summary().is_some();
        self.first(|found| found.trouble.filter(|_| !has_summary || found.summary.is_some()))
            .or_else(|| self.failing_progress())
    }

    fn crash(&self) -> Option<&'a str> {
        self.output.first_of(&mishaps::CRASHED)
    }

    /// A test may print the words of a wrong command, but that ends before much else is said.
    fn misfire(&self) -> Option<&'a str> {
        let has_counted = self
            .findings
            .iter()
            .any(|found| found.tally.passed() > Some(0) || found.tally.has_failures());
        if has_counted
            || self.summary().is_some()
            || (self.failure().is_some() && self.output.lines.len() > 12)
        {
            return None;
        }
        self.output
            .first_of(&mishaps::MISFIRED)
            .or_else(|| self.output.first_of(&mishaps::NOTHING_PICKED))
    }

    /// The line in which a task runner says that all went well, which is as good as its status.
    fn tasks_succeeded(&self) -> Option<&'a str> {
        if self.exit != Exit::Hidden || !self.is_alone || self.view.lacks_end {
            return None;
        }
        let line = self.output.first_of(&mishaps::TASKS_ENDED)?;
        let is_clean = !line.starts_with("Tasks:") || Tally::of_line(line).is_all_passed();
        (is_clean && self.output.first_of(&mishaps::TASK_FAILED).is_none()).then_some(line)
    }

    /// The line that shows that no test ran, unless some that did may be out of sight.
    fn emptiness(&self) -> Option<&'a str> {
        let view = &self.view;
        let is_cut = view.lacks_start
            || view.lacks_end
            || !(view.would_show("ok") || view.would_show("result"));
        let may_hide_parts = |found: &Findings<'_>| match found.runner.summaries {
            Summaries::PerPart | Summaries::LastPart => is_cut,
            Summaries::Split => view.filter.is_some() && found.tally.passed().is_none(),
            _ => false,
        };
        // Maven says that its build succeeded whether or not it ran tests.
        let ran_some = |found: &Findings<'_>| {
            found.ran_any() == Some(true)
                && (found.empty.is_none()
                    || found.lists_a_pass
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
            _ if self.check.hides_earlier_parts && self.view.lacks_start => false,
            Topic::Tests => self.findings.iter().any(|found| self.shows_passing_tests(found)),
            // Most build tools pass in silence, but so does one whose complaint went elsewhere.
            _ => {
                self.summary().is_some()
                    && !self.view.lacks_end
                    && (self.is_alone || self.check.runner.is_some())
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
                Summaries::LastPart => {
                    view.is_whole()
                        || self.findings.iter().filter(|it| it.summary.is_some()).count() > 1
                }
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

    /// A test script may go on to run a linter, a compiler or a format check.
    fn failed_after_tests(&self) -> bool {
        if self.topic != Topic::Tests || self.check.runner.is_some() || self.summary().is_none() {
            return false;
        }
        let lines = &self.output.lines[self.output.lines.len().saturating_sub(LAST_LINES)..];
        let end = Output { lines, ..self.output };
        let tools = output::scan(end, |tool| tool.topic != Topic::Tests);
        tools.iter().any(|found| found.failure.is_some())
            || end.first_of(&mishaps::FORMAT_FAILED).is_some()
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
