//! Making text fit to show. Whatever came from outside passes through here before a screen.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

/// One line of text that no terminal will act on: control characters are spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    escape(text, is_active)
}

/// The same, with line breaks and tabs kept.
pub fn inert_lines(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_active(c) && !matches!(c, '\n' | '\t'))
}

/// Bytes as text. Those that are not UTF-8 are spelled out, so that no two look alike.
pub fn spelled_out(bytes: &[u8]) -> String {
    bytes.utf8_chunks().fold(String::new(), |mut text, chunk| {
        let _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        text
    })
}

/// The text on one line, cut to `limit` characters with an ellipsis.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut excerpt = String::with_capacity(text.len().min(limit));
    // No character is longer than four bytes.
    let enough = limit.saturating_mul(4);
    for word in text.split_whitespace() {
        if excerpt.len() > enough {
            break;
        }
        excerpt.extend([if excerpt.is_empty() { "" } else { " " }, word]);
    }
    if excerpt.len() > limit
        && let Some((end, _)) = excerpt.char_indices().nth(limit)
    {
        excerpt.truncate(end);
        excerpt.pop();
        excerpt.push('…');
    }
    excerpt
}

/// How many columns a terminal gives the text. A tab is taken at its widest.
pub fn width(text: &str) -> usize {
    text.chars().map(|c| if c == '\t' { 8 } else { c.width().unwrap_or(1) }).sum()
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c and 4 more`.
pub fn some_of<T: ToString>(items: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(limit).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// Bidirectional overrides count too: they can make a path read as another.
pub(crate) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_escaped) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_escaped(c) {
            let _ = write!(escaped, "{}", c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(inert("a\x1b[2J\nb\u{9b}\u{202e}é"), r"a\u{1b}[2J\nb\u{9b}\u{202e}é");
        assert_eq!(inert_lines("a\r\n\tb"), "a\\r\n\tb");
    }

    #[test]
    fn an_excerpt_is_one_line_within_its_limit() {
        assert_eq!(excerpt("  fix\n the   café ", 12), "fix the café");
        assert_eq!(excerpt("fix the café now", 12), "fix the caf…");
    }
}
