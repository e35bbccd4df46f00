//! A *pseudo-path* stands among the flagged paths for something that is no single file.

use notary_core::workspace::ProjectPath;

/// The files of a checkout, pull or rebase.
pub const HEAD: &str = ".git/HEAD";
/// The conversation's scope, approvals and options. It is absolute, so that no scope covers it.
pub const SCOPE: &str = "/scope";

pub fn is_head(path: &ProjectPath) -> bool {
    path.as_bytes() == HEAD
}

pub fn is_scope(path: &ProjectPath) -> bool {
    path.as_bytes() == SCOPE
}

/// A path as the user is shown it.
pub fn name(path: &ProjectPath) -> String {
    if is_scope(path) { "a change of scope".to_owned() } else { path.to_string() }
}

/// The same, without its folders.
pub fn short_name(path: &ProjectPath) -> String {
    if is_scope(path) { name(path) } else { ProjectPath::new(path.name()).to_string() }
}
