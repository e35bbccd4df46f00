//! This module works out what a command line did: its writes and its checks, in order.

use std::path::{Path, PathBuf};

use notary_core::event::ids::CallId;
use notary_core::event::{Dialect, Outcome, Status};
use notary_core::shell::{self, Effect, EffectKind, ParseGap, Script, WordKind};
use notary_core::store::shared::receipts::TestRun;
use notary_core::workspace::{ProjectPath, role};
use notary_core::{secrets, text};

use super::EventObserver;
use super::writes::{self, LineWrites, MAX_TARGETS, Write};
use crate::checks::{self, Check, Ending};
use crate::evidence::{code, disk};
use crate::record::{
    self, Background, Call, CodeEdit, Command, CommandGap, GIT_HOOK, Precision, Reading, Record,
    Rerun, Role, Run, Start, Topic,
};

/// How much of a command is kept for the receipt.
const COMMAND_CHARS: usize = 200;

pub(super) struct ShellLine<'a> {
    observer: &'a EventObserver<'a>,
    text: &'a str,
    dialect: Dialect,
    cwd: PathBuf,
    pub script: Script,
    /// One for each command.
    effects: Vec<Effect>,
    pub checks: Vec<Check>,
}

impl<'a> ShellLine<'a> {
    pub fn read(
        observer: &'a EventObserver<'a>,
        text: &'a str,
        dialect: Dialect,
        cwd: PathBuf,
    ) -> Self {
        let script = shell::parse(text, dialect, &cwd, observer.disk.home.as_deref());
        let mut checks = checks::find(&script, &observer.settings.own_commands);
        for check in &mut checks {
            let command = &script.commands[check.index];
            check.script_line = check
                .own_script(command)
                .filter(|_| observer.disk.is_live)
                .and_then(|(folder, name)| {
                    code::script_of(
                        &observer.disk.text(&observer.disk.locate(&folder.join("package.json")))?,
                        name,
                    )
                });
        }
        let effects = script.effects().collect();
        Self { observer, text, dialect, cwd, script, effects, checks }
    }

    pub fn start(&self, call: &CallId) -> Option<Record> {
        let writes = (0..self.script.commands.len()).flat_map(|index| self.writes(index));
        let digest =
            |write: Write| Some((write.path.clone(), self.observer.disk.digest(&write.path)?));
        let targets: Vec<_> =
            writes.filter(|write| !write.is_glob).take(MAX_TARGETS).filter_map(digest).collect();
        // After a `cd`, only the start tells which log the line has shown.
        let may_show_log = self.script.commands.iter().any(|command| command.program() == "cd")
            && self.observer.ledger.runs.iter().any(|logged| logged.run.log.is_some());
        let is_needed = may_show_log
            || !self.checks.is_empty()
            || self.effects.iter().any(|it| !it.targets.is_empty());
        let is_work_committed = self.effects.iter().any(|it| it.kind == EffectKind::Stashes)
            && writes::is_work_committed(self.observer.ledger, self.observer.disk);
        let (call, cwd) = (call.clone(), self.cwd.clone());
        is_needed.then_some(Record::Starting(Start { call, cwd, targets, is_work_committed }))
    }

