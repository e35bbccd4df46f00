//! This module works out what a command line did: its writes and its checks, in order.

use std::path::{Path, PathBuf};

use notary_core::event::ids::CallId;
use notary_core::event::{Dialect, Outcome, Status};
use notary_core::shell::{self, Effect, EffectKind, Gap, Script, WordKind};
use notary_core::store::shared::receipts::TestRun;
use notary_core::text;
use notary_core::workspace::role;

use super::EventObserver;
use super::writes::{self, MAX_TARGETS, Write};
use crate::checks::{self, Check, Ending};
use crate::evidence::disk;
use crate::record::{
    self, Background, Call, CodeState, Command, CommandGap, FileDigest, FileEdit, GIT_HOOK,
    Reading, Record, Rerun, Role, Run, Start, Topic,
};

/// How much of a command is kept for the receipt.
const COMMAND_CHARS: usize = 200;

pub(super) struct ShellLine<'a> {
    observer: &'a EventObserver<'a>,
    text: &'a str,
    dialect: Dialect,
    cwd: PathBuf,
    script: Script,
    /// One for each command.
    effects: Vec<Effect>,
    checks: Vec<Check>,
}

/// What the line's writes add up to.
#[derive(Default)]
struct Written {
    step: CodeState,
    files: Vec<FileEdit>,
    /// Which of its commands wrote code.
    writers: Vec<usize>,
}

impl<'a> ShellLine<'a> {
    pub fn read(
        observer: &'a EventObserver<'a>,
        text: &'a str,
        dialect: Dialect,
        cwd: PathBuf,
    ) -> Self {
        let script = shell::parse(text, dialect, &cwd, observer.disk.home.as_deref());
        let checks = checks::find(&script, &observer.settings.own_commands);
        let effects = script.effects().collect();
        Self { observer, text, dialect, cwd, script, effects, checks }
    }

    pub fn start(&self, call: &CallId) -> Option<Record> {
        let writes = (0..self.script.commands.len()).flat_map(|index| self.writes(index));
        let print =
            |write: Write| Some((write.path.clone(), self.observer.disk.digest(&write.path)?));
        let targets: Vec<_> =
            writes.filter(|write| !write.is_glob).take(MAX_TARGETS).filter_map(print).collect();
        let is_needed = !self.checks.is_empty()
            || self.effects.iter().flat_map(|it| &it.targets).any(shell::Target::is_plain);
        is_needed.then(|| {
            Record::Starting(Start {
                call: call.clone(),
                cwd: self.cwd.clone(),
                code: self.observer.ledger.code,
                targets,
            })
        })
    }

    pub fn end(&self, id: &CallId, outcome: &Outcome) -> Vec<Record> {
        let ledger = self.observer.ledger;
        let is_background = outcome.status == Status::Background;
        // A background command may not have written yet, so its targets are not compared.
        let start = ledger.start_of(id);
        let written = self.written(id, start.filter(|_| !is_background));
        let before = start.map_or(ledger.code, |start| start.code);
        let exit_code = match outcome.status {
            Status::Succeeded => Some(0),
            Status::Failed { exit_code } => exit_code,
            _ => None,
        };
        let readings = match outcome.status {
            Status::Succeeded | Status::Failed { .. } => {
                self.readings(exit_code, Some(&outcome.output), outcome.output_file.as_deref())
            }
            _ => vec![None; self.checks.len()],
        };
        let code_at = |index| match written.writers[..] {
            [first, ..] if index < first => before,
            [.., last] if index < last => {
                before + CodeState::unknown_step(&format!("{id} {index}"))
            }
            _ => before + written.step,
        };
        let runs = self
            .checks
            .iter()
            .zip(readings)
            .filter(|(_, reading)| reading.is_some() || is_background);
        let runs: Vec<Run> =
            runs.map(|(check, reading)| self.run(check, code_at(check.index), reading)).collect();
        let test_run = test_run(id, runs.iter().filter(|run| run.code.is(before + written.step)));
        let call = Call {
            id: id.clone(),
            step: written.step,
            role: self.role(&written),
            files: written.files,
            command: Some(Command { text: text::excerpt(self.text, COMMAND_CHARS), exit_code }),
            background: (is_background && !runs.is_empty()).then(|| Background {
                task: outcome.task.clone(),
                line: self.text.to_owned(),
                dialect: self.dialect,
                cwd: self.cwd.clone(),
                output_file: outcome.output_file.clone(),
            }),
            runs,
        };
        let gap = self.script.gap.filter(|&gap| gap != Gap::Computed);
        let unread = gap.map(|gap| Record::Unread { why: CommandGap::Shell(gap) });
        [Record::Called(call)].into_iter().chain(test_run).chain(unread).collect()
    }

    /// `saved` has all of the output, if the client cut it.
    pub fn readings(
        &self,
        exit_code: Option<i32>,
        shown: Option<&str>,
        saved: Option<&Path>,
    ) -> Vec<Option<Reading>> {
        if self.checks.is_empty() {
            return Vec::new();
        }
        let whole = saved.and_then(disk::saved_output);
        let is_marked_as_cut = |text: &str| {
            text.contains(" characters truncated]") || text.starts_with("<persisted-output>")
        };
        let is_cut = whole.is_none() && (saved.is_some() || shown.is_none_or(is_marked_as_cut));
        checks::read(
            &self.script,
            &self.checks,
            Ending { exit_code, output: whole.as_deref().or(shown).unwrap_or_default(), is_cut },
        )
    }

    /// A check's own redirect is a by-product.
    fn writes(&self, index: usize) -> Vec<Write> {
        let feeders = self.script.commands[..=index]
            .iter()
            .rev()
            .take_while(|command| command.reads_pipe)
            .count();
        let is_check =
            self.checks.iter().any(|check| check.topic.is_some() && check.index + feeders == index);
        if is_check { Vec::new() } else { writes::plain(&self.effects[index], self.observer.disk) }
    }

