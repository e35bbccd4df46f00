//! A gap is a part of a turn that a mod did not record, and the reason why.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text;
use crate::workspace::ProjectPath;

use crate::workspace::{MAX_ROOTS, Project};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    HookFailed {
        cause: String,
    },
    /// A hook failed, and the log could not be told so at the time.
    StoreUnwritable,
    LogDamaged,
    LogDeleted,
    TooManyRoots {
        folder: Project,
    },
    /// Clean-up deleted copies that the turn had of these files.
    CopiesDropped {
        paths: Vec<ProjectPath>,
        cause: DropCause,
    },
    /// Versions up to 0.1.1 stored a sentence.
    #[serde(rename = "why")]
    Worded(String),
    /// A kind that a later version knows. It is still a gap.
    #[serde(untagged)]
    Unknown(serde_json::Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropCause {
    OverCap,
    NeverCopy,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HookFailed { cause } => return write!(f, "A step was missed: {cause}."),
            Self::StoreUnwritable => "A step was missed, as the store could not be written.",
            Self::LogDamaged => {
                "This conversation's log is damaged, so part of its record is missing."
            }
            Self::LogDeleted => {
                "This conversation's earlier record was deleted. Recording starts afresh."
            }
            Self::TooManyRoots { folder } => {
                let folder = folder.root().display();
                return write!(
                    f,
                    "{folder} is not covered: a conversation has at most {MAX_ROOTS} folders."
                );
            }
            Self::CopiesDropped { paths, cause } => {
                let why = match cause {
                    DropCause::OverCap => "to keep the store within maxStoreMb",
                    DropCause::NeverCopy => "because of neverCopy",
                };
                return write!(f, "Copies were deleted {why}: {}.", text::some_of(paths, 3));
            }
            Self::Worded(sentence) => sentence,
            Self::Unknown(_) => "A step was missed.",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_of_any_version_is_a_gap() {
        for (stored, shown) in [
            (r#"{"why":"It broke."}"#, "It broke."),
            (r#"{"hook_failed":{"cause":"no room"}}"#, "A step was missed: no room."),
            (r#"{"eclipsed":{"by":"the moon"}}"#, "A step was missed."),
            (r#""eclipsed""#, "A step was missed."),
        ] {
            let gap: Gap = serde_json::from_str(stored).unwrap();
            assert_eq!(gap.to_string(), shown);
            assert_eq!(serde_json::to_string(&gap).unwrap(), stored);
        }
    }
}