    pub fn end(&self, id: &CallId, outcome: &Outcome) -> Vec<Record> {
        let is_background = outcome.status == Status::Background;
        // A background command may not have written yet, so its targets are not compared.
        let written =
            self.written(id, self.observer.ledger.start_of(id).filter(|_| !is_background));
        let exit_code = match outcome.status {
            Status::Succeeded => Some(0),
            Status::Failed { exit_code } => exit_code,
            _ => None,
        };
        let readings = match outcome.status {
            Status::Succeeded | Status::Failed { .. } => {
                self.readings(id, exit_code, Some(&outcome.output), outcome.output_file.as_deref())
            }
            Status::Unreported => self.readings(id, None, None, None),
            _ => vec![None; self.checks.len()],
        };
        let checks = self.checks.iter().zip(readings);
        let checks = checks.filter(|(_, reading)| reading.is_some() || is_background);
        let (indices, runs): (Vec<usize>, Vec<Run>) =
            checks.map(|(check, reading)| (check.index, self.run(check, reading))).unzip();
        let last_writer = written.writers.iter().copied().max();
        let on_final_code = runs.iter().zip(&indices).filter(|&(_, &at)| Some(at) >= last_writer);
        let test_run = test_run(id, on_final_code.map(|(run, _)| run));
        let active = self.active_commands(&written);
        let others = || active.iter().copied().filter(|&index| !self.is_check(index));
        // A replay keeps no log, and needs a line's text only to read it again.
        let is_logged = self.observer.disk.is_live;
        let loggable = if is_logged { shell::loggable(self.text) } else { self.text.to_owned() };
        let call = Call {
            edits: placed_edits(id, &written, &indices, &runs),
            role: self.role(&active),
            runs_before_writes: others()
                .next_back()
                .map_or(Some(0), |at| runs_before(&indices, at)),
            runs_unknown_program: others().any(|at| may_check(self.effects[at].kind)),
            files: written.files,
            command: Some(Command { text: text::excerpt(&loggable, COMMAND_CHARS), exit_code }),
            background: (is_background && !runs.is_empty()).then(|| Background {
                task: outcome.task.clone(),
                line: loggable,
                dialect: self.dialect,
                cwd: self.cwd.clone(),
                output_file: outcome.output_file.clone(),
            }),
            runs,
            ..Call::new(id)
        };
        let gap = self.script.gap.filter(|&gap| gap != ParseGap::Computed);
        let unread = gap.map(|gap| Record::Unread { why: CommandGap::Shell(gap) });
        [Record::Called(call)].into_iter().chain(test_run).chain(unread).collect()
    }

    pub fn watch(&self, call: &CallId) {
        if let Some(watcher) = self.observer.watcher
            && self.dialect == Dialect::Bash
        {
            watcher.watch(call, self.text, &self.cwd, &self.script, &self.checks);
        }
    }

    /// `saved` has all of the output, if the client cut it.
    pub fn readings(
        &self,
        call: &CallId,
        exit_code: Option<i32>,
        shown: Option<&str>,
        saved: Option<&Path>,
    ) -> Vec<Option<Reading>> {
        if self.checks.is_empty() {
            return Vec::new();
        }
        let whole = saved.and_then(disk::saved_output);
        let is_cut = whole.is_none() && (saved.is_some() || shown.is_none_or(is_marked_as_cut));
        let output = whole.as_deref().or(shown).unwrap_or_default();
        let statuses = self.observer.watcher.map(|watcher| watcher.finish(call, &self.script));
        let statuses = &statuses.unwrap_or_default();
        checks::read(&self.script, &self.checks, Ending { exit_code, output, is_cut, statuses })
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
        if is_check { Vec::new() } else { writes::named(&self.effects[index], self.observer.disk) }
    }

