//! A summary is a receipt as JSON. All outside text in it passes through the mask.

use notary_core::event::turns::TurnNumber;
use notary_core::ui::mask::Mask;
use serde::Serialize;

use super::answers::ClaimSummary;
use super::share;
use crate::receipt::{FileChange, Receipt, WholeReceipt};
use crate::record::{Judgement, Outcome, Run, TestChange, Topic, Verdict};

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
    tests: Vec<TestSummary>,
    /// Only a whole conversation's receipt has these.
    #[serde(skip_serializing_if = "Option::is_none")]
    checks: Option<Vec<CheckSummary>>,
}

#[derive(Serialize)]
struct FileSummary {
    path: String,
    added: Option<usize>,
    removed: Option<usize>,
    change: FileChange,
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

#[derive(Serialize)]
struct TestSummary {
    path: String,
    name: Option<String>,
    change: TestChange,
}

impl CheckSummary {
    fn new(run: &Run, mask: &Mask) -> Self {
        Self {
            command: mask.command(&run.command),
            kind: run.topic().map(Topic::kind),
            outcome: run.outcome().map_or("unknown", Outcome::name),
            passed: run.reading.as_ref().and_then(|reading| reading.passed),
            failed: run.reading.as_ref().and_then(|reading| reading.failed),
        }
    }
}

impl Receipt {
    pub fn summary(&self, mask: &Mask) -> ReceiptSummary {
        let or = |text: &str, stand_in| mask.free_text(text).unwrap_or(stand_in).to_owned();
        let files = self.files.iter().map(|(path, file)| {
            let (added, removed) = file.lines.unzip();
            FileSummary {
                path: mask.path(path).to_text(),
                added,
                removed,
                change: file.change(path),
            }
        });
        let commands = self.steps.iter().map(|step| CommandSummary {
            command: mask.command(&step.command.text),
            exit: step.command.exit_code,
            checks: step.runs.iter().map(|run| CheckSummary::new(run, mask)).collect(),
        });
        let tests = self.tests().map(|(path, name, change)| TestSummary {
            path: mask.path(path).to_text(),
            name: mask.free_text(name).map(str::to_owned),
            change,
        });
        let statements = self.account.iter().flat_map(|account| account.statements(self));
        let unbacked = statements.filter(|(_, is_backed, _)| !is_backed).map(|(text, ..)| text);
        let guesses = self.guesses.iter().map(String::as_str).chain(unbacked);
        ReceiptSummary {
            turn: self.turn,
            task: or(&self.task, ""),
            commit: self.commit.as_deref().and_then(|it| mask.free_text(it)).map(str::to_owned),
            files: files.collect(),
            commands: commands.collect(),
            verdict: self.judgement.as_ref().map(Judgement::verdict),
            claims: self.claims.iter().map(|it| share::claim(&it.claim, mask).into()).collect(),
            guesses: guesses.map(|text| or(text, share::GUESS)).collect(),
            differences: self.account.as_ref().map(|account| account.differences(self, mask)),
            unseen: self.gaps.iter().map(|gap| or(gap, share::GAP)).collect(),
            tests: tests.collect(),
            checks: None,
        }
    }
}

impl WholeReceipt {
    pub fn summary(&self, mask: &Mask) -> ReceiptSummary {
        let checks = self.checks.iter().map(|run| CheckSummary::new(run, mask));
        let worst = self.total.claims.iter().map(|listed| listed.claim.verdict).max();
        let total = self.total.summary(mask);
        ReceiptSummary { checks: Some(checks.collect()), verdict: worst.or(total.verdict), ..total }
    }
}
