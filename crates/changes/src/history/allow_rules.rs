//! The allow rules now in force. A rule lets a change through unasked in any mode, and an older
//! transcript does not show when one did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notary_core::client::settings::SettingsFile;
use notary_core::client::tools::EDIT_TOOLS;
use serde::Serialize;

/// What one settings file allows.
#[derive(Serialize)]
pub struct AllowRules {
    pub file: String,
    pub rules: Vec<String>,
    /// Why the file could not be read.
    pub error: Option<String>,
}

/// The rules for edits and for `other_tools`, from each settings file that has any.
pub fn in_force(config: &Path, project: &Path, other_tools: &BTreeSet<&str>) -> Vec<AllowRules> {
    let tools: Vec<&str> = EDIT_TOOLS.iter().chain(other_tools).copied().collect();
    let of_file = |file: PathBuf| {
        let (rules, error) = match SettingsFile::read(&file) {
            Ok(settings) => (settings.allow_rules(&tools), None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let file = file.display().to_string();
        (!rules.is_empty() || error.is_some()).then_some(AllowRules { file, rules, error })
    };
    SettingsFile::paths(config, project).into_iter().filter_map(of_file).collect()
}
