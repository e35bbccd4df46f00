//! A *label* is a word that names a secret, as `API_KEY` and `--password` do. This module finds the
//! value that follows one, and tells whether it is the secret or only talk of it.

use std::ops::Range;

use crate::words::{Words, words};

/// A name that ends in one of these labels a secret, whatever the value looks like.
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "pwd", "secret"];
/// These also name ordinary things, so their value must look like no ordinary word.
#[rustfmt::skip]
const KEY_NAMES: &[&str] = &[
    "key", "token", "pass", "auth", "authorization", "credential", "credentials", "cookie",
    "bearer", "basic",
];
/// The last part of a variable's name that says something about a secret, and is none.
const ATTRIBUTES: Words = words(
    "FILE PATH DIR NAME ID URL URI TYPE LENGTH ENABLED REQUIRED HEADER \
    TIMEOUT TTL EXPIRY MODE METHOD PROVIDER PREFIX",
);
/// What follows "the password is" when it describes the password and does not give it.
const DESCRIPTIONS: Words = words(
    "a an the in not too no now still always never only wrong right correct \
    incorrect valid invalid empty null blank weak strong long short optional sent set shown",
);
/// "The password for the staging db is" has this many words between the label and its "is".
const MAX_WORDS_BETWEEN: usize = 4;

/// What ties a value to its label.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    Equals,
    /// A colon, an option's place, or "is".
    Close,
    /// An "is" some words later, or a line break.
    Loose,
    /// The value merely follows.
    None,
}

/// The secret that the word ending at `end` labels, if it does.
pub(super) fn value_of(text: &str, word: &str, end: usize) -> Option<Range<usize>> {
    let is_password = is_among(word, PASSWORD_NAMES);
    if !is_password && !is_among(word, KEY_NAMES) {
        return None;
    }
    let (tie, start) = tie(text, word, end)?;
    let place = value_at(text, start)?;
    let value = &text[place.clone()];
    let has = |test: fn(&char) -> bool| value.chars().any(|c| test(&c));
    let is_odd = value.len() >= 6 && has(char::is_ascii_digit) && has(char::is_ascii_alphabetic);
    let is_secret = match tie {
        Tie::Equals if is_variable(word) => is_password || value.len() >= 6,
        Tie::Equals | Tie::Close => is_password || is_odd,
        Tie::Loose => is_odd,
        Tie::None => {
            let is_scheme = ["bearer", "basic"].iter().any(|it| word.eq_ignore_ascii_case(it));
            let is_no_name = has(char::is_ascii_uppercase) && !value.contains(['.', '_'])
                || value.chars().all(|c| c.is_ascii_hexdigit());
            is_odd && (is_password || is_scheme || (value.len() >= 16 && is_no_name))
        }
    };
    is_secret.then_some(place)
}

/// The shell word or the quoted string that starts here, without its quotes. A variable is none.
pub(super) fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let quote = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote));
    let inside = &rest[quote.map_or(0, str::len)..];
    if inside.starts_with('$') && quote != Some("'") {
        return None;
    }
    let value = if let Some(quote) = quote {
        inside.split(quote).next()?
    } else {
        let is_end = |&(at, c): &(usize, char)| {
            (c.is_whitespace() || "\"'`;&|)".contains(c)) && !inside[..at].ends_with('\\')
        };
        let end = inside.char_indices().find(is_end).map_or(inside.len(), |(at, _)| at);
        inside[..end].trim_end_matches(',')
    };
    let start = text.len() - inside.len();
    Some(start..start + value.len())
}

/// A backslash before a line break counts as a space.
pub(super) fn past_spaces(text: &str, start: usize) -> usize {
    let rest = text[start..].trim_start_matches([' ', '\t']);
    let rest = rest.strip_prefix("\\\n").map_or(rest, |next| next.trim_start_matches([' ', '\t']));
    text.len() - rest.len()
}

/// The tie, and where the value starts.
fn tie(text: &str, word: &str, end: usize) -> Option<(Tie, usize)> {
    let place = |rest: &str| text.len() - rest.len();
    let unquoted = text[end..].trim_start_matches(['\\', '"', '\'', '`']);
    let rest = unquoted.trim_start_matches(' ');
    if rest.starts_with(['=', ':']) && !rest.starts_with("::") {
        let value = &text[past_spaces(text, place(rest.trim_start_matches(['=', ':', '>'])))..];
        let tie = match (value.starts_with(['\r', '\n']), rest.starts_with('=')) {
            (true, _) => Tie::Loose,
            (false, true) => Tie::Equals,
            (false, false) => Tie::Close,
        };
        return Some((tie, place(value.trim_start())));
    }
    let start = Some(past_spaces(text, end)).filter(|&start| start > end)?;
    if word.starts_with("--") {
        return (!text[start..].starts_with('-')).then_some((Tie::Close, start));
    }
    let mut rest = &text[start..];
    for count in 0..=MAX_WORDS_BETWEEN {
        let Some((next, later)) = rest.split_once(' ') else { break };
        if next == "is" {
            let is_close = count == 0 && !is_description(later);
            return Some((if is_close { Tie::Close } else { Tie::Loose }, place(later)));
        }
        if !next.chars().all(char::is_alphabetic) {
            break;
        }
        rest = later;
    }
    Some((Tie::None, start))
}

fn is_description(words: &str) -> bool {
    let first = words.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    first.ends_with("ed") || first.ends_with("ing") || DESCRIPTIONS.has(first)
}

/// Whether a word ends in one of the names. A variable may also have it in the middle, as
/// `DB_PASSWORD_PROD` does, unless it goes on to say that it holds something else.
fn is_among(word: &str, names: &[&str]) -> bool {
    let ends_in = |name: &&str| {
        let mut letters = word.bytes().rev().map(|byte| byte.to_ascii_lowercase());
        name.bytes().rev().all(|byte| letters.next() == Some(byte))
    };
    let is_inside = |(start, last): (&str, &str)| {
        let is_name = |part: &str| names.iter().any(|name| part.eq_ignore_ascii_case(name));
        start.split('_').any(is_name) && !ATTRIBUTES.has(last)
    };
    names.iter().any(ends_in) || is_variable(word) && word.rsplit_once('_').is_some_and(is_inside)
}

fn is_variable(word: &str) -> bool {
    !word.contains(|c: char| c.is_ascii_lowercase())
}
