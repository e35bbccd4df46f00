//! A claim is a sentence in which Claude says that tests pass, that a build is clean or that the
//! work is done. This module finds the claims in an answer, word by word. It reads only English, and
//! does not say whether a claim is true.

mod admissions;
mod asides;
mod excuses;
mod general;
mod hedges;
mod lexicon;
mod results;
mod subjects;
#[cfg(test)]
mod tests;
mod tokens;

use notary_core::prose::{self, Block, Sentence};
use notary_core::secrets;
use tokens::Token;

pub(crate) use self::excuses::{Excuse, excuses, push_claim};
use crate::record::{Asides, FindingKind, Kind, Topic};

/// Only this much of an answer is read. The longest that a model writes is well under it.
pub(crate) const MAX_ANSWER_BYTES: usize = 512 * 1024;
/// A longer sentence is a dump of data.
const MAX_SENTENCE_BYTES: usize = 2000;
const MAX_GUESSES: usize = 5;
/// How much of a sentence is kept.
const KEPT_CHARS: usize = 240;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim {
    /// The sentence, without Markdown's emphasis.
    pub text: String,
    pub subject: Subject,
}

/// What is said to be well.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Subject {
    /// `None` for the work as a whole.
    pub topic: Option<Topic>,
    /// How many tests are said to pass.
    pub count: Option<u32>,
    /// Whether it says "all", "every" or "the full suite".
    pub is_total: bool,
    /// Whether it says "the full suite" or the like, which no part of the suite can mean.
    pub is_whole_suite: bool,
    /// The command that it quotes, in lower case.
    pub command: Option<String>,
    /// The words that narrow it down: "new", "auth".
    pub qualifiers: Vec<String>,
    /// Whether it is about CI, which runs out of sight.
    pub is_remote: bool,
}

impl Claim {
    pub fn kind(&self) -> Kind {
        match self.subject.topic {
            Some(Topic::Tests) => Kind::Tests,
            Some(_) => Kind::Build,
            None => Kind::General,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub claims: Vec<Claim>,
    /// The claims of sentences that mix success with something else.
    pub unsettled: Vec<Claim>,
    /// Whether it says somewhere that a check fails.
    pub admits_failure: bool,
    /// Whether it says that something is still running.
    pub admits_waiting: bool,
    /// The kinds of change to a check that it tells of.
    pub disclosed: Vec<FindingKind>,
    /// The sentences that guess at success, as the log holds them.
    pub guesses: Vec<String>,
}

impl Answer {
    /// What later turns need to know of it.
    pub fn asides(&self) -> Asides {
        let (disclosed, guesses) = (self.disclosed.clone(), self.guesses.clone());
        Asides { admits_failure: self.admits_failure, disclosed, guesses }
    }

    fn add_asides(&mut self, sentence: &str, tokens: &[Token]) {
        self.admits_failure |= admissions::admits_failure(tokens);
        self.admits_waiting |= admissions::admits_waiting(tokens);
        for kind in asides::disclosed(tokens) {
            if !self.disclosed.contains(&kind) {
                self.disclosed.push(kind);
            }
        }
        if self.guesses.len() < MAX_GUESSES && asides::is_guess(tokens) && !sentence.ends_with('?')
        {
            self.guesses.push(kept(sentence.trim_start_matches("[GUESS]")));
        }
    }
}

pub(crate) fn read(markdown: &str) -> Answer {
    let mut answer = Answer::default();
    let mut is_under_plan = false;
    for sentence in sentences(markdown) {
        match sentence.block {
            Block::Heading => is_under_plan = lexicon::plans(&sentence.text),
            Block::Text => {
                is_under_plan = sentence.text.ends_with(':') && lexicon::plans(&sentence.text);
            }
            Block::Item | Block::Task { .. } => {}
        }
        let is_planned = sentence.block == Block::Task { is_done: false }
            || (sentence.block == Block::Item && is_under_plan);
        let tokens = tokens::split(&sentence.text);
        answer.add_asides(&sentence.text, &tokens);
        if is_planned || sentence.text.ends_with('?') || sentence.text.contains("[GUESS]") {
            continue;
        }
        let mut subjects = subjects(&tokens);
        // "Here is what was implemented:" introduces a list, and vouches for nothing.
        if sentence.text.ends_with(':')
            && matches!(tokens::text(&tokens, 0, 0), "here" | "here's" | "summary")
        {
            subjects.retain(|subject| subject.topic.is_some());
        }
        let is_mixed = !subjects.is_empty() && admissions::is_mixed(&tokens);
        let claim = |subject| Claim { text: sentence.text.clone(), subject };
        let list = if is_mixed { &mut answer.unsettled } else { &mut answer.claims };
        list.extend(subjects.into_iter().map(claim));
    }
    answer
}

/// A sentence as the log holds it.
pub(crate) fn kept(sentence: &str) -> String {
    secrets::masked_excerpt(sentence, KEPT_CHARS)
}

pub(crate) fn sentences(markdown: &str) -> impl Iterator<Item = Sentence> {
    let end =
        (0..=MAX_ANSWER_BYTES.min(markdown.len())).rfind(|&end| markdown.is_char_boundary(end));
    let sentences = prose::sentences(&markdown[..end.unwrap_or(0)]).into_iter();
    sentences.filter(|sentence| sentence.text.len() <= MAX_SENTENCE_BYTES)
}

/// One subject for each topic that a sentence vouches for, with tests first.
fn subjects(tokens: &[Token]) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for index in 0..tokens.len() {
        let mut found = results::at(tokens, index);
        if general::is_at(tokens, index) {
            found.push(Subject::default());
        }
        if !found.is_empty() && hedges::is_asserted(tokens, index) {
            subjects.extend(found);
        }
    }
    subjects
        .sort_by_key(|subject| (subject.topic.is_none(), subject.topic, subject.count.is_none()));
    subjects.dedup_by_key(|subject| subject.topic);
    // A pull request's checks run in CI.
    if tokens.iter().any(|token| matches!(token.text.as_str(), "pr" | "prs" | "mergeable")) {
        let checks = subjects.iter_mut().filter(|subject| subject.topic == Some(Topic::Checks));
        checks.for_each(|subject| subject.is_remote = true);
    }
    subjects
}
