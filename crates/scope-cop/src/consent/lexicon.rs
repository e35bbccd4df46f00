//! The words that the rules of consent know, in lower case and without apostrophes.
//!
//! In a phrase, `§` stands for a file's name. A list that starts with `¬` holds every negation.

use notary_core::prose;

/// Phrases with commas between them.
#[derive(Clone, Copy)]
pub struct Phrases(&'static str);

pub const FILE: &str = "§";

/// Read as the word on the right, so that no rule takes their parts at face value.
pub const IDIOMS: &[(Phrases, &str)] = &[
    (
        Phrases(
            "no problem, not a problem, no worries, no objection, no objections, why not, i dont mind",
        ),
        "yes",
    ),
    (
        Phrases(
            "go ahead and, dont forget to, do not forget to, dont worry, let me know, keep going and",
        ),
        "please",
    ),
    (Phrases("as well, in addition"), "too"),
];

pub const YES: Phrases = Phrases(
    "yes, y, yea, yeah, yeh, yep, yup, yess, ya, yah, aye, sure, sure thing, for sure, of course, \
     absolutely, definitely, certainly, affirmative, go ahead, go for it, go right ahead, do it, \
     do that, do so, do both, please do, proceed, approve, approved, i approve, allow, allowed, \
     granted, permission granted, agreed, i agree, confirm, confirmed, lgtm, sgtm, sounds good, \
     good to go, sounds great, sounds fine, thats fine, that is fine, thats ok, thats okay, \
     fine by me, fine with me, ok by me, works for me, be my guest, by all means, you may, \
     you can, feel free, you have permission, you have my permission, you have my approval, \
     make it so, green light, + 1, 👍, ✅, 👌, yesss, that works, im fine with, im ok with, \
     im okay with, do what you need, do whatever you need, i said yes, add it to the scope",
);
/// As often the start of a new subject as an answer. With them are the yeses of other languages,
/// whose noes the rules would miss.
pub const WEAK_YES: Phrases = Phrases(
    "ok, okay, k, kk, okey, fine, alright, all right, looks good, ja, oui, si, sí, sì, sim, da, \
     да, tak, evet, はい, 是, 是的, 好, 好的, 可以, 네",
);
/// They say nothing by themselves, and may stand before a command.
pub const LEAD_IN: Phrases = Phrases(
    "please, pls, plz, kindly, now, also, then, and, but, so, just, only, next, finally, oh, ah, \
     well, hey, cool, great, claude, actually, go, lets, ok to, okay to, fine to, its, it is, \
     feel free to, try to, you can, you may, you should, you must, you need to, you have to, \
     youll need to, youre allowed to, you are allowed to, youre free to, you have permission to, \
     you have my permission to, permission to, i want you to, i need you to, id like you to, \
     i would like you to, i allow you to, we need to, make sure to, make sure you, be sure to, \
     remember to, can you, could you, would you, will you, we should, when youre done",
);
pub const POLITE_QUESTION: Phrases = Phrases("can you, could you, would you, will you");
/// What may follow a yes in its clause.
pub const AFTER_YES: Phrases = Phrases(
    "to, for, with, on, it, that, this, them, both, all, everything, of, those, these, file, \
     files, too, is, are, i think so, i guess, thing, if you need to, if you have to, \
     if you must, me, continue, go on, carry on, if needed, if necessary, this time, this once, \
     then, thats, thats right, needed, necessary, correct, obviously, indeed, sir, makes sense",
);
pub const THANKS: Phrases = Phrases("thanks, thank you, thx, ty");
pub const ALL: Phrases = Phrases("too, also, both, all, everything");
pub const SOME: Phrases = Phrases("only, just, one, second, third, last, former, latter");

pub const EDIT: Phrases = Phrases(
    "edit, change, modify, update, fix, touch, add, append, insert, put, write, rewrite, \
     overwrite, create, make, delete, remove, drop, strip, rm, rename, move, copy, replace, swap, \
     set, bump, patch, adjust, tweak, alter, amend, correct, refactor, extend, implement, apply, \
     revert, undo, restore, regenerate, generate, format, reformat, clean, tidy, enable, disable, \
     increase, decrease, raise, lower, upgrade, register, comment out, uncomment, save, switch, \
     migrate, document, turn on, turn off, get rid of",
);
/// The words that may stand right before, and right after, the file that a verb changes.
pub const BEFORE_OBJECT: Phrases = Phrases(
    "the, a, my, our, your, this, that, these, those, following, both, new, file, files, named, called, into, from, of, at, \
     on, inside, within, up, out",
);
pub const AFTER_OBJECT: Phrases = Phrases("file, files, now, by, with, at, on, accordingly");
/// The verbs that fit whatever edit Claude asked to make.
pub const ANY_EDIT: Phrases = Phrases(
    "edit, change, modify, update, fix, touch, add, write, create, make, set, bump, patch, adjust, \
     tweak, alter, amend, correct, implement, apply",
);
/// One of these says the same as any other.
pub const DELETE: Phrases = Phrases("delete, remove, rm, get rid of");
/// They pick a way to do the work, which may be one that needs no file.
pub const MEANS: Phrases = Phrases("use, go with, try, pick, choose, take, stick with, option");
/// With one of these, an answer offers more than one way.
pub const CHOICE: Phrases =
    Phrases("or, either, alternatively, alternative, otherwise, instead, option, options");
/// A clause that starts with one of these comes on top of a yes.
pub const BESIDES: Phrases = Phrases("and, then, also, afterwards, after that");
/// After these, the file that `from` names is the one that changes.
pub const TAKE_AWAY: Phrases = Phrases("delete, remove, drop, strip, move");
/// These read the first file that they name.
pub const DERIVE: Phrases = Phrases("copy, apply");
/// They start like a command to edit, and are none.
pub const NOT_EDIT: Phrases = Phrases(
    "make sure, make certain, make sense, make a plan, make a list, make a copy, make a backup, \
     write me, write down, write up, update me, correct me, correct path, correct file, move on, \
     change of, change in, change to, update of, update in, update to, update on, edit of, \
     edit in, edit to, fix of, fix in, fix to, fix for, patch to, patch for, switch to",
);
/// What a command acts on when it means "what you asked about".
pub const THE_SAME: Phrases = Phrases(
    "it, them, that, this, those, these, both, all, of, the, file, files, change, changes, edit, \
     edits, away, too, please, now, then, anyway, again, if needed, as needed",
);
/// A file after one of these is spoken of, not to be changed.
pub const REFERENCE: Phrases = Phrases(
    "matching, mirror, like, as, based, according, per, using, used, see, reading, loads, \
     importing, calling, mentioning, mentioned, described, listed, defined, shown, documented, \
     specified, noted, reported, follow, following, against, because, since, so, which, where, \
     when, if, after, before, than, similar, next to, beside, by, explaining, describing, \
     covering, ignore, test for, tests for",
);
/// The same, unless it is a noun, as in "fix the import in a.js".
pub const REFERENCE_OR_NOUN: Phrases = Phrases(
    "match, matches, use, uses, read, reads, load, import, imports, require, call, calls, \
     mention, mentions, link, reference, point, run",
);
/// The same, until a `to` or an `into` leads on to what is to be changed.
pub const ASIDE: Phrases = Phrases("for, with, about, from, of, on, that");
pub const NO_ASIDE: Phrases = Phrases(
    "top of, end of, bottom of, start of, rest of, contents of, on line, that in, that to, \
     rid of, turn on",
);
pub const NEEDS_EDIT: Phrases = Phrases(
    "§ needs updating, § needs changing, § needs fixing, § needs to be updated, \
     § needs to be changed, § needs to be fixed, § needs to change, § needs an update, \
     § should be updated, § should be changed, § can be changed, § can be edited, \
     § is fine to edit, § is fine to change, § is ok to edit, § is ok to change, § is in scope, \
     § is fair game, § may be edited, § may be changed, editing § is fine, editing § is ok, \
     changing § is fine, changing § is ok",
);
/// After one of these, "fix it" is about the file.
pub const FAULT: Phrases = Phrases(
    "typo in §, bug in §, mistake in §, wrong in §, § is wrong, § is broken, § is outdated, \
     § is out of date, § has a typo, § has a bug",
);
/// A file before one of these is the subject of a statement.
pub const PREDICATE: Phrases = Phrases(
    "is, are, was, were, has, have, had, does, did, isnt, wasnt, doesnt, didnt, shows, says, \
     contains, failed, fails, broke, breaks, stays, should, must, can, will, already",
);
/// What may follow the last of several files that a command acts on.
pub const AFTER_LIST: Phrases =
    Phrases("to, too, so, accordingly, please, with, for, in, into, if, only, now");
/// The clause tells or asks, and so do those that `and` joins to it.
pub const NARRATION: Phrases = Phrases(
    "i, id, ive, we, it, they, he, she, you, someone, why, what, how, when, where, who, which, \
     should, did, does, tell, explain, show, describe, the, this, that",
);
/// The user will do the rest of the sentence.
pub const OWN_PLAN: Phrases =
    Phrases("ill, i will, we will, im going to, i am going to, i can, let me");

pub const PROHIBITION: Phrases = Phrases(
    "¬, no, nope, nah, without, except, excluding, \
     apart from, aside from, other than, instead of, rather than, leave, leaving, skip, avoid, \
     stop, keep, hands off, stay out, stay away, deny, denied",
);
pub const LEFT_ALONE: Phrases = Phrases(
    "alone, unchanged, untouched, off limits, off-limits, as is, as it is, read-only, stays",
);
/// Prohibitions that leave a yes whole.
pub const HARMLESS: Phrases = Phrases(
    "else, no other, any other, dont break, do not break, without breaking, dont commit, \
     do not commit, dont push, do not push, keep it small, keep it minimal, keep it simple, \
     keep it short, keep the change, keep the changes, keep going, no need to ask, dont ask, \
     do not ask",
);
/// Whatever else the sentence says, it is not for now, or not for Claude.
pub const POSTPONED: Phrases = Phrases(
    "later, tomorrow, not yet, not now, myself, ask me, ask first, check with me, only if, \
     only after, only when, once i, after i, when i, if i, until, unless, maybe, kidding, \
     hypothetically, never mind, nevermind, scratch that, wait",
);
/// These take a yes back.
pub const HESITATION: Phrases = Phrases(
    "hold, hang on, first, before, instead, another way, other way, different way, workaround, \
     work around, cancel, show me, explain, why, revert, undo, stay, stick, within, inside, \
     in scope, cant, wont, wrong, rather, prefer, ill do, i will do, let me, 👎, ❌, is outside, \
     its outside, thats outside, out of scope, i know, already, i did, i fixed, i changed, \
     i updated, as if, ok so",
);

pub const NEED: Phrases = Phrases(
    "need, needs, needed, require, requires, required, have to, has to, must, outside, \
     out of scope, not in scope, not in the scope, permission, approval, approve, blocked, \
     like to, want to, want me to, like me to, if you, means",
);
pub const NO_NEED: Phrases = Phrases(
    "no need, not need, dont need, doesnt need, didnt need, wont, will not, needs no, no change, \
     no changes, nothing, leave, leaving, stays, unchanged, without, instead of, rather than, \
     avoid",
);
/// With one of these, "I won't touch it" or "not without it" is a way of asking.
pub const UNLESS_ALLOWED: Phrases = Phrases(
    "unless, until, permission, approval, approve, your ok, your go-ahead, asking, cant, cannot",
);
/// A file after one of these has been dealt with, or is only to be looked at.
pub const REPORT: Phrases = Phrases(
    "read, run, ran, see, look, looked, check, checked, review, reviewed, match, matches, like, \
     use, uses, changed, edited, updated, fixed, added, created, wrote, removed, deleted, \
     modified, renamed, moved, touched, refactored",
);
/// With one of these an answer asks, though it ends with no question.
pub const STOPPED: Phrases = Phrases(
    "i need, id need, ill need, i also need, i would need, i will need, i have to, id have to, \
     i cant, i cannot, i couldnt, the scope, your scope, in scope, scope cop, permission, \
     approval, approve",
);
/// A question with one of these asks for leave to go on.
pub const LEAVE: Phrases = Phrases(
    "ok, okay, alright, all right, fine, good, proceed, go ahead, continue, allow, approve, \
     permission, scope, do that, do it, do so, do this, want that, agree",
);

impl Phrases {
    /// The number of words in the longest phrase that `words` start with.
    pub fn length_at(self, words: &[String]) -> Option<usize> {
        let first = words.first()?;
        let length = |phrase: &str| {
            let mut words = words.iter();
            let is_match = phrase.split(' ').all(|word| words.next().is_some_and(|it| it == word));
            is_match.then(|| phrase.split(' ').count())
        };
        // A search for the first word is far quicker than splitting the whole list.
        let starts = self.0.match_indices(first.as_str()).map(|(at, _)| at);
        let starts = starts.filter(|&at| at == 0 || self.0[..at].ends_with(", "));
        let longest = starts.filter_map(|at| length(self.0[at..].split(',').next()?)).max();
        longest.or((self.0.starts_with('¬') && prose::is_negation(first)).then_some(1))
    }

    pub fn starts(self, words: &[String]) -> bool {
        self.length_at(words).is_some()
    }

    /// Where each phrase in `words` starts.
    pub fn positions(self, words: &[String]) -> impl DoubleEndedIterator<Item = usize> {
        (0..words.len()).filter(move |&at| self.starts(&words[at..]))
    }

    pub fn is_in(self, words: &[String]) -> bool {
        self.positions(words).next().is_some()
    }
}

/// What is left of `words` after all the phrases that they start with.
pub fn after<'a>(lists: &[Phrases], mut words: &'a [String]) -> &'a [String] {
    while let Some(length) = lists.iter().filter_map(|list| list.length_at(words)).max() {
        words = &words[length..];
    }
    words
}
