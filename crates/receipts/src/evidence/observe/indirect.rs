//! This module reads checks whose output does not come with a shell's call of them: one that an MCP
//! tool runs, and one whose log Claude shows with a later command.

use std::path::{Path, PathBuf};

use notary_core::event::{Call, Dialect, Outcome, Status};
use notary_core::shell::{self, Script};

use super::EventObserver;
use super::line::{self, ShellLine};
use crate::checks::{self, Ending};
use crate::evidence::ledger::LoggedRun;
use crate::record::{self, Reading, Record, Run};

/// A tool's success says nothing of its command's exit code, so only the output counts.
pub(super) fn through_mcp(
    observer: &EventObserver<'_>,
    call: &Call,
    outcome: &Outcome,
    cwd: PathBuf,
) -> Vec<Record> {
    let Some(command) = &call.mcp_command else { return Vec::new() };
    let line = ShellLine::read(observer, command, Dialect::Bash, cwd);
    if line.checks.is_empty() {
        return Vec::new();
    }
    let outcome = Outcome { status: Status::Failed { exit_code: None }, ..outcome.clone() };
    let mut records = line.end(&call.id, &outcome);
    for record in &mut records {
        if let Record::Called(call) = record {
            // The command may have been meant for another machine, so an audit must not run it here.
            call.runs.iter_mut().for_each(|run| run.rerun = None);
        }
    }
    records
}

/// What a line that only shows an earlier run's log adds to what is known of that run.
pub(super) fn shown_log(
    observer: &EventObserver<'_>,
    script: &Script,
    outcome: &Outcome,
) -> Vec<Record> {
    let runs = &observer.ledger.runs;
    let writer_of = |path: &Path| runs.iter().rfind(|logged| has_output_in(observer, logged, path));
    let Some((path, word)) = checks::shown_log(script, |path| writer_of(path).is_some()) else {
        return Vec::new();
    };
    let Some(logged) = writer_of(&path) else { return Vec::new() };
    // A run with no reading may still be writing.
    let is_cut = logged.run.reading.is_none()
        || outcome.output_file.is_some()
        || line::is_marked_as_cut(&outcome.output);
    let check = shell::parse(&logged.run.command, Dialect::Bash, Path::new(""), None);
    let ending = Ending { output: &outcome.output, is_cut, ..Ending::default() };
    let Some(new) = checks::read_log(check, script, word, ending, &observer.settings.own_commands)
    else {
        return Vec::new();
    };
    let siblings: Vec<&LoggedRun> = runs.iter().filter(|other| other.call == logged.call).collect();
    let is_waiting_with_others = logged.run.reading.is_none() && siblings.len() > 1;
    let Some(reading) =
        improved(logged.run.reading.as_ref(), new).filter(|_| !is_waiting_with_others)
    else {
        return Vec::new();
    };
    let updated = |&other: &&LoggedRun| {
        let reading = if std::ptr::eq(other, logged) {
            Some(reading.clone())
        } else {
            other.run.reading.clone()
        };
        Run { reading, ..other.run.clone() }
    };
    let runs: Vec<Run> = siblings.iter().map(updated).collect();
    let test_run = line::test_run(&logged.call, runs.iter());
    let readings = runs.into_iter().map(|run| run.reading).collect();
    [Record::Ended { call: logged.call.clone(), exit_code: None, readings }]
        .into_iter()
        .chain(test_run)
        .collect()
}

/// Whether a file is a run's own log, or the one that the client keeps of a background command.
fn has_output_in(observer: &EventObserver<'_>, logged: &LoggedRun, path: &Path) -> bool {
    let is_of_task = || {
        observer.ledger.background.iter().any(|(call, background)| {
            *call == logged.call
                && background
                    .task
                    .as_ref()
                    .is_some_and(|task| path.file_stem().is_some_and(|stem| stem == task.as_str()))
        })
    };
    logged.run.log.as_deref() == Some(path) || is_of_task()
}

/// The new reading if it settles a run that was open, or gives the counts of one that had none.
fn improved(old: Option<&Reading>, new: Reading) -> Option<Reading> {
    use record::Outcome::{Empty, Failed, Hidden, Passed};
    match (old, new.outcome) {
        (None, Passed | Failed) => Some(new),
        (Some(old), Passed | Failed | Empty) if old.outcome == Hidden => Some(new),
        // Exit 0 with no test run is no pass.
        (Some(old), Empty) if old.outcome == Passed && old.passed.is_none() => Some(new),
        (Some(old), outcome)
            if outcome == old.outcome && old.passed.is_none() && new.passed.is_some() =>
        {
            Some(Reading { proof: old.proof, ..new })
        }
        _ => None,
    }
}
