//! Gives each of a sentence's tokens the check that it names, if it names one.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::workspace::role;
use notary_core::{prose, shell};

use super::lexicon;
use crate::checks::{self, OwnCommands};
use crate::record::Topic;

/// Stands for inline code, a path or a quotation, whose words are not the writer's.
pub(super) const CODE: &str = "`";

#[derive(Debug)]
pub(super) struct Token {
    /// A word in lower case, one of `, ; : ( ) | — + ✓ ✗`, or [`CODE`].
    pub text: String,
    pub topic: Option<Topic>,
    /// What [`CODE`] stands for.
    pub code: String,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphanumeric) || self.text == CODE
    }

    /// `42`, `1,204`, `42/42` or `seven`.
    pub fn number(&self) -> Option<u32> {
        const SPELLED: [&str; 13] = [
            "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
            "eleven", "twelve",
        ];
        let spelled =
            || (0..).zip(SPELLED).find(|(_, word)| *word == self.text).map(|(number, _)| number);
        self.text.split('/').next()?.parse().ok().or_else(spelled)
    }

    /// Whether it is a ratio such as `40/42`.
    pub fn falls_short(&self) -> bool {
        let ratio = self
            .text
            .split_once('/')
            .and_then(|(part, all)| part.parse::<u32>().ok().zip(all.parse().ok()));
        ratio.is_some_and(|(part, all)| part < all)
    }
}

/// The text of a token, or nothing past either end.
pub(super) fn text(tokens: &[Token], index: usize, offset: isize) -> &str {
    index.checked_add_signed(offset).and_then(|at| tokens.get(at)).map_or("", |token| &token.text)
}

pub(super) fn split(sentence: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let code =
        |text: &str, topic| Token { text: CODE.to_owned(), topic, code: text.to_lowercase() };
    for token in prose::tokens(sentence) {
        match token {
            prose::Token::Word(word) => push_word(&mut tokens, word),
            prose::Token::File(name) => tokens.push(code(&name, None)),
            prose::Token::Code(text) => tokens.push(code(text, topic_of_code(text))),
            prose::Token::Quotation(text) => tokens.push(code(text, None)),
            prose::Token::Mark(mark) => {
                let mark = match mark {
                    ',' | ';' | ':' | '(' | ')' | '|' | '+' | '—' => mark,
                    '&' | '/' | '·' => ',',
                    '→' => '—',
                    '✅' | '✓' | '✔' | '☑' | '🟢' => '✓',
                    '❌' | '✗' | '✘' | '🔴' => '✗',
                    _ => continue,
                };
                tokens.push(Token { text: mark.to_string(), topic: None, code: String::new() });
            }
        }
    }
    tokens
}

fn push_word(tokens: &mut Vec<Token>, folded: String) {
    let word = folded.as_str();
    let mut push = |text: &str, topic, code: &str| {
        tokens.push(Token { text: text.to_owned(), topic, code: code.to_owned() });
    };
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        push(&word.replace(',', ""), None, "");
        join_ratio(tokens);
    } else if word.contains('/')
        && word.split('/').filter(|part| lexicon::topic(part).is_some()).count() > 1
    {
        for (index, part) in word.split('/').enumerate() {
            if index > 0 {
                push(",", None, "");
            }
            push(part, lexicon::topic(part), "");
        }
    } else if word.contains(':') {
        push(CODE, checks::topic_of_name(word), word);
    } else if word.contains(['.', '_', '/']) && word != "e.g" && word != "ci/cd" {
        push(CODE, None, word);
    } else if let Some((noun, state)) = word.split_once('-').filter(|(_, state)| *state == "clean")
    {
        push(noun, lexicon::topic(noun), "");
        push(state, None, "");
    } else if matches!(word, "check" | "checks" | "checking" | "checker")
        && tokens.last().is_some_and(|last| last.topic.is_some() || last.text == "type")
    {
        // "Type check" and "lint checks" are one name each.
        if let Some(last) = tokens.last_mut().filter(|last| last.text == "type") {
            (last.text, last.topic) = ("typecheck".to_owned(), Some(Topic::Types));
        }
    } else {
        // In "the new tests and the old ones", both are tests.
        let inherited =
            || tokens.iter().rev().find_map(|token| token.topic).filter(|_| word == "ones");
        let topic = lexicon::topic(word).or_else(inherited);
        tokens.push(Token { text: folded, topic, code: String::new() });
    }
}

/// Makes "8 of 10" and "8 out of 10" into "8/10".
fn join_ratio(tokens: &mut Vec<Token>) {
    let last = tokens.len() - 1;
    let links = 1 + usize::from(text(tokens, last, -2) == "out");
    if let Some(first) = last.checked_sub(links + 1)
        && text(tokens, last, -1) == "of"
        && let Some(part) = tokens[first].number()
    {
        tokens[first].text = format!("{part}/{}", tokens[last].text);
        tokens.truncate(first + 1);
    }
}

fn topic_of_code(code: &str) -> Option<Topic> {
    if code.contains(' ') {
        let script = shell::parse(code, Dialect::Bash, Path::new(""), None);
        checks::main_topic(&checks::find(&script, &OwnCommands::default()))
    } else if code.contains(':') && !code.contains(['.', '/']) && !code.contains("::") {
        checks::topic_of_name(code)
    } else {
        let is_test = code.starts_with("test_")
            || code.contains(".test.")
            || code.contains(".spec.")
            || code.split("::").next().is_some_and(role::is_test_file)
            || code.strip_prefix("Test").is_some_and(|name| name.starts_with(char::is_uppercase));
        lexicon::topic(code).or(is_test.then_some(Topic::Tests))
    }
}
