//! Changes' own records, and the little state that hooks need from them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use notary_core::event::ids::{CallId, TaskId};
use notary_core::store::shared::changes::{Change, Step};
use notary_core::store::{self, Common, Entry, Fold};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::history::Oversight;

/// The tools that write one file, as a step names them.
pub const EDIT_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "NotebookEdit", "Write"];
/// How many files a note to Claude names.
const NAMED_IN_NOTE: usize = 40;

pub type Journal = store::Journal<State>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Step(Step),
    /// What a subagent was asked to do.
    Agent {
        task: TaskId,
        description: String,
    },
    /// Who decided these calls, by the transcript up to this byte.
    Oversight {
        calls: Vec<(CallId, Oversight)>,
        read_to: u64,
    },
    Keep(Vec<Part>),
    Rewrite(Rewrite),
    /// Claude has been told of every rewrite so far.
    Told,
}

/// What one turn did to one file, from this call on; or one hunk of that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub call: CallId,
    pub path: ProjectPath,
    /// From 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunk: Option<usize>,
}

/// Files that Changes wrote at the user's request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewrite {
    /// When it was planned.
    pub id: Timestamp,
    pub kind: RewriteKind,
    pub changes: Vec<Change>,
    pub folders: Vec<FolderMove>,
    /// The work that it undid.
    pub parts: Vec<Part>,
}

/// A folder that a rewrite made, removed or gave a mode. Each side is its mode, or `None` for no folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderMove {
    pub path: ProjectPath,
    pub before: Option<u32>,
    pub after: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RewriteKind {
    Revert,
    Restore,
    Redo { of: Timestamp },
}

impl RewriteKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Revert => "revert",
            Self::Restore => "restore",
            Self::Redo { .. } => "redo",
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The rewritten files that Claude has not heard of: each as shown, and whether it went back (rather than forward again).
    untold: BTreeMap<String, bool>,
    has_more: bool,
    /// Whether a call has changed files since the transcript was last read, and how far that was.
    pub awaits_oversight: bool,
    pub transcript_read_to: u64,
}

impl State {
    pub fn note_for_claude(&self) -> Option<String> {
        let sentence = |opening: &str, went_back: bool| {
            let paths = self
                .untold
                .iter()
                .filter(|&(_, &it)| it == went_back)
                .map(|(path, _)| path.as_str());
            let paths = paths.collect::<Vec<_>>().join(", ");
            if paths.is_empty() { paths } else { format!("{opening}: {paths}. ") }
        };
        (!self.untold.is_empty()).then(|| {
            format!(
                "{}{}{}They are no longer as you last saw them. Read a file again before you rely on it or edit it, \
                 and do not redo reverted work unless the user asks.",
                sentence("The user reverted changes to these files", true),
                sentence("The user took back a revert of these files", false),
                if self.has_more { "More files went with them. " } else { "" },
            )
        })
    }
}

impl Fold for State {
    type Record = Record;

    fn apply(&mut self, entry: &Entry<Record>) {
        match &entry.record {
            store::Record::Own(Record::Rewrite(rewrite)) => {
                for path in rewrite.changes.iter().map(|change| change.path.to_string()) {
                    if self.untold.len() < NAMED_IN_NOTE || self.untold.contains_key(&path) {
                        self.untold.insert(path, !matches!(rewrite.kind, RewriteKind::Redo { .. }));
                    } else {
                        self.has_more = true;
                    }
                }
            }
            store::Record::Own(Record::Told) => (self.untold, self.has_more) = Default::default(),
            store::Record::Own(Record::Step(step)) => {
                self.awaits_oversight |= !step.changes.is_empty();
            }
            store::Record::Own(Record::Oversight { read_to, .. }) => {
                (self.awaits_oversight, self.transcript_read_to) = (false, *read_to);
            }
            // A fork has a transcript of its own.
            store::Record::Common(Common::Inherited { .. }) => self.transcript_read_to = 0,
            _ => {}
        }
    }
}
