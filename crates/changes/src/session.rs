//! A session is the conversation that a command or the pane is about, with its log and context.

use std::path::PathBuf;

use notary_core::error::{Error, Result};
use notary_core::event::ids::SessionId;
use notary_core::store::{Conversation, Log, Store};
use notary_core::workspace::ProjectPath;

use crate::context::ProjectContext;
use crate::journal::Journal;
use crate::timeline::Timeline;

pub struct Session {
    pub id: SessionId,
    pub store: Store,
    pub context: ProjectContext,
    pub transcript: Option<PathBuf>,
}

impl Session {
    pub fn new(store: Store, id: SessionId, conversation: &Conversation) -> Self {
        Self {
            context: ProjectContext::new(&store, conversation),
            transcript: conversation.transcript.clone(),
            id,
            store,
        }
    }

    pub fn log(&self) -> Result<Log> {
        self.store.log(&self.id)
    }

    /// For showing. A damaged log still shows what it can, with a note on its newest turn.
    pub fn timeline(&self) -> Result<Timeline> {
        let log = self.log()?;
        let mut timeline = Timeline::whole(&log).against_disk(&self.context);
        if let Err(damage) = log.verify() {
            let newest = timeline.turns.keys().next_back().copied().unwrap_or_default();
            timeline
                .turns
                .entry(newest)
                .or_default()
                .unseen
                .push(format!("This timeline may be wrong: {damage}."));
        }
        Ok(timeline)
    }

    /// For writing: nothing is put back on the word of a damaged log.
    pub fn verified_timeline(&self) -> Result<Timeline> {
        let log = self.log()?;
        log.verify().map_err(|damage| {
            Error::refusal(format!("nothing was written: {damage}")).hinted(
                "Read `changes diff <turn>`, and if it is right, pipe it to `git apply -R`.",
            )
        })?;
        Ok(Timeline::whole(&log).against_disk(&self.context))
    }

    pub fn journal(&self) -> Result<Journal> {
        Journal::open(&self.store, &self.id, &self.context.project)
    }

    /// Path arguments, which are relative to the current folder.
    pub fn locate(&self, paths: &[PathBuf]) -> Vec<ProjectPath> {
        paths.iter().map(|path| self.context.project.locate_entry(path)).collect()
    }
}
