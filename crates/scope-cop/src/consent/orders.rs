//! Works out what a prompt says about each file that it names, which is that file's *stance*.

use super::clauses::{Clause, Sentence};
use super::lexicon::{
    AFTER_OBJECT, AFTER_YES, ASIDE, BEFORE_OBJECT, DERIVE, EDIT, FAULT, FILE, LEAD_IN, LEFT_ALONE,
    NARRATION, NEEDS_EDIT, NO_ASIDE, NOT_EDIT, OWN_PLAN, POLITE_QUESTION, POSTPONED, PREDICATE,
    PROHIBITION, REFERENCE, REFERENCE_OR_NOUN, TAKE_AWAY, THE_SAME, WEAK_YES, YES, after,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// "Update a.js."
    Ordered,
    /// "Yes to a.js", which counts only if Claude asked for it.
    Accepted,
    Forbidden,
    Mentioned,
}

/// What the clauses so far make of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Mood {
    #[default]
    Open,
    Agreeing,
    /// After a command to edit that has named no file yet.
    Ordering,
    Forbidding,
    Narrating,
    /// The user is saying what they will do themselves.
    Planning,
}

pub fn stances(sentences: &[Sentence]) -> Vec<(String, Stance)> {
    if sentences.iter().flat_map(|it| &it.clauses).all(|clause| clause.files.is_empty()) {
        return Vec::new();
    }
    let (mut stances, mut before_list) = (Vec::new(), Mood::Open);
    for (index, sentence) in sentences.iter().enumerate() {
        let mut mood = if sentence.is_item { before_list } else { Mood::Open };
        let following = sentences.get(index + 1);
        let is_idle = is_idle(sentence) || following.is_some_and(is_retraction);
        for (index, clause) in sentence.clauses.iter().enumerate() {
            let later = &sentence.clauses[index + 1..];
            let next =
                later.first().or_else(|| following.filter(|it| !it.is_question)?.clauses.first());
            for (at, file) in clause.placed_files() {
                let stance = match stance(clause, at, mood, next) {
                    Stance::Ordered | Stance::Accepted if is_idle => Stance::Mentioned,
                    stance => stance,
                };
                stances.push((file.clone(), stance));
            }
            mood = mood_after(clause, mood, later);
        }
        if !sentence.is_item {
            before_list = if is_idle && mood != Mood::Forbidding { Mood::Planning } else { mood };
        }
    }
    stances
}

/// Whether it only wonders, or puts the work off.
fn is_idle(sentence: &Sentence) -> bool {
    let has = |is_there: &dyn Fn(&[String]) -> bool| {
        sentence.clauses.iter().any(|it| is_there(&it.words))
    };
    (sentence.is_question && !has(&|words| POLITE_QUESTION.is_in(words)))
        || has(&|words| POSTPONED.is_in(words))
}

/// "Actually, don't."
fn is_retraction(sentence: &Sentence) -> bool {
    sentence
        .clauses
        .iter()
        .all(|clause| after(&[LEAD_IN, PROHIBITION, POSTPONED], &clause.words).is_empty())
        && sentence.clauses.iter().any(|clause| !after(&[LEAD_IN], &clause.words).is_empty())
}

