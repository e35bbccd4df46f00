//! This module lays a receipt out as a page, and as a summary for JSON. All outside text in
//! either passes through the mask.

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::mask::Mask;
use serde::Serialize;

use super::answers::{self, ClaimSummary};
use super::page::{Page, Row};
use crate::receipt::Receipt;
use crate::record::{JudgedClaim, Judgement, Outcome, Run, Topic, Verdict};
use crate::ui::wording;

/// How many rows a section has at most. Checks are listed before other commands are.
const MAX_ROWS: usize = 20;

#[derive(Serialize)]
pub(crate) struct ReceiptSummary {
    turn: TurnNumber,
    task: String,
    commit: Option<String>,
    files: Vec<FileSummary>,
    commands: Vec<CommandSummary>,
    verdict: Option<Verdict>,
    claims: Vec<ClaimSummary>,
    guesses: Vec<String>,
    differences: Option<Vec<String>>,
    unseen: Vec<String>,
}

#[derive(Serialize)]
struct FileSummary {
    path: String,
    added: Option<usize>,
    removed: Option<usize>,
}

#[derive(Serialize)]
struct CommandSummary {
    command: String,
    exit: Option<i32>,
    checks: Vec<CheckSummary>,
}

#[derive(Serialize)]
struct CheckSummary {
    command: String,
    kind: Option<&'static str>,
    outcome: &'static str,
    passed: Option<u32>,
    failed: Option<u32>,
}

impl Receipt {
    pub fn page(&self, mask: &Mask) -> Page {
        let title = format!("Receipt for turn {}", self.turn);
        if self.is_idle() && self.gaps.is_empty() {
            return Page {
                title: format!("{title}: no edits and no commands."),
                sections: Vec::new(),
            };
        }
        let task = Some(text::excerpt(&mask.prose(&self.task), 160)).filter(|it| !it.is_empty());
        let commit = self.commit.as_deref().map(|commit| commit.get(..12).unwrap_or(commit));
        let differences = self.account.iter().flat_map(|account| account.differences(self, mask));
        let next = self.next_steps().map(|(when, step)| Row::new("", format!("{when}, {step}")));
        let sections = vec![
            ("Task", Vec::from_iter(task.map(|task| Row::new(task, "")))),
            ("Began on", Vec::from_iter(commit.map(|commit| Row::new(commit, "")))),
            ("Files", self.file_rows(mask)),
            ("Commands", self.command_rows(mask)),
            ("Tests", self.test_rows(mask)),
            ("Claims", self.claim_rows(mask)),
            ("Differs", differences.map(|difference| Row::new("", difference)).collect()),
            ("Not seen", self.gaps.iter().map(|gap| Row::new("", mask.prose(gap))).collect()),
            ("Next", next.into()),
        ];
        Page { title, sections }
    }

    pub fn summary(&self, mask: &Mask) -> ReceiptSummary {
        let files = self.files.iter().map(|(path, file)| {
            let (added, removed) = file.lines.unzip();
            FileSummary { path: mask.path(path).to_text(), added, removed }
        });
        let check = |run: &Run| CheckSummary {
            command: mask.command(&run.command),
            kind: run.topic().map(Topic::kind),
            outcome: run.outcome().map_or("unknown", Outcome::name),
            passed: run.reading.as_ref().and_then(|reading| reading.passed),
            failed: run.reading.as_ref().and_then(|reading| reading.failed),
        };
        let commands = self.steps.iter().map(|step| CommandSummary {
            command: mask.command(&step.command.text),
            exit: step.command.exit_code,
            checks: step.runs.iter().map(check).collect(),
        });
        let statements = self.account.iter().flat_map(|account| account.statements(self));
        let guesses = statements.filter(|(_, is_backed, _)| !is_backed);
        ReceiptSummary {
            turn: self.turn,
            task: mask.prose(&self.task),
            commit: self.commit.as_deref().map(|commit| mask.prose(commit)),
            files: files.collect(),
            commands: commands.collect(),
            verdict: self.judgement.as_ref().map(Judgement::verdict),
            claims: self.claims(mask).map(ClaimSummary::from).collect(),
            guesses: guesses.map(|(text, ..)| mask.prose(text)).collect(),
            differences: self.account.as_ref().map(|account| account.differences(self, mask)),
            unseen: self.gaps.iter().map(|gap| mask.prose(gap)).collect(),
        }
    }

    fn claims(&self, mask: &Mask) -> impl Iterator<Item = JudgedClaim> {
        let claims = self.judgement.iter().flat_map(|judgement| &judgement.claims);
        claims.map(|claim| answers::masked(claim, mask))
    }

