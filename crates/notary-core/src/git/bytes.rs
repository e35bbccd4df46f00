//! Git's work on contents alone, which libgit2 does with no repository and no process.

use bstr::ByteSlice;
use git2::{DiffOptions, MergeFileInput, Patch};

use crate::error::{Error, Result};

/// A three-way merge of lines. `None` if the two sides conflict.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Option<Vec<u8>>> {
    // Unlike the rest of git2, `merge_file` does not start the library. This does.
    drop(git2::Config::new());
    let [base, ours, theirs] = [base, ours, theirs].map(|bytes| {
        let mut input = MergeFileInput::new();
        input.content(bytes);
        input
    });
    let merged = git2::merge_file(&base, &ours, &theirs, None).map_err(Error::new)?;
    Ok(merged.is_automergeable().then(|| merged.content().to_vec()))
}

/// What follows a binary file's header in a patch.
pub fn binary_patch(before: &[u8], after: &[u8]) -> Result<Vec<u8>> {
    let mut options = DiffOptions::new();
    options.force_binary(true).show_binary(true);
    let patch = Patch::from_buffers(before, None, after, None, Some(&mut options));
    let whole = patch.and_then(|mut patch| patch.to_buf()).map_err(Error::new)?;
    let start = whole.find("GIT binary patch").ok_or_else(|| Error::new("git made no patch"))?;
    Ok(whole[start..].to_vec())
}