fn stance(clause: &Clause, at: usize, mood: Mood, next: Option<&Clause>) -> Stance {
    let (before, rest) = (&clause.words[..at], &clause.words[at + 1..]);
    let is_bare = clause.words.iter().all(|word| is_connective(word));
    let next_is_no = next.is_some_and(|next| after(&[PROHIBITION], &next.words).is_empty());
    let is_contrast =
        clause.words[0] == "but" && !clause.words.iter().any(|it| it == "only" || it == "just");

    if PROHIBITION.is_in(before)
        || (mood == Mood::Forbidding && !is_contrast)
        || next_is_no && is_bare
    {
        return Stance::Forbidden;
    }
    if let Some(verb) = command_at(clause, mood) {
        // In "config.ini: set the port" the file comes before the verb.
        let is_object = verb > at || is_object(&clause.words[verb..at], rest);
        return if is_object { Stance::Ordered } else { Stance::Mentioned };
    }
    if PROHIBITION.is_in(rest) || LEFT_ALONE.is_in(rest) {
        return Stance::Forbidden;
    }

    match mood {
        Mood::Planning => Stance::Mentioned,
        _ if NEEDS_EDIT.starts(after(&[YES, WEAK_YES, LEAD_IN], &clause.words))
            && !before.contains(&FILE.into()) =>
        {
            Stance::Ordered
        }
        Mood::Ordering if is_bare && !is_contrast => Stance::Ordered,
        Mood::Agreeing if is_bare && !is_contrast => Stance::Accepted,
        _ if next.is_some_and(|next| sets_up(clause, next, mood)) => Stance::Ordered,
        _ if accepts(clause, mood, next) => Stance::Accepted,
        _ => Stance::Mentioned,
    }
}

/// "In a.js, set the port", "open a.js and set the port", "a.js is wrong, fix it".
fn sets_up(clause: &Clause, next: &Clause, mood: Mood) -> bool {
    let Some(verb) = command_at(next, mood).filter(|_| next.files.is_empty()) else { return false };
    match after(&[LEAD_IN], &clause.words) {
        [place, file] if file == FILE => {
            place == "in" || (place == "open" && next.words[0] == "and")
        }
        words => {
            clause.files.len() == 1
                && FAULT.is_in(words)
                && after(&[THE_SAME], &next.words[verb + 1..]).is_empty()
        }
    }
}

/// "Yes to a.js". "a.js is fine" can also mean that it needs no change, so it takes a yes or a "but".
fn accepts(clause: &Clause, mood: Mood, next: Option<&Clause>) -> bool {
    let words: Vec<String> = clause.words.iter().filter(|word| *word != FILE).cloned().collect();
    let is_clear = mood == Mood::Agreeing || next.is_some_and(|next| next.words[0] == "but");
    after(&[YES, WEAK_YES, LEAD_IN, AFTER_YES], &words).is_empty()
        && (YES.is_in(&words)
            || words.iter().any(|word| word == "only" || word == "just")
            || (WEAK_YES.is_in(&words) && (is_clear || !PREDICATE.is_in(&words))))
}

/// If the clause is a command to edit: the index of its verb.
fn command_at(clause: &Clause, mood: Mood) -> Option<usize> {
    let is_joined = matches!(clause.words[0].as_str(), "and" | "then");
    if mood == Mood::Planning || (mood == Mood::Narrating && is_joined) {
        return None;
    }
    let mut rest = after(&[YES, WEAK_YES, LEAD_IN], &clause.words);
    if let [place, file, command @ ..] = rest
        && place == "in"
        && file == FILE
    {
        rest = after(&[LEAD_IN], command);
    } else if rest.first().is_some_and(|word| word == FILE) {
        rest = &rest[1..];
        // "config.ini update broke it" is a statement.
        if PREDICATE.is_in(rest) || rest.len() < 2 {
            return None;
        }
    }
    (EDIT.starts(rest) && !NOT_EDIT.starts(rest)).then_some(clause.words.len() - rest.len())
}

