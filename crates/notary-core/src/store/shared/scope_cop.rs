//! What Scope Cop tells Changes: which calls changed files outside the scope.

use serde::Deserialize;

use crate::event::ids::CallId;
use crate::store::SharedRecord;
use crate::workspace::ProjectPath;

/// The variants and fields of Scope Cop's own record type that others may rely on.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Public {
    Reached { step: OutsideCall, files: Vec<OutsideFile> },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct OutsideCall {
    pub call: CallId,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct OutsideFile {
    pub path: ProjectPath,
    standing: String,
}

impl OutsideFile {
    /// Whether it was changed without the user's approval at the time.
    pub fn was_flagged(&self) -> bool {
        self.standing == "flagged"
    }
}

impl SharedRecord for Public {
    const WRITER: &'static str = "scope-cop";
    const MARK: &'static str = r#""reached":"#;
}
