//! A reading says how one check went. It comes from the check's exit status, and from as much of
//! its output as can be seen.

use std::collections::BTreeSet;

use notary_core::shell::{ExitReach, Script};

use super::Check;
use super::clues::RunClues;
use super::exit::{self, Exit};
use super::output::{self, Findings, Output};
use super::runners::Trigrams;
use super::view::OutputView;
use crate::record::{Reading, Topic};

/// Of a command's output, only this much of the end is read.
pub(crate) const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// How a command line ended.
#[derive(Clone, Copy)]
pub(crate) struct Ending<'a> {
    /// `None` if it failed with no code, or was killed.
    pub exit_code: Option<i32>,
    pub output: &'a str,
    /// Whether the client cut the output short, and the rest could not be read.
    pub is_cut: bool,
}

/// A reading for each check, but none for a script that turned out not to be one.
pub(crate) fn read(script: &Script, checks: &[Check], ending: Ending<'_>) -> Vec<Option<Reading>> {
    let lacks_start = ending.output.len() >= MAX_OUTPUT_BYTES;
    let mut starts = ending.output.len().saturating_sub(MAX_OUTPUT_BYTES)..;
    let end = starts.find_map(|start| ending.output.get(start..)).unwrap_or_default();
    let text = output::without_colours(end);
    let trigrams = Trigrams::of(&text);
    let all_lines = output::lines(&text);
    let echoes: Vec<String> = script.commands.iter().filter_map(exit::echo_text).collect();
    let own_lines: BTreeSet<&str> =
        echoes.iter().flat_map(|text| text.lines()).map(str::trim).collect();
    let is_echo = |line: &str| own_lines.contains(line.trim());
    let lines: Vec<&str> =
        all_lines.iter().copied().filter(|line| line.is_empty() || !is_echo(line)).collect();
    let named = checks.iter().filter(|check| check.topic.is_some());
    let has_tests = super::main_topic(checks) == Some(Topic::Tests);

    let read_one = |check: &Check| {
        let mut view = OutputView::of(script, check.index, lines.len());
        view.lacks_start |= lacks_start;
        view.lacks_end |= ending.is_cut;
        let output =
            Output { trigrams: &trigrams, lines: if view.is_foreign { &[] } else { &lines } };
        let (topic, findings) = findings(check, output, has_tests)?;
        let exit = exit::of(script, check, ending.exit_code, &all_lines);
        let command = &script.commands[check.index];
        let evidence = RunClues {
            topic,
            findings,
            output,
            view,
            // A commit can fail after its hook's tests have passed.
            exit: if check.topic.is_none() && exit != Exit::Zero { Exit::Hidden } else { exit },
            is_alone: named.clone().count() <= 1,
            says_error: check.runner.map_or(topic == Topic::Types, |runner| {
                runner.failed.iter().any(|line| line.contains("error"))
            }),
            surely_ended: command.exit_reach != ExitReach::Detached
                && ending.exit_code.is_some_and(|code| code == 0 || !command.follows_success)
                && !command.prefixes.iter().any(|prefix| prefix.ends_with("timeout")),
        };
        Some(evidence.reading(check))
    };
    checks.iter().map(read_one).collect()
}

/// What a check turned out to be, and what its lines say.
fn findings<'a>(
    check: &Check,
    output: Output<'a>,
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
            } else {
                Some((topic?, builds()))
            }
        }
    }
}
