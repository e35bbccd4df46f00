//! Splits a sentence into words, names of files, quoted spans and marks.

use super::file_names::{self, IsKnown};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A word or a number, in lower case and with a plain apostrophe.
    Word(String),
    /// A file's name, with forward slashes and without a line number.
    File(String),
    /// The text between backquotes.
    Code(&'a str),
    /// The text between quotation marks.
    Quotation(&'a str),
    /// Any other character but a space. Every kind of dash is `—`.
    Mark(char),
}

pub fn tokens(sentence: &str) -> Vec<Token<'_>> {
    tokens_with_names(sentence, &|_| false)
}

/// Like [`tokens`], for a caller that can tell which files there are.
pub fn tokens_with_names<'a>(sentence: &'a str, is_known: IsKnown) -> Vec<Token<'a>> {
    let mut tokens = Vec::with_capacity(sentence.len() / 4);
    let (mut rest, mut starts_word) = (sentence, true);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let opens = first.is_whitespace()
            || ['(', '[', '<', '*', ',', ';', '—', '，', '"', '“'].contains(&first);
        if let Some((inside, after)) = quoted(first, after) {
            tokens.push(if first == '`' { Token::Code(inside) } else { Token::Quotation(inside) });
            rest = after;
        } else if starts_word
            && !opens
            && let Some((name, after)) = file_names::at_start(rest, is_known)
        {
            tokens.push(Token::File(name));
            rest = after;
        } else if first.is_alphanumeric() {
            let (word, after) = rest.split_at(word_length(rest));
            tokens.push(Token::Word(folded(word)));
            rest = after;
        } else {
            let is_dash = first == '–' || (first == '-' && after.starts_with(' '));
            if !first.is_whitespace() {
                tokens.push(Token::Mark(if is_dash { '—' } else { first }));
            }
            rest = after;
        }
        starts_word = opens;
    }
    tokens
}

/// If `opening` is a quotation mark that `text` closes, returns what lies inside and what follows.
fn quoted(opening: char, text: &str) -> Option<(&str, &str)> {
    match opening {
        '`' | '"' => text.split_once(opening),
        '“' => text.split_once('”'),
        // An apostrophe, as in "the users' files aren't", closes nothing.
        '\'' | '‘' => {
            text.split_once(['\'', '’']).filter(|(_, rest)| !rest.starts_with(char::is_alphabetic))
        }
        _ => None,
    }
}

/// A mark belongs to a word if more of the word follows: `don't`, `1,204`, `test:ci`, `and/or`.
fn word_length(text: &str) -> usize {
    let is_inside = |at: usize, letter: char| {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let next = after.chars().next().unwrap_or(' ');
        match letter {
            ',' => next.is_ascii_digit() && before.ends_with(|c: char| c.is_ascii_digit()),
            ':' if after.starts_with("//") => true,
            '/' if before.ends_with(':') => true,
            '\'' | '’' | '-' | '.' | '/' | ':' => next.is_alphanumeric(),
            _ => letter.is_alphanumeric() || letter == '_',
        }
    };
    text.char_indices()
        .find(|&(at, letter)| !is_inside(at, letter))
        .map_or(text.len(), |(at, _)| at)
}

fn folded(word: &str) -> String {
    if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        word.to_lowercase().replace('’', "'")
    }
}
