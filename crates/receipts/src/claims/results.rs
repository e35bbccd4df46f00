//! These rules find statements that tests pass, or that a build or a linter is clean.
//!
//! Each rule starts from a key word, such as "pass" or "no", and looks to both sides for the checks.

use super::Subject;
use super::lexicon::{is_failure, is_problem, is_zero};
use super::subjects::{ends_phrase, subjects_after, subjects_before};
use super::tokens::{Token, text};
use crate::record::Topic;

/// What can be said to compile.
#[rustfmt::skip]
const BUILDERS: &[&str] = &[
    "it", "everything", "code", "project", "change", "app", "crate", "now", "still", "workspace",
];

/// The checks that the word at `index` says are well.
pub(super) fn at(tokens: &[Token], index: usize) -> Vec<Subject> {
    let word = text(tokens, index, 0);
    let mut subjects = match word {
        "pass" | "passes" | "passed" | "passing" => passes(tokens, index),
        "green" | "clean" | "succeeds" | "succeed" | "succeeded" | "successful" | "success"
        | "ok" | "happy" => is_well(tokens, index),
        "cleanly" | "successfully" | "fine" | "compiles" | "builds" | "typechecks"
        | "type-checks" => runs_well(tokens, index),
        "✓" => is_ticked(tokens, index),
        "works" | "work" | "exits" | "exited" => ends_well(tokens, index),
        "fixed" | "resolved" | "gone" | "cleared" => problems_are_gone(tokens, index),
        _ if is_zero(word) => has_no_problems(tokens, index),
        _ if word.contains('/')
            && tokens[index].number().is_some()
            && ends_phrase(tokens, index)
            && text(tokens, index, -1) != "(" =>
        {
            let mut subjects = subjects_before(tokens, index + 1);
            subjects.retain(|subject| subject.topic == Some(Topic::Tests));
            subjects
        }
        _ => Vec::new(),
    };
    let nearby = &tokens[index.saturating_sub(5)..tokens.len().min(index + 3)];
    if subjects.is_empty() || nearby.iter().any(Token::falls_short) {
        return Vec::new();
    }
    // "All checks pass" is about the tests if it goes on to list them.
    if tokens.iter().any(|token| token.topic == Some(Topic::Tests))
        && subjects.iter().all(|subject| subject.topic == Some(Topic::Checks))
    {
        for subject in &mut subjects {
            subject.topic = Some(Topic::Tests);
        }
    }
    subjects
}

fn passes(tokens: &[Token], index: usize) -> Vec<Subject> {
    let (before, word) = (text(tokens, index, -1), text(tokens, index, 0));
    let count = index.checked_sub(1).and_then(|at| tokens[at].number());
    if !ends_phrase(tokens, index) {
        // "57 passing tests" and "passes lint", but not "a passing test" or "passes the flag on".
        let has_doer = index > 0
            && (word != "pass"
                || matches!(before, "changes" | "files" | "they" | "all" | "both" | "and"));
        let is_claim = if word == "passing" {
            count.is_some() || matches!(before, "all" | "is" | "are" | "now" | "with")
        } else {
            has_doer || word == "passes"
        };
        let mut subjects = if is_claim && !matches!(before, "that" | "to") {
            subjects_after(tokens, index)
        } else {
            Vec::new()
        };
        for subject in &mut subjects {
            subject.count = subject.count.or(count);
        }
        return subjects;
    }
    let subjects = subjects_before(tokens, index);
    if !subjects.is_empty() {
        return subjects;
    }
    let opens_phrase = |back: isize| {
        !text(tokens, index, -back).starts_with(char::is_alphanumeric)
            || text(tokens, index, -back) == "and"
    };
    let fillers = tokens[..index]
        .iter()
        .rev()
        .take_while(|token| matches!(token.text.as_str(), "still" | "now" | "are" | "is" | "tests"))
        .count();
    let head = index.checked_sub(fillers + 1).map(|at| &tokens[at]);
    let back = fillers.cast_signed() + 2;
    match head.map(|token| (token.text.as_str(), token.number())) {
        Some((_, Some(count @ 1..)))
            if opens_phrase(back) || text(tokens, index, -back) == "all" =>
        {
            vec![Subject {
                topic: Some(Topic::Tests),
                count: Some(count),
                is_total: !opens_phrase(back),
                ..Subject::default()
            }]
        }
        Some(("all" | "everything", _)) if opens_phrase(back) => vec![about(Topic::Checks)],
        Some(("all" | "they" | "both" | "it", _))
            if tokens[..index].iter().any(|token| token.topic == Some(Topic::Tests)) =>
        {
            vec![about(Topic::Checks)]
        }
        _ => Vec::new(),
    }
}

