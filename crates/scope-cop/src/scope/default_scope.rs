//! Reads `.claude/scope`, which is the scope of every conversation that sets none.
//!
//! People write it as a list, so bullets and the usual comments are read as such. A line that could
//! mean two things is refused, with its number. Whether a new version of the file is in force is
//! decided elsewhere, in `guard::default_keeper`.

#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind};

use notary_core::error::{Error, Result};
use notary_core::text;
use notary_core::workspace::Project;

use crate::record::pattern::{MAX_PATTERNS, Pattern, Patterns};
use crate::scope::reader::PatternReader;

pub const PATH: &str = ".claude/scope";

const MAX_BYTES: u64 = 64 * 1024;
const BULLETS: &[&str] = &["*", "-", "+", "•", "–", "—", "[x]", "[X]"];

/// Returns no patterns if there is no such file.
pub fn read(project: &Project) -> Result<Patterns> {
    parse(&read_text(project)?, project)
}

/// Returns no text if there is no such file. A link that leads nowhere is a fault.
pub fn read_text(project: &Project) -> Result<String> {
    let path = project.root().join(PATH);
    let unreadable = |cause: io::Error| {
        Error::new(format!("{PATH} cannot be read: {cause}"))
            .hinted("Save it as a UTF-8 text file, with one pattern a line.")
    };
    let is_absent =
        |it: io::Error| matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    if path.symlink_metadata().is_err_and(is_absent) {
        return Ok(String::new());
    }
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(unreadable(io::Error::other("it is not a plain file")));
    }
    if metadata.len() > MAX_BYTES {
        return Err(too_long());
    }
    fs_err::read_to_string(path).map_err(unreadable)
}

pub fn parse(text: &str, project: &Project) -> Result<Patterns> {
    let reader = PatternReader::of_settings(project);
    let (mut patterns, mut bullets) = (Vec::new(), Vec::new());
    let lines = || text.lines().flat_map(|line| line.split('\r'));
    let includes = |line: &&str| {
        let item = without_bullets(without_comment(line), &mut Vec::new());
        !item.is_empty() && !item.starts_with('!')
    };
    let is_list = lines().filter(includes).count() > 1;
    for (number, line) in (1..).zip(lines()) {
        let on_line = |flaw: &str| format!("line {number} of {PATH}: {flaw}");
        let item = without_bullets(without_comment(line), &mut bullets);
        let read = read_item(item, &bullets, is_list, &reader);
        patterns.extend(read.map_err(|it| it.reworded(on_line))?);
        if patterns.len() > MAX_PATTERNS {
            return Err(too_long());
        }
    }
    Patterns::scope(patterns).map_err(|error| error.reworded(|flaw| format!("in {PATH}, {flaw}")))
}

fn too_long() -> Error {
    Error::new(format!("{PATH} is over 64 KiB or {MAX_PATTERNS} patterns long"))
        .hinted("Name folders in place of their files.")
}

/// A mark inside a name, as in `src/c#` or `src//a`, starts no comment.
fn without_comment(line: &str) -> &str {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let mut is_quoted = false;
    let mut starts_word = true;
    for (at, letter) in line.char_indices() {
        let rest = &line[at..];
        let is_comment = rest.starts_with(['#', ';'])
            || rest.starts_with("//")
            || (rest.starts_with("/* ") && rest.trim_end().ends_with("*/"))
            || (rest.starts_with("<!--") && rest.trim_end().ends_with("-->"));
        if starts_word && !is_quoted && is_comment {
            return line[..at].trim_matches(is_blank);
        }
        is_quoted ^= letter == '"';
        starts_word = is_blank(letter);
    }
    line.trim_matches(is_blank)
}

/// Takes off a list's bullet, number or box, and adds it to those that the file has `used`.
fn without_bullets<'a>(mut line: &'a str, used: &mut Vec<&'a str>) -> &'a str {
    while let Some((mark, rest)) = line.split_once(char::is_whitespace) {
        let is_number = mark.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
        if !is_number && !BULLETS.contains(&mark) {
            break;
        }
        used.push(mark);
        line = rest.trim_start();
    }
    line
}

/// `is_list` says whether more than one line of the file puts paths in the scope.
fn read_item(
    item: &str,
    bullets: &[&str],
    is_list: bool,
    reader: &PatternReader,
) -> Result<Vec<Pattern>> {
    let patterns: Vec<_> = reader.each(item).take(MAX_PATTERNS + 1).collect::<Result<_>>()?;
    match doubt(item, &patterns, bullets, is_list, reader) {
        None => Ok(patterns),
        Some((meanings, cure)) => {
            let item = text::excerpt(item, 80);
            Err(Error::new(format!("`{item}` could be {meanings}")).hinted(cure))
        }
    }
}

/// If a line could mean two things, returns both of them and the way to say which.
fn doubt(
    item: &str,
    patterns: &[Pattern],
    bullets: &[&str],
    is_list: bool,
    reader: &PatternReader,
) -> Option<(&'static str, &'static str)> {
    if bullets.contains(&"+") && bullets.contains(&"-") {
        return Some((
            "an item of a list, or a path that `+` adds or `-` takes away",
            "Use one kind of bullet, and put ! before a path to leave it out.",
        ));
    }
    if item.is_empty() || reader.exists(item) {
        return None;
    }
    let is_wildcard = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, '*' | '/'));
    // An empty bullet, or the end of a comment, would make the other lines pointless.
    let is_stray = (item == "*" || item.ends_with("*/")) && (is_list || !bullets.is_empty());
    let is_alone = patterns.len() == 1 && !is_stray;
    if item.split([' ', ',']).any(is_wildcard) && !is_alone {
        return Some((
            "every file, or a stray mark",
            "To mean every file, put ** on a line by itself.",
        ));
    }
    if item.starts_with("**") && item.ends_with("**") && !item.starts_with("**/") && item != "**" {
        return Some(("a glob, or a name in bold", "Leave out the stars around a name."));
    }
    if item.strip_prefix('-').is_some_and(|path| !path.is_empty() && reader.exists(path)) {
        return Some((
            "an item of a list, or a path that `-` takes away",
            "Put a space after a bullet, and ! before a path to leave it out.",
        ));
    }
    if item.starts_with("[ ]") {
        return Some(("in the scope, or not ticked yet", "Leave out the box, or the whole line."));
    }
    let has_spaces = item.contains(char::is_whitespace) && !item.contains(['"', '\'', '`', '“']);
    let is_word = |pattern: &Pattern| {
        let name = pattern.body();
        let looks_like_path = name.contains(['/', '*']) || name.trim_end_matches('.').contains('.');
        !looks_like_path && !reader.exists(name)
    };
    let is_heading = item.ends_with(':')
        || item.contains(": ")
        || item.contains(" = ")
        || (item.starts_with('[') && item.ends_with(']'));
    if is_heading || (has_spaces && patterns.iter().any(is_word)) {
        return Some((
            "a path, or a note",
            "Start a note with #. Put a path that has spaces in quotes.",
        ));
    }
    item.contains([';', '|']).then_some(("one path, or several", "Put each on a line of its own."))
}
