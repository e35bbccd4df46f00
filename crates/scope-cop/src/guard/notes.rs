//! Holds the sentences that hooks say to Claude and to the user.

use notary_core::error::Error;
use notary_core::text;
use notary_core::workspace::{Project, ProjectPath};

use crate::record::FlagCause;
use crate::record::pattern::{Pattern, Patterns};
use crate::record::pseudo_path;
use crate::record::state::Flag;
use crate::scope::default_scope::PATH;
use crate::scope::rules::{Rule, ScopeRules};

/// With the sentences around them, these keep the briefing under 100 words.
const SCOPE_WORDS: usize = 26;
const CARVED_WORDS: usize = 10;
const APPROVED_WORDS: usize = 10;

const LISTED_PATHS: usize = 8;

pub const RESCOPED_FOR_CLAUDE: &str = "Scope Cop: the scope is the user's to change, and you \
    changed it. Say so in your answer, and ask before you rely on that.";

pub const EXPIRED: &str = "Scope Cop: this conversation's scope has expired with its log.";

const READ_ONLY_BRIEFING: &str = "Scope Cop: the user wants you to look, and not to touch. Read \
    anything, but do not create, edit or delete any file, by any tool. Only temporary files are \
    free. If something should change, describe the change and leave it to the user.";

/// What Claude is told with every prompt, and a subagent at its start.
pub fn briefing(rules: &ScopeRules, is_subagent: bool) -> String {
    if rules.scope.is_read_only() {
        return READ_ONLY_BRIEFING.to_owned();
    }
    let (mut carved, listed): (Vec<_>, Vec<_>) =
        rules.scope.iter().partition(|it| it.is_carve_out());
    let (withdrawn, mut approved): (Vec<_>, Vec<_>) =
        rules.approved.iter().rev().partition(|it| it.is_carve_out());
    approved.retain(|it| rules.approved.deciding(it.body()).is_none_or(|it| !it.is_carve_out()));
    carved.extend(
        withdrawn.into_iter().filter(|it| approved.iter().any(|wide| wide.matches(it.base()))),
    );
    let aside = |opening: &str, patterns: &[&Pattern], words| match patterns {
        [] => String::new(),
        _ => format!(" {opening} {}.", within(patterns, words)),
    };
    format!(
        "Scope Cop: the user limits changes to {} and their tests.{}{} Read anything. If you need \
         to change any other file, by any tool, stop and name it{}.",
        within(&listed, SCOPE_WORDS),
        aside("Excluded:", &carved, CARVED_WORDS),
        aside("Also approved:", &approved, APPROVED_WORDS),
        if is_subagent { " in your report" } else { ", say why, and wait for a yes" },
    )
}

/// Tells the user and Claude of flags. There are `unlisted` more, known only by their number.
pub fn flagged(flags: &[Flag], mut unlisted: usize) -> (String, String) {
    let (mut for_user, mut for_claude) = (Vec::new(), Vec::new());
    for (cause, to_user, to_claude) in [
        (
            FlagCause::Changed,
            "changed outside the scope",
            "changed outside the scope that the user set",
        ),
        (
            FlagCause::MainCheckout,
            "changed in the main checkout, from a worktree",
            "changed in the main checkout, which is outside the scope while you work in a worktree",
        ),
        (
            FlagCause::Committed,
            "a commit took in files from outside the scope",
            "your commit took in files from outside the scope, which may be someone else's work",
        ),
    ] {
        let paths: Vec<_> =
            flags.iter().filter(|it| it.cause == cause).map(|it| it.path.clone()).collect();
        if !paths.is_empty() {
            let listing = listing(&paths, std::mem::take(&mut unlisted));
            for_user.push(format!("Scope Cop: {to_user}: {listing}"));
            for_claude.push(format!("Scope Cop: {to_claude}: {listing}."));
        }
    }
    for_claude.push(
        "Say so in your answer, and ask before you change anything else outside the scope."
            .to_owned(),
    );
    (for_user.join("\n"), for_claude.join(" "))
}

