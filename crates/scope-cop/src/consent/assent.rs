//! Tells whether a prompt says yes to whatever Claude asked.

use super::Request;
use super::clauses::{Clause, Sentence};
use super::lexicon::{
    AFTER_YES, ALL, BESIDES, CHOICE, EDIT, HARMLESS, HESITATION, LEAD_IN, LEFT_ALONE, MEANS,
    OWN_PLAN, POSTPONED, PROHIBITION, SOME, THANKS, THE_SAME, WEAK_YES, YES, after,
};

/// A yes that comes later than this is an answer to something else.
const MAX_WORDS_BEFORE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assent {
    None,
    /// "Yes, only the second": it does not tell which.
    ToSome,
    /// To the files that the prompt picks, or to all if it picks none.
    Plain,
    ToAll,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strength {
    Weak,
    Firm,
}

impl Assent {
    pub fn of(sentences: &[Sentence], request: &Request) -> Self {
        let clauses = || sentences.iter().flat_map(|sentence| &sentence.clauses);
        let is_yes = match opening(sentences, request) {
            None => false,
            Some(Strength::Firm) => true,
            // After an answer that asks nothing, "ok" only acknowledges it.
            Some(Strength::Weak) if !request.is_asking => false,
            // "OK, now write the docs" changes the subject.
            Some(Strength::Weak) => clauses().all(|clause| {
                after(&[WEAK_YES, LEAD_IN, AFTER_YES], &clause.words).is_empty()
                    || matches!(clause.words[0].as_str(), "but" | "except" | "not")
            }),
        };
        let goes_elsewhere = |clause| picks_a_way(clause, request);
        if !is_yes || sentences.iter().any(takes_back) || clauses().any(goes_elsewhere) {
            return Self::None;
        }
        let narrows = |clause: &Clause| {
            SOME.is_in(&clause.words)
                && !after(&[YES, LEAD_IN, AFTER_YES], &clause.words).is_empty()
                && clause.files.is_empty()
        };
        let picks = |clause: &Clause| SOME.is_in(&clause.words) && !clause.files.is_empty();
        if clauses().any(picks) {
            // The files that it picks are all that it approves.
            Self::None
        } else if clauses().any(narrows) {
            Self::ToSome
        } else if clauses().any(|clause| ALL.is_in(&clause.words)) {
            Self::ToAll
        } else {
            Self::Plain
        }
    }
}

/// The firmest yes among the prompt's first words.
fn opening(sentences: &[Sentence], request: &Request) -> Option<Strength> {
    let (mut words_before, mut has_subject, mut found) = (0, false, None);
    for sentence in sentences {
        for clause in &sentence.clauses {
            if words_before > MAX_WORDS_BEFORE {
                return found;
            }
            match strength(clause, has_subject, request).filter(|_| !sentence.is_question) {
                Some(Strength::Firm) => return Some(Strength::Firm),
                Some(Strength::Weak) => found = Some(Strength::Weak),
                None => has_subject |= !after(&[LEAD_IN, THANKS], &clause.words).is_empty(),
            }
            // The yes in "b.js? Yes" is about that file alone, and the one in "set debug: yes" a value.
            if !clause.files.is_empty() || EDIT.starts(after(&[LEAD_IN], &clause.words)) {
                return found;
            }
            words_before += clause.words.len();
        }
    }
    found
}

/// Once the prompt has a subject of its own, "fix it" is about that.
fn strength(clause: &Clause, has_subject: bool, request: &Request) -> Option<Strength> {
    let rest = after(&[YES, WEAK_YES, LEAD_IN], &clause.words);
    let opening = &clause.words[..clause.words.len() - rest.len()];
    if after(&[AFTER_YES, YES, WEAK_YES, LEAD_IN, THANKS], rest).is_empty() {
        let is_weak = WEAK_YES.is_in(opening) && !THANKS.is_in(rest);
        return YES.is_in(opening).then_some(Strength::Firm).or(is_weak.then_some(Strength::Weak));
    }
    let is_about_request = !has_subject && orders_the_same(rest, request);
    // In "you can edit the docs" the first two words are no yes.
    let has_own_yes = YES.starts(opening) && !LEAD_IN.starts(opening) && EDIT.starts(rest);
    (is_about_request || has_own_yes).then_some(Strength::Firm)
}

/// "Change it", or "delete them" if that is what Claude asked to do.
fn orders_the_same(words: &[String], request: &Request) -> bool {
    EDIT.length_at(words).is_some_and(|verb| is_the_same(&words[verb..]))
        && request.is_met_by(words)
}

fn is_the_same(object: &[String]) -> bool {
    !object.is_empty() && after(&[THE_SAME], object).is_empty()
}

/// "Yes, use an env var" is a yes to something that may need no file. Where Claude has offered a
/// choice, so is a yes with any instruction of its own.
fn picks_a_way(Clause { words, files }: &Clause, request: &Request) -> bool {
    if !files.is_empty() || BESIDES.starts(words) || HARMLESS.is_in(words) {
        return false;
    }
    let is_opening = |&at: &usize| after(&[YES, WEAK_YES, LEAD_IN], &words[..at]).is_empty();
    if let Some(at) = MEANS.positions(words).find(is_opening) {
        let object = after(&[MEANS], &words[at..]);
        // "Use 9090" says what to write, not where.
        let is_value = object.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        return !is_the_same(object) && (!is_value || request.has_choice || CHOICE.is_in(words));
    }
    let rest = after(&[YES, WEAK_YES, LEAD_IN, AFTER_YES, THANKS], words);
    request.has_choice && !rest.is_empty() && !orders_the_same(rest, request)
}

fn takes_back(sentence: &Sentence) -> bool {
    sentence.clauses.iter().any(|Clause { words, files }| {
        let refuses =
            (PROHIBITION.is_in(words) || LEFT_ALONE.is_in(words)) && !HARMLESS.is_in(words);
        let hesitates = POSTPONED.is_in(words) || OWN_PLAN.is_in(words) && EDIT.is_in(words);
        let objects = sentence.is_question && words[0] == "but";
        // A refusal that names files is about those, and the yes holds for the rest.
        (files.is_empty() && (refuses || hesitates)) || HESITATION.is_in(words) || objects
    })
}
