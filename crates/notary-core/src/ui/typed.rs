//! Slash commands and lists of names as people type them. This is not shell syntax: a backslash
//! separates folders, `#3` is a turn, and an apostrophe inside a name is only that.

use std::borrow::Cow;

/// The words of a slash command, as a command line would get them.
pub fn arguments(text: &str) -> Vec<String> {
    words(text).into_iter().map(|word| unquote(word).into_owned()).collect()
}

/// The words of a line, with their quotes left on.
pub fn words(text: &str) -> Vec<&str> {
    let escapes_spaces = escapes_spaces(text);
    split(text, |previous, c| c.is_whitespace() && !(escapes_spaces && previous == '\\'))
}

/// The items of a list with commas or line breaks, with their quotes left on.
pub fn items(text: &str) -> Vec<&str> {
    split(text, |_, c| matches!(c, ',' | '\n' | '\r'))
}

pub fn unquote(word: &str) -> Cow<'_, str> {
    match scan(word).find(|step| step.is_quoted) {
        None if escapes_spaces(word) => word.replace("\\ ", " ").into(),
        None => word.into(),
        Some(_) => scan(word).filter(|step| !step.is_quote).map(|step| step.character).collect(),
    }
}

/// A path as the file system wants it: without quotes, the client's `@`, or backslashes.
pub fn path(word: &str, exists: impl Fn(&str) -> bool) -> String {
    let path = unquote(word).replace('\\', "/");
    match path.strip_prefix('@') {
        // npm's scopes and `@types` really start that way.
        Some(mention) if !exists(path.split('/').next().unwrap_or_default()) => mention.to_owned(),
        _ => path,
    }
}

/// A file dragged into a terminal has `\ ` for each space, and no other backslash.
fn escapes_spaces(text: &str) -> bool {
    text.split('\\').skip(1).all(|rest| rest.starts_with(' '))
}

fn split(text: &str, is_separator: impl Fn(char, char) -> bool) -> Vec<&str> {
    let (mut pieces, mut start, mut depth, mut previous) = (Vec::new(), 0, 0_u32, ' ');
    for Step { at, character, .. } in scan(text).filter(|step| !step.is_quoted) {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_separator(previous, character) => {
                pieces.push(&text[start..at]);
                start = at + character.len_utf8();
            }
            _ => {}
        }
        previous = character;
    }
    pieces.push(&text[start..]);
    pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

struct Step {
    at: usize,
    character: char,
    is_quote: bool,
    /// The quotes themselves count.
    is_quoted: bool,
}

/// A quote opens only where a name can start, and only if it is closed.
fn scan(text: &str) -> impl Iterator<Item = Step> {
    let (mut awaited, mut previous) = (None, ' ');
    // So that the rest of the text is searched in vain only once for each kind of quote.
    let mut unclosed = Vec::new();
    text.char_indices().map(move |(at, character)| {
        let was_quoted = awaited.is_some();
        if awaited == Some(character) {
            awaited = None;
        } else if !was_quoted && (previous.is_whitespace() || ",!@/=".contains(previous)) {
            let rest = &text[at + character.len_utf8()..];
            match closing_quote(character).filter(|closing| !unclosed.contains(closing)) {
                Some(closing) if rest.contains(closing) => awaited = Some(closing),
                closing => unclosed.extend(closing),
            }
        }
        previous = character;
        let is_quoted = was_quoted || awaited.is_some();
        Step { at, character, is_quote: was_quoted != awaited.is_some(), is_quoted }
    })
}

pub fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' | '`' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slash_commands_words_arrive_whole() {
        let cases: [(&str, &[&str]); 7] = [
            (r"revert #1 src\add.js", &["revert", "#1", r"src\add.js"]),
            (r#"diff "C:\my docs\" \\host\a"#, &["diff", r"C:\my docs\", r"\\host\a"]),
            (r"keep src\sub\ --json", &["keep", r"src\sub\", "--json"]),
            (r"keep dragged\ in.txt", &["keep", "dragged in.txt"]),
            ("keep it's.md  “a b”", &["keep", "it's.md", "a b"]),
            ("explain --command='npm test'", &["explain", "--command=npm test"]),
            (r#"config neverCopy """#, &["config", "neverCopy", ""]),
        ];
        for (typed, expected) in cases {
            assert_eq!(super::arguments(typed), expected, "{typed}");
        }
    }
}
