//! Where the environment says that things are.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::workspace::real_path;

/// Claude Code's own folder: settings, plugins and transcripts.
pub fn client_config() -> Result<PathBuf> {
    from_variable("CLAUDE_CONFIG_DIR")
        .or_else(|| Some(env::home_dir()?.join(".claude")))
        .ok_or_else(|| {
            Error::new("there is no home folder to keep the store in")
                .hinted("Set NOTARY_HOME or CLAUDE_CONFIG_DIR.")
        })
}

/// The folder that holds each mod's part of the store.
pub fn store_home() -> Result<PathBuf> {
    from_variable("NOTARY_HOME").map_or_else(|| Ok(client_config()?.join("plugin-data")), Ok)
}

pub(crate) fn from_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Whether a resolved path is the user's home folder, or holds it as the root does.
pub fn is_home_or_above(folder: &Path) -> bool {
    folder.parent().is_none()
        || env::home_dir().is_some_and(|home| real_path(&home).starts_with(folder))
}
