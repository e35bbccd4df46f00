//! What every mod does in a hook: it reads the input, keeps the common records, and fails without
//! harm. The mod's own part is a function of a [`Hook`], which it passes to [`intercept`].

mod debug_log;
mod discovery;
mod failure;
mod marker;
mod places;
mod serve;
mod unreported;

use std::cell::OnceCell;
use std::env;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use self::marker::Marker;
pub use self::serve::{intercept, serve};
use crate::Mod;
use crate::client::{self, HookInput, Reply};
use crate::error::Result;
use crate::event::turns::TurnNumber;
use crate::event::{Action, EventKind};
use crate::shell::{self, Script};
use crate::store::{Common, Fold, Gap, Journal, Store, options};
use crate::workspace::{Project, Root, Roots, real_path};

pub struct Hook {
    this: &'static Mod,
    pub input: HookInput,
    script: OnceCell<Option<Script>>,
}

impl Hook {
    fn new(this: &'static Mod, input: HookInput) -> Self {
        Self { this, input, script: OnceCell::new() }
    }

    /// The command of the call that starts or ends, read from the event's folder. At a call's end
    /// that is the folder which its `cd` led to.
    pub fn script(&self) -> Option<&Script> {
        let event = &self.input.event;
        let parse = || match &event.call()?.action {
            Action::Shell { command, dialect } => {
                Some(shell::parse(command, *dialect, &event.cwd, env::home_dir().as_deref()))
            }
            _ => None,
        };
        self.script.get_or_init(parse).as_ref()
    }

    /// The roots that the event's call can reach, which are none if it surely writes nothing.
    pub fn reached_roots<'a>(&self, roots: &'a Roots) -> Vec<&'a Root> {
        let event = &self.input.event;
        event
            .call()
            .map(|call| places::reached(roots, event, call, self.script()))
            .unwrap_or_default()
    }

    /// Opens the conversation's log and writes what every mod records of this event: its options,
    /// its turn, its roots, a start or an end. Returns the log and the event's turn. Call it once.
    pub fn journal<F: Fold>(&self, reply: &mut Reply) -> Result<(Journal<F>, TurnNumber)> {
        let HookInput { session, event, .. } = &self.input;
        let folder = client::env::first_folder().unwrap_or_else(|| event.cwd.clone());
        let mut journal =
            Journal::<F>::open(&Store::of(self.this.name)?, session, &Project::at(&folder))?;
        let is_first_hook = journal.conversation().transcript.is_none();
        self.note_opening(&mut journal)?;
        self.note_owed_gap(&mut journal);

        let (turn, marks) = journal.conversation().turns.clone().observe(event);
        for mark in marks {
            let mark = if F::KEEPS_PROMPTS { mark } else { mark.without_words() };
            journal.note(turn, Common::Turn(mark))?;
        }
        self.note_roots(&mut journal, turn)?;
        if self.log_was_deleted(is_first_hook) {
            journal.report_loss(Gap::LogDeleted);
        }
        if let Some(gap) = journal.loss().cloned() {
            reply.tell_user(&format!("{}: {gap}", self.this.title));
            journal.note(turn, Common::Gap(gap))?;
        }
        match event.kind {
            EventKind::Answer { .. } | EventKind::Interrupt { .. } | EventKind::ApiFailure => {
                journal.note(turn, Common::Stopped)?;
            }
            EventKind::SessionEnd => journal.note(turn, Common::Closed)?,
            _ => {}
        }
        Ok((journal, turn))
    }

    fn note_opening<F: Fold>(&self, journal: &mut Journal<F>) -> Result<()> {
        let turn = journal.conversation().turns.current();
        let start = match self.input.event.kind {
            EventKind::SessionStart { is_fork } => Some(is_fork),
            _ => None,
        };
        // A subagent's hook can come after the client has closed, and must not reopen it.
        let is_prompt = matches!(self.input.event.kind, EventKind::Prompt { .. });
        let conversation = journal.conversation();
        if start.is_some()
            || conversation.transcript.is_none()
            || (is_prompt && !conversation.is_open)
        {
            journal.note(turn, Common::Opened { transcript: self.input.transcript.clone() })?;
        }
        if start == Some(true) && turn.0 == 0 {
            journal.note(turn, Common::Forked)?;
        }
        journal.inherit(
            self.input.since_last_answer.and_then(|ago| Timestamp::now().checked_sub(ago).ok()),
        )?;

        let configured = options::from_environment(self.this.options);
        if configured != journal.conversation().options.configured {
            journal.note(journal.conversation().turns.current(), Common::Configured(configured))?;
        }
        Ok(())
    }

    fn note_roots<F: Fold>(&self, journal: &mut Journal<F>, turn: TurnNumber) -> Result<()> {
        let HookInput { transcript, event, .. } = &self.input;
        // Neither `/cd` nor a worktree tool fires a hook of its own, but both move the transcript.
        let has_moved = journal.conversation().transcript.as_ref() != Some(transcript);
        if has_moved && event.agent.is_none() && transcript.is_absolute() {
            journal.note(turn, Common::TranscriptMoved(transcript.clone()))?;
            if let Some(folder) = client::transcript::filed_under(transcript, &event.cwd) {
                journal.move_to(folder, turn)?;
            }
        }
        match &event.kind {
            EventKind::FolderAdded(folder) => journal.add_root(&real_path(folder), turn),
            EventKind::CallStart(call) => {
                let mut places = places::written(event, call, self.script());
                let roots = &journal.conversation().roots;
                places.extend(places::named_in(roots, event, self.script()));
                places.iter().try_for_each(|place| journal.follow_work_to(place, turn))
            }
            _ => Ok(()),
        }
    }

    /// If the disk is still full the gap stays owed, and the mod goes on to do what it can.
    fn note_owed_gap<F: Fold>(&self, journal: &mut Journal<F>) {
        if Marker::OwesGap.clear(self.this, &self.input.session) {
            let turn = journal.conversation().turns.current();
            if journal.note(turn, Common::Gap(Gap::StoreUnwritable)).is_err() {
                Marker::OwesGap.set(self.this, &self.input.session);
            }
        }
    }

    /// Whether the conversation had a log that is now gone. A command may have made a deleted log
    /// anew, so it goes by whether a hook has written there.
    fn log_was_deleted(&self, is_first_hook: bool) -> bool {
        // Closing a conversation removes its marker, so a resume sets it again.
        let is_start = matches!(self.input.event.kind, EventKind::SessionStart { .. });
        let had_log =
            (is_first_hook || is_start) && !Marker::HasLog.set(self.this, &self.input.session);
        had_log && is_first_hook
    }

    /// Deletes the mod's expired logs when a conversation starts or ends. Drop the journal first.
    pub fn expire_logs(&self) -> Result<()> {
        if matches!(self.input.event.kind, EventKind::SessionStart { .. } | EventKind::SessionEnd) {
            let store = Store::of(self.this.name)?;
            if let Some(lock) = store.try_lock_exclusive(Duration::from_millis(50))? {
                store.expire(&lock, SystemTime::now())?;
            }
        }
        Ok(())
    }
}
