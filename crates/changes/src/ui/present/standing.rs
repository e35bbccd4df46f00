//! A change's standing is whether it is open, kept or reverted.

use serde::Serialize;

use crate::timeline::FileChange;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Open,
    Kept,
    Reverted,
}

impl Standing {
    pub fn of(file: &FileChange<'_>) -> Self {
        if file.marks.is_undone {
            Self::Reverted
        } else if file.marks.is_kept {
            Self::Kept
        } else {
            Self::Open
        }
    }
}
