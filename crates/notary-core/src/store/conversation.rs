//! What every mod's log says about its conversation, and the state that this adds up to.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::gap::Gap;
use crate::event::ids::SessionId;
use crate::event::turns::{Mark, TurnNumber, Turns};
use crate::store::options::{Options, Values};
use crate::workspace::Project;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Common {
    /// The first record.
    Created {
        project: Project,
    },
    /// A client took the conversation up.
    Opened {
        transcript: PathBuf,
    },
    Closed,
    /// This is a fork, of a conversation yet to be found.
    Forked,
    /// The records before this one are copies of the parent's.
    Inherited {
        parent: SessionId,
    },
    /// All the options that `/config` now sets.
    Configured(Values),
    Overridden {
        name: String,
        value: String,
    },
    Turn(Mark),
    /// The main thread answered, failed or was interrupted.
    Stopped,
    /// Something in this turn went unrecorded.
    Gap(Gap),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub project: Project,
    pub transcript: Option<PathBuf>,
    pub options: Options,
    pub turns: Turns,
    pub is_open: bool,
    /// When the user or Claude last did something in it. A mod's own commands do not count.
    pub active_at: Timestamp,
    pub(super) stopped_at: Option<Timestamp>,
    pub(super) awaits_parent: bool,
}

impl Conversation {
    /// One that has no log yet.
    pub fn in_project(project: Project) -> Self {
        Self { project, ..Self::default() }
    }

    pub(super) fn apply(&mut self, at: Timestamp, turn: TurnNumber, record: &Common) {
        match record {
            Common::Created { project } => self.project = project.clone(),
            Common::Opened { transcript } => {
                self.is_open = true;
                self.transcript = Some(transcript.clone());
            }
            Common::Closed => self.is_open = false,
            Common::Forked => self.awaits_parent = true,
            Common::Inherited { .. } => self.awaits_parent = false,
            Common::Configured(values) => self.options.configured.clone_from(values),
            Common::Overridden { name, value } => {
                self.options.overridden.insert(name.clone(), value.clone());
            }
            Common::Turn(mark) => self.turns.apply(turn, mark),
            Common::Stopped => (self.stopped_at, self.awaits_parent) = (Some(at), false),
            Common::Gap(_) => {}
        }
        if matches!(
            record,
            Common::Created { .. } | Common::Opened { .. } | Common::Turn(_) | Common::Stopped
        ) {
            self.active_at = at;
        }
    }
}
