//! Reads the transcripts that Claude Code keeps, as the same [`Event`]s that hooks yield.
//!
//! No other module knows the transcript format. Nothing here writes, and only the files of the
//! conversation are read. A damaged line costs that line alone.

mod approvals;
mod ends;
mod find;
mod lines;
mod merge;
pub(crate) mod peek;
mod prompts;
mod results;
mod rows;
#[cfg(test)]
mod tests;
mod thread;
mod usage;

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::approvals::approvals_since;
pub(crate) use self::find::filed_under;
pub use self::usage::{Message, Tokens, Usage};
use crate::event::Event;
use crate::event::ids::SessionId;

/// A longer line is skipped and counted. The longest real ones hold an image, in a few MB.
pub const MAX_LINE_BYTES: usize = 32 << 20;

/// The files of one conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    path: PathBuf,
    subagents: Vec<PathBuf>,
}

impl Transcript {
    /// The main file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The id that the file is named after.
    pub fn session(&self) -> SessionId {
        self.path.file_stem().unwrap_or_default().to_string_lossy().as_ref().into()
    }

    /// The time of the last row that has one, found by reading only the end of the main file.
    pub fn last_active(&self) -> Option<Timestamp> {
        ends::last_time(&self.path).ok()?
    }

    /// Streams the conversation in the order in which hooks would have seen it.
    ///
    /// Prompt ids are made up, since a fork gives all copied rows the same one. There is no
    /// `SessionStart`, `SessionEnd`, `PermissionRequest`, `BatchEnd` or `AgentStop`, and of the
    /// calls that have no result only a subagent's launch is seen.
    pub fn read(&self, visit: impl FnMut(Entry)) -> io::Result<Facts> {
        merge::read(self, Facts::default(), visit)
    }

    /// The same without the cost of counting tokens, so [`Facts::usage`] has no messages.
    pub fn read_uncounted(&self, visit: impl FnMut(Entry)) -> io::Result<Facts> {
        merge::read(self, Facts { usage: Usage::uncounted(), ..Facts::default() }, visit)
    }
}

/// An event, and what the transcript knows about it that a hook does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub event: Event,
    /// From 1, in the main file or in that of `event.agent`. An answer's is that of its text.
    pub line: u64,
    pub time: Option<Timestamp>,
    /// The last mode on record. A change of mode shows only at the next prompt.
    pub mode: Option<PermissionMode>,
    /// Who let a `CallEnd`'s call run. Only current clients record it.
    pub approval: Option<Approval>,
    /// Whether a `CallEnd`'s Write made a new file. A large file has no original text either.
    pub created_file: bool,
    /// What Claude said between its last call and this one, and when.
    pub remark: Option<(Timestamp, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PermissionMode {
    #[serde(rename = "default")]
    Manual,
    Plan,
    AcceptEdits,
    Auto,
    DontAsk,
    BypassPermissions,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    /// The user said yes in a dialog.
    Person,
    /// A mode, a rule or a hook let it through.
    Automatic,
}

/// What is known once a whole conversation has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// The id that the rows carry, which a renamed copy of the file keeps.
    pub session: Option<SessionId>,
    /// The folder that the conversation began in.
    pub project: Option<PathBuf>,
    pub began: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub usage: Usage,
    /// How many records were understood. Zero means an empty file, or not a transcript.
    pub records: u64,
    pub skipped: Skipped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// Lines that are cut off or not JSON.
    pub damaged_lines: usize,
    /// Lines over [`MAX_LINE_BYTES`].
    pub long_lines: usize,
    /// Records of a type that this version has not heard of.
    pub unknown_records: usize,
    /// Subagents' files that could not be opened.
    pub unreadable_files: usize,
}
