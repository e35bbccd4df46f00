//! These are the types that Changes stores in its log. They import nothing from this crate.

use jiff::Timestamp;
use notary_core::event::ids::{CallId, SessionId, TaskId};
use notary_core::store::shared::changes::{Change, ContentHash, FileState, Step};
use notary_core::store::tolerant::{known_items, known_or_default};
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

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
        #[serde(deserialize_with = "known_items")]
        calls: Vec<(CallId, Oversight)>,
        read_to: u64,
    },
    Keep(Vec<Part>),
    /// These parts are no longer kept, and neither is any hunk of them.
    Unkeep(Vec<Part>),
    Comment(Comment),
    /// The comments so far were sent to Claude, or dropped.
    CommentsTaken,
    Rewrite(Rewrite),
    /// Claude has been told of every rewrite so far.
    Told,
}

/// What one call did to one file, or one hunk of a diff that holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub call: CallId,
    pub path: ProjectPath,
    /// Version 0.1.1 did not store this. Its parts also stand for the rest of the call's turn.
    #[serde(default)]
    pub is_one_call: bool,
    /// From 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunk: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunk_id: Option<ContentHash>,
}

/// A hunk's index holds for one diff. Its id is a hash of its place and lines, and holds for any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HunkName {
    pub index: usize,
    /// Version 0.1.1 stored none.
    pub id: Option<ContentHash>,
}

impl Part {
    pub fn hunk_name(&self) -> Option<HunkName> {
        Some(HunkName { index: self.hunk?, id: self.hunk_id })
    }
}

impl HunkName {
    pub fn means(&self, other: &Self) -> bool {
        if self.id.is_some() { self.id == other.id } else { self.index == other.index }
    }
}

/// What the user has to say to Claude about a file, or about some of its lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub path: ProjectPath,
    /// Where the lines began when the comment was made, from 1.
    pub line: Option<usize>,
    /// The lines, each after a diff's sign. A file that may hold secrets has none here.
    pub quoted: Vec<String>,
    pub text: String,
}

/// Files that Changes wrote at the user's request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rewrite {
    /// When the rewrite was planned.
    pub id: Timestamp,
    #[serde(deserialize_with = "known_or_default")]
    pub kind: RewriteKind,
    pub changes: Vec<Change>,
    pub folders: Vec<FolderMove>,
    /// The work that the rewrite undid.
    pub parts: Vec<Part>,
    /// Why, in the user's words for Claude.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A folder that a rewrite made, removed or gave a mode. Each side is its mode, or `None` for no folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderMove {
    pub path: ProjectPath,
    pub before: Option<u32>,
    pub after: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RewriteKind {
    Revert,
    Restore,
    Redo {
        of: Timestamp,
    },
    /// A kind that only a newer version knows. It is never written.
    #[default]
    Other,
}

impl RewriteKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Revert => "revert",
            Self::Restore => "restore",
            Self::Redo { .. } => "redo",
            Self::Other => "rewrite",
        }
    }
}

/// Who decided a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Oversight {
    /// It was put to the user.
    Decided,
    AutoApplied,
    /// A subagent made it, whether or not the user was asked.
    Subagent,
    Unknown,
}

/// A rewrite that has begun, and is not yet in the log of its conversation.
#[derive(Serialize, Deserialize)]
pub struct Intent {
    pub session: SessionId,
    pub rewrite: Rewrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Deleted,
    Modified,
    Created,
}

impl ChangeKind {
    pub fn of(before: FileState, after: FileState) -> Self {
        match (before, after) {
            (FileState::Absent, _) => Self::Created,
            (_, FileState::Absent) => Self::Deleted,
            _ => Self::Modified,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_from_a_newer_version_costs_that_value_alone() {
        let json = r#"{"oversight":{"calls":[["a","new"],["b","decided"]],"read_to":1}}"#;
        let Record::Oversight { calls, .. } = serde_json::from_str(json).unwrap() else { panic!() };
        assert_eq!(calls, [("b".into(), Oversight::Decided)]);

        let json = r#"{"id":"2026-01-01T00:00:00Z","kind":{"new":1},"changes":[],"folders":[],"parts":[]}"#;
        assert_eq!(serde_json::from_str::<Rewrite>(json).unwrap().kind, RewriteKind::Other);
    }
}
