//! Finds the files that an answer of Claude's names, and how plainly it asks for each.

use notary_core::prose::IsKnown;

use super::clauses::{self, Clause, Sentence};
use super::lexicon::{
    ANY_EDIT, CHOICE, DELETE, EDIT, LEAVE, NEED, NO_NEED, Phrases, REPORT, STOPPED, THE_SAME,
    UNLESS_ALLOWED, after,
};
use crate::record::request::{Rank, Request};

/// An answer that names more is a report, not a request.
const MAX_FILES: usize = 40;
/// An answer that asks does so within this many sentences of its end, not counting lists.
const ENDING: usize = 4;

/// What a question would have a yes mean, from the most to the least open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    /// "May I?", "Shall I change it?"
    GoOn,
    /// "Shall I change the port?"
    Edit,
    /// "Shall I commit?"
    Other,
}

impl Request {
    pub fn in_answer(text: &str, is_known: IsKnown) -> Self {
        let sentences = clauses::sentences(text, is_known);
        let ending = || sentences.iter().rev().filter(|it| !it.is_item).take(ENDING);
        let last_question = ending().chain(sentences.last()).filter_map(question).min();
        let is_asking = last_question.is_some()
            || ending().flat_map(|it| &it.clauses).any(|it| STOPPED.is_in(&it.words));
        let mut files = Vec::new();
        let mut before_list = None;
        for (index, sentence) in sentences.iter().enumerate() {
            if !sentence.is_item {
                before_list = Some(sentence);
            }
            if sentence.clauses.iter().all(|clause| clause.files.is_empty()) {
                continue;
            }
            let introduction = before_list.filter(|_| sentence.is_item);
            let next = sentences[index + 1..].iter().find(|it| !it.is_item);
            let is_asked_about = next.is_some_and(|next| {
                next.clauses.iter().all(|clause| clause.files.is_empty())
                    && question(next).is_some_and(|it| it != Question::Other)
            });
            for clause in &sentence.clauses {
                for (at, file) in clause.placed_files() {
                    let rank = match rank(sentence, clause, at, introduction) {
                        Some(Rank::Named) if is_asked_about => Some(Rank::Wanted),
                        rank => rank,
                    };
                    files.extend(rank.map(|rank| (file.clone(), rank)));
                }
            }
        }
        files.retain(|(_, rank)| match last_question {
            Some(Question::Other) => false,
            Some(Question::Edit) => *rank == Rank::Wanted,
            Some(Question::GoOn) | None => true,
        });
        if files.len() > MAX_FILES {
            files.retain(|(_, rank)| *rank == Rank::Wanted);
            files.truncate(MAX_FILES);
        }
        if files.is_empty() {
            return Self::default();
        }
        let clauses = || sentences.iter().flat_map(|it| &it.clauses).map(|it| &it.words);
        let edits = clauses()
            .flat_map(|words| EDIT.positions(words).filter_map(|at| kind_of_edit(&words[at..])));
        let has_choice = ending().flat_map(|it| &it.clauses).any(|it| CHOICE.is_in(&it.words));
        Self { files, is_asking, has_choice, edits: edits.map(str::to_owned).collect() }
    }

    /// Whether a command to edit is for what it asks: "delete it" is no yes to "May I change it?"
    pub(super) fn is_met_by(&self, command: &[String]) -> bool {
        kind_of_edit(command).is_none_or(|kind| self.edits.contains(kind))
    }
}

/// `None` for a file that the answer says needs no change.
fn rank(
    sentence: &Sentence,
    clause: &Clause,
    at: usize,
    introduction: Option<&Sentence>,
) -> Option<Rank> {
    let context = || introduction.into_iter().chain([sentence]);
    let says =
        |phrases: Phrases| context().flat_map(|it| &it.clauses).any(|it| phrases.is_in(&it.words));
    let lead = introduction.and_then(|it| it.clauses.last()).map_or(&[][..], |it| &it.words);
    let before = [lead, &clause.words[..at]].concat();

    let is_ruled_out = NO_NEED.is_in(&clause.words) || NO_NEED.is_in(lead);
    if is_ruled_out && !says(UNLESS_ALLOWED) {
        return None;
    }
    let last = |phrases: Phrases| phrases.positions(&before).next_back();
    let is_undone = before.iter().any(|word| matches!(word.as_str(), "not" | "havent" | "didnt"));
    Some(if last(REPORT) > last(EDIT).max(last(NEED)) && !is_undone {
        Rank::Reported
    } else if says(NEED)
        || says(UNLESS_ALLOWED)
        || context().filter_map(question).any(|it| it != Question::Other)
    {
        Rank::Wanted
    } else {
        Rank::Named
    })
}

/// What the verb at the start of a command does. `None` if it is as general as "change".
fn kind_of_edit(command: &[String]) -> Option<&str> {
    let verb = command.first().filter(|_| !ANY_EDIT.starts(command))?;
    Some(if DELETE.starts(command) { "delete" } else { verb })
}

fn question(sentence: &Sentence) -> Option<Question> {
    if !sentence.is_question {
        return None;
    }
    let kind = |Clause { words, .. }: &Clause| {
        let object = EDIT.positions(words).next().map(|verb| &words[verb + 1..]);
        let is_bare = matches!(&words[..], [_, i] if i == "i");
        if is_bare
            || LEAVE.is_in(words)
            || object.is_some_and(|it| after(&[THE_SAME], it).is_empty())
        {
            Question::GoOn
        } else if object.is_some() {
            Question::Edit
        } else {
            Question::Other
        }
    };
    sentence.clauses.iter().map(kind).min()
}
