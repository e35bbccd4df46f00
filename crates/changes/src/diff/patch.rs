//! One file's change as a patch that `git apply` takes, forwards or in reverse.

use std::io::Write;

use notary_core::error::Result;
use notary_core::git::{self, ObjectFormat};
use notary_core::store::shared::changes::FileState;
use notary_core::workspace::ProjectPath;

use super::{Comparison, Diff};

const LINK_MODE: u32 = 0o120_000;

/// The two paths differ for a rename.
pub fn patch(
    (old_path, path): (&ProjectPath, &ProjectPath),
    before: FileState,
    after: FileState,
    comparison: &Comparison,
    format: ObjectFormat,
) -> Result<Vec<u8>> {
    let (old, new) = (git_mode(before), git_mode(after));
    let (old_bytes, new_bytes) = match comparison {
        Comparison::Text(Diff { before, after, .. }) | Comparison::Binary { before, after } => {
            (before, after)
        }
        Comparison::Unavailable(_) => return Ok(Vec::new()),
    };
    // To git, a file that became a link is one thing deleted and another created.
    if old.zip(new).is_some_and(|(old, new)| (old == LINK_MODE) != (new == LINK_MODE)) {
        let deletion = Comparison::new(Ok(old_bytes.clone()), Ok(Vec::new()));
        let creation = Comparison::new(Ok(Vec::new()), Ok(new_bytes.clone()));
        let deletion = patch((old_path, old_path), before, FileState::Absent, &deletion, format)?;
        let creation = patch((path, path), FileState::Absent, after, &creation, format)?;
        return Ok([deletion, creation].concat());
    }
    if old == new && old_bytes == new_bytes && old_path == path {
        return Ok(Vec::new());
    }

    let (a, b) = (git::written_name("a/", old_path), git::written_name("b/", path));
    let mut text = format!("diff --git {a} {b}\n").into_bytes();
    let _ = match (old, new) {
        (None, Some(mode)) => writeln!(text, "new file mode {mode:o}"),
        (Some(mode), None) => writeln!(text, "deleted file mode {mode:o}"),
        (Some(old), Some(new)) if old != new => {
            writeln!(text, "old mode {old:o}\nnew mode {new:o}")
        }
        _ => Ok(()),
    };
    if old_path != path {
        let (from, to) = (git::written_name("", old_path), git::written_name("", path));
        let _ = writeln!(text, "rename from {from}\nrename to {to}");
    }
    if old_bytes == new_bytes {
        return Ok(text);
    }
    let id = |mode: Option<u32>, bytes| -> Result<String> {
        let id = format.blob_id(bytes)?.to_string();
        Ok(if mode.is_some() { id } else { "0".repeat(id.len()) })
    };
    let same_mode = old.filter(|_| old == new).map(|mode| format!(" {mode:o}")).unwrap_or_default();
    let _ = writeln!(text, "index {}..{}{same_mode}", id(old, old_bytes)?, id(new, new_bytes)?);

    if let Comparison::Text(diff) = comparison {
        // The tab tells git where a name with spaces ends.
        let side = |mode: Option<u32>, name: String| match mode {
            None => "/dev/null".to_owned(),
            Some(_) if name.contains(' ') => name + "\t",
            Some(_) => name,
        };
        let _ = writeln!(text, "--- {}\n+++ {}", side(old, a), side(new, b));
        diff.hunks().iter().for_each(|hunk| hunk.write_to(&mut text));
    } else {
        text.extend(git::bytes::binary_patch(old_bytes, new_bytes)?);
    }
    Ok(text)
}

fn git_mode(state: FileState) -> Option<u32> {
    match state {
        FileState::File { mode, .. } => Some(if mode & 0o100 == 0 { 0o100_644 } else { 0o100_755 }),
        FileState::Link { .. } => Some(LINK_MODE),
        FileState::Absent | FileState::Unknown(_) => None,
    }
}
