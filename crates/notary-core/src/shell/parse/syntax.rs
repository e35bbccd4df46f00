//! The way in to `brush-parser`. Its grammar backtracks and recurses without bound, so size and
//! nesting are checked first, in linear time.

use brush_parser::{ParserOptions, Token, ast};

use crate::shell::{MAX_BYTES, MAX_DEPTH, ParseGap};

pub(super) fn options() -> ParserOptions {
    // The parser panics on `~` with a huge number, and only `~/` matters here.
    ParserOptions { tilde_expansion_at_word_start: false, ..ParserOptions::default() }
}

/// The line's syntax tree, and a gap if a here-document runs commands of its own.
pub(super) fn parse(line: &str) -> Result<(ast::Program, Option<ParseGap>), ParseGap> {
    let mut scanner = Scanner { rest: line, ..Scanner::default() };
    scanner.run()?;
    let options = options();
    let tokens = brush_parser::uncached_tokenize_str(&scanner.code, &options.tokenizer_options())
        .map_err(|_| ParseGap::Syntax)?;
    check_blocks(&tokens)?;
    let program = brush_parser::parse_tokens(&tokens, &options).map_err(|_| ParseGap::Syntax)?;
    Ok((program, scanner.gap))
}

/// Copies a line without its comments and here-documents, and bounds the nesting inside its words.
#[derive(Default)]
struct Scanner<'a> {
    rest: &'a str,
    code: String,
    open: Vec<Open>,
    /// The here-documents whose bodies start on the next line: the end marker, and if it was quoted.
    documents: Vec<(String, bool)>,
    gap: Option<ParseGap>,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Quote,
    Substitution,
    Arithmetic,
    Parenthesis,
    Parameter,
    Index,
}

