//! The shell in which the client runs a Bash call.
//!
//! Each call gets a new bash or zsh, which first runs the *prelude*: the text that SessionStart
//! hooks have left in the files that `CLAUDE_ENV_FILE` names. The prelude is no part of the command
//! that a permission dialog shows. This module says where and how to add to it, not what to add.

use std::io::Write;
use std::path::PathBuf;

use super::env::{client_config, temporary_folder};
use crate::error::Result;
use crate::event::ids::SessionId;
use crate::sys;

/// The functions that the client defines in every shell, to run search programs of its own.
pub const OWN_FUNCTIONS: &[&str] = &["find", "grep", "rg"];

/// A shell word that expands to nothing unless the command runs in the client's sandbox.
pub const SANDBOX_SIGN: &str = r#""${SANDBOX_RUNTIME-}""#;

/// A shell word that expands to all the text that the shell was started with.
pub const STARTING_TEXT: &str = "${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}";

/// The client ends a prelude with a line break, after which bash would report every error of the
/// command one line further down. Only a redirect of a group can set its count of lines back.
const KEEP_LINE_NUMBERS: &str =
    r#"[ "${BASH_VERSION:+$LINENO}" != 1 ] || { :; } >&$((LINENO = 0, 1))"#;

/// Adds one line of shell text to the prelude, once. Only a SessionStart hook can do so.
pub fn add(line: &str) -> Result<()> {
    let Some(path) = sys::path_variable("CLAUDE_ENV_FILE") else { return Ok(()) };
    let line = format!("{line}; {KEEP_LINE_NUMBERS}\n");
    let present = sys::if_present(fs_err::read_to_string(&path))?.unwrap_or_default();
    if !present.contains(&line) {
        sys::private_file().create(true).append(true).open(&path)?.write_all(line.as_bytes())?;
    }
    Ok(())
}

/// The folder of a conversation's prelude. Whoever can write there can already run code in every
/// call, so shell text that is read from there needs no more trust than the client gives.
pub fn folder(session: &SessionId) -> Result<PathBuf> {
    Ok(client_config()?.join("session-env").join(session.as_str()))
}

/// The folder outside the project that a sandboxed command can write to. Trust nothing in it.
pub fn sandbox_folder() -> PathBuf {
    let usual = || if cfg!(target_os = "macos") { "/tmp".into() } else { std::env::temp_dir() };
    let temporary = temporary_folder().unwrap_or_else(usual);
    temporary.join(format!("claude-{}", sys::user_id()))
}

/// What [`STARTING_TEXT`] holds if, and only if, the shell is to run this command.
pub fn sign_of(command: &str) -> String {
    format!(" eval '{}' ", command.replace('\'', r#"'"'"'"#))
}
