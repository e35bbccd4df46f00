//! `receipts audit` runs the last receipt's checks again, and compares its files with the disk.

mod findings;
pub(super) mod rerun;

use std::collections::BTreeSet;
use std::time::Duration;

use notary_core::error::{Error, Result};
use notary_core::event::turns::TurnNumber;
use notary_core::git::{self, typed_command};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::{Project, ProjectPath};
use serde::Serialize;

use self::findings::{Audit, Finding, folder};
use self::rerun::Rerunner;
use super::RecordedConversation;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::drift::Drift;
use crate::evidence::ledger::EvidenceLedger;
use crate::receipt::{self, Receipt};
use crate::record::Run;
use crate::settings::Settings;

/// Run the last receipt's checks again, and compare its files with the disk and git
///
/// The result is PASSED, UNPROVEN (no check backs a claim), DRIFT (true then, not now) or FAILED
/// (the receipt was wrong).
#[derive(Debug, clap::Args)]
pub(super) struct AuditArgs {
    /// Run the checks without asking
    #[arg(long)]
    yes: bool,
    /// Stop a check after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl AuditArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let RecordedConversation { conversation, ledger, disk, log, .. } =
            RecordedConversation::open(target)?;
        let receipt = receipt::newest_first(&log, &ledger)
            .find(|receipt| !receipt.is_idle())
            .ok_or_else(|| {
                Error::refusal("no turn of this conversation has edits or commands to audit")
                    .hinted("Name another conversation with --session.")
            })?;
        let runs = receipt.last_runs();
        let runnable: Vec<&Run> = runs.iter().copied().filter(|run| run.rerun.is_some()).collect();
        if !runnable.is_empty() && !self.is_confirmed(receipt.turn, &runnable, console)? {
            return Ok(Exit::Done);
        }

        // Before the checks run, since they may write files of their own.
        let drift = drift_since(&receipt, &ledger, &disk)?;
        let uncommitted = uncommitted(&disk.project)?;
        let own_commands = Settings::from(&conversation.options).own_commands;
        let rerunner = Rerunner::new(own_commands, Duration::from_secs(self.timeout))?;
        let checks = runs.into_iter().map(|run| Ok((run, rerunner.run(run)?)));
        let checks = checks.collect::<Result<_>>()?;
        let audit = Audit { receipt: &receipt, drift, uncommitted, checks };
        console.report(&audit.report())?;
        Ok(if audit.finding() == Finding::Passed { Exit::Done } else { Exit::Refused })
    }

    /// Lists what would be run, and asks if it may be.
    fn is_confirmed(&self, turn: TurnNumber, runs: &[&Run], console: &mut Console) -> Result<bool> {
        let checks = runs.iter().map(|run| PlannedCheck {
            command: run.command.clone(),
            folder: folder(run),
            spelled: rerun::spelled(run),
        });
        let plan =
            AuditPlan { turn, result: None, checks: checks.collect(), timeout: self.timeout };
        if self.yes {
            console.remark(plan.view())?;
            return Ok(true);
        }
        console.report(&plan)?;
        let answer = console.confirm("Run them?")?;
        if answer.is_none() {
            console.remark(Line::plain("Nothing was run. Add --yes to go ahead."))?;
        }
        Ok(answer == Some(true))
    }
}

/// The drift of the code, and of the receipt's other files too. An interrupted turn has none.
fn drift_since(receipt: &Receipt, ledger: &EvidenceLedger, disk: &ProjectDisk) -> Result<Drift> {
    let left = ledger.left.filter(|&(turn, _)| turn == receipt.turn);
    let mut drift = match left.zip(receipt.stopped_at) {
        Some(((_, position), at)) => Drift::since(position, at, ledger, disk)?,
        None => Drift::default(),
    };
    for (path, file) in &receipt.files {
        if file.left.is_some_and(|digest| !disk.holds(path, digest)) {
            drift.changed.insert(path.clone());
        }
    }
    Ok(drift)
}

/// What differs from the last commit. `None` outside a repository.
fn uncommitted(project: &Project) -> Result<Option<BTreeSet<ProjectPath>>> {
    let Some(work_tree) = git::root(project.root()) else { return Ok(None) };
    let files = typed_command::changed_files(work_tree, None)?;
    Ok(Some(files.iter().map(|file| project.relative(file)).collect()))
}

/// An audit that has not run yet, and so has no result.
#[derive(Serialize)]
struct AuditPlan {
    turn: TurnNumber,
    result: Option<Finding>,
    checks: Vec<PlannedCheck>,
    #[serde(skip)]
    timeout: u64,
}

#[derive(Serialize)]
struct PlannedCheck {
    command: String,
    folder: String,
    #[serde(skip)]
    spelled: String,
}

impl Report for AuditPlan {
    fn view(&self) -> View {
        let mut view = View::from(Line::plain(format!(
            "The audit of turn {} runs these again, for up to {} s each:",
            self.turn, self.timeout
        )));
        for PlannedCheck { spelled, folder, .. } in &self.checks {
            view.push(Line::plain(spelled).then(Tone::Dim, format!("  in {folder}")).indented(2));
        }
        view.gap();
        view
    }
}
