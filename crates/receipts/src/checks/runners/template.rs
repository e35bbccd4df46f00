//! Templates for whole lines of output, which are matched as regexes.
//!
//! In a template `…` is any text, `{n}` any number, `{+}` a number above zero, and a space any run
//! of white space. A line may be indented, unless the template starts with `^`. `«` and `»` enclose
//! the name of a test, and `{passed}`, `{failed}` and `{skipped}` are counts that no word labels in
//! the usual way. In a template of two lines, the first is a *heading*, which must stand above the
//! second with no blank line between.
//!
//! A hook has no time to compile some hundred regexes. So a template is compiled only once a line
//! holds all of its words, which for a usual output is so for a few templates of one runner.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// What each placeholder stands for.
const PLACEHOLDERS: [(&str, &str); 8] = [
    ("…", ".*?"),
    ("{n}", r"\d+"),
    ("{+}", r"[1-9]\d*"),
    ("«", "(?<name>"),
    ("»", ")"),
    ("{passed}", r"(?<passed>\d+)"),
    ("{failed}", r"(?<failed>\d+)"),
    ("{skipped}", r"(?<skipped>\d+)"),
];
/// White space, with the no-break and the thin space that pnpm and others print.
const SPACE: &str = "(?:\\s|\u{a0}|\u{2009})";

pub(crate) struct Template {
    pub heading: Option<Box<Self>>,
    text: &'static str,
    /// How each line that fits opens.
    opening: Opening,
    words: Vec<&'static str>,
    regex: OnceLock<Regex>,
}

impl Template {
    pub fn new(text: &'static str) -> Self {
        if let Some((heading, line)) = text.split_once('\n') {
            return Self { heading: Some(Box::new(Self::new(heading))), ..Self::new(line) };
        }
        // What follows each `{` up to its `}` is a placeholder.
        let literals = text.split('{').map(|part| part.split_once('}').map_or(part, |it| it.1));
        let mut words: Vec<&str> =
            literals.flat_map(|literal| literal.split([' ', '\t', '…', '^', '«', '»'])).collect();
        words.retain(|word| !word.is_empty());
        let start = text.trim_start_matches('^');
        let opening =
            Opening::of(if start.trim_ascii_start().starts_with('{') { "0" } else { start });
        Self { heading: None, text, opening, words, regex: OnceLock::new() }
    }

    /// One trigram that each line which fits holds, if it has a word of that length.
    pub fn probe(&self) -> Option<u16> {
        Trigrams::hashes(self.words.iter().max_by_key(|word| word.len())?).next()
    }

    /// If not, no line of that output fits.
    pub fn may_occur_in(&self, output: &Trigrams) -> bool {
        self.words.iter().all(|word| Trigrams::hashes(word).all(|hash| output.has(hash)))
            && self.heading.as_ref().is_none_or(|it| it.may_occur_in(output))
    }

    pub fn may_open_with(&self, opening: Opening) -> bool {
        self.opening.0.zip(opening.0).is_none_or(|(own, other)| own == other)
    }

    /// Whether the line fits, wherever it stands.
    pub fn fits(&self, line: &str) -> bool {
        self.may_open_with(Opening::of(line))
            && self.words.iter().all(|word| line.contains(word))
            && self.regex().is_match(line.as_bytes())
    }

    /// What `name`, `passed`, `failed` or `skipped` is in a line that fits.
    pub fn capture<'a>(&self, group: &str, line: &'a str) -> Option<&'a str> {
        if !self.regex().capture_names().any(|name| name == Some(group)) {
            return None;
        }
        line.get(self.regex().captures(line.as_bytes())?.name(group)?.range())
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let body = self.text.trim_start_matches('^');
            let indent = if body == self.text { format!("{SPACE}*") } else { String::new() };
            let mut body = regex::escape(body).replace(' ', &format!("{SPACE}+"));
            for (placeholder, pattern) in PLACEHOLDERS {
                body = body.replace(&regex::escape(placeholder), pattern);
            }
            // Classes of bytes compile many times faster than those of Unicode.
            let regex = RegexBuilder::new(&format!("^{indent}{body}$")).unicode(false).build();
            regex.expect("a template is escaped, and its placeholders are valid")
        })
    }
}

/// The first byte after any indent, with all digits taken for 0. `None` if it is not ASCII.
#[derive(Clone, Copy)]
pub(crate) struct Opening(Option<u8>);

impl Opening {
    pub fn of(text: &str) -> Self {
        let first = text.trim_ascii_start().bytes().next().unwrap_or(b' ');
        Self(first.is_ascii().then_some(if first.is_ascii_digit() { b'0' } else { first }))
    }
}

/// The runs of three bytes that a text has, each hashed to a bit. To note them once costs far less
/// than to search the text for the words of every template.
pub(crate) struct Trigrams([u64; 1024]);

impl Trigrams {
    pub fn of(text: &str) -> Self {
        let mut bits = [0; 1024];
        Self::hashes(text).for_each(|hash| bits[usize::from(hash / 64)] |= 1 << (hash % 64));
        Self(bits)
    }

    pub fn has(&self, hash: u16) -> bool {
        self.0[usize::from(hash / 64)] & 1 << (hash % 64) != 0
    }

    fn hashes(text: &str) -> impl Iterator<Item = u16> {
        let add = |hash: u16, &byte| hash.wrapping_mul(37).wrapping_add(u16::from(byte));
        text.as_bytes().windows(3).map(move |run| run.iter().fold(0, add))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn fits_whole_lines() {
        for (template, line, expected) in [
            ("{n} pass", "12 \t pass", true),
            ("{n} pass", "12 passes", false),
            ("{+} failed…", "10 failed, é", true),
            ("{+} failed…", "0 failed", false),
            ("ok …{n}s", "ok a1s 0.5s", true),
            ("…: error: …", "é.c:1: error: x", true),
            ("a…b…c", "acb", false),
            ("^OK", "  OK", false),
            ("✖ (100%) {n}", "\u{2009}✖\u{2009} (100%) 7", true),
        ] {
            assert_eq!(super::Template::new(template).fits(line), expected, "{template} on {line}");
        }
    }
}
