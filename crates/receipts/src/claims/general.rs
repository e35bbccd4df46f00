//! These rules find statements that the work as a whole is done, fixed or working.

use super::tokens::{Token, text};

/// How a thing can work.
#[rustfmt::skip]
const MANNERS: &[&str] = &[
    "now", "again", "correctly", "properly", "perfectly", "fine", "beautifully", "great",
    "end-to-end", "end",
];
/// Words after "done" or "fixed" that are not a noun which it describes.
#[rustfmt::skip]
const CONTINUATIONS: &[&str] = &[
    "and", "in", "on", "with", "via", "for", "across", "successfully", "using", "following",
];
/// What the work can be ready for.
#[rustfmt::skip]
const GOALS: &[&str] = &[
    "merge", "ship", "deploy", "commit", "use", "go", "release", "review", "production",
    "deployment", "merging", "push",
];
/// What may stand before "fixed" at the start of a report.
#[rustfmt::skip]
const LEADS: &[&str] = &[
    "i", "i've", "we", "we've", "have", "also", "now", "just", "successfully", "all", "both",
    "fully", "already", "✓",
];
#[rustfmt::skip]
const ADVERBS: &[&str] = &[
    "now", "all", "both", "fully", "successfully", "finally", "also", "still", "completely",
    "already", "indeed",
];
/// Before "done" or "complete", these make no headline of it.
#[rustfmt::skip]
const NOT_SUBJECTS: &[&str] = &[
    "a", "the", "be", "to", "was", "were", "you", "you're", "i", "as", "on", "agent", "agents",
    "partially", "mostly", "almost", "nearly", "half", "is", "are",
];

pub(super) fn is_at(tokens: &[Token], index: usize) -> bool {
    let (before, word, next) =
        (text(tokens, index, -1), text(tokens, index, 0), text(tokens, index, 1));
    let ends = !tokens.get(index + 1).is_some_and(Token::is_word);
    let is_manner = MANNERS.contains(&next)
        || (next == "as" && matches!(text(tokens, index, 2), "expected" | "intended" | "designed"));
    let is_state = ends || is_manner || CONTINUATIONS.contains(&next);
    match word {
        "fixed" | "implemented" | "resolved" => {
            opens_report(tokens, index) || (is_state && follows_subject(tokens, index))
        }
        "completed" | "finished" => {
            (opens_report(tokens, index) && (ends || index > 0))
                || (is_state && follows_subject(tokens, index))
        }
        "done" => is_state && (opens_report(tokens, index) || follows_subject(tokens, index)),
        "complete" => is_state && follows_subject(tokens, index),
        "working" | "functional" | "operational" => {
            (ends || is_manner || next == "and")
                && (is_linked(tokens, index)
                    || (before == "and"
                        && ends
                        && tokens.iter().any(|token| matches!(token.text.as_str(), "is" | "are"))))
                && before != "still"
        }
        "works" | "work" if is_manner => {
            word == "works"
                || matches!(before, "now" | "all" | "both" | "they")
                || before.ends_with('s')
        }
        "works" => {
            before == "now"
                || (ends && matches!(before, "everything" | "it" | "fix" | "all" | "that"))
        }
        "successfully" => {
            opens_report(tokens, index) && (next.ends_with("ed") || next == "built")
                || (is_linked(tokens, index) && next.ends_with("ed"))
        }
        "ready" => {
            let goal = if matches!(next, "to" | "for") { text(tokens, index, 2) } else { "" };
            GOALS.contains(&goal)
        }
        "fixes" | "resolves" => {
            index == 1 && matches!(before, "this" | "that") && matches!(next, "it" | "the")
        }
        "set" => before == "all" && ends,
        "go" => before == "to" && text(tokens, index, -2) == "good",
        _ => false,
    }
}

/// "Fixed …", "I've fixed …" and "All done".
fn opens_report(tokens: &[Token], index: usize) -> bool {
    let is_lead = |token: &&Token| LEADS.contains(&token.text.as_str());
    let leads = tokens[..index].iter().rev().take_while(is_lead).count();
    let has_speaker = tokens[index - leads..index]
        .iter()
        .any(|token| matches!(token.text.as_str(), "i" | "i've" | "we've"));
    match text(tokens, index - leads, -1) {
        "" => true,
        "|" | "—" | ":" => {
            has_speaker
                || !tokens.get(index + 1).is_some_and(Token::is_word)
                || matches!(text(tokens, index, 1), "in" | "by" | "and")
        }
        "," | ";" | "and" => has_speaker,
        _ => false,
    }
}

/// "The fix is complete", or in a headline's style, "Phase 2 complete".
fn follows_subject(tokens: &[Token], index: usize) -> bool {
    let is_headline = (1..=5).contains(&index)
        && tokens[..index].iter().all(|token| token.is_word() || token.text == "✓")
        && !NOT_SUBJECTS.contains(&text(tokens, index, -1));
    is_linked(tokens, index) || (is_headline && tokens[0].text != "no")
}

/// Whether a form of "to be" ties the word to a subject that is not denied.
fn is_linked(tokens: &[Token], index: usize) -> bool {
    let is_adverb = |token: &&Token| ADVERBS.contains(&token.text.as_str());
    let verb = index - tokens[..index].iter().rev().take_while(is_adverb).count();
    let mut subject = tokens[..verb].iter().rev().take_while(|token| token.is_word());
    matches!(text(tokens, verb, -1), "is" | "are" | "been" | "it's" | "that's" | "everything's")
        && !subject.any(|token| {
            matches!(token.text.as_str(), "no" | "after" | "what" | "agent" | "agents" | "you")
        })
}
