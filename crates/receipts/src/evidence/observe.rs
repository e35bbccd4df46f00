//! This module turns an event into the records that it calls for. It leaves claims to `verdict`.

mod background;
pub(crate) mod changes;
mod edit;
mod indirect;
mod line;
mod push;
mod writes;

pub(crate) use edit::count_lines;
use line::ShellLine;
use notary_core::client::tools;
use notary_core::event::{Action, Dialect, Event, EventKind, Status};

use crate::evidence::disk::ProjectDisk;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Record, Run, Start};
use crate::settings::Settings;
use crate::watch::ExitWatcher;

pub(crate) struct EventObserver<'a> {
    pub ledger: &'a EvidenceLedger,
    pub settings: &'a Settings,
    pub disk: &'a ProjectDisk,
    /// `None` in a replay.
    pub watcher: Option<&'a ExitWatcher>,
}

impl EventObserver<'_> {
    pub fn records(&self, event: &Event) -> Vec<Record> {
        let cwd = || self.disk.spelled(&event.cwd);
        match &event.kind {
            EventKind::CallStart(call) => match &call.action {
                Action::Shell { command, dialect } if self.disk.is_live => {
                    let line = ShellLine::read(self, command, *dialect, cwd());
                    line.watch(&call.id);
                    Vec::from_iter(line.start(&call.id))
                }
                // A replay has no files to look at, so it need not read the line twice.
                Action::Shell { .. } => vec![Record::Starting(Start::new(&call.id, cwd()))],
                _ => Vec::new(),
            },
            EventKind::CallEnd { call, outcome } => match (&call.action, outcome.status) {
                (_, Status::NeverRan) => Vec::new(),
                (Action::Edit { path, edit }, Status::Succeeded) => {
                    let path = self.disk.locate(&cwd().join(self.disk.spelled(path)));
                    vec![Record::Called(edit::call(self.disk, &call.id, path, edit, outcome))]
                }
                (Action::Shell { command, dialect }, _) => {
                    let cwd =
                        self.ledger.start_of(&call.id).map_or_else(cwd, |start| start.cwd.clone());
                    let line = ShellLine::read(self, command, *dialect, cwd);
                    let mut records = indirect::shown_log(self, &line.script, outcome);
                    records.extend(line.end(&call.id, outcome));
                    records.extend(push::record(command, &line.script, outcome));
                    records
                }
                // Some clients run an earlier command again by an alias, and do not give its words.
                (Action::Unknown, _) if tools::runs_command(&call.tool_name) => {
                    vec![Record::Unseen]
                }
                _ => indirect::through_mcp(self, call, outcome, cwd()),
            },
            EventKind::Interrupt { call_was_declined: false } if self.disk.is_live => {
                Vec::from_iter(
                    self.ledger
                        .last_start()
                        .map(|start| writes::so_far(start, self.ledger, self.disk)),
                )
            }
            EventKind::TasksEnded(ends) => {
                ends.iter().flat_map(|end| background::notified(self, end)).collect()
            }
            EventKind::Answer { .. } if self.disk.is_live => background::ended_unannounced(self),
            _ => Vec::new(),
        }
    }

    /// The checks that a line would run in the project's folder.
    pub fn planned_runs(&self, line: &str, dialect: Dialect) -> Vec<Run> {
        ShellLine::read(self, line, dialect, self.disk.project.root().to_owned()).planned_runs()
    }
}
