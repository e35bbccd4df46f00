//! `.claude/scope`, the scope of every conversation that sets none.

use std::io::{self, ErrorKind};

use notary_core::workspace::Project;

use crate::record::pattern::{MAX_PATTERNS, Patterns};
use crate::scope::reader::{BadPattern, PatternReader};

pub const PATH: &str = ".claude/scope";

const MAX_BYTES: u64 = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum BadFile {
    #[error("{PATH} cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("{PATH} is over 64 KiB or {MAX_PATTERNS} patterns long")]
    TooLong,
    #[error("line {line} of {PATH}: {source}")]
    Line { line: usize, source: BadPattern },
}

impl BadFile {
    pub fn cure(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "Save it as a UTF-8 text file, with one pattern a line.",
            Self::TooLong => "Name folders in place of their files.",
            Self::Line { source, .. } => source.cure(),
        }
    }
}

/// Empty if there is no such file. A link that leads nowhere is a fault, not the lack of a scope.
pub fn read(project: &Project) -> Result<Patterns, BadFile> {
    let path = project.root().join(PATH);
    let is_absent =
        |it: io::Error| matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    if path.symlink_metadata().is_err_and(is_absent) {
        return Ok(Patterns::default());
    }
    let metadata = path.metadata().map_err(BadFile::Unreadable)?;
    if !metadata.is_file() {
        return Err(BadFile::Unreadable(io::Error::other("it is not a plain file")));
    }
    if metadata.len() > MAX_BYTES {
        return Err(BadFile::TooLong);
    }
    parse(&fs_err::read_to_string(path).map_err(BadFile::Unreadable)?, project)
}

pub fn parse(text: &str, project: &Project) -> Result<Patterns, BadFile> {
    let reader = PatternReader::of_settings(project);
    let mut patterns = Vec::new();
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (line, text) in (1..).zip(lines) {
        for pattern in reader.each(without_comment(text).trim()) {
            patterns.push(pattern.map_err(|source| BadFile::Line { line, source })?);
            if patterns.len() > MAX_PATTERNS {
                return Err(BadFile::TooLong);
            }
        }
    }
    Ok(Patterns::from_iter(patterns).into_scope())
}

/// A `#` inside a name, as in `src/c#`, starts no comment.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices('#').map(|(at, _)| at).find(starts_word).map_or(line, |at| &line[..at])
}
