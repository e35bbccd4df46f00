//! What Receipts tells Changes: which calls ran the tests, and how that went, and which tests
//! were weakened.

use serde::{Deserialize, Serialize};

use crate::event::ids::CallId;
use crate::store::SharedRecord;
use crate::workspace::ProjectPath;

/// The variants of Receipts' own record type that others may rely on.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Public {
    TestRun(TestRun),
}

/// A run of tests with a known result, on the code in the project. A background run is written
/// when it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestRun {
    pub call: CallId,
    pub passed: bool,
    /// Only some of the suite was asked for.
    pub is_partial: bool,
}

impl SharedRecord for Public {
    const WRITER: &'static str = "receipts";
    const MARK: &'static str = r#""test_run":"#;
}

/// The other such variants. They are few, and are read without parsing every test run.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    WeakenedTest(WeakenedTest),
}

/// An edit or a command that made a file's tests easier to pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeakenedTest {
    pub call: CallId,
    pub path: ProjectPath,
}

impl SharedRecord for Finding {
    const WRITER: &'static str = "receipts";
    const MARK: &'static str = r#""weakened_test":"#;
}
