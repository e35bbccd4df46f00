//! The allow rules now in force. A rule lets a change through unasked in any mode, and an older
//! transcript does not show when one did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notary_core::sys::if_present;
use serde::{Deserialize, Serialize};

use crate::record::EDIT_TOOLS;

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
    let mut files = vec![config.join("settings.json")];
    files.extend(
        ["settings.json", "settings.local.json"].map(|it| project.join(".claude").join(it)),
    );
    files.dedup();
    let tools = || EDIT_TOOLS.iter().chain(other_tools);
    let of_file = |file: PathBuf| {
        let (mut rules, error) = match read(&file) {
            Ok(rules) => (rules, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        rules.retain(|rule| tools().any(|tool| covers(rule, tool)));
        let file = file.display().to_string();
        (!rules.is_empty() || error.is_some()).then_some(AllowRules { file, rules, error })
    };
    files.into_iter().filter_map(of_file).collect()
}

/// A rule names a tool, or all the tools of an MCP server.
fn covers(rule: &str, tool: &str) -> bool {
    let name = rule.split('(').next().unwrap_or(rule).trim().trim_end_matches("__*");
    tool.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
}

fn read(file: &Path) -> notary_core::error::Result<Vec<String>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Settings {
        permissions: Permissions,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Permissions {
        allow: Vec<String>,
    }

    let text = if_present(fs_err::read_to_string(file))?.unwrap_or_default();
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Vec::new()),
        json => Ok(serde_json::from_str::<Settings>(json)?.permissions.allow),
    }
}
