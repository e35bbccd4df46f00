//! What Changes tells the others: what each call did to the disk, and what was put back.
//!
//! A newer Changes may store a variant that this version does not know, and that costs the one
//! value alone: a risk, a folder's change or a gap's kind is left out of its list, and a file's
//! state reads as unknown.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::event::ids::{CallId, TaskId};
use crate::store::SharedRecord;
use crate::store::tolerant::{known_items, known_or_default};
use crate::workspace::ProjectPath;

/// The variants of Changes' own record type that others may rely on.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "nearly every record is a step")]
pub enum Public {
    Step(Step),
    Rewrite(Rewrite),
}

/// An edit, a command or an MCP call that ran, whether or not it changed anything.
///
/// A call can have further steps, for what it turns out to have changed later: a background
/// command's writes, or a formatter's after an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub call: CallId,
    pub tool: String,
    /// The start of the command, or the edited path.
    pub summary: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<TaskId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// A checkout, pull or rebase. A commit rewrites no file, and does not count.
    #[serde(default, skip_serializing_if = "is_false")]
    pub moved_head: bool,
    /// It moved files in from where no scan looks, so what it seems to have made may exist nowhere else.
    /// Only older versions set it. Each change now has its own `origin`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub moved_in: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "known_items")]
    pub folders: Vec<FolderChange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "known_items")]
    pub risks: Vec<Risk>,
    /// A sentence for the user on each gap, which is something that could not be seen or copied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<String>,
    /// The kind of each gap, which is what code goes by. Version 0.1.1 stored no kinds.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "known_items")]
    pub gap_kinds: Vec<GapKind>,
    /// The files and folders that it destroyed and of which there is no copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<ProjectPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    /// A change is listed, but some of its bytes were not saved.
    NotCopied,
    /// A scan failed, in whole or for one folder, so changes may be missing from the list.
    NotScanned,
    /// The call wrote or removed something where no scan looks.
    NotCovered,
    /// Another step changed a file again before this call's change to it was seen.
    Overtaken,
}

/// Files that Changes itself wrote, in a revert, a restore or a redo.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Rewrite {
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: ProjectPath,
    #[serde(deserialize_with = "known_or_default")]
    pub before: FileState,
    #[serde(deserialize_with = "known_or_default")]
    pub after: FileState,
    /// Someone else may have made it while the call ran.
    #[serde(default, skip_serializing_if = "is_false")]
    pub uncertain: bool,
    /// Git made it, in moving HEAD.
    #[serde(default, skip_serializing_if = "is_false")]
    pub by_git: bool,
    /// Where the new bytes came from, if the call brought them in and did not compose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// No scan looks at this file. It was seen because the command named it, so what other calls
    /// did to it may be on no timeline.
    #[serde(default, skip_serializing_if = "is_false")]
    pub beyond_scans: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(deserialize_with = "known_or_default")]
    pub way: Arrival,
    /// The file that was moved or copied, the archive that was unpacked, what was packed, or the
    /// file in the mounted folder. A stash has none, and nor has what a script moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<ProjectPath>,
}