/// Whether the file between these words is what the verb at their start changes.
fn is_object(before: &[String], rest: &[String]) -> bool {
    let between = &before[1..];
    let last_of = |words: &[&str]| between.iter().rposition(|word| words.contains(&word.as_str()));
    let is_replacing = matches!(before[0].as_str(), "replace" | "swap");
    let led_on_at = last_of(if is_replacing { &["to", "into", "in"] } else { &["to", "into"] });

    let is_aside = |at: usize| {
        let is_source = between[at] == "from" && TAKE_AWAY.starts(before);
        let is_pronoun = between[at] == "that" && at == 0;
        let is_line = at >= 2 && between[at - 2] == "line";
        !(is_source
            || is_pronoun
            || is_line
            || NO_ASIDE.starts(&before[at..])
            || NO_ASIDE.starts(&between[at..]))
    };
    let aside_at = ASIDE.positions(between).rfind(|&at| is_aside(at));
    // "Add config.ini to .gitignore" changes the second file only.
    let leads_on = rest.first().is_some_and(|word| word == "to" || word == "into");
    let is_content = led_on_at.is_none()
        && leads_on
        && matches!(before[0].as_str(), "add" | "append" | "put" | "insert");
    let is_source = DERIVE.starts(before) && led_on_at.is_none() && last_of(&["in"]).is_none();

    let is_noun = |at: usize| {
        !matches!(before[at].as_str(), "to" | "that" | "which" | "it" | FILE)
            && last_of(&["in", "from"]) > Some(at)
    };
    let is_reference =
        REFERENCE.is_in(between) || !REFERENCE_OR_NOUN.positions(between).all(is_noun);

    // In "make a.js respect b.ini" the file belongs to another verb, and in "fix the b.ini parser" to a noun.
    let is_governed = EDIT.length_at(before) == Some(before.len())
        || between.last().is_none_or(|word| {
            is_connective(word) || BEFORE_OBJECT.is_in(std::slice::from_ref(word))
        });
    let is_modifier = between.last().is_some_and(|word| word == "the")
        && !(rest.is_empty()
            || is_connective(&rest[0])
            || AFTER_OBJECT.starts(rest)
            || ASIDE.starts(rest));
    // "Remove b.ini from .gitignore" changes the second file only.
    let is_entry = matches!(rest, [place, file, ..] if ["from", "in"].contains(&place.as_str()) && file == FILE);

    is_governed
        && !is_modifier
        && !is_entry
        && !is_reference
        && aside_at <= led_on_at
        && !is_content
        && !is_source
        && !PREDICATE.starts(rest)
}

fn mood_after(clause: &Clause, mood: Mood, later: &[Clause]) -> Mood {
    let words = &clause.words;
    let rest = after(&[YES, WEAK_YES, LEAD_IN], words);
    let is_bare_no = matches!(rest, [word] if matches!(word.as_str(), "no" | "nope" | "nah"));
    if mood == Mood::Planning || OWN_PLAN.starts(rest) {
        Mood::Planning
    } else if (PROHIBITION.is_in(words) && !is_bare_no) || mood == Mood::Forbidding {
        // "Don't edit, move or delete a.js" goes on past its comma; "don't edit a.js, fix b.js" does not.
        let has_object =
            !clause.files.is_empty() || words.last().is_some_and(|it| it == "it" || it == "that");
        let goes_on = later.first().is_none_or(|next| next.words[0] == "and")
            || later
                .iter()
                .any(|clause| clause.words.iter().any(|word| word == "or" || word == "nor"));
        if has_object && !goes_on { Mood::Open } else { Mood::Forbidding }
    } else if let Some(verb) = command_at(clause, mood) {
        let awaits_files = clause.files.is_empty() && is_object(&words[verb..], &[])
            || words.ends_with(&["following".into(), "files".into()]);
        if awaits_files { Mood::Ordering } else { Mood::Open }
    } else if rest.is_empty() {
        if YES.is_in(words) { Mood::Agreeing } else { mood }
    } else if NARRATION.starts(rest) || mood == Mood::Narrating && words[0] == "and" {
        Mood::Narrating
    } else {
        Mood::Open
    }
}

/// Whether it can stand in a mere list of files.
fn is_connective(word: &str) -> bool {
    matches!(
        word,
        FILE | "and"
            | "or"
            | "but"
            | "only"
            | "just"
            | "also"
            | "too"
            | "in"
            | "for"
            | "to"
            | "please"
    )
}
