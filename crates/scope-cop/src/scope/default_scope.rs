//! Reads `.claude/scope`, which is the scope of every conversation that sets none.

use std::io::{self, ErrorKind};

use notary_core::error::{Error, Result};
use notary_core::workspace::Project;

use crate::record::pattern::{MAX_PATTERNS, Patterns};
use crate::scope::reader::PatternReader;

pub const PATH: &str = ".claude/scope";

const MAX_BYTES: u64 = 64 * 1024;

/// Empty if there is no such file. A link that leads nowhere is a fault, not the lack of a scope.
pub fn read(project: &Project) -> Result<Patterns> {
    let path = project.root().join(PATH);
    let unreadable = |cause: io::Error| {
        Error::new(format!("{PATH} cannot be read: {cause}"))
            .hinted("Save it as a UTF-8 text file, with one pattern a line.")
    };
    let is_absent =
        |it: io::Error| matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    if path.symlink_metadata().is_err_and(is_absent) {
        return Ok(Patterns::default());
    }
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(unreadable(io::Error::other("it is not a plain file")));
    }
    if metadata.len() > MAX_BYTES {
        return Err(too_long());
    }
    parse(&fs_err::read_to_string(path).map_err(unreadable)?, project)
}

pub fn parse(text: &str, project: &Project) -> Result<Patterns> {
    let reader = PatternReader::of_settings(project);
    let mut patterns = Vec::new();
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (line, text) in (1..).zip(lines) {
        for pattern in reader.each(without_comment(text).trim()) {
            let on_line = |flaw: &str| format!("line {line} of {PATH}: {flaw}");
            patterns.push(pattern.map_err(|error| error.reworded(on_line))?);
            if patterns.len() > MAX_PATTERNS {
                return Err(too_long());
            }
        }
    }
    Ok(Patterns::from_iter(patterns).into_scope())
}

fn too_long() -> Error {
    Error::new(format!("{PATH} is over 64 KiB or {MAX_PATTERNS} patterns long"))
        .hinted("Name folders in place of their files.")
}

/// A `#` inside a name, as in `src/c#`, starts no comment.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices('#').map(|(at, _)| at).find(starts_word).map_or(line, |at| &line[..at])
}
