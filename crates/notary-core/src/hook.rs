//! `<mod> hook`: reading the input, keeping the common records, and failing without harm.

mod marker;

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use self::marker::Marker;
use crate::Mod;
use crate::client::hook::Input;
use crate::client::{self, Reply};
use crate::error::{Error, Result};
use crate::event::EventKind;
use crate::event::ids::{SessionId, TaskId};
use crate::event::turns::TurnNumber;
use crate::store::{Common, Fold, Journal, Store, Unread, options};
use crate::workspace::Project;

const INPUT_LIMIT_MB: u64 = 128;

/// Runs `handle` on the input on stdin. Whatever happens, it exits 0 and the user's work goes on.
pub fn serve<E: Into<Error>>(
    this: &'static Mod,
    handle: impl FnOnce(&Hook, &mut Reply) -> Result<(), E>,
) -> ExitCode {
    let mut reply = Reply::default();
    let mut event_name = String::new();
    match read_input() {
        Ok(Some(input)) => {
            event_name.clone_from(&input.event_name);
            Hook { this, input }.run(handle, &mut reply);
        }
        Err(error) if error.cause::<serde_json::Error>().is_none() => {
            let why = format!("A step was missed: {error}.");
            reply.tell_user(&format!("{}: {why}", this.title));
            if let Ok(session) = std::env::var("CLAUDE_CODE_SESSION_ID") {
                let _ = note_gap(this, &session.as_str().into(), None, why);
            }
        }
        // Not the client's JSON, so there is no conversation to tell.
        Ok(None) | Err(_) => {}
    }
    if let Some(json) = reply.into_json(&event_name) {
        let _ = writeln!(io::stdout(), "{json}");
    }
    ExitCode::SUCCESS
}

pub struct Hook {
    this: &'static Mod,
    pub input: Input,
}

impl Hook {
    /// Opens the conversation's log and writes what every mod records of this event: its options,
    /// its turn, a start or an end. Returns the log and the event's turn. Call it once.
    pub fn journal<F: Fold>(&self, reply: &mut Reply) -> Result<(Journal<F>, TurnNumber)> {
        let Input { session, event, .. } = &self.input;
        let folder =
            client::env::from_variable("CLAUDE_PROJECT_DIR").unwrap_or_else(|| event.cwd.clone());
        let mut journal =
            Journal::<F>::open(&Store::of(self.this.name)?, session, &Project::at(&folder))?;
        let is_first_hook = journal.conversation().transcript.is_none();
        self.note_opening(&mut journal)?;
        self.note_owed_gap(&mut journal);

        let (turn, marks) = journal.conversation().turns.clone().observe(event);
        for mark in marks {
            journal.note(turn, Common::Turn(mark))?;
        }
        if let Some(why) = self.loss(&mut journal, is_first_hook) {
            reply.tell_user(&format!("{}: {why}", self.this.title));
            journal.note(turn, Common::Gap { why: why.to_owned() })?;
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

    /// If the disk is still full the gap stays owed, and the mod goes on to do what it can.
    fn note_owed_gap<F: Fold>(&self, journal: &mut Journal<F>) {
        if Marker::OwesGap.clear(self.this, &self.input.session) {
            let why = "A step was missed, as the store could not be written.".to_owned();
            if journal.note(journal.conversation().turns.current(), Common::Gap { why }).is_err() {
                Marker::OwesGap.set(self.this, &self.input.session);
            }
        }
    }

    /// What has happened to the log since the last hook, if the user should hear of it. A command
    /// may have made a deleted log anew, so it goes by whether a hook has written there.
    fn loss<F: Fold>(&self, journal: &mut Journal<F>, is_first_hook: bool) -> Option<&'static str> {
        if journal.found_loss() {
            return Some("This conversation's log is damaged, so part of its record is missing.");
        }
        // Closing a conversation removes its marker, so a resume sets it again.
        let is_start = matches!(self.input.event.kind, EventKind::SessionStart { .. });
        let had_log =
            (is_first_hook || is_start) && !Marker::HasLog.set(self.this, &self.input.session);
        journal.found_loss = had_log && is_first_hook;
        journal
            .found_loss
            .then_some("This conversation's earlier record was deleted. Recording starts afresh.")
    }

    fn run<E: Into<Error>>(
        &self,
        handle: impl FnOnce(&Self, &mut Reply) -> Result<(), E>,
        reply: &mut Reply,
    ) {
        // The client would show a panic's message to the user as the hook's own words.
        panic::set_hook(Box::new(|_| {}));
        let problem =
            match panic::catch_unwind(AssertUnwindSafe(|| handle(self, reply).map_err(Into::into)))
            {
                Ok(Ok(())) => None,
                Ok(Err(error)) => Some((error.to_string(), error.hint().map(str::to_owned))),
                Err(_) => {
                    Some(("an internal error".to_owned(), Some("Please report it.".to_owned())))
                }
            };
        let Input { session, event, .. } = &self.input;
        if let Some((cause, hint)) = problem {
            let why = format!("A step was missed: {cause}.");
            if Marker::ToldOfFailure.set(self.this, session) {
                let hint =
                    hint.unwrap_or_else(|| format!("`{} doctor` may tell why.", self.this.name));
                reply.tell_user(&format!("{}: {why} {hint}", self.this.title));
            }
            if note_gap(self.this, session, event.agent.as_ref(), why).is_err() {
                Marker::OwesGap.set(self.this, session);
            }
        }
        if event.kind == EventKind::SessionEnd {
            Marker::clear_all(self.this, session);
        }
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

fn read_input() -> Result<Option<Input>> {
    let limit = INPUT_LIMIT_MB << 20;
    let mut json = Vec::new();
    if io::stdin().take(limit + 1).read_to_end(&mut json)? as u64 > limit {
        return Err(Error::new(format!("the hook's input is over {INPUT_LIMIT_MB} MB")));
    }
    Ok(Input::parse(&json)?)
}

fn note_gap(this: &Mod, session: &SessionId, agent: Option<&TaskId>, why: String) -> Result<()> {
    let store = Store::of(this.name)?;
    let conversation = store.conversation(session)?;
    if conversation.transcript.is_none() {
        return Ok(());
    }
    let turn = agent
        .and_then(|agent| conversation.turns.of_task(agent))
        .unwrap_or(conversation.turns.current());
    Journal::<Unread>::open(&store, session, &conversation.project)?.note(turn, Common::Gap { why })
}
