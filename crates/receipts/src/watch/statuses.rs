//! Matches what the shadows recorded to the commands of the line.
//!
//! A record is a list of fields that each end in a NUL. One *entry* is a status, the number of
//! words, and the words as the shell expanded them.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell::{self, Command, Script, WordKind};

use super::plan::{is_in_inner_line, launcher};
use crate::checks;

struct Entry<'a> {
    status: i32,
    words: Vec<&'a str>,
}

/// Each status that surely belongs to one command, with that command's index.
pub(super) fn of_commands(record: &str, script: &Script) -> Vec<(usize, i32)> {
    let entries = parse(record);
    if entries.is_empty() {
        return Vec::new();
    }
    let status = |index| Some((index, status_of(index, &entries, &script.commands)?));
    (0..script.commands.len()).filter_map(status).collect()
}

fn status_of(index: usize, entries: &[Entry<'_>], commands: &[Command]) -> Option<i32> {
    let own: Vec<&Entry<'_>> =
        entries.iter().filter(|entry| fits(&commands[index], entry)).collect();
    let first = own.first()?;
    // A line may run the same words several times, as before and after `git stash`.
    let rivals: Vec<usize> = (0..commands.len())
        .filter(|&other| own.iter().any(|entry| fits(&commands[other], entry)))
        .collect();
    if rivals.iter().any(|&other| commands[other].words != commands[index].words) {
        None
    } else if own.len() == rivals.len() {
        Some(own[rivals.iter().position(|&other| other == index)?].status)
    } else {
        // There are more entries after a loop or an overlapping call, and fewer after a branch.
        let all_agree = own.iter().all(|entry| entry.status == first.status);
        (own.len() > rivals.len() && all_agree).then_some(first.status)
    }
}

/// Whether an entry may be of this command. Words from the first computed one on fit anything.
fn fits(command: &Command, entry: &Entry<'_>) -> bool {
    if launcher(command).is_none_or(|name| entry.words.first() != Some(&name)) {
        return false;
    }
    if is_in_inner_line(command) {
        let line = entry.words.last().unwrap_or(&"");
        let inner = shell::parse(line, Dialect::Bash, Path::new(""), None);
        return (0..inner.commands.len()).any(|at| {
            inner.commands[at].words == command.words && checks::has_lines_status(&inner, at)
        });
    }
    let literal = command.words.iter().take_while(|word| word.kind == WordKind::Literal);
    let known: Vec<&str> = literal.map(|word| word.text.as_str()).collect();
    let is_whole = known.len() == command.words.len();
    // A prefix's own words, such as `timeout 9`, come first.
    let mut starts = if command.prefixes.is_empty() { 0..1 } else { 1..entry.words.len() };
    starts.any(|start| {
        let rest = &entry.words[start..];
        if is_whole { rest == known } else { rest.starts_with(&known) }
    })
}

/// The entries up to the first that is damaged or cut short.
fn parse(record: &str) -> Vec<Entry<'_>> {
    let whole_fields = record.rsplit_once('\0').map_or("", |(fields, _)| fields);
    let mut fields = whole_fields.split('\0');
    let next_entry = || {
        let status = fields.next()?.parse().ok()?;
        let count = fields.next()?.parse().ok()?;
        let words: Vec<&str> = fields.by_ref().take(count).collect();
        (words.len() == count).then_some(Entry { status, words })
    };
    std::iter::from_fn(next_entry).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use notary_core::event::Dialect;
    use notary_core::shell;

    #[test]
    fn a_status_goes_only_to_the_command_that_it_is_surely_of() {
        for (line, record, expected) in [
            ("npm ci; npm test | tail", "0 2 npm ci 1 2 npm test ", &[(0, 0), (1, 1)][..]),
            ("timeout 9 pytest $ARGS | tail", "2 5 timeout 9 pytest -k a ", &[(0, 2)]),
            ("make; git stash; make", "2 1 make 0 1 make ", &[(0, 2), (2, 0)]),
            ("while next; do make; done", "0 1 make 0 1 make ", &[(1, 0)]),
            ("while next; do make; done", "0 1 make 2 1 make ", &[]),
            ("a && make; make", "2 1 make ", &[]),
            ("pytest --version; a && pytest $ARGS", "0 2 pytest --version ", &[]),
            ("sh -c make | tail", "2 3 sh -c make ", &[(0, 2)]),
            ("sh -c 'make|tail' | cat", "0 3 sh -c make|tail ", &[(1, 0)]),
            ("npm test", "0 2 npm test", &[]),
            ("npm test", "ok 2 npm test ", &[]),
        ] {
            let script = shell::parse(line, Dialect::Bash, Path::new("/p"), None);
            assert_eq!(super::of_commands(&record.replace(' ', "\0"), &script), expected, "{line}");
        }
    }
}
