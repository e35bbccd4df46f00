//! Tells a statement that is made outright from a hope, a plan, a condition or a denial.

use notary_core::prose::is_negation;

use super::tokens::{Token, text};

/// After one of these, the rest of the clause is a hope, a plan, a condition or someone else's word.
#[rustfmt::skip]
const HEDGES: &[&str] = &[
    "should", "would", "will", "might", "may", "could", "can", "must", "shall", "probably",
    "likely", "hopefully", "presumably", "maybe", "perhaps", "seems", "seem", "appears", "appear",
    "think", "believe", "expect", "expects", "hope", "assume", "assuming", "if", "unless",
    "whether", "once", "until", "when", "whenever", "ensure", "ensures", "sure", "verify",
    "confirm", "check", "need", "needs", "want", "let", "let's", "please", "require", "requires",
    "claimed", "said", "says", "reported", "claims", "what", "what's", "where", "why", "how",
    "which", "previously", "earlier", "originally", "initially", "before", "goal", "try", "wait",
    "waiting", "e.g", "predicted",
];
/// These take back what stands just before them.
#[rustfmt::skip]
const AFTERTHOUGHTS: &[&str] = &[
    "if", "unless", "once", "only", "vacuously", "earlier", "previously", "regardless",
];

fn is_hedge(word: &str) -> bool {
    word.ends_with("'ll") || word.ends_with("'d") || HEDGES.contains(&word)
}

/// Whether the statement whose key word is at `index` is made outright, and of the present.
pub(super) fn is_asserted(tokens: &[Token], index: usize) -> bool {
    let ends_clause = |token: &Token| matches!(token.text.as_str(), ";" | "—" | "|" | "but");
    let start = tokens[..index].iter().rposition(ends_clause).map_or(0, |end| end + 1);
    if text(tokens, 1, 0) == ":"
        && matches!(
            text(tokens, 0, 0),
            "goal" | "expected" | "todo" | "next" | "target" | "plan" | "before"
        )
    {
        return false;
    }
    let mut depth = 0_u32;
    let mut is_same_phrase = true;
    for at in (start..index).rev() {
        match text(tokens, at, 0) {
            ")" => depth += 1,
            "(" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            "," | ":" => is_same_phrase = false,
            "and"
                if at + 1 < index
                    && (tokens[at + 1].topic.is_some()
                        || matches!(text(tokens, at, 1), "all" | "the")) =>
            {
                is_same_phrase &= tokens[at.saturating_sub(1)].topic.is_some();
            }
            // A condition reaches past its comma.
            "if" | "unless" | "once" | "when" | "assuming" | "until" if at == start => {
                return false;
            }
            "let" | "let's" | "verify" | "ensure" | "sure"
                if tokens[at + 1].is_word() && !is_reported(&tokens[at..index]) =>
            {
                return false;
            }
            "should" | "will" | "would" if text(tokens, at, 1) == "see" => return false,
            "confirm"
                if text(tokens, at, -1) == "can" && matches!(text(tokens, at, -2), "i" | "we") =>
            {
                return true;
            }
            "check"
                if at > start
                    && !matches!(text(tokens, at, -1), "to" | "and" | "then" | "," | ":") => {}
            word if is_same_phrase && (is_hedge(word) || is_negation(word)) => return false,
            _ => {}
        }
    }
    let mut rest = tokens[index + 1..].iter().take_while(|token| token.is_word()).take(4);
    !rest.any(|token| AFTERTHOUGHTS.contains(&token.text.as_str()))
}

/// Whether a purpose gives way to its result: "to verify the fix I ran the suite, and it passes".
fn is_reported(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| matches!(token.text.as_str(), "i" | ":"))
}
