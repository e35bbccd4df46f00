//! An audit's finding comes from holding the receipt against how the checks go now, and against
//! the disk. Nothing here runs a check or reads a file.

use std::collections::BTreeSet;

use notary_core::event::turns::TurnNumber;
use notary_core::ui::Report;
use notary_core::ui::view::View;
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use crate::evidence::drift::Drift;
use crate::receipt::Receipt;
use crate::record::{Kind, Outcome, Reason, Run, Verdict};
use crate::ui::page::{Page, Row};
use crate::ui::receipt::run_result;

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Finding {
    Passed,
    Unproven,
    Drift,
    Failed,
}

pub(super) struct Audit<'a> {
    pub receipt: &'a Receipt,
    pub drift: Drift,
    /// `None` outside a repository.
    pub uncommitted: Option<BTreeSet<ProjectPath>>,
    /// Each check as the receipt has it, and as it went now if it could be run.
    pub checks: Vec<(&'a Run, Option<Run>)>,
}

impl Audit<'_> {
    pub fn finding(&self) -> Finding {
        let by_files = if self.drift.has_code_changed || !self.drift.changed.is_empty() {
            Finding::Drift
        } else if self.leaves_a_claim_open() {
            Finding::Unproven
        } else {
            Finding::Passed
        };
        self.checks
            .iter()
            .map(|(then, now)| self.finding_of(then, now.as_ref()))
            .fold(by_files, Finding::max)
    }

    /// Whether Claude made a claim that its turn did not prove, and that no check proves now. An
    /// audit that could run nothing proves none.
    fn leaves_a_claim_open(&self) -> bool {
        let passes_now = |command: &String| {
            let mut reruns = self.checks.iter().filter_map(|(_, now)| now.as_ref());
            reruns.any(|now| now.command == *command && now.has_passed())
        };
        let has_run = self.checks.iter().any(|(_, now)| now.is_some());
        let mut claims = self.receipt.judgement.iter().flat_map(|judgement| &judgement.claims);
        claims.any(|claim| match claim.reason {
            Reason::Passed => !has_run,
            _ if claim.kind == Kind::General && claim.verdict == Verdict::Unverified => !has_run,
            Reason::Partial | Reason::WrongCount => claim.shown || !has_run,
            _ => !claim.command.as_ref().is_some_and(passes_now),
        })
    }

    fn finding_of(&self, then: &Run, now: Option<&Run>) -> Finding {
        let is_settled = |outcome| matches!(outcome, Some(Outcome::Passed | Outcome::Failed));
        // A run whose result was hidden still stands behind a claim that cites it.
        let claims = self.receipt.judgement.iter().flat_map(|judgement| &judgement.claims);
        let was_vouched_for = claims
            .filter(|claim| {
                claim.verdict == Verdict::Unverified
                    && (claim.shown || claim.reason == Reason::Hidden)
            })
            .any(|claim| claim.command.as_ref() == Some(&then.command));
        let expected = if was_vouched_for { Some(Outcome::Passed) } else { then.outcome() };
        match now.and_then(Run::outcome) {
            None => Finding::Passed,
            outcome if outcome == expected || !is_settled(expected) => Finding::Passed,
            Some(Outcome::Failed)
                if !self.drift.has_code_changed
                    && (was_vouched_for || !self.receipt.is_stale(then)) =>
            {
                Finding::Failed
            }
            Some(Outcome::Passed) if self.receipt.is_stale(then) => Finding::Passed,
            _ => Finding::Drift,
        }
    }

    fn check_row(&self, then: &Run, now: Option<&Run>) -> Row {
        let Some(now) = now else {
            let remark = "not run, as it cannot be run by itself or needs a secret";
            return Row::new(&then.command, remark).judged(Verdict::Unverified);
        };
        let failure = now.reading.as_ref().filter(|reading| reading.outcome != Outcome::Passed);
        let line = failure.and_then(|reading| reading.line.as_ref());
        let line = line.map(|line| format!(" ({line})")).unwrap_or_default();
        let remark = format!("then {}, now {}{line}", run_result(then), run_result(now));
        let holds = self.finding_of(then, Some(now)) == Finding::Passed;
        let verdict = if holds { Verdict::Verified } else { Verdict::Contradicted };
        Row::new(&then.command, remark).judged(verdict)
    }

    fn file_rows(&self) -> Vec<Row> {
        let (changed, uncommitted) = (&self.drift.changed, &self.uncommitted);
        let drifted = changed
            .iter()
            .map(|path| Row::new(path.to_string(), "changed since").judged(Verdict::Contradicted));
        let others = self.receipt.files.iter().filter(|(path, _)| !changed.contains(*path));
        let others = others.map(|(path, file)| {
            let (state, verdict) = match file.left {
                Some(_) => ("as Claude left it", Verdict::Verified),
                None => ("its content was not recorded", Verdict::Unverified),
            };
            let in_git = match uncommitted {
                Some(paths) if paths.contains(path) => ", uncommitted",
                Some(_) => ", nothing to commit",
                None => "",
            };
            Row::new(path.to_string(), format!("{state}{in_git}")).judged(verdict)
        });
        drifted.chain(others).collect()
    }

    fn page(&self) -> Page {
        let checks = self.checks.iter().map(|(then, now)| self.check_row(then, now.as_ref()));
        let (result, next) = match self.finding() {
            Finding::Passed if self.checks.iter().all(|(_, now)| now.is_none()) => (
                "PASSED: the files are as the receipt says, and there was no check to run",
                "Run the tests yourself",
            ),
            Finding::Passed => ("PASSED: the receipt holds", "Go by the receipt"),
            Finding::Unproven => (
                "UNPROVEN: Claude made a claim that no check proves",
                "Run the missing check yourself, or have Claude run it",
            ),
            Finding::Drift => (
                "DRIFT: the receipt no longer describes the project",
                "Have Claude run the checks on the present code",
            ),
            Finding::Failed => (
                "FAILED: a check fails on the very code that was said to pass it",
                "Show Claude the failing check, which may be flaky",
            ),
        };
        Page {
            title: format!("Receipt for the audit of turn {}", self.receipt.turn),
            sections: vec![
                ("Checks", checks.collect()),
                ("Files", self.file_rows()),
                ("Result", vec![Row::new("", result)]),
                ("Next", vec![Row::new("", next)]),
            ],
        }
    }

    pub fn report(&self) -> AuditReport {
        let outcome = |run: &Run| run.outcome().map_or("unknown", Outcome::name);
        let checks = self.checks.iter().map(|(then, now)| AuditedCheck {
            command: then.command.clone(),
            folder: folder(then),
            then: outcome(then),
            now: now.as_ref().map(outcome),
        });
        AuditReport {
            turn: self.receipt.turn,
            result: self.finding(),
            checks: checks.collect(),
            changed: self.drift.changed.iter().map(ProjectPath::to_text).collect(),
            page: self.page(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct AuditReport {
    turn: TurnNumber,
    result: Finding,
    checks: Vec<AuditedCheck>,
    changed: Vec<String>,
    #[serde(skip)]
    page: Page,
}

#[derive(Serialize)]
struct AuditedCheck {
    command: String,
    folder: String,
    then: &'static str,
    now: Option<&'static str>,
}

impl Report for AuditReport {
    fn view(&self) -> View {
        self.page.view()
    }
}

pub(super) fn folder(run: &Run) -> String {
    run.suite.dir.as_deref().map(|dir| dir.display().to_string()).unwrap_or_default()
}