impl Scanner<'_> {
    fn run(&mut self) -> Result<(), ParseGap> {
        while let Some(next) = self.rest.chars().next() {
            self.step(next)?;
            if self.code.len() > MAX_BYTES {
                return Err(ParseGap::TooLong);
            }
        }
        if self.open.is_empty() { Ok(()) } else { Err(ParseGap::Syntax) }
    }

    fn step(&mut self, next: char) -> Result<(), ParseGap> {
        let top = self.open.last().copied();
        let is_code = matches!(top, None | Some(Open::Substitution | Open::Parenthesis));
        let at = |text| self.rest.starts_with(text);
        match next {
            '\\' => self.copy(1 + self.rest[1..].chars().next().map_or(0, char::len_utf8)),
            '`' => self.copy_quoted(1, '`', true)?,
            '"' if top == Some(Open::Quote) => self.close(),
            '"' => self.enter(Open::Quote, 1)?,
            '$' if at("$((") => self.enter(Open::Arithmetic, 2)?,
            '$' if at("$(") => self.enter(Open::Substitution, 2)?,
            '$' if at("${") => self.enter(Open::Parameter, 2)?,
            '$' if at("$[") => self.enter(Open::Index, 2)?,
            _ if top == Some(Open::Quote) => self.copy(next.len_utf8()),
            '$' if at("$'") => self.copy_quoted(2, '\'', true)?,
            '\'' => self.copy_quoted(1, '\'', false)?,
            '(' if at("((") || top == Some(Open::Arithmetic) => self.enter(Open::Arithmetic, 1)?,
            '(' if top.is_some() => self.enter(Open::Parenthesis, 1)?,
            ')' if top.is_some() && (is_code || top == Some(Open::Arithmetic)) => self.close(),
            '[' if top.is_some() => self.enter(Open::Index, 1)?,
            ']' if top == Some(Open::Index) => self.close(),
            '}' if top == Some(Open::Parameter) => self.close(),
            '#' if is_code && self.is_between_words() => {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            '<' if at("<<<") => self.copy(3),
            '<' if at("<<") && is_code => self.open_document()?,
            // A shift or a stray marker. The tokenizer must not go looking for a document's end.
            '<' if at("<<") => self.rest = &self.rest[1..],
            '\r' if at("\r\n") => self.rest = &self.rest[1..],
            '\n' => {
                self.copy(1);
                self.skip_documents();
            }
            _ => self.copy(next.len_utf8()),
        }
        Ok(())
    }

    fn is_between_words(&self) -> bool {
        self.code.is_empty() || self.code.ends_with([' ', '\t', '\n', ';', '&', '|'])
    }

    fn copy(&mut self, bytes: usize) {
        let (taken, rest) = self.rest.split_at(bytes);
        self.code.push_str(taken);
        self.rest = rest;
    }

    fn copy_quoted(
        &mut self,
        opening: usize,
        end: char,
        has_escapes: bool,
    ) -> Result<(), ParseGap> {
        let mut chars = self.rest[opening..].char_indices();
        while let Some((index, next)) = chars.next() {
            if next == end {
                self.copy(opening + index + 1);
                return Ok(());
            } else if next == '\\' && has_escapes {
                chars.next();
            }
        }
        Err(ParseGap::Syntax)
    }

    fn enter(&mut self, open: Open, bytes: usize) -> Result<(), ParseGap> {
        self.open.push(open);
        self.copy(bytes);
        // The parser reads an array's index again for each of some twenty forms of `${…}`.
        let indexes =
            self.open.windows(2).filter(|pair| pair == &[Open::Parameter, Open::Index]).count();
        let depth = self.open.iter().filter(|&&open| open != Open::Quote).count() + 2 * indexes;
        if depth > MAX_DEPTH { Err(ParseGap::TooDeep) } else { Ok(()) }
    }

    fn close(&mut self) {
        self.open.pop();
        self.copy(1);
    }

    fn open_document(&mut self) -> Result<(), ParseGap> {
        let rest = self.rest[2..].trim_start_matches('-').trim_start_matches([' ', '\t']);
        let mut is_quoted = false;
        let end = rest.find(|next: char| {
            is_quoted ^= matches!(next, '\'' | '"');
            !is_quoted && (next.is_whitespace() || ";&|<>()".contains(next))
        });
        let (typed, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let marker = typed.replace(['\'', '"', '\\'], "");
        if marker.is_empty() {
            return Err(ParseGap::Syntax);
        }
        let was_quoted = marker != typed;
        self.documents.push((marker, was_quoted));
        self.code.push_str("</dev/null");
        self.rest = rest;
        Ok(())
    }

    fn skip_documents(&mut self) {
        for (marker, was_quoted) in self.documents.drain(..) {
            while !self.rest.is_empty() {
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                let after_marker = line.trim_start_matches('\t').strip_prefix(&marker);
                match after_marker {
                    // Bash lets `EOF)` end a document inside a substitution.
                    Some(tail) if tail.starts_with(')') && !self.open.is_empty() => {
                        self.rest = &self.rest[line.len() - tail.len()..];
                        break;
                    }
                    _ => self.rest = rest,
                }
                if matches!(after_marker, Some("" | "\r")) {
                    break;
                }
                if !was_quoted && (line.contains("$(") || line.contains('`')) {
                    self.gap = Some(ParseGap::Computed);
                }
            }
        }
    }
}

/// Bounds the nesting of blocks. A keyword opens one only where a command could start.
fn check_blocks(tokens: &[Token]) -> Result<(), ParseGap> {
    const MAX_OPERATORS_IN_A_TEST: usize = 100;
    let mut closers = Vec::new();
    let mut starts_command = true;
    let mut test_length = 0;
    for (index, token) in tokens.iter().enumerate() {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        let may_close = starts_command || is_operator || text == "]]";
        match text {
            _ if may_close && closers.last() == Some(&text) => drop(closers.pop()),
            "(" => closers.push(")"),
            "{" if starts_command || tokens[..index].iter().rev().take(2).any(names_block) => {
                closers.push("}");
            }
            "[[" if starts_command => closers.push("]]"),
            "if" if starts_command => closers.push("fi"),
            "case" if starts_command => closers.push("esac"),
            "for" | "while" | "until" if starts_command => closers.push("done"),
            "coproc" if starts_command => return Err(ParseGap::Syntax),
            _ => {}
        }
        test_length = if closers.contains(&"]]") { test_length + 1 } else { 0 };
        if closers.len() > MAX_DEPTH || test_length > MAX_OPERATORS_IN_A_TEST {
            return Err(ParseGap::TooDeep);
        }
        // The parser panics on a file descriptor that overflows.
        let redirects = tokens.get(index + 1).is_some_and(|t| t.to_str().starts_with(['<', '>']));
        if redirects && text.len() > 9 && text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(ParseGap::Syntax);
        }
        let leads_in =
            ["if", "then", "elif", "else", "while", "until", "do", "{", "}", "!", "time"];
        starts_command = is_operator || (starts_command && leads_in.contains(&text));
    }
    Ok(())
}

fn names_block(token: &Token) -> bool {
    token.to_str() == "function"
}
