//! `receipts audit`: runs the last receipt's checks again, and compares its files with the disk.

mod findings;
mod rerun;

use std::time::Duration;

use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use self::findings::{Audit, Finding, folder};
use self::rerun::Rerunner;
use super::RecordedConversation;
use crate::error::{Error, Result};
use crate::evidence::code;
use crate::evidence::disk::ProjectDisk;
use crate::receipt::drift;
use crate::receipt::{self, Receipt};
use crate::record::Run;
use crate::settings::Settings;

/// Run the last receipt's checks again, and compare its files with the disk and git
///
/// The result is PASSED, DRIFT (true then, not now) or FAILED (the receipt was wrong).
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
        let RecordedConversation { conversation, ledger, log, .. } =
            RecordedConversation::open(target)?;
        let receipt = receipt::newest_first(&log, &ledger)
            .find(|receipt| !receipt.is_idle())
            .ok_or(Error::NothingToAudit)?;
        let disk = ProjectDisk::live(&conversation.project);
        let runs = receipt.last_runs();
        let runnable: Vec<&Run> = runs.iter().copied().filter(|run| run.rerun.is_some()).collect();
        if !runnable.is_empty() && !self.is_confirmed(&receipt, &runnable, target, console)? {
            return Ok(Exit::Done);
        }

        // Before the checks run, since they may write files of their own.
        let drift = drift::since(&receipt, &ledger, &disk)?;
        let code_moved = drift.changed.iter().any(code::is_code)
            || receipt.code.is_some_and(|code| !code.is(ledger.code));
        let own_commands = Settings::from(&conversation.options).own_commands;
        let rerunner = Rerunner::new(own_commands, Duration::from_secs(self.timeout))?;
        let checks = runs.into_iter().map(|run| Ok((run, rerunner.run(run)?)));
        let checks = checks.collect::<Result<_>>()?;
        let audit = Audit { receipt: &receipt, drift, code_moved, checks };
        if target.json {
            console.json(&audit.json())?;
        } else {
            console.show(audit.page().view())?;
        }
        Ok(if audit.finding() == Finding::Passed { Exit::Done } else { Exit::Refused })
    }

    /// Lists what would be run, and asks if it can.
    fn is_confirmed(
        &self,
        receipt: &Receipt,
        runs: &[&Run],
        target: &Target,
        console: &mut Console,
    ) -> Result<bool> {
        if target.json {
            if !self.yes {
                let checks: Vec<_> = runs
                    .iter()
                    .map(|run| json!({ "command": run.command, "folder": folder(run) }))
                    .collect();
                console.json(&json!({ "turn": receipt.turn, "result": null, "checks": checks }))?;
            }
            return Ok(self.yes);
        }
        let mut view = View::from(Line::plain(format!(
            "The audit of turn {} runs these again, for up to {} s each:",
            receipt.turn, self.timeout
        )));
        for run in runs {
            view.push(
                Line::plain(rerun::spelled(run))
                    .then(Tone::Dim, format!("  in {}", folder(run)))
                    .indented(2),
            );
        }
        view.gap();
        console.show(view)?;
        let answer = if self.yes { Some(true) } else { console.confirm("Run them?")? };
        if answer.is_none() {
            console.say("Nothing was run. Add --yes to go ahead.")?;
        }
        Ok(answer == Some(true))
    }
}