    fn written<'b>(&'b self, id: &'b CallId, start: Option<&'b Start>) -> LineWrites<'b> {
        let mut written = LineWrites::new(self.observer.ledger, self.observer.disk, id, start);
        for (index, command) in self.script.commands.iter().enumerate() {
            written.add_unnamed(index, command, &self.effects[index], self.text);
            self.writes(index).into_iter().for_each(|write| written.add_named(index, write));
        }
        written
    }

    pub fn planned_runs(&self) -> Vec<Run> {
        self.checks.iter().map(|check| self.run(check, None)).collect()
    }

    fn is_check(&self, index: usize) -> bool {
        self.checks.iter().any(|check| check.index == index && check.topic.is_some())
    }

    /// The commands that check the code or could write to it.
    fn active_commands(&self, written: &LineWrites<'_>) -> Vec<usize> {
        let is_active = |&index: &usize| {
            self.is_check(index)
                || written.writers.contains(&index)
                || !writes::is_harmless(&self.script.commands[index], &self.effects[index])
        };
        (0..self.script.commands.len()).filter(is_active).collect()
    }

    fn role(&self, active: &[usize]) -> Role {
        let formats = |index: usize| self.effects[index].kind == EffectKind::Formats;
        // A commit writes nothing itself, but its hooks may format what it commits.
        if active.is_empty() && self.effects.iter().any(|it| it.kind == EffectKind::Commits) {
            Role::Tidies
        } else if active.is_empty() || !active.iter().all(|&at| self.is_check(at) || formats(at)) {
            Role::Edits
        } else if active.iter().any(|&index| formats(index)) {
            Role::Tidies
        } else {
            Role::Checks
        }
    }

    fn run(&self, check: &Check, reading: Option<Reading>) -> Run {
        let (command, disk) = (&self.script.commands[check.index], self.observer.disk);
        let started_in = disk.root_of_folder(command.dir.as_deref().unwrap_or(&self.cwd));
        let root = self.checked_root(check, command, started_in.as_ref());
        let folder = command.dir.as_deref().map(|dir| disk.locate(dir));
        let pushes = || command.words.iter().any(|word| word.text == "push");
        let (line, mut suite) = (
            shell::loggable(&secrets::masked_as_in(&as_typed(command), self.text)),
            check.suite.clone(),
        );
        if line.contains(secrets::MASK) {
            suite.mask_as(&line);
        }
        Run {
            command: match check.suite.name.as_str() {
                GIT_HOOK if pushes() => "the hook of git push".to_owned(),
                GIT_HOOK => "the hook of git commit".to_owned(),
                _ => text::excerpt(&line, COMMAND_CHARS),
            },
            suite,
            is_elsewhere: root.is_none(),
            folder: folder
                .filter(|it| started_in.as_ref().is_some_and(|root| it.is_within(root)))
                .unwrap_or_default(),
            root: root.unwrap_or_default(),
            reading,
            topic: check.topic,
            log: checks::log_of(&self.script, check),
            // A replay is never audited.
            rerun: (disk.is_live && can_run_alone(check, command, self.text))
                .then(|| self.rerun(command)),
        }
    }

    /// The root whose code a check runs on, if it is one of the conversation's.
    fn checked_root(
        &self,
        check: &Check,
        command: &shell::Command,
        started_in: Option<&ProjectPath>,
    ) -> Option<ProjectPath> {
        let (disk, picked) = (self.observer.disk, command.picked_project());
        // After `cd "$(mktemp -d)"`, the check is of a copy.
        if command.dir.is_none() && self.script.commands.iter().any(|it| it.program() == "mktemp") {
            return None;
        }
        let folder = picked.as_deref().or(command.dir.as_deref()).unwrap_or(&self.cwd);
        let mut named = check.suite.files();
        let scripts = command.words.iter().filter(|word| word.program() == check.suite.name);
        named.extend(scripts.map(|word| word.text.as_str()).filter(|it| role::is_test_file(it)));
        if named.is_empty() {
            // A script hands its options on, so `-p ../other` may be a project and no filter.
            named.extend(
                check.suite.filters.iter().map(String::as_str).filter(|it| it.contains('/')),
            );
        }
        let files: Vec<_> = named.iter().map(|file| folder.join(file)).collect();
        if !files.is_empty() && files.iter().all(|file| disk.is_in_other_work_tree(file, folder)) {
            return disk.root_of_folder(&files[0]);
        }
        let root =
            if picked.is_some() { disk.root_of_folder(folder)? } else { started_in?.clone() };
        // A whole run at a monorepo's top makes that a root, but is there for the work in the first.
        let is_whole = check.suite.package_names().is_empty() && check.suite.selection.is_empty();
        let is_edited = || self.observer.ledger.edits.iter().any(|it| it.edit.root == root);
        if is_whole && root.is_outside() && disk.holds_first_root(folder) && !is_edited() {
            return Some(ProjectPath::default());
        }
        Some(root)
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

/// Whether a command that is no known check could still have tested, built or linted something.
fn may_check(kind: EffectKind) -> bool {
    use EffectKind::{Builds, Checks, Formats, Unknown};
    matches!(kind, Unknown | Checks | Builds | Formats)
}

/// How many of the runs, which are the commands at `indices`, come before a command. `None` if all do.
fn runs_before(indices: &[usize], command: usize) -> Option<u8> {
    u8::try_from(indices.iter().position(|&index| index >= command)?).ok()
}

/// Puts each edit among the line's runs. Only the line's net effect is known, so a run with writes
/// on both sides of it may have seen any code, and gets a pair of edits that say so.
fn placed_edits(
    id: &CallId,
    written: &LineWrites<'_>,
    indices: &[usize],
    runs: &[Run],
) -> Vec<CodeEdit> {
    let place = |(index, edit): &(usize, CodeEdit)| CodeEdit {
        runs_before: runs_before(indices, *index),
        ..edit.clone()
    };
    let mut edits: Vec<CodeEdit> = written.edits.iter().map(place).collect();
    for ((number, &index), run) in (0..).zip(indices).zip(runs) {
        if written.writers.iter().any(|&at| at < index)
            && written.writers.iter().any(|&at| at > index)
        {
            let mut later = written.edits.iter().filter(|(at, _)| *at > index).peekable();
            let is_minor =
                later.peek().is_some() && later.all(|(_, edit)| !edit.is_substantial_work());
            let is_sparing = |at| written.edits.iter().any(|(by, it)| *by == at && it.spares_work);
            let spares_work = written.writers.iter().all(|&at| at > index || is_sparing(at));
            let edit = CodeEdit::unknown(&run.root, &run.root, &format!("{id} run {index}"));
            let edit =
                CodeEdit { precision: Precision::Bracket, spares_work, ..edit.minor_if(is_minor) };
            edits.push(CodeEdit { runs_before: Some(number), ..edit.clone() });
            edits.push(CodeEdit { runs_before: Some(number + 1), ..edit.reversed() });
        }
    }
    edits
}

pub(super) fn is_marked_as_cut(output: &str) -> bool {
    output.contains(" characters truncated]") || output.starts_with("<persisted-output>")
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

fn can_run_alone(check: &Check, command: &shell::Command, whole_line: &str) -> bool {
    let mut words = command.words.iter().chain(command.assignments.iter().map(|(_, value)| value));
    let is_known = command.dir.is_some() && words.all(|word| word.kind != WordKind::Dynamic);
    // A script that is not named as a check, a git hook or a shell line does other things too.
    let is_only_a_check = check.topic.is_some() && !check.has_inner_line;
    let is_privileged = command.prefixes.iter().any(|name| ["sudo", "doas"].contains(&&**name));
    // Running it again would take its secret, which must stay out of the log.
    let variables =
        command.assignments.iter().map(|(name, value)| format!("{name}={} ", value.text));
    let line = variables.collect::<String>() + &as_typed(command);
    is_known
        && is_only_a_check
        && !is_privileged
        && secrets::masked_as_in(&line, whole_line) == line
}

/// What Changes is told of a call's runs of tests: failed if any did, passed if all did.
pub(super) fn test_run<'a>(call: &CallId, runs: impl Iterator<Item = &'a Run>) -> Option<Record> {
    let tests: Vec<&Run> =
        runs.filter(|run| run.topic() == Some(Topic::Tests) && !run.is_elsewhere).collect();
    let passed = tests.iter().all(|run| run.has_passed());
    let failed = tests.iter().any(|run| run.outcome() == Some(record::Outcome::Failed));
    let is_partial = tests.iter().all(|run| !run.suite.is_full());
    (!tests.is_empty() && (passed || failed))
        .then(|| Record::TestRun(TestRun { call: call.clone(), passed, is_partial }))
}
