//! These rules find where an answer owns up to a failure, or mixes a success with something less.

use notary_core::prose::is_negation;
use notary_core::words::{Words, words};

use super::lexicon::{is_failure, is_problem, is_zero};
use super::tokens::{Token, text};

const RESERVATIONS: Words = words(
    "left remains remain remaining still yet pending missing needs need untested broken blocked",
);
const EXCUSES: Words = words("pre-existing preexisting unrelated flaky flake flakes");
const LINGERING: Words =
    words("still remain remains remaining left known except already expected only");
const HISTORY: Words = words("fixed fixes fix resolved was were previously if when would now");

/// Whether a sentence says that a check fails now. "Fixed the failing test" does not.
pub(super) fn admits_failure(tokens: &[Token]) -> bool {
    let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.text.as_str()));
    let has_any = |words: &Words| tokens.iter().any(|token| words.has(&token.text));
    let names_check = tokens.iter().any(|token| token.topic.is_some());
    let has_problem = (0..tokens.len()).any(|index| is_live_problem(tokens, index));
    let has_failure = has_problem
        && (0..tokens.len())
            .any(|index| is_failure(&tokens[index].text) && is_live_problem(tokens, index));
    let is_excused = has_any(&EXCUSES);
    // "Now" tells of a mended test, unless it stands beside the failure: "one test fails now".
    let fails_now = (0..tokens.len()).any(|index| {
        is_failure(text(tokens, index, 0))
            && [-1, 1].iter().any(|&to| text(tokens, index, to) == "now")
    }) && !has(&["pass", "passes", "passing"]);
    let (lingers, is_history) = (has_any(&LINGERING), has_any(&HISTORY) && !fails_now);
    let is_counted =
        has_failure && (0..tokens.len()).any(|index| is_counted_failure(tokens, index));
    let denies_pass = (0..tokens.len()).any(|index| {
        is_negation(&tokens[index].text)
            && tokens[index..].iter().take(4).any(|token| {
                matches!(token.text.as_str(), "pass" | "passing" | "green" | "compile" | "clean")
            })
    });
    (is_excused && (has_problem || names_check))
        || (lingers && (has_failure || (has_problem && names_check)))
        || (!is_history
            && (is_counted
                || denies_pass
                || (names_check
                    && (has_failure || has(&["✗", "broken", "broke", "breaks", "red"])))))
        || (tokens.iter().any(Token::falls_short)
            && (names_check || has(&["pass", "passed", "passing"])))
}

pub(super) fn admits_waiting(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|index| {
        text(tokens, index, 0) == "running"
            && matches!(text(tokens, index, -1), "is" | "are" | "still" | "now")
    })
}

/// Whether a sentence sets something unfinished against its good news.
pub(super) fn is_mixed(tokens: &[Token]) -> bool {
    let has_reservation = |from: usize| {
        (from..tokens.len()).any(|index| {
            let word = text(tokens, index, 0);
            is_negation(word) || is_live_problem(tokens, index) || RESERVATIONS.has(word)
        })
    };
    (0..tokens.len()).any(|index| match text(tokens, index, 0) {
        "but" | "however" | "although" | "though" => {
            has_reservation(index) || (0..index).any(|at| is_live_problem(tokens, at))
        }
        "except" | "excluding" => true,
        "apart" | "aside" => text(tokens, index, 1) == "from",
        "other" => text(tokens, index, 1) == "than",
        _ => {
            is_counted_failure(tokens, index)
                && !tokens.iter().any(|token| {
                    matches!(token.text.as_str(), "fixed" | "now" | "previously" | "resolved")
                })
        }
    })
}

/// A word for a problem that is not being denied or counted as none.
fn is_live_problem(tokens: &[Token], index: usize) -> bool {
    let mut phrase = tokens[..index].iter().rev().take_while(|token| token.is_word()).take(4);
    let word = text(tokens, index, 0);
    is_problem(word)
        && !word.starts_with("warning")
        && !word.starts_with("regression")
        && !phrase.any(|token| is_zero(&token.text))
        && (text(tokens, index, 1), text(tokens, index, 2)) != (":", "0")
}

/// "2 failed" and "one test fails".
fn is_counted_failure(tokens: &[Token], index: usize) -> bool {
    let mut phrase = tokens[..index].iter().rev().take_while(|token| token.is_word()).take(3);
    is_failure(text(tokens, index, 0))
        && is_live_problem(tokens, index)
        && phrase.any(|token| token.number().is_some_and(|count| count > 0))
}
