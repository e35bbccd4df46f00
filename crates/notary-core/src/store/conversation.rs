//! What every mod's log says about its conversation, and the state that this adds up to.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::gap::Gap;
use crate::event::ids::SessionId;
use crate::event::turns::{Mark, TurnNumber, Turns};
use crate::store::options::{Options, Values};
use crate::workspace::{Project, Root, Roots};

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
    /// The client moved the transcript here.
    TranscriptMoved(PathBuf),
    RootAdded(Root),
    /// The client now takes this folder for the project.
    MovedTo(Project),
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
    /// The first root, to which the paths in records are relative.
    pub project: Project,
    pub roots: Roots,
    pub transcript: Option<PathBuf>,
    pub options: Options,
    pub turns: Turns,
    pub is_open: bool,
    /// When the user or Claude last did something in it. A mod's own commands do not count.
    pub active_at: Timestamp,
    /// The folders past the limit on roots that the newest such turn has told of.
    pub(crate) uncovered: Vec<(TurnNumber, Project)>,
    pub(super) stopped_at: Option<Timestamp>,
    pub(super) awaits_parent: bool,
}

impl Conversation {
    /// One that has no log yet.
    pub fn in_project(project: Project) -> Self {
        Self { roots: Roots::new(project.clone()), project, ..Self::default() }
    }

    pub(super) fn apply(&mut self, at: Timestamp, turn: TurnNumber, record: &Common) {
        match record {
            Common::Created { project } => {
                (self.project, self.roots) = (project.clone(), Roots::new(project.clone()));
            }
            Common::TranscriptMoved(transcript) => self.transcript = Some(transcript.clone()),
            Common::RootAdded(root) => self.roots.add(root.clone()),
            Common::MovedTo(folder) => self.roots.move_to(folder.clone()),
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
            Common::Gap(Gap::TooManyRoots { folder }) => {
                self.uncovered.retain(|(told_in, _)| *told_in == turn);
                self.uncovered.push((turn, folder.clone()));
            }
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