    fn written(&self, id: &CallId, start: Option<&Start>) -> Written {
        let EventObserver { ledger, disk, .. } = self.observer;
        let mut written = Written::default();
        for (index, command) in self.script.commands.iter().enumerate() {
            if let Some(step) = writes::unnamed(command, &self.effects[index], self.text, || {
                format!("{id} {index}")
            }) && self.effects[index].dir.as_deref().is_none_or(|dir| disk.reaches_project(dir))
            {
                written.step = written.step + step;
                written.writers.push(index);
            }
            for Write { path, removes, .. } in self.writes(index) {
                let is_code = disk.is_code(&path);
                written.writers.extend(is_code.then_some(index));
                if written.files.iter().any(|file| file.path == path) {
                    continue;
                }
                let seen = start
                    .and_then(|start| start.targets.iter().find(|(target, _)| *target == path));
                let (before, after) = match seen {
                    Some(&(_, before)) => (Some(before), disk.digest(&path)),
                    None => {
                        (ledger.last_digest(&path), removes.then(|| FileDigest::of(&path, None)))
                    }
                };
                let step = before.zip(after).map_or_else(
                    // A folder, or a file with no extension, is as likely to be a product of the build.
                    || {
                        CodeState::unknown_step(&format!("{id} {path}"))
                            .minor_if(role::extension(&path.to_text()).is_empty())
                    },
                    |(before, after)| CodeState::step(before, after),
                );
                if !step.is(CodeState::default()) && written.files.len() < shell::MAX_COMMANDS {
                    written.step = written.step + if is_code { step } else { CodeState::default() };
                    written.files.push(FileEdit { path, lines: None, after });
                }
            }
        }
        written
    }

    fn role(&self, written: &Written) -> Role {
        let commands = &self.script.commands;
        let is_check =
            |index| self.checks.iter().any(|check| check.index == index && check.topic.is_some());
        let mut active = (0..commands.len()).filter(|&index| {
            is_check(index)
                || written.writers.contains(&index)
                || !writes::is_harmless(&commands[index], &self.effects[index])
        });
        match active.clone().next_back() {
            Some(_) if active.clone().all(is_check) => Role::Checks,
            Some(last) if is_check(last) => Role::EndsInCheck,
            Some(_)
                if active.all(|index| {
                    is_check(index) || self.effects[index].kind == EffectKind::Formats
                }) =>
            {
                Role::Tidies
            }
            _ => Role::Edits,
        }
    }

    fn run(&self, check: &Check, code: CodeState, reading: Option<Reading>) -> Run {
        let (command, disk) = (&self.script.commands[check.index], self.observer.disk);
        let pushes = || command.words.iter().any(|word| word.text == "push");
        Run {
            command: match check.suite.name.as_str() {
                GIT_HOOK if pushes() => "the hook of git push".to_owned(),
                GIT_HOOK => "the hook of git commit".to_owned(),
                _ => text::excerpt(&as_typed(command), COMMAND_CHARS),
            },
            suite: check.suite.clone(),
            code,
            reading,
            topic: check.topic,
            is_elsewhere: command.dir.as_deref().is_some_and(|dir| !disk.reaches_project(dir)),
            // A replay is never audited.
            rerun: (disk.is_live && can_run_alone(check, command)).then(|| self.rerun(command)),
        }
    }

    fn rerun(&self, command: &shell::Command) -> Rerun {
        let words = &command.words;
        let variables = command.assignments.iter();
        Rerun {
            words: words.iter().map(|word| word.text.clone()).collect(),
            globs: (0..words.len()).filter(|&at| words[at].kind == WordKind::Glob).collect(),
            variables: variables.map(|(name, value)| (name.clone(), value.text.clone())).collect(),
            dialect: self.dialect,
        }
    }
}

/// With quotes only where a reader needs them.
fn as_typed(command: &shell::Command) -> String {
    let words = command.words.iter().map(|word| {
        let needs_quotes = word.text.contains([' ', '|', ';', '&']);
        let quoted = needs_quotes.then(|| shlex::try_quote(&word.text).ok()).flatten();
        quoted.unwrap_or(word.text.as_str().into())
    });
    words.collect::<Vec<_>>().join(" ")
}

fn can_run_alone(check: &Check, command: &shell::Command) -> bool {
    let mut words = command.words.iter().chain(command.assignments.iter().map(|(_, value)| value));
    let is_known = command.dir.is_some() && words.all(|word| word.kind != WordKind::Dynamic);
    // A script that is not named as a check, a git hook or a shell line does other things too.
    let is_only_a_check = check.topic.is_some() && !check.has_inner_line;
    let is_privileged = command.prefixes.iter().any(|name| ["sudo", "doas"].contains(&&**name));
    is_known && is_only_a_check && !is_privileged
}

/// What Changes is told of a call's runs of tests: failed if any did, passed if all did.
pub(super) fn test_run<'a>(call: &CallId, runs: impl Iterator<Item = &'a Run>) -> Option<Record> {
    let tests: Vec<&Run> =
        runs.filter(|run| run.topic() == Some(Topic::Tests) && !run.is_elsewhere).collect();
    let passed = tests.iter().all(|run| run.outcome() == Some(record::Outcome::Passed));
    let failed = tests.iter().any(|run| run.outcome() == Some(record::Outcome::Failed));
    let is_partial = tests.iter().all(|run| !run.suite.selection.is_empty());
    (!tests.is_empty() && (passed || failed))
        .then(|| Record::TestRun(TestRun { call: call.clone(), passed, is_partial }))
}