pub fn no_default(home: &Project) -> String {
    format!("Scope Cop: no scope is set now, since {} has none in {PATH}.", home.root().display())
}

pub fn proposed(patterns: &Patterns) -> String {
    format!(
        "Scope Cop: {}. The version before it stays in force until you run /scope accept.",
        proposal(patterns)
    )
}

/// The user may have saved the file during the call, so this does not say that Claude did.
pub fn proposal(patterns: &Patterns) -> String {
    if patterns.is_empty() {
        format!("{PATH} was emptied or removed during a call of Claude's")
    } else {
        format!("{PATH} became {patterns} during a call of Claude's")
    }
}

pub fn rescoped(scope: &Patterns) -> String {
    format!("Scope Cop: Claude changed the scope, its approvals or its mode. {}", present(scope))
}

pub fn lost(scope: &Patterns) -> String {
    format!(
        "Scope Cop: a scope or an approval may have been lost with the log. {} /scope sets it again.",
        present(scope)
    )
}

pub fn bad_default(bad: &Error) -> String {
    format!(
        "Scope Cop: {bad}. Until it is mended it is not used. {}",
        bad.hint().unwrap_or_default()
    )
}

/// `lasting` counts the paths that a yes approves for the rest of the conversation.
pub fn question(paths: &[ProjectPath], lasting: usize, rules: &ScopeRules) -> String {
    let effect = match (lasting, paths.len()) {
        (0, _) => "only this one call goes through",
        (1, 1) => "Claude may change this file for the rest of the conversation",
        (lasting, all) if lasting == all => {
            "Claude may change these files for the rest of the conversation"
        }
        _ => "this call goes through, and Claude may go on changing the single files among these",
    };
    format!("Scope Cop: {}. If you say yes, {effect}.", outside(paths, rules))
}

pub fn denial(paths: &[ProjectPath], rules: &ScopeRules) -> String {
    if rules.scope.is_read_only() {
        return format!(
            "Scope Cop: the user has made this conversation read-only, so this call did not run ({}). \
             Do not try another way. Describe the change, and leave it to the user.",
            listing(paths, 0)
        );
    }
    format!(
        "Scope Cop: {}, so this call did not run. Do not try another way. Stop, name the file, say \
         why you need it, and ask the user.",
        outside(paths, rules)
    )
}

/// `a.js, b.js and 3 more`, where `unlisted` are known only by their number.
pub fn listing(paths: &[ProjectPath], unlisted: usize) -> String {
    let names =
        paths.iter().map(pseudo_path::name).chain(std::iter::repeat_n(String::new(), unlisted));
    text::some_of(names, LISTED_PATHS.min(paths.len()))
}

pub fn present(scope: &Patterns) -> String {
    if scope.is_empty() {
        "No scope is set now.".to_owned()
    } else {
        format!("The scope is now {scope}.")
    }
}

fn outside(paths: &[ProjectPath], rules: &ScopeRules) -> String {
    let verb = if paths.len() == 1 { "is" } else { "are" };
    if paths.iter().all(|path| rules.judge(path) == Rule::MainCheckout) {
        return format!(
            "{} {verb} in the main checkout, and the work is in a worktree",
            listing(paths, 0)
        );
    }
    let scope = text::some_of(rules.scope.iter(), LISTED_PATHS);
    format!("{} {verb} outside the scope ({scope})", listing(paths, 0))
}

/// As many of the patterns as fit in so many words, and a count of the rest.
fn within(patterns: &[&Pattern], words: usize) -> String {
    let names: Vec<_> = patterns
        .iter()
        .map(|it| it.to_string().replacen('!', "", it.is_carve_out().into()))
        .collect();
    let mut used = 0;
    let fitting = names.iter().take_while(|name| {
        used += name.split_whitespace().count();
        used <= words
    });
    text::some_of(&names, fitting.count())
}
