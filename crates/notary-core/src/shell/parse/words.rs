//! From a word as typed to the arguments that it stands for.

use std::collections::BTreeMap;

use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, WordPiece,
    WordPieceWithSource,
};

use super::syntax;
use crate::shell::{MAX_BYTES, ParseGap, Word, WordKind};

/// More alternatives than this in `{a,b}` make a word dynamic.
const MAX_ALTERNATIVES: usize = 64;

pub(super) type Variables = BTreeMap<String, Word>;

#[derive(Default)]
pub(super) struct Expansion {
    pub words: Vec<Word>,
    /// The command lines inside `$(…)` and backquotes.
    pub substitutions: Vec<String>,
    pub gap: Option<ParseGap>,
    /// Whether the next text starts a new word.
    is_split: bool,
}

pub(super) fn expand(typed: &str, variables: &Variables) -> Expansion {
    let mut expansion = Expansion::default();
    if !typed.contains('{') {
        expansion.add_word(typed, variables);
        return expansion;
    }
    match alternatives(typed) {
        Some(alternatives) => {
            for alternative in alternatives {
                expansion.is_split = true;
                expansion.add_word(&alternative, variables);
            }
        }
        None => expansion.words.push(Word::dynamic(typed)),
    }
    expansion
}

impl Expansion {
    fn add_word(&mut self, typed: &str, variables: &Variables) {
        let typed = match typed.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                self.push_word(variables.get("HOME").unwrap_or(&Word::dynamic("~")));
                rest
            }
            Some(rest) => {
                self.push("~", WordKind::Dynamic);
                rest
            }
            None => typed,
        };
        if !typed.contains(['\'', '"', '\\', '$', '`']) {
            self.push(typed, unquoted_kind(typed));
        } else if let Ok(pieces) = word::parse(typed, &syntax::options()) {
            self.add_pieces(typed, &pieces, false, variables);
        } else {
            self.push(typed, WordKind::Dynamic);
            self.gap = Some(ParseGap::Syntax);
        }
    }

    fn add_pieces(
        &mut self,
        typed: &str,
        pieces: &[WordPieceWithSource],
        is_quoted: bool,
        variables: &Variables,
    ) {
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let source = typed.get(*start_index..*end_index).unwrap_or(typed);
            match piece {
                WordPiece::Text(text) if !is_quoted => self.push(text, unquoted_kind(text)),
                WordPiece::Text(text) => {
                    // The parser leaves backquotes inside double quotes as text.
                    let commands = text.split('`').skip(1).step_by(2).map(str::to_owned);
                    self.substitutions.extend(commands);
                    let is_dynamic = text.contains('`');
                    self.push(text, if is_dynamic { WordKind::Dynamic } else { WordKind::Literal });
                }
                WordPiece::SingleQuotedText(text) => self.push(text, WordKind::Literal),
                WordPiece::AnsiCQuotedText(text) if !text.contains('\\') => {
                    self.push(text, WordKind::Literal);
                }
                WordPiece::EscapeSequence(text) => self.push(&text[1..], WordKind::Literal),
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.push("", WordKind::Literal);
                    self.add_pieces(typed, inner, true, variables);
                }
                WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                    parameter: Parameter::Named(name),
                    indirect: false,
                }) => self.add_value(variables.get(name), source, is_quoted),
                WordPiece::CommandSubstitution(line)
                | WordPiece::BackquotedCommandSubstitution(line) => {
                    self.substitutions.push(line.clone());
                    let value = variables.get("PWD").filter(|_| line.trim() == "pwd");
                    self.add_value(value, source, is_quoted);
                }
                _ => {
                    if source.get(1..).is_some_and(|s| s.contains("$(") || s.contains('`')) {
                        self.gap = Some(ParseGap::Computed);
                    }
                    self.push(source, WordKind::Dynamic);
                }
            }
        }
    }

    fn add_value(&mut self, value: Option<&Word>, source: &str, is_quoted: bool) {
        // `a=$a$a`, over and over, would double without end.
        let size: usize = self.words.iter().map(|word| word.text.len() + 1).sum();
        match value.filter(|value| size + value.text.len() <= MAX_BYTES / 16) {
            None => self.push(source, WordKind::Dynamic),
            Some(value) if is_quoted || value.kind == WordKind::Dynamic => self.push_word(value),
            Some(value) => {
                for (index, field) in value.text.split([' ', '\t', '\n']).enumerate() {
                    self.is_split |= index > 0;
                    if !field.is_empty() {
                        self.push(field, unquoted_kind(field));
                    }
                }
            }
        }
    }

    fn push_word(&mut self, word: &Word) {
        self.push(&word.text, word.kind);
    }

    fn push(&mut self, text: &str, kind: WordKind) {
        match self.words.last_mut() {
            Some(word) if !self.is_split => {
                word.text.push_str(text);
                word.kind = word.kind.max(kind);
            }
            _ => self.words.push(Word { text: text.to_owned(), kind }),
        }
        self.is_split = false;
    }
}

fn unquoted_kind(text: &str) -> WordKind {
    let has_class = text.split_once('[').is_some_and(|(_, rest)| rest.contains(']'));
    if has_class || text.contains(['*', '?']) { WordKind::Glob } else { WordKind::Literal }
}

/// Multiplies out `src/{a,b}.rs`. Returns `None` for a range, or if there are too many.
fn alternatives(typed: &str) -> Option<Vec<String>> {
    let is_plain = !typed.contains(['\'', '"', '`', '(']);
    let bare_braces = typed.matches('{').count() - typed.matches("${").count();
    if bare_braces == 0 || !(is_plain || typed.contains("\"/{") || typed.contains("\"{")) {
        return Some(vec![typed.to_owned()]);
    }
    let has_range = typed.split('{').skip(1).any(|rest| {
        rest.split([',', '}', '/'])
            .next()
            .is_some_and(|first| first.contains("..") && first != "..")
    });
    // The parser panics on a number that overflows, and backtracks on every brace.
    let overflows = typed.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 18);
    if has_range || overflows || bare_braces > 4 {
        // With quotes about, the braces are most likely JSON or a program.
        return (!is_plain).then(|| vec![typed.to_owned()]);
    }
    match word::parse_brace_expansions(typed, &syntax::options()) {
        Ok(Some(pieces)) => multiply(&pieces),
        _ => Some(vec![typed.to_owned()]),
    }
}

fn multiply(pieces: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    let mut heads = vec![String::new()];
    for piece in pieces {
        let mut tails = Vec::new();
        match piece {
            BraceExpressionOrText::Text(text) => tails.push(text.clone()),
            BraceExpressionOrText::Expr(members) => {
                for member in members {
                    let BraceExpressionMember::Child(pieces) = member else { return None };
                    tails.extend(multiply(pieces)?);
                }
            }
        }
        if heads.len() * tails.len() > MAX_ALTERNATIVES {
            return None;
        }
        heads =
            heads.iter().flat_map(|head| tails.iter().map(move |t| format!("{head}{t}"))).collect();
    }
    Some(heads)
}
