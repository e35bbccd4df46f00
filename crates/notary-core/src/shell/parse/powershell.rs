//! Respells PowerShell as Bash, which is near enough for lists of commands and pipelines.

use crate::shell::{MAX_BYTES, ParseGap};

/// Blocks and parentheses are opened out into plain statements, which leaves a gap.
pub(super) fn as_bash(line: &str) -> (String, Option<ParseGap>) {
    let mut bash = String::new();
    let mut gap = None;
    let mut rest = line;
    let mut is_quoted = false;
    let mut starts_statement = true;
    while let Some(next) = rest.chars().next().filter(|_| bash.len() <= MAX_BYTES) {
        let at = |text| rest.starts_with(text);
        let through = |end: &str| rest[1..].find(end).map_or(rest.len(), |at| 1 + at + end.len());
        let (length, spelling) = match next {
            '$' if rest.get(..5).is_some_and(|head| head.eq_ignore_ascii_case("$env:")) => (5, "$"),
            '$' if at("$null") => (5, "/dev/null"),
            '`' => (1, "\\"),
            '\\' => (1, "/"),
            '"' => {
                is_quoted = !is_quoted;
                (1, "\"")
            }
            _ if is_quoted => (next.len_utf8(), &rest[..next.len_utf8()]),
            '@' if at("@'") => (through("\n'@"), "''"),
            '@' if at("@\"") => (through("\n\"@"), "\"$text\""),
            '\'' => (through("'"), &rest[..through("'")]),
            '*' if at("*>") => (1, "2"),
            '&' if at("&&") => (2, "&&"),
            '&' if starts_statement => (1, " "),
            '(' | '{' | ')' | '}' => {
                gap = Some(ParseGap::Computed);
                (1, if matches!(next, '(' | '{') { "\n" } else { "\n: " })
            }
            _ => match keyword_length(rest).filter(|_| starts_statement) {
                Some(length) => (length, ":"),
                None => (next.len_utf8(), &rest[..next.len_utf8()]),
            },
        };
        bash.push_str(spelling);
        if !spelling.trim_matches(' ').is_empty() {
            starts_statement = !is_quoted && matches!(spelling, ";" | "\n" | "|" | "&&");
        }
        rest = &rest[length..];
    }
    (bash, gap)
}

/// Of a word that Bash would take for the start of a block.
fn keyword_length(text: &str) -> Option<usize> {
    let keywords = ["if", "else", "for", "while", "do", "until", "function"];
    let rest = keywords.iter().find_map(|keyword| text.strip_prefix(keyword))?;
    (rest.is_empty() || rest.starts_with([' ', '(', '{'])).then_some(text.len() - rest.len())
}
