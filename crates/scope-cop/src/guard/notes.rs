//! Holds the sentences that hooks say to Claude and to the user.

use notary_core::error::Error;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use crate::record::pattern::{Pattern, Patterns};
use crate::record::pseudo_path;
use crate::scope::rules::ScopeRules;

/// With the sentences around them, these keep the briefing under 100 words.
const SCOPE_WORDS: usize = 26;
const CARVED_WORDS: usize = 10;
const APPROVED_WORDS: usize = 10;

const LISTED_PATHS: usize = 8;

pub const RESCOPED_FOR_CLAUDE: &str = "Scope Cop: the scope is the user's to change, and you \
    changed it. Say so in your answer, and ask before you rely on that.";

/// What Claude is told with every prompt, and a subagent at its start.
pub fn briefing(rules: &ScopeRules, is_subagent: bool) -> String {
    let (carved, listed): (Vec<_>, Vec<_>) = rules.scope.iter().partition(|it| it.is_carve_out());
    let approved: Vec<_> = rules.approved.iter().rev().filter(|it| !it.is_carve_out()).collect();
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

pub fn flagged_for_user(listing: &str) -> String {
    format!("Scope Cop: changed outside the scope: {listing}")
}

pub fn flagged_for_claude(listing: &str) -> String {
    format!(
        "Scope Cop: changed outside the scope that the user set: {listing}. Say so in your answer, \
         and ask before you change anything else outside it."
    )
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

pub fn question(paths: &[ProjectPath], rules: &ScopeRules) -> String {
    format!(
        "Scope Cop: {}. A yes approves a file from now on, and all else this once.",
        outside(paths, rules)
    )
}

pub fn denial(paths: &[ProjectPath], rules: &ScopeRules) -> String {
    format!(
        "Scope Cop: {}, so this call did not run. Do not try another way. Stop, name the file, say \
         why you need it, and ask the user.",
        outside(paths, rules)
    )
}

/// `a.js, b.js and 3 more`, where `unlisted` are known only by their number.
pub fn listing(paths: &[ProjectPath], unlisted: usize) -> String {
    let name = |path: &ProjectPath| {
        if pseudo_path::is_head(path) {
            "the files that git rewrote in moving HEAD".to_owned()
        } else {
            pseudo_path::name(path)
        }
    };
    let names = paths.iter().map(name).chain(std::iter::repeat_n(String::new(), unlisted));
    text::some_of(names, LISTED_PATHS.min(paths.len()))
}

fn present(scope: &Patterns) -> String {
    if scope.is_empty() {
        "No scope is set now.".to_owned()
    } else {
        format!("The scope is now {scope}.")
    }
}

fn outside(paths: &[ProjectPath], rules: &ScopeRules) -> String {
    let verb = if paths.len() == 1 { "is" } else { "are" };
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
