//! A reading says how one check went. It comes from the check's exit status, and from as much of
//! its output as can be seen.

use std::collections::BTreeSet;

use notary_core::shell::Script;

use super::Check;
use super::clues::RunClues;
use super::exit::{self, Exit};
use super::output::{self, Findings, Output};
use super::runners::{self, Trigrams};
use super::view::OutputView;
use crate::record::{Reading, Topic};

/// Of a command's output, only this much of the end is read.
pub(crate) const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// How a command line ended.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ending<'a> {
    /// `None` if it failed with no code, or was killed.
    pub exit_code: Option<i32>,
    pub output: &'a str,
    /// Whether the client cut the output short, and the rest could not be read.
    pub is_cut: bool,
    /// The exit statuses that were watched, each with the index of its command.
    pub statuses: &'a [(usize, i32)],
}

impl Ending<'_> {
    pub(super) fn status_of(self, check: &Check) -> Option<i32> {
        self.statuses.iter().find(|(index, _)| *index == check.index).map(|&(_, status)| status)
    }
}

/// A reading for each check, but none for a script that turned out not to be one.
pub(crate) fn read(script: &Script, checks: &[Check], ending: Ending<'_>) -> Vec<Option<Reading>> {
    let lacks_start = ending.output.len() >= MAX_OUTPUT_BYTES;
    let mut starts = ending.output.len().saturating_sub(MAX_OUTPUT_BYTES)..;
    let end = starts.find_map(|start| ending.output.get(start..)).unwrap_or_default();
    let text = output::without_colours(end);
    let trigrams = Trigrams::of(&text);
    let likely = runners::likely_meanings(&trigrams);
    let all_lines = output::lines(&text);
    let echoes: Vec<String> = script.commands.iter().filter_map(exit::echo_text).collect();
    let own_lines: BTreeSet<&str> =
        echoes.iter().flat_map(|text| text.lines()).map(str::trim).collect();
    let is_echo = |line: &str| own_lines.contains(line.trim());
    let lines: Vec<&str> =
        all_lines.iter().copied().filter(|line| line.is_empty() || !is_echo(line)).collect();
    let named = checks.iter().filter(|check| check.topic.is_some());
    let has_tests = super::main_topic(checks) == Some(Topic::Tests);

    let gather = |check| {
        let check: &Check = check;
        let mut view = OutputView::of(script, check.index, lines.len());
        view.lacks_start |= lacks_start;
        view.lacks_end |= ending.is_cut;
        let output = Output {
            trigrams: &trigrams,
            likely: &likely,
            lines: if view.is_foreign { &[] } else { &lines },
        };
        let exit = exit::of(script, check, ending, &all_lines);
        let (topic, findings) = findings(check, output, exit, has_tests)?;
        Some(RunClues {
            check,
            topic,
            findings,
            output,
            view,
            // A commit can fail after its hook's tests have passed.
            exit: if check.topic.is_none() && exit != Exit::Zero { Exit::Hidden } else { exit },
            is_alone: named.clone().count() <= 1,
            is_watched: ending.status_of(check).is_some(),
        })
    };
    let mut clues: Vec<Option<RunClues<'_>>> = checks.iter().map(gather).collect();
    compare(script, &mut clues);
    clues.iter().map(|clues| clues.as_ref().map(RunClues::reading)).collect()
}

/// Draws what the checks of one line, which share their output, tell about each other.
fn compare(script: &Script, clues: &mut [Option<RunClues<'_>>]) {
    let tests = || clues.iter().flatten().filter(|run| run.topic == Topic::Tests);
    let first_that_ran = tests()
        .filter(|run| run.findings.iter().any(Findings::proves_tests_ran))
        .map(|run| run.check.index)
        .min();
    let has_other_suspect = tests().any(|run| run.exit != Exit::Zero);
    for run in clues.iter_mut().flatten() {
        let is_build = matches!(run.topic, Topic::Compile | Topic::Types | Topic::Lint);
        if is_build
            && run.exit == Exit::Hidden
            && !run.check.hides_status
            && first_that_ran
                .is_some_and(|later| exit::is_precondition(script, run.check.index, later))
        {
            run.exit = Exit::Zero;
        }
        // The failures in the output are then those of the other run.
        if run.topic == Topic::Tests && run.exit == Exit::Zero && has_other_suspect {
            run.findings.retain(|found| found.failure.is_none());
        }
    }
}

/// What a check turned out to be, and what its lines say.
fn findings<'a>(
    check: &Check,
    output: Output<'a>,
    exit: Exit,
    line_has_tests: bool,
) -> Option<(Topic, Vec<Findings<'a>>)> {
    let tests = || output::scan(output, |runner| runner.topic == Topic::Tests);
    let builds = || output::scan(output, |runner| runner.topic != Topic::Tests);
    match (check.runner, check.topic) {
        (Some(named), _) => Some((named.topic, output::scan(output, |it| it.name == named.name))),
        (_, Some(Topic::Tests)) => Some((Topic::Tests, tests())),
        (_, Some(Topic::Health)) => Some((Topic::Health, Vec::new())),
        (_, Some(topic @ (Topic::Lint | Topic::Types))) => Some((topic, builds())),
        (_, topic) => {
            let found = if line_has_tests { Vec::new() } else { tests() };
            if found.iter().any(Findings::proves_tests_ran) {
                Some((Topic::Tests, found))
            } else if check.compiles_first {
                (exit == Exit::Zero).then(|| (Topic::Compile, Vec::new()))
            } else {
                Some((topic?, builds()))
            }
        }
    }
}
