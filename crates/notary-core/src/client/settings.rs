//! Reading the client's settings files and its list of installed plugins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::env::client_config;
use super::layout::{PROJECT_FOLDER, SETTINGS_FILES};
use crate::error::Result;
use crate::sys::if_present;

/// What Notary reads of one settings file.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SettingsFile {
    disable_all_hooks: Option<bool>,
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    allow: Vec<String>,
}

impl SettingsFile {
    /// The files that apply in a project. A later one overrides an earlier one.
    pub fn paths(config: &Path, project: &Path) -> Vec<PathBuf> {
        let mut paths = vec![config.join(SETTINGS_FILES[0])];
        paths.extend(SETTINGS_FILES.map(|name| project.join(PROJECT_FOLDER).join(name)));
        paths.dedup();
        paths
    }

    pub fn read(path: &Path) -> Result<Self> {
        read_json(path)
    }

    /// The rules that let any of these tools run unasked.
    pub fn allow_rules(mut self, tools: &[&str]) -> Vec<String> {
        self.permissions.allow.retain(|rule| tools.iter().any(|tool| covers(rule, tool)));
        self.permissions.allow
    }
}

/// The settings file that turns all hooks off in a project, if one does. A file that cannot be read
/// is the client's to report, and it passes over such a file too.
pub(crate) fn disabling_hooks(project: &Path) -> Result<Option<PathBuf>> {
    for path in SettingsFile::paths(&client_config()?, project).into_iter().rev() {
        if let Some(is_disabled) = SettingsFile::read(&path).unwrap_or_default().disable_all_hooks {
            return Ok(is_disabled.then_some(path));
        }
    }
    Ok(None)
}

/// The version of one of Notary's plugins that the client has installed.
pub(crate) fn installed_version(plugin: &str) -> Result<Option<String>> {
    #[derive(Default, Deserialize)]
    struct Installed {
        plugins: BTreeMap<String, Vec<Install>>,
    }
    #[derive(Deserialize)]
    struct Install {
        version: Option<String>,
    }

    let mut installed: Installed =
        read_json(&client_config()?.join("plugins/installed_plugins.json"))?;
    let installs = installed.plugins.remove(&format!("{plugin}@notary"));
    Ok(installs.and_then(|mut installs| installs.pop()?.version))
}

/// A rule names a tool, or all the tools of an MCP server.
fn covers(rule: &str, tool: &str) -> bool {
    let name = rule.split('(').next().unwrap_or(rule).trim().trim_end_matches("__*");
    tool.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
}

/// A missing or blank file sets nothing.
fn read_json<T: Default + DeserializeOwned>(path: &Path) -> Result<T> {
    let text = if_present(fs_err::read_to_string(path))?.unwrap_or_default();
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(T::default()),
        json => Ok(serde_json::from_str(json)?),
    }
}
