//! A *pseudo-path* stands among the flagged paths for something that is no single file.

use notary_core::git;
use notary_core::workspace::ProjectPath;

/// The files of a checkout, pull or rebase.
pub const HEAD: &str = git::HEAD_FILE;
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
    words_for(path).map_or_else(|| path.to_string(), str::to_owned)
}

/// The same, without its folders.
pub fn short_name(path: &ProjectPath) -> String {
    words_for(path).map_or_else(|| ProjectPath::new(path.name()).to_string(), str::to_owned)
}

pub fn is_pseudo(path: &ProjectPath) -> bool {
    words_for(path).is_some()
}

fn words_for(path: &ProjectPath) -> Option<&'static str> {
    if is_head(path) {
        Some("files that git rewrote")
    } else {
        is_scope(path).then_some("a change of scope")
    }
}