/// "Lint is clean", "a clean build" and "all green".
fn is_well(tokens: &[Token], index: usize) -> Vec<Subject> {
    let (before, word, next) =
        (text(tokens, index, -1), text(tokens, index, 0), text(tokens, index, 1));
    if word == "clean"
        && matches!(next, "under" | "on")
        && tokens.get(index + 2).is_some_and(|token| token.topic.is_some())
    {
        return subjects_after(tokens, index + 1);
    }
    if !ends_phrase(tokens, index) {
        let is_result = matches!(word, "clean" | "green" | "successful")
            && (matches!(before, "," | ":" | "with" | "✓" | "—" | "|" | "and") || index == 0);
        let names_check = tokens.get(index + 1).is_some_and(|token| {
            token.topic.is_some_and(|topic| topic != Topic::Tests || word == "green")
        });
        return if is_result && names_check { subjects_after(tokens, index) } else { Vec::new() };
    }
    let mut subjects = subjects_before(tokens, index);
    // "Clean tests" and "clean types" are as likely to be praise for their style.
    subjects.retain(|_| {
        word != "clean"
            || !matches!(before, "are")
            || !matches!(text(tokens, index, -2), "tests" | "types" | "specs")
            || next != "and"
    });
    let is_everything = matches!(before, "all" | "everything" | "everything's")
        || (before == "is" && text(tokens, index, -2) == "everything");
    if subjects.is_empty() && word == "green" && is_everything {
        subjects.push(about(Topic::Checks));
    }
    subjects
}

/// "Compiles cleanly", "the build completed successfully" and "it builds".
fn runs_well(tokens: &[Token], index: usize) -> Vec<Subject> {
    let before = text(tokens, index, -1);
    match tokens[index].topic {
        Some(topic) => {
            let has_doer = BUILDERS.contains(&before)
                || (index > 0 && tokens[index - 1].topic == Some(Topic::Types));
            let is_listed = index == 0 && matches!(text(tokens, index, 1), "and" | "," | "");
            let is_whole = matches!(
                text(tokens, index, 1),
                "" | "," | "and" | "now" | "again" | ";" | "—" | "(" | ")"
            );
            if (has_doer && is_whole) || is_listed { vec![about(topic)] } else { Vec::new() }
        }
        None if matches!(text(tokens, index, 1), "built" | "compiled" | "compiles" | "builds")
            && index == 0 =>
        {
            vec![about(Topic::Compile)]
        }
        None if !ends_phrase(tokens, index) => Vec::new(),
        None => match before {
            "compiles" | "compiled" | "compile" | "builds" | "built" | "build" => {
                vec![about(Topic::Compile)]
            }
            "typecheck" | "typechecks" | "type-check" | "type-checks" => vec![about(Topic::Types)],
            "lints" | "linted" => vec![about(Topic::Lint)],
            "completed" | "completes" | "finished" | "ran" | "runs" | "run" => {
                subjects_before(tokens, index - 1)
            }
            _ => Vec::new(),
        },
    }
}

/// "The build works now" and "`make` exits with code 0".
fn ends_well(tokens: &[Token], index: usize) -> Vec<Subject> {
    let mut rest = tokens[index + 1..]
        .iter()
        .filter(|token| !matches!(token.text.as_str(), "with" | "code" | "status"));
    let next = rest.next().map_or("", |token| token.text.as_str());
    let is_well = if tokens[index].text.starts_with("exit") {
        next == "0"
    } else {
        matches!(next, "now" | "again")
    };
    if is_well && index > 0 && tokens[index - 1].topic.is_some() {
        subjects_before(tokens, index)
    } else {
        Vec::new()
    }
}

