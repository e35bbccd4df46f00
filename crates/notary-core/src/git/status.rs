//! What differs from the last commit. A rename is a deletion and an addition.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;

use super::index::read_index;
use super::program::{self, git};
use crate::error::{Error, Result};

pub(super) const WORDS: &str = "status --porcelain -z --untracked-files=all --no-renames";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All of its change is in the index.
    Staged,
    /// It is tracked, and differs from the index.
    Unstaged,
    Untracked,
    /// A folder that is ignored as a whole stands for all that is in it.
    Ignored,
}

/// `git status` as a hook may ask it. A file with a filter counts as changed once it has been
/// touched, and a submodule's own files are left to a question about that work tree.
pub fn status_without_filters(work_tree: &Path) -> Result<BTreeMap<PathBuf, Status>> {
    let mut list = git(work_tree, r"config -z --name-only --get-regexp ^filter\.");
    let settings = program::output_if_found(&mut list, "")?.unwrap_or_default();
    let mut command = git(work_tree, "--no-pager");
    for setting in program::records(&settings) {
        let Some(setting) = setting.to_str().ok().filter(|it| !it.contains('=')) else {
            return Err(Error::new(format!("git cannot switch off {:?}", setting.as_bstr())));
        };
        command.args(["-c", &format!("{setting}=")]);
    }
    command.args(WORDS.split(' ')).args(["--ignore-submodules=dirty", "--ignored=matching"]);
    parse(work_tree, &mut command)
}

pub(super) fn parse(work_tree: &Path, command: &mut Command) -> Result<BTreeMap<PathBuf, Status>> {
    let mut files = BTreeMap::new();
    for record in program::records(&read_index(work_tree, command)?) {
        let (status, name) = match record {
            [b'?', _, _, name @ ..] => (Status::Untracked, name),
            [b'!', _, _, name @ ..] => (Status::Ignored, name),
            [_, b' ', _, name @ ..] => (Status::Staged, name),
            _ => (Status::Unstaged, record.get(3..).unwrap_or_default()),
        };
        files.insert(program::absolute(work_tree, name), status);
    }
    Ok(files)
}
