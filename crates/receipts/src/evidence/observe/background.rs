//! This module reads the end of a command that went into the background. Such a command counts as
//! of when it started.

use notary_core::event::TaskEnd;
use notary_core::event::ids::CallId;

use super::EventObserver;
use super::line::{self, ShellLine};
use crate::evidence::disk;
use crate::record::{Background, Record, Run};

pub(super) fn notified(observer: &EventObserver<'_>, end: &TaskEnd) -> Vec<Record> {
    let mut pending = observer.ledger.background.iter();
    let Some((call, background)) = pending.find(|(call, background)| {
        end.call.as_ref() == Some(call) || background.task.as_ref() == Some(&end.task)
    }) else {
        return Vec::new();
    };
    let file = end.output_file.as_ref().or(background.output_file.as_ref());
    let output = end.output.clone().or_else(|| disk::saved_output(file?));
    ended(observer, call, background, end.exit_code, output.as_deref())
}

/// Claude can read a command's output, and answer, before the client announces its end.
pub(super) fn ended_unannounced(observer: &EventObserver<'_>) -> Vec<Record> {
    let each = |(call, background): &(CallId, Background)| {
        let output = disk::saved_output(background.output_file.as_ref()?)?;
        let exit_code = without_footer(&output).1?;
        Some(ended(observer, call, background, Some(exit_code), Some(&output)))
    };
    observer.ledger.background.iter().filter_map(each).flatten().collect()
}

fn ended(
    observer: &EventObserver<'_>,
    call: &CallId,
    background: &Background,
    exit_code: Option<i32>,
    output: Option<&str>,
) -> Vec<Record> {
    let line =
        ShellLine::read(observer, &background.line, background.dialect, background.cwd.clone());
    let readings =
        line.readings(call, exit_code, output.map(|output| without_footer(output).0), None);
    let started = observer.ledger.runs.iter().filter(|logged| logged.call == *call);
    let runs: Vec<Run> = started
        .zip(&readings)
        .map(|(logged, reading)| Run { reading: reading.clone(), ..logged.run.clone() })
        .collect();
    let test_run = line::test_run(call, runs.iter());
    [Record::Ended { call: call.clone(), exit_code, readings }]
        .into_iter()
        .chain(test_run)
        .collect()
}

/// The client ends the file with `[exited with code N]`.
fn without_footer(output: &str) -> (&str, Option<i32>) {
    let footer =
        output.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once("[exited with code "));
    footer.map_or((output, None), |(body, code)| (body, code.parse().ok()))
}