/// "Tests ✓", "Lint: ✅" and "✅ Build", with nothing else said.
fn is_ticked(tokens: &[Token], index: usize) -> Vec<Subject> {
    let words = |tokens: &[Token]| {
        tokens
            .iter()
            .take_while(|token| !matches!(token.text.as_str(), "," | "("))
            .filter(|token| token.is_word())
            .count()
    };
    let start = tokens[..index]
        .iter()
        .rposition(|token| matches!(token.text.as_str(), "," | "✓"))
        .map_or(0, |at| at + 1);
    if index == 0 {
        let is_bare = words(tokens) == 1
            && tokens
                .get(1)
                .is_some_and(|token| token.topic.is_some() && !token.code.contains('.'));
        return if is_bare { subjects_after(tokens, 0) } else { Vec::new() };
    }
    let is_short = words(&tokens[start..index]) <= 3
        && !tokens[start..index]
            .iter()
            .any(|token| token.code.contains('.') || token.text.ends_with("ed"));
    let is_last = tokens
        .get(index + 1)
        .is_none_or(|next| !next.is_word() || next.number().is_some() || next.topic.is_some());
    if is_short && is_last { subjects_before(tokens, index) } else { Vec::new() }
}

/// "No type errors", "lint: 0 issues" and "40 tests, 0 failures".
fn has_no_problems(tokens: &[Token], index: usize) -> Vec<Subject> {
    let phrase = tokens[index + 1..].iter().take_while(|token| token.is_word()).take(4);
    let Some(length) = phrase.clone().position(|token| is_problem(&token.text)) else {
        return Vec::new();
    };
    let (between, problem) = (&tokens[index + 1..=index + length], index + length + 1);
    let is_modifier = |token: &Token| {
        token.topic.is_some()
            || matches!(
                token.text.as_str(),
                "new" | "more" | "any" | "remaining" | "type" | "or" | "ts"
            )
    };
    let names_tests = tokens.get(problem + 1).is_some_and(|next| next.text == "tests");
    let is_verb = matches!(text(tokens, problem, 0), "fails" | "fail") && length > 0;
    if !between.iter().all(is_modifier) || is_verb || !(ends_phrase(tokens, problem) || names_tests)
    {
        return Vec::new();
    }
    let topic_of = |token: &Token| {
        token.topic.or(matches!(token.text.as_str(), "type" | "ts").then_some(Topic::Types))
    };
    let named: Vec<Subject> = between.iter().filter_map(topic_of).map(about).collect();
    if !named.is_empty() {
        return named;
    }
    let is_about_tests = is_failure(text(tokens, problem, 0));
    let mut subjects =
        subjects_before(tokens, index - usize::from(index > 0 && text(tokens, index, -1) == ","));
    if subjects.is_empty() && matches!(text(tokens, problem, 1), "in" | "from" | "across" | "tests")
    {
        subjects
            .extend(tokens[problem + 1..].iter().take(5).find_map(|token| token.topic).map(about));
    }
    subjects.retain(|subject| {
        is_about_tests
            || subject.topic != Some(Topic::Tests)
            || text(tokens, problem, 0) == "errors"
    });
    subjects
}

/// "All lint errors are resolved".
fn problems_are_gone(tokens: &[Token], index: usize) -> Vec<Subject> {
    let links = tokens[..index]
        .iter()
        .rev()
        .take_while(|token| {
            matches!(token.text.as_str(), "are" | "is" | "now" | "have" | "has" | "been" | "all")
        })
        .count();
    match index.checked_sub(links + 2).map(|at| &tokens[at..]) {
        Some([check, problem, ..]) if is_problem(&problem.text) && ends_phrase(tokens, index) => {
            check
                .topic
                .or((check.text == "type").then_some(Topic::Types))
                .map(about)
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn about(topic: Topic) -> Subject {
    Subject { topic: Some(topic), ..Subject::default() }
}
