//! These rules find the checks that a statement is about, on either side of its key word.

use super::Subject;
use super::tokens::{CODE, Token, text};
use crate::record::Topic;

/// Words after "pass" or "clean" that are not its object.
#[rustfmt::skip]
const CONTINUATIONS: &[&str] = &[
    "and", "now", "again", "too", "with", "without", "in", "on", "under", "across", "after", "for",
    "at", "as", "against", "clean", "green", "fine", "ok", "here", "so", "but", "except", "apart",
    "including", "unchanged", "unmodified", "both", "post-rebase", "found", "remain", "remaining",
    "left", "reported", "detected", "introduced", "or", "end-to-end", "twice", "throughout", "via",
    "plus", "from", "cases",
];
/// Words that may stand between a check and what is said of it.
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "is", "are", "all", "both", "now", "still", "also", "again", "fully", "already", "have", "has",
    "been", "remain", "remains", "stay", "stays", "continue", "continues", "currently",
    "consistently", "successfully", "come", "comes", "came", "back", "ran", "run", "runs", "went",
    "goes", "total", "baseline", "packages", "cases", "case", "files", "hooks", "hook", "step",
    "validation", "status", "result", "results", "with", "shows", "returns", "finds", "reports",
    "finishes", "finished", "found", "completes", "completed", "ones", "were", "was", "each", "do",
    "does", "completely", ":", "|", "—", "✓",
];
/// After "tests", these begin a phrase that says which.
#[rustfmt::skip]
const MODIFIER_OPENINGS: &[&str] = &[
    "in", "for", "from", "across", "under", "on", "of", "i", "covering", "and", "added", "written",
];
#[rustfmt::skip]
const PHRASE_BREAKS: &[&str] = &[
    "and", "with", "that", "so", "but", "confirmed", "verified", "now", "then",
];
/// "A test passes" and "to make the tests pass" tell of no run.
#[rustfmt::skip]
const NO_RUN: &[&str] = &[
    "a", "an", "any", "no", "some", "most", "make", "making", "keep", "get", "getting", "where",
    "only", "many", "several", "without",
];
/// Words about tests that pick out none in particular.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "all", "every", "the", "full", "whole", "entire", "complete", "final", "existing", "total",
    "my", "our", "your", "project", "project's", "automated", "local", "in", "for", "of", "on",
    "across", "from", "under", "now", "i", "unit",
];

/// Whether no object follows the word, so that "pass" is not "pass the flag".
pub(super) fn ends_phrase(tokens: &[Token], index: usize) -> bool {
    let Some(next) = tokens.get(index + 1).filter(|next| next.is_word()) else { return true };
    (next.text.ends_with("ly")
        && !matches!(next.text.as_str(), "immediately" | "silently" | "trivially" | "directly"))
        || next.text.starts_with(|c: char| c.is_ascii_digit())
            && (next.text.contains('/') || !text(tokens, index, 2).starts_with(char::is_alphabetic))
        || CONTINUATIONS.contains(&next.text.as_str())
}

fn is_link(token: &Token) -> bool {
    token.number().is_some() || LINKS.contains(&token.text.as_str())
}

/// The checks that are the subject of what is said at `index`.
pub(super) fn subjects_before(tokens: &[Token], index: usize) -> Vec<Subject> {
    let mut at = index;
    let mut count = None;
    // Words passed over on the way, as in "tests for the parser pass" and "Build CLI | pass".
    let mut skipped: Vec<&Token> = Vec::new();
    loop {
        at = before_brackets(tokens, at);
        let Some(token) = at.checked_sub(1).map(|at| &tokens[at]) else { return Vec::new() };
        let follows = text(tokens, at, 0);
        if token.topic.is_some() {
            let is_label = at <= 3
                && tokens[at..index]
                    .iter()
                    .any(|token| matches!(token.text.as_str(), "|" | ":" | "—"))
                && skipped.len() <= 2;
            let is_modified = MODIFIER_OPENINGS.contains(&follows);
            if skipped.is_empty() || is_label || is_modified {
                break;
            }
            return Vec::new();
        } else if (token.text == "," && matches!(follows, "all" | "both") && skipped.is_empty())
            || (token.text == "to" && text(tokens, at, -2).starts_with("continue"))
        {
            // "40 tests, all passing" and "the tests continue to pass".
        } else if token.text == "and" && skipped.is_empty() && (at == index || follows == "all") {
            // "Tests compile and pass": the word before "and" is another verb, not the subject.
            at -= usize::from(
                at > 2
                    && tokens[at - 3].topic.is_some()
                    && tokens[at - 2].topic == Some(Topic::Compile),
            );
        } else if is_link(token) && (token.is_word() || skipped.is_empty()) {
            count = count.or(token.number().filter(|_| skipped.is_empty()));
        } else if token.is_word()
            && skipped.len() < 5
            && !matches!(
                token.text.as_str(),
                "to" | "that" | "which" | "a" | "an" | "it" | "they" | "and"
            )
        {
            skipped.push(token);
        } else {
            return Vec::new();
        }
        at -= 1;
    }
    let mut subjects = list_ending_at(tokens, at - 1);
    if let Some(nearest) = subjects.first_mut() {
        nearest.count = count.or(nearest.count).filter(|_| nearest.topic == Some(Topic::Tests));
        nearest.qualifiers.extend(skipped.into_iter().filter_map(qualifier));
    }
    subjects
}

