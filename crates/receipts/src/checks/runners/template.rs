//! Matches a line against a template. A hook has no time to compile a few hundred regexes.

use std::sync::OnceLock;

/// Templates in the order in which they are tried, each with what it stands for.
pub(crate) struct TemplateSet<T> {
    templates: Vec<(Template, T)>,
    /// For each opening, the places of the templates that allow it. Filled as lines ask for it.
    by_opening: Vec<OnceLock<Vec<usize>>>,
}

/// A template, with what it takes to turn most lines down without reading them.
struct Template {
    text: &'static str,
    forbids_indent: bool,
    /// `None` if the line may start with anything.
    opening: Option<u8>,
    needs: Pairs,
}

/// A line of output, prepared for being tried against many templates.
pub(crate) struct Candidate<'a> {
    pub text: &'a str,
    is_indented: bool,
    opening: Option<u8>,
    has: Pairs,
}

/// The pairs of neighbouring bytes in a text, each hashed to a bit.
type Pairs = u128;

impl<T> TemplateSet<T> {
    pub fn new(templates: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        Self {
            templates: templates.into_iter().map(|(text, it)| (Template::new(text), it)).collect(),
            by_opening: vec![OnceLock::new(); 256],
        }
    }

    /// What the first template stands for that the line fits, among those that are wanted.
    pub fn find(&self, line: &Candidate<'_>, is_wanted: impl Fn(&T) -> bool) -> Option<&T> {
        let opening = line.opening?;
        let places = self.by_opening[usize::from(opening)].get_or_init(|| {
            let allows = |&at: &usize| self.templates[at].0.opening.is_none_or(|it| it == opening);
            (0..self.templates.len()).filter(allows).collect()
        });
        let mut templates = places.iter().map(|&at| &self.templates[at]);
        let fits = |(template, it): &&(Template, T)| {
            template.may_fit(line) && is_wanted(it) && fits(template.text, line.text)
        };
        templates.find(fits).map(|(_, it)| it)
    }

    /// The first of the lines that fits any template.
    pub fn first<'a>(&self, lines: &[Candidate<'a>]) -> Option<&'a str> {
        lines.iter().find(|line| self.find(line, |_| true).is_some()).map(|line| line.text)
    }
}

impl Template {
    fn new(written: &'static str) -> Self {
        let text = written.trim_start_matches('^');
        let opening = match text.as_bytes() {
            _ if text.starts_with('…') => None,
            [b'{', ..] => Some(b'0'),
            _ => opening(text),
        };
        // What follows each `{` is `n}` or `+}`, and then literal text.
        let literals = text
            .split('{')
            .enumerate()
            .map(|(index, part)| if index == 0 { part } else { &part[2..] });
        let words = literals.flat_map(|literal| literal.split(|c: char| !c.is_ascii_graphic()));
        let needs = words.fold(0, |needs, word| needs | pairs(word));
        Self { text, forbids_indent: text != written, opening, needs }
    }

    fn may_fit(&self, line: &Candidate<'_>) -> bool {
        self.needs & !line.has == 0 && !(self.forbids_indent && line.is_indented)
    }
}

impl<'a> Candidate<'a> {
    pub fn new(line: &'a str) -> Self {
        let text = line.trim();
        Self {
            text,
            is_indented: line.starts_with(char::is_whitespace),
            opening: opening(text),
            has: pairs(text),
        }
    }
}

/// The first byte, with all digits taken for one.
fn opening(text: &str) -> Option<u8> {
    text.bytes().next().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte })
}

fn pairs(text: &str) -> Pairs {
    // A shift of 128 bits takes several instructions, so the halves are filled apart.
    let mut halves = [0_u64; 2];
    for pair in text.as_bytes().windows(2) {
        let bit = pair[0].wrapping_mul(37).wrapping_add(pair[1]);
        halves[usize::from(bit / 64 % 2)] |= 1 << (bit % 64);
    }
    Pairs::from(halves[0]) << 64 | Pairs::from(halves[1])
}

/// Whether the whole line fits. A space in the template stands for any run of white space.
fn fits(template: &str, line: &str) -> bool {
    let mut parts = template.split('…');
    let Some(mut rest) = parts.next().and_then(|first| strip(first, line)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    for part in parts {
        match occurrences(part, rest).next() {
            Some(after) => rest = after,
            None => return false,
        }
    }
    last.is_empty() || occurrences(last, rest).any(str::is_empty)
}

/// What follows each place where a part without `…` fits.
fn occurrences<'a>(part: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let first = part.as_bytes()[0];
    let could_start = move |&(_, byte): &(usize, u8)| match first {
        b'{' => byte.is_ascii_digit(),
        b' ' => byte.is_ascii_whitespace(),
        _ => byte == first,
    };
    text.bytes().enumerate().filter(could_start).filter_map(move |(at, _)| strip(part, &text[at..]))
}

fn strip<'a>(mut part: &str, mut text: &'a str) -> Option<&'a str> {
    while let Some(next) = part.chars().next() {
        let (length, rest) = if part.starts_with("{n}") || part.starts_with("{+}") {
            let digits = if part.starts_with("{+}") {
                text.strip_prefix(|c| ('1'..='9').contains(&c))
            } else {
                text.strip_prefix(|c: char| c.is_ascii_digit())
            };
            (3, digits?.trim_start_matches(|c: char| c.is_ascii_digit()))
        } else if next == ' ' {
            (1, text.strip_prefix(char::is_whitespace)?.trim_start())
        } else {
            (next.len_utf8(), text.strip_prefix(next)?)
        };
        (part, text) = (&part[length..], rest);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            ("100% {n}", "  100% 7", true),
        ] {
            assert_eq!(
                TemplateSet::new([(template, ())]).first(&[Candidate::new(line)]).is_some(),
                expected,
                "{template} on {line}"
            );
        }
    }
}
