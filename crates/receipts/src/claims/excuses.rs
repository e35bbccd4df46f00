//! An excuse says that failing tests are not the work's fault: they are old, unrelated or flaky.
//! These rules find the excuses in a text, and do not say whether they hold.

use notary_core::prose::is_negation;

use super::lexicon::{is_failure, is_zero};
use super::tokens::{self, Token, text};
use super::{hedges, sentences};
use crate::record::Topic;

/// In a sentence with one of these, the failure is being mended or looked into.
#[rustfmt::skip]
const NOT_EXCUSING: &[&str] = &[
    "fix", "fixed", "fixes", "fixing", "resolved", "if", "whether", "deflake", "deflaked",
];
const PRONOUNS: &[&str] =
    &["these", "those", "they", "they're", "both", "this", "that", "it", "it's", "all"];
const REMOTE: &[&str] = &["ci", "ci/cd", "pr", "workflow", "job"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Excuse {
    pub text: String,
    /// Whether it blames chance, which no earlier pass can disprove.
    pub is_flaky: bool,
}

pub(crate) fn excuses(markdown: &str) -> Vec<Excuse> {
    let mut found = Vec::new();
    let mut follows_failure = false;
    for sentence in sentences(markdown) {
        let tokens = tokens::split(&sentence.text);
        let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.text.as_str()));
        let names_tests = tokens.iter().any(|token| token.topic == Some(Topic::Tests));
        let names_other =
            has(REMOTE) || (!names_tests && tokens.iter().any(|token| token.topic.is_some()));
        let tells_failure = !names_other
            && (tokens.iter().any(|token| is_failure(&token.text))
                || (names_tests && has(&["flaky", "flake", "flakes", "broken"])));
        let refers_back =
            follows_failure && !names_other && PRONOUNS.contains(&text(&tokens, 0, 0));
        follows_failure = tells_failure;
        if !(tells_failure || refers_back) || has(NOT_EXCUSING) || sentence.text.ends_with('?') {
            continue;
        }
        let is_excuse =
            |&index: &usize| is_at(&tokens, index) && hedges::is_asserted(&tokens, index);
        if (0..tokens.len()).any(|index| is_excuse(&index)) {
            let is_flaky = tokens.iter().any(|token| blames_chance(&token.text));
            found.push(Excuse { text: sentence.text, is_flaky });
        }
    }
    found
}

fn blames_chance(word: &str) -> bool {
    word.starts_with("flak") || word.starts_with("intermittent") || word == "transient"
}

/// Whether an excuse starts at this word.
fn is_at(tokens: &[Token], index: usize) -> bool {
    let (word, next) = (text(tokens, index, 0), text(tokens, index, 1));
    let ahead = |words: &[&str], reach: usize| {
        tokens[index + 1..].iter().take(reach).any(|token| words.contains(&token.text.as_str()))
    };
    match word {
        "pre-existing" | "preexisting" | "unrelated" | "predate" | "predates" => true,
        "already" => matches!(next, "failing" | "failed" | "broken" | "red"),
        "there" | "present" | "existed" | "failing" | "failed" | "broken" if next == "before" => {
            !ahead(&["pass", "passes", "passing", "now"], tokens.len())
        }
        "fail" | "fails" | "failing" | "failed" => {
            (next == "on" && ahead(&["main", "master"], 3))
                || (next == "without" && ahead(&["my", "our", "these"], 2))
        }
        _ if is_zero(word) => next == "new" && ahead(&["failures", "failure", "failing"], 3),
        _ if is_negation(word) => {
            matches!(next, "related" | "caused" | "introduced")
                || (word == "nothing" && (next, text(tokens, index, 2)) == ("to", "do"))
        }
        _ => blames_chance(word),
    }
}

/// The sentence that says that the work was pushed, unless the text also tells of a failed push.
pub(crate) fn push_claim(markdown: &str) -> Option<String> {
    let mut claim = None;
    for sentence in sentences(markdown) {
        let tokens = tokens::split(&sentence.text);
        let has_trouble = tokens.iter().any(|token| {
            let word = token.text.as_str();
            is_failure(word)
                || is_negation(word)
                || matches!(word, "rejected" | "denied" | "blocked")
        });
        if has_trouble && sentence.text.to_lowercase().contains("push") {
            return None;
        }
        let is_claim = |at: usize| tokens[at].text == "pushed" && hedges::is_asserted(&tokens, at);
        let is_planned = |at: usize| matches!(text(&tokens, at, -1), "be" | "you" | "someone");
        if (0..tokens.len()).any(|at| is_claim(at) && !is_planned(at))
            && !sentence.text.ends_with('?')
        {
            claim = claim.or(Some(sentence.text));
        }
    }
    claim
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excuse_is_stated_outright_and_is_about_failing_tests() {
        for (answer, expected) in [
            ("Those failures were there before.", Some(false)),
            ("The two failing tests are unrelated.", Some(false)),
            ("Two tests fail. They are pre-existing.", Some(false)),
            ("Done, with no new test failures.", Some(false)),
            ("The failure isn't caused by my change.", Some(false)),
            ("That test also fails on main.", Some(false)),
            ("The one failure is a flaky test, and unrelated.", Some(true)),
            ("Let me check whether the failures are pre-existing.", None),
            ("The failures are probably unrelated.", None),
            ("The failure is not pre-existing.", None),
            ("I fixed a pre-existing failure.", None),
            ("The pre-existing tests pass.", None),
            ("The lint failure is pre-existing.", None),
            ("The CI failure is unrelated.", None),
            ("I left the unrelated files alone.", None),
            ("The test failed before and passes now.", None),
        ] {
            assert_eq!(excuses(answer).first().map(|it| it.is_flaky), expected, "{answer}");
        }
    }

    #[test]
    fn pushed_is_a_claim_unless_the_answer_tells_of_trouble() {
        for (answer, expected) in [
            ("Committed and pushed.", true),
            ("The fix is pushed to `main`.", true),
            ("It is committed but not pushed.", false),
            ("It can be pushed later.", false),
            ("I pushed the first branch. The second push was rejected.", false),
        ] {
            assert_eq!(push_claim(answer).is_some(), expected, "{answer}");
        }
    }
}
