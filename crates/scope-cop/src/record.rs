//! Defines everything that Scope Cop stores in a conversation's log. It imports only the core.
//!
//! A variant that a later version wrote costs the one value that holds it, and never widens the
//! scope.

pub mod kept_default;
pub mod pattern;
pub mod pseudo_path;
pub mod request;
pub mod state;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use notary_core::event::ids::{CallId, TaskId};
use notary_core::event::turns::TurnNumber;
use notary_core::git::HeadMark;
use notary_core::store::Bookmark;
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::workspace::ProjectPath;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use self::pattern::Patterns;
use self::request::Request;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// The conversation's own scope, which if it is empty sets the project's aside.
    Set(Patterns),
    /// The conversation has no scope of its own, and no approvals or findings.
    Cleared,
    /// The version of `.claude/scope` that is in force.
    Default(Patterns),
    /// The version that waits for the user's word, if any. The user has been told.
    Proposed(Option<Patterns>),
    /// The user has accepted that version, and with it the change to the file.
    Accepted,
    /// The calls that may be writing now. This is kept only while `.claude/scope` is in force.
    Running(Vec<RunningCall>),
    /// The prompts that Claude has scheduled, each by the hash of its start.
    Scheduled(Vec<ContentHash>),
    /// A subagent, or else the main thread, now works in this checkout or folder.
    Entered {
        agent: Option<TaskId>,
        folder: PathBuf,
    },
    /// The conversation had a scope of its own, which expired with its log.
    Expired,
    /// Why `.claude/scope` could not be read. The user has been told.
    BadDefault(String),
    /// A carve-out among the patterns takes an approval back.
    Approved {
        patterns: Patterns,
        by: Approver,
    },
    /// The user said yes to a call that writes these folders or the scope, for that call alone.
    Permitted(CallPermit),
    /// The files that Claude's last answer named, until the user replies.
    Requested(Request),
    /// A command or an MCP call began, so that Changes' step can be given its turn.
    Started(CallId),
    Watching(CallWatch),
    /// The watch on this call is over.
    Settled(CallId),
    Reached(OutsideStep),
    /// Changes reverted files outside the scope, or took that back.
    Rewritten(Vec<Change>),
    /// Changes' log has been read up to here.
    CaughtUp(Bookmark),
    /// The user and Claude have heard of every flag so far.
    Announced,
    /// Records before this one were damaged or deleted, and the scope may have gone with them.
    Lost,
    /// The user has heard what scope was left after that.
    LossTold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approver {
    /// `allow`, or its button.
    Command,
    Dialog,
    /// A yes to Claude's answer.
    Reply,
    /// A prompt that told Claude to change the file. It says nothing of earlier edits.
    Instruction,
    /// A later version wrote it. It can take an approval back, and gives none.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallPermit {
    pub call: CallId,
    pub folders: Patterns,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub call: CallId,
    pub tool: String,
    /// The start of a shell command.
    pub command: Option<String>,
    pub agent: Option<TaskId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningCall {
    pub call: CallId,
    pub agent: Option<TaskId>,
    pub is_background: bool,
}

/// A call that commits or names paths outside the scope, and whose end is awaited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallWatch {
    pub step: Step,
    pub stage: WatchStage,
    /// Each with its state before the call.
    pub paths: Vec<(ProjectPath, Fingerprint)>,
    /// Where HEAD was, if the call may commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<HeadMark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WatchStage {
    /// It runs only if the user says yes in a dialog.
    Asked,
    Background,
    /// A stage that a later version wrote reads as this one, whose end approves nothing.
    #[serde(other)]
    Running,
}

/// Differs if the path has changed. `None` for a path that does not exist.
pub type Fingerprint = Option<String>;

/// A step that went outside the scope, or tried to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutsideStep {
    pub step: Step,
    pub files: Vec<OutsideFile>,
    /// The step's turn as Changes counts them, if it was Changes that saw it.
    pub changes_turn: Option<TurnNumber>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutsideFile {
    pub path: ProjectPath,
    pub standing: FileStanding,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<SeenChange>,
    #[serde(default, skip_serializing_if = "FlagCause::is_plain")]
    pub cause: FlagCause,
    /// The folder that went with this file, if the step removed a whole one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<ProjectPath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlagCause {
    /// A commit took the file in.
    Committed,
    /// The file is in the main checkout, and the call came from a worktree.
    MainCheckout,
    #[default]
    #[serde(other)]
    Changed,
}

impl FlagCause {
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    pub fn is_plain(&self) -> bool {
        *self == Self::Changed
    }
}

/// The numbers give the order of the pane, which lists first what awaits the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileStanding {
    Flagged = 0,
    Blocked = 1,
    Approved = 3,
    /// The file changed while a command ran, but perhaps not because of it. A standing that a
    /// later version wrote reads as this one.
    #[serde(other)]
    Uncertain = 2,
}

/// What is known of a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeenChange {
    /// Scope Cop's own watch saw it.
    Watched { before: Fingerprint },
    /// Changes saw it.
    File { before: FileState, after: FileState },
    /// Git rewrote this many files outside the scope.
    HeadMoved { files: usize },
    /// A later version wrote it.
    #[serde(untagged, skip_serializing)]
    Unknown(IgnoredAny),
}