    fn file_rows(&self, mask: &Mask) -> Vec<Row> {
        let rows = self.files.iter().map(|(path, file)| {
            let change = match file.lines {
                Some((added, removed)) => format!("+{added} −{removed}"),
                None => "changed by a command".to_owned(),
            };
            Row::new(mask.path(path).to_string(), change)
        });
        at_most(rows.collect(), self.files.len(), "file")
    }

    fn command_rows(&self, mask: &Mask) -> Vec<Row> {
        let is_crowded = self.steps.len() > MAX_ROWS;
        let listed: Vec<_> =
            self.steps.iter().filter(|step| !is_crowded || !step.runs.is_empty()).collect();
        let rows = listed[listed.len().saturating_sub(MAX_ROWS)..].iter().map(|step| {
            let exit = step
                .command
                .exit_code
                .map_or("no exit code".to_owned(), |code| format!("exit {code}"));
            let results = step.runs.iter().filter(|run| run.topic().is_some()).map(run_result);
            Row::new(
                text::excerpt(&mask.command(&step.command.text), 100),
                [exit].into_iter().chain(results).collect::<Vec<_>>().join(", "),
            )
        });
        at_most(rows.collect(), self.steps.len(), "command")
    }

    fn test_rows(&self, mask: &Mask) -> Vec<Row> {
        let tests = self.last_runs().into_iter().filter(|run| run.topic() == Some(Topic::Tests));
        let row = |run: &Run| {
            Row::new(
                mask.command(&run.command),
                run_result(run) + if self.is_stale(run) { ", before the last edit" } else { "" },
            )
        };
        let rows: Vec<Row> = tests.map(row).collect();
        if rows.is_empty() { vec![Row::new("", "not run")] } else { rows }
    }

    fn claim_rows(&self, mask: &Mask) -> Vec<Row> {
        let mut rows: Vec<Row> = self
            .claims(mask)
            .map(|claim| Row::new(&claim.text, wording::because(&claim, 60)).judged(claim.verdict))
            .collect();
        rows.dedup_by(|a, b| (&a.subject, &a.remark) == (&b.subject, &b.remark));
        let statements = self.account.iter().flat_map(|account| account.statements(self));
        rows.extend(statements.map(|(text, is_backed, why)| {
            let verdict = if is_backed { Verdict::Verified } else { Verdict::Unverified };
            Row::new(mask.prose(text), mask.prose(&why)).judged(verdict)
        }));
        rows
    }

    fn next_steps(&self) -> [(&'static str, &'static str); 2] {
        let runs = self.last_runs();
        let has_failure =
            runs.iter().any(|run| run.outcome() == Some(Outcome::Failed) && !self.is_stale(run));
        let has_pass =
            runs.iter().any(|run| run.outcome() == Some(Outcome::Passed) && !self.is_stale(run));
        let trusting = match () {
            () if has_failure => "ask Claude to fix what fails",
            () if self.files.is_empty() => "carry on",
            () if !has_pass && self.edits_code => "run the tests and then commit",
            () => "read the diff and commit",
        };
        [("If you trust it", trusting), ("If you do not", "run receipts audit")]
    }
}

/// "7 passed", "1 failed", "passed" and so on.
pub(crate) fn run_result(run: &Run) -> String {
    let Some(reading) = &run.reading else { return "still running".to_owned() };
    let counts = [(reading.passed, "passed"), (reading.failed, "failed")].into_iter();
    let counts: Vec<String> = counts
        .filter_map(|(count, word)| Some(format!("{} {word}", count.filter(|&count| count > 0)?)))
        .collect();
    let counts = counts.join(", ");
    match reading.outcome {
        Outcome::Passed if reading.passed > Some(0) && !reading.counts_are_partial => counts,
        Outcome::Failed if reading.failed > Some(0) => counts,
        Outcome::Passed => "passed".to_owned(),
        Outcome::Failed | Outcome::Doubtful => "failed".to_owned(),
        Outcome::Misfired => "could not start".to_owned(),
        Outcome::Empty => "ran no tests".to_owned(),
        Outcome::Hidden => "result hidden".to_owned(),
    }
}

fn at_most(mut rows: Vec<Row>, total: usize, noun: &str) -> Vec<Row> {
    rows.truncate(MAX_ROWS);
    match total - rows.len() {
        0 if total == 0 => rows.push(Row::new("", "none")),
        0 => {}
        rest => {
            rows.push(Row::new("", format!("and {}", text::count(rest, &format!("other {noun}")))));
        }
    }
    rows
}
