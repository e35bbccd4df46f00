//! `receipts hook` records one event. At Stop it also judges the answer.

use std::path::Path;

use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::event::{Action, Call, Dialect, EventKind};
use notary_core::git;
use notary_core::hook::Hook;
use notary_core::store::shared::receipts::WeakenedTest;
use notary_core::store::{Journal, Store};
use notary_core::ui::mask::Mask;

use crate::RECEIPTS;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::inquiry::{Inquiry, LiveInquiry};
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::observe::{self, EventObserver};
use crate::evidence::{freshness, publications};
use crate::receipt::{self, ChangesLog};
use crate::record::{Account, JudgedClaim, Judgement, Reason, Record, Verdict};
use crate::settings::{ReceiptMode, Settings};
use crate::ui::wording;
use crate::verdict;
use crate::watch::ExitWatcher;

pub(crate) fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let (journal, turn) = hook.journal::<EvidenceLedger>(reply)?;
    let settings = Settings::from(&journal.conversation().options);
    let disk = ProjectDisk::live(&journal.conversation().roots);
    let (session, event) = (&hook.input.session, &hook.input.event);
    let mut recorder = EventRecorder { journal, turn, settings, disk, session };

    let is_first = recorder.journal.state().began.is_none();
    let is_prompt = matches!(event.kind, EventKind::Prompt { .. });
    if is_first || is_prompt {
        // Where git fails, the receipt only goes without the commit that the work began on.
        let commit = git::head(recorder.disk.project.root()).unwrap_or_default();
        let commit = commit.map(|id| id.to_string());
        if is_first {
            recorder.append(Record::Began { commit: commit.clone() })?;
        }
        if is_prompt {
            recorder.append(Record::Prompted { commit })?;
        }
    }
    // At a call's end, Changes may have written its step before Receipts has its own record of the call.
    if !matches!(event.kind, EventKind::CallEnd { .. })
        && let Some(news) =
            observe::changes::news(session, recorder.journal.state(), &recorder.disk)
    {
        recorder.append(news)?;
    }
    let watcher = ExitWatcher::new(session, event, recorder.settings.watches_exit_codes)?;
    watcher.keep_up(&event.kind);
    let observer = EventObserver {
        watcher: Some(&watcher),
        ledger: recorder.journal.state(),
        settings: &recorder.settings,
        disk: &recorder.disk,
    };
    for record in observer.records(event) {
        recorder.append(record)?;
    }
    match &event.kind {
        EventKind::Prompt { text, .. } => recorder.on_prompt(text, reply)?,
        EventKind::Answer { text, .. } if event.agent.is_none() => {
            recorder.on_answer(text, &hook.input.transcript, reply)?;
        }
        EventKind::CallStart(Call { action: Action::Shell { command, dialect }, .. }) => {
            recorder.on_command(command, *dialect, &event.cwd, reply)?;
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
            .and_then(|logged| logged.judgement.headline())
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

    /// Judges the commits and the pull requests that a line is about to make.
    fn on_command(
        &mut self,
        line: &str,
        dialect: Dialect,
        cwd: &Path,
        reply: &mut Reply,
    ) -> Result<()> {
        if !self.journal.state().has_evidence() {
            return Ok(());
        }
        for draft in
            publications::drafts(line, dialect, cwd, &self.disk, &self.settings.own_commands)
        {
            let ledger = self.journal.state();
            // What Claude said earlier in the turn does not reach the text's readers.
            let mut inquiry = LiveInquiry::new(&self.disk, ledger, None);
            let judgement =
                verdict::judge_draft(&draft, self.turn, ledger, &self.settings, &mut inquiry);
            let Some(judgement) = judgement else { continue };
            notary_core::debug!("judged the {:?}: {:?}", draft.place, judgement.worst());
            match judgement.headline().filter(|claim| claim.verdict != Verdict::Verified) {
                Some(claim) if judgement.sent_back => {
                    reply.deny(&wording::denial(draft.place, claim));
                }
                Some(claim) => reply.tell_user(&wording::published(draft.place, claim)),
                None => {}
            }
            self.append(Record::Published { place: draft.place, judgement })?;
        }
        Ok(())
    }

    fn on_answer(&mut self, text: &str, transcript: &Path, reply: &mut Reply) -> Result<()> {
        let answer = verdict::read(text, self.journal.state());
        if let Some(asides) =
            answer.as_ref().and_then(|it| verdict::asides(it, self.journal.state()))
        {
            self.append(asides)?;
        }
        let ledger = self.journal.state();
        let mut inquiry = LiveInquiry::new(&self.disk, ledger, Some(transcript));
        let judgement = answer.and_then(|answer| {
            verdict::judge(text, &answer, self.turn, ledger, &self.settings, &mut inquiry)
        });
        let left = self.left(&mut inquiry);
        let snapshots = inquiry.snapshots;
        if !snapshots.is_empty() {
            self.append(Record::Surveyed(snapshots))?;
        }
        let objection = judgement
            .as_ref()
            .filter(|judgement| judgement.sent_back)
            .and_then(|judgement| judgement.headline().map(wording::send_back));
        if let Some(judgement) = judgement {
            notary_core::debug!("judged the answer: {:?}", judgement.worst());
            for weakened in self.weakened_tests(&judgement) {
                self.append(Record::WeakenedTest(weakened))?;
            }
            self.append(Record::Judged(judgement))?;
        }
        if let Some(objection) = objection {
            reply.send_back(&objection);
            return Ok(());
        }

        if let Some(left) = left {
            self.append(left)?;
        }
        if self.settings.receipt == ReceiptMode::Off
            || self.journal.state().receipt_skipped_in == Some(self.turn)
        {
            return Ok(());
        }
        if self.settings.receipt == ReceiptMode::Compare {
            self.append(Record::Accounted(Account::read(text)))?;
        }
        let log = Store::of(RECEIPTS.name)?.log(self.session)?;
        if let Some(mut receipt) = receipt::newest_first(&log, self.journal.state())
            .find(|receipt| receipt.turn == self.turn)
        {
            receipt.measure(&ChangesLog::of(self.session), &self.disk);
            reply.tell_user(
                receipt.page(&Mask::default()).shortened().view().to_string().trim_end(),
            );
        }
        Ok(())
    }

    /// Changes lists these files first for review, and is told of each once.
    fn weakened_tests(&self, judgement: &Judgement) -> Vec<WeakenedTest> {
        let ledger = self.journal.state();
        let is_news = |claim: &&JudgedClaim| {
            claim.reason == Reason::Weakened && ledger.history.told_in(claim).is_none()
        };
        let mut paths: Vec<_> =
            judgement.claims.iter().filter(is_news).flat_map(|it| &it.edited).collect();
        paths.dedup();
        let weakened = paths.into_iter().filter_map(|path| {
            let call = ledger.call_at(ledger.edits.last_of(path)?.position)?;
            Some(WeakenedTest { call: call.clone(), path: path.clone() })
        });
        weakened.collect()
    }

    /// How Claude left things, if it wrote or checked anything in this turn.
    fn left(&self, inquiry: &mut LiveInquiry<'_>) -> Option<Record> {
        let ledger = self.journal.state();
        let written = ledger.files.iter().filter(|&&(_, turn)| turn == self.turn);
        let files: Vec<_> =
            written.filter_map(|(path, _)| Some((path.clone(), self.disk.digest(path)?))).collect();
        if !ledger.checks().any(|logged| logged.turn == self.turn) {
            return (!files.is_empty()).then_some(Record::Left { files, fresh: Vec::new() });
        }
        let workspace = inquiry.workspace(false);
        let runs = freshness::dated_runs(ledger, &workspace, &[]);
        let fresh = runs.iter().filter(|run| run.logged.turn == self.turn && run.is_fresh());
        Some(Record::Left { files, fresh: fresh.map(|it| it.run.suite.clone()).collect() })
    }

    fn append(&mut self, record: Record) -> Result<()> {
        self.journal.append(self.turn, record)
    }
}
