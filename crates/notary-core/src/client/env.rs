//! What the client says through environment variables.

use std::env;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::event::ids::SessionId;
use crate::sys::path_variable;

/// Claude Code's own folder: settings, plugins and transcripts.
pub fn client_config() -> Result<PathBuf> {
    let folder =
        path_variable("CLAUDE_CONFIG_DIR").or_else(|| Some(env::home_dir()?.join(".claude")));
    folder.ok_or_else(|| {
        Error::new("there is no home folder to keep the store in")
            .hinted("Set NOTARY_HOME or CLAUDE_CONFIG_DIR.")
    })
}

/// The temporary folder that the user has given the client, if it is not the system's.
pub fn temporary_folder() -> Option<PathBuf> {
    path_variable("CLAUDE_CODE_TMPDIR")
}

/// The folder in which the client was started. Only hooks are told.
pub(crate) fn first_folder() -> Option<PathBuf> {
    path_variable("CLAUDE_PROJECT_DIR")
}

/// The conversation of a hook whose input does not name it.
pub(crate) fn session() -> Option<SessionId> {
    Some(env::var("CLAUDE_CODE_SESSION_ID").ok()?.as_str().into())
}

/// The value that `/config` gives one of the mod's options. The client passes no defaults.
pub(crate) fn option(name: &str) -> Option<String> {
    env::var(format!("CLAUDE_PLUGIN_OPTION_{}", name.to_ascii_uppercase())).ok()
}