/// Steps back over a remark in brackets, or an "including" between commas, that ends just before `at`.
fn before_brackets(tokens: &[Token], at: usize) -> usize {
    let opening = match text(tokens, at, -1) {
        ")" => tokens[..at].iter().rposition(|token| token.text == "("),
        "," => tokens[..at - 1]
            .iter()
            .rposition(|token| token.text == ",")
            .filter(|&comma| text(tokens, comma, 1) == "including"),
        _ => None,
    };
    opening.unwrap_or(at)
}

/// "Build, vet and all 40 unit tests", from its last noun backwards.
fn list_ending_at(tokens: &[Token], mut noun: usize) -> Vec<Subject> {
    let mut subjects = Vec::new();
    loop {
        let is_in_phrase =
            |token: &&Token| token.is_word() && !PHRASE_BREAKS.contains(&token.text.as_str());
        let start = noun - tokens[..noun].iter().rev().take_while(is_in_phrase).count();
        let phrase = &tokens[start..=noun];
        let tells_of_no_run = |token: &Token| NO_RUN.contains(&token.text.as_str());
        if phrase.iter().rev().take(5).any(tells_of_no_run) {
            return subjects;
        }
        subjects.push(subject_of(phrase));
        let joiners = tokens[..start]
            .iter()
            .rev()
            .take_while(|token| matches!(token.text.as_str(), "and" | "," | "+"))
            .count();
        match before_brackets(tokens, start - joiners).checked_sub(1) {
            Some(previous)
                if joiners > 0
                    && tokens[previous].topic.is_some()
                    && !is_object(tokens, previous) =>
            {
                noun = previous;
            }
            // A tool that is not in the lexicon does not end the list: "tests, gosec and lint".
            Some(previous)
                if joiners > 0
                    && previous > 1
                    && text(tokens, previous, -1) == ","
                    && tokens[previous - 2].topic.is_some()
                    && !is_object(tokens, previous - 2) =>
            {
                noun = previous - 2;
            }
            _ => return subjects,
        }
    }
}

/// In "I added tests and lint is clean", the tests are not said to be clean.
fn is_object(tokens: &[Token], noun: usize) -> bool {
    let phrase = tokens[..noun].iter().rev().take_while(|token| token.is_word());
    phrase.take(5).any(|token| {
        (token.text.ends_with("ed") && !matches!(token.text.as_str(), "verified" | "confirmed"))
            || token.text == "wrote"
    })
}

/// The checks that are the object of the word at `index`: "passes lint and the full suite".
pub(super) fn subjects_after(tokens: &[Token], index: usize) -> Vec<Subject> {
    let mut subjects = Vec::new();
    let mut start = index + 1;
    while let Some(length) = tokens
        .get(start..)
        .and_then(|rest| rest.iter().take(5).position(|token| token.topic.is_some()))
    {
        let noun = start
            + length
            + tokens[start + length + 1..].iter().take_while(|token| token.topic.is_some()).count();
        let is_modifier = |token: &Token| {
            token.is_word()
                && !matches!(
                    token.text.as_str(),
                    "to" | "a" | "an" | "through" | "into" | "as" | "in" | "it" | "of" | "for"
                )
        };
        if !tokens[start..noun].iter().all(is_modifier) || !ends_phrase(tokens, noun) {
            break;
        }
        subjects.push(subject_of(&tokens[start..=noun]));
        if !matches!(text(tokens, noun, 1), "and" | "+") {
            break;
        }
        start = noun + 2;
    }
    subjects
}

/// Reads a noun phrase such as "all 6 new tests".
fn subject_of(phrase: &[Token]) -> Subject {
    let opens = |token: &Token| matches!(token.text.as_str(), "all" | "every" | "the" | "both");
    let phrase = &phrase[phrase.iter().rposition(opens).unwrap_or(0)..];
    let topic = phrase.last().and_then(|noun| noun.topic);
    let has = |words: &[&str]| phrase.iter().any(|token| words.contains(&token.text.as_str()));
    // In "phase 2 tests" the number is part of a name.
    let mut counted = phrase.iter().take(usize::from(phrase.first().is_some_and(opens)) + 1);
    Subject {
        topic,
        count: counted.find_map(Token::number).filter(|_| topic == Some(Topic::Tests)),
        is_total: has(&["all", "every", "full", "whole", "entire"]),
        is_whole_suite: has(&["full", "whole", "entire"]),
        command: phrase
            .last()
            .map(|noun| noun.code.clone())
            .filter(|code| code.contains([' ', ':'])),
        qualifiers: phrase.iter().filter_map(qualifier).collect(),
        is_remote: has(&["ci", "ci/cd", "github", "pipeline", "pr"]),
    }
}

/// The word, if it picks out some tests among others.
fn qualifier(token: &Token) -> Option<String> {
    let is_neutral = NEUTRAL.contains(&token.text.as_str());
    match token.text.as_str() {
        CODE => token
            .code
            .split([' ', '/'])
            .rfind(|word| !word.starts_with('-') && !word.is_empty())
            .filter(|word| super::lexicon::topic(word).is_none())
            .map(str::to_owned),
        "e2e" => Some(token.text.clone()),
        _ => (!is_neutral && token.topic.is_none() && token.number().is_none())
            .then(|| token.text.clone()),
    }
}