/// How bytes that were somewhere else came to be in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    /// A way that only a newer version knows reads as this one, which leaves no other copy.
    #[default]
    Moved,
    Copied,
    /// By an archiver or a compressor.
    Packed,
    Unpacked,
    Unstashed,
    Mounted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FolderChange {
    Created { path: ProjectPath },
    Deleted { path: ProjectPath, mode: u32 },
    ModeChanged { path: ProjectPath, before: u32, after: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    Absent,
    File {
        hash: ContentHash,
        size: u64,
        mode: u32,
    },
    /// Its content is the path that it points to.
    Link {
        hash: ContentHash,
    },
    /// Never to be taken for unchanged, or for absent.
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unknown {
    TooLarge,
    Unreadable,
    /// It was not looked at in time.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    RecursiveDelete,
    SecretFile,
    DiscardsGitWork,
    ForcePush,
    DownloadToShell,
    Sudo,
}

/// The BLAKE3 hash of a file's exact bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentHash(pub [u8; 32]);

impl SharedRecord for Public {
    const WRITER: &'static str = "changes";
    const MARK: &'static str = r#""own":"#;
}

impl Step {
    pub fn add_gap(&mut self, kind: GapKind, sentence: String) {
        self.gap_kinds.push(kind);
        self.unseen.push(sentence);
    }

    /// A gap whose kind was not stored, or is not known to this version, may be of any kind.
    pub fn may_have_gap(&self, kind: GapKind) -> bool {
        self.gap_kinds.contains(&kind) || self.gap_kinds.len() < self.unseen.len()
    }
}

impl Change {
    /// A change that is surely its step's own, and not git's.
    pub fn new(path: ProjectPath, before: FileState, after: FileState) -> Self {
        Self {
            path,
            before,
            after,
            uncertain: false,
            by_git: false,
            origin: None,
            beyond_scans: false,
        }
    }
}

impl Default for FileState {
    fn default() -> Self {
        Self::Unknown(Unknown::Unseen)
    }
}

impl FolderChange {
    pub fn path(&self) -> &ProjectPath {
        let (Self::Created { path } | Self::Deleted { path, .. } | Self::ModeChanged { path, .. }) =
            self;
        path
    }
}

impl FileState {
    pub fn hash(self) -> Option<ContentHash> {
        match self {
            Self::File { hash, .. } | Self::Link { hash } => Some(hash),
            Self::Absent | Self::Unknown(_) => None,
        }
    }

    pub fn is_known(self) -> bool {
        !matches!(self, Self::Unknown(_))
    }

    /// Whether both are surely the same, which two unknown states are not.
    pub fn is(self, other: Self) -> bool {
        self.is_known() && self == other
    }
}

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl FromStr for ContentHash {
    type Err = blake3::HexError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        blake3::Hash::from_hex(hex).map(|hash| Self(hash.into()))
    }
}

impl Serialize for ContentHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ContentHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_false(flag: &bool) -> bool {
    !flag
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn step(mut fields: Value) -> Step {
        for key in ["call", "tool", "summary"] {
            fields[key] = "x".into();
        }
        serde_json::from_str(&fields.to_string()).unwrap()
    }

    #[test]
    fn a_variant_from_a_newer_version_costs_that_value_alone() {
        for new in [json!("new"), json!({ "new": { "size": 1 } }), json!({ "unknown": "new" })] {
            let step = step(json!({
                "changes": [{ "path": "a", "before": new, "after": "absent" }],
                "folders": [new, { "created": { "path": "d" } }],
                "risks": [new, "sudo"],
            }));
            let unknown = FileState::Unknown(Unknown::Unseen);
            assert_eq!(step.changes, [Change::new("a".into(), unknown, FileState::Absent)]);
            assert_eq!(step.folders, [FolderChange::Created { path: "d".into() }]);
            assert_eq!(step.risks, [Risk::Sudo]);
        }
    }

    #[test]
    fn a_gap_goes_by_its_kind_and_without_one_may_be_any() {
        for (fields, may_lack_copies) in [
            (json!({}), false),
            (json!({ "unseen": ["Not copied"], "gap_kinds": ["not_covered"] }), false),
            (json!({ "unseen": ["Any words."], "gap_kinds": ["not_copied"] }), true),
            (json!({ "unseen": ["Any words."], "gap_kinds": ["new"] }), true),
            (json!({ "unseen": ["Any words."] }), true),
        ] {
            assert_eq!(
                step(fields.clone()).may_have_gap(GapKind::NotCopied),
                may_lack_copies,
                "{fields}"
            );
        }
    }

    #[test]
    fn gaps_are_stored_as_the_list_of_sentences_that_older_mods_read() {
        let mut step = step(json!({}));
        step.add_gap(GapKind::NotScanned, "Why.".to_owned());
        assert_eq!(serde_json::to_value(step).unwrap()["unseen"], json!(["Why."]));
    }
}
