//! A check edit is what one edit did to the checks themselves: to the tests that a file declares,
//! and to the comments that silence a linter or a type check. It holds the tests' names, and none
//! of their code.

use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CheckEdit {
    /// Each test by the name that its file gives it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<(String, TestChange)>,
    /// Those of the removed tests whose bodies mostly live on in an added one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<String>,
    /// Whether nothing changed outside the tests, in a file that holds code too.
    #[serde(skip_serializing_if = "is_default")]
    pub spares_code: bool,
    /// How many ignore comments it added. Below zero, it took some away.
    #[serde(skip_serializing_if = "is_default")]
    pub ignores: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TestChange {
    Added,
    Removed,
    Skipped,
    ExpectedToFail,
    /// It lost its assertions, and got nothing in their place.
    Emptied,
    /// This is also what a test gets that runs again after it was skipped.
    #[serde(other)]
    Changed,
}
