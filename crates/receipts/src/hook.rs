//! `receipts hook` records one event. At Stop it also judges the answer.

use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::EventKind;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::git;
use notary_core::hook::Hook;
use notary_core::store::{Journal, Store};
use notary_core::ui::mask::Mask;

use crate::RECEIPTS;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::observe::{self, EventObserver};
use crate::receipt;
use crate::record::{Account, Record};
use crate::settings::{ReceiptMode, Settings};
use crate::ui::wording;
use crate::verdict;

pub(crate) fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let (journal, turn) = hook.journal::<EvidenceLedger>(reply)?;
    let settings = Settings::from(&journal.conversation().options);
    let disk = ProjectDisk::live(&journal.conversation().project);
    let (session, event) = (&hook.input.session, &hook.input.event);
    let mut recorder = EventRecorder { journal, turn, settings, disk, session };

    if recorder.journal.state().began.is_none() {
        // Where git fails, the receipt only goes without the commit that the work began on.
        let commit = git::head(recorder.disk.project.root()).unwrap_or_default();
        recorder.append(Record::Began { commit: commit.map(|id| id.to_string()) })?;
    }
    // At a call's end, Changes may have written its step before Receipts has its own record of the call.
    if !matches!(event.kind, EventKind::CallEnd { .. })
        && let Some(news) =
            observe::changes::news(session, recorder.journal.state(), &recorder.disk)
    {
        recorder.append(news)?;
    }
    let observer = EventObserver {
        ledger: recorder.journal.state(),
        settings: &recorder.settings,
        disk: &recorder.disk,
    };
    for record in observer.records(event) {
        recorder.append(record)?;
    }
    match &event.kind {
        EventKind::Prompt { text } => recorder.on_prompt(text, reply)?,
        EventKind::Answer { text, .. } if event.agent.is_none() => {
            recorder.on_answer(text, reply)?;
        }
        _ => {}
    }
    drop(recorder);
    hook.expire_logs()
}

/// The open log, and what it takes to write this event into it.
struct EventRecorder<'a> {
    journal: Journal<EvidenceLedger>,
    turn: TurnNumber,
    settings: Settings,
    disk: ProjectDisk,
    session: &'a SessionId,
}

impl EventRecorder<'_> {
    fn on_prompt(&mut self, prompt: &str, reply: &mut Reply) -> Result<()> {
        let ledger = self.journal.state();
        if let Some(claim) = ledger
            .judged
            .as_ref()
            .filter(|_| ledger.owes_reminder)
            .and_then(|(_, judgement)| judgement.headline())
        {
            reply.tell_claude(wording::reminder(claim));
            self.append(Record::Reminded)?;
        }
        if self.settings.receipt != ReceiptMode::Off && receipt::is_waived_by(prompt) {
            self.append(Record::ReceiptSkipped)?;
        } else if self.settings.receipt == ReceiptMode::Compare {
            reply.tell_claude(Account::REQUEST);
        }
        Ok(())
    }

    fn on_answer(&mut self, answer: &str, reply: &mut Reply) -> Result<()> {
        let judgement = verdict::judge(answer, self.turn, self.journal.state(), &self.settings);
        let objection = judgement
            .as_ref()
            .filter(|judgement| judgement.sent_back)
            .and_then(|judgement| judgement.headline().map(wording::send_back));
        if let Some(judgement) = judgement {
            self.append(Record::Judged(judgement))?;
        }
        if let Some(objection) = objection {
            reply.send_back(&objection);
            return Ok(());
        }

        let ledger = self.journal.state();
        let touched = ledger.files.iter().filter(|file| file.turn == self.turn);
        let files: Vec<_> = touched
            .filter_map(|file| Some((file.path.clone(), self.disk.digest(&file.path)?)))
            .collect();
        let fresh = ledger
            .runs
            .iter()
            .filter(|logged| logged.turn == self.turn && logged.run.code.is(ledger.code));
        let fresh: Vec<_> = fresh.map(|logged| logged.run.suite.clone()).collect();
        if !files.is_empty() || !fresh.is_empty() {
            self.append(Record::Left { files, fresh, code: ledger.code })?;
        }
        if self.settings.receipt == ReceiptMode::Off
            || self.journal.state().receipt_skipped_in == Some(self.turn)
        {
            return Ok(());
        }
        if self.settings.receipt == ReceiptMode::Compare {
            self.append(Record::Accounted(Account::read(answer)))?;
        }
        let log = Store::of(RECEIPTS.name)?.log(self.session)?;
        if let Some(receipt) = receipt::newest_first(&log, self.journal.state())
            .find(|receipt| receipt.turn == self.turn)
        {
            reply.tell_user(receipt.page(&Mask::default()).view().to_string().trim_end());
        }
        Ok(())
    }

    fn append(&mut self, record: Record) -> Result<()> {
        self.journal.append(self.turn, record)
    }
}
