//! What a command line tells by its words alone. What it changed is always read from the disk.

mod names;
mod read_only;
mod risks;

use notary_core::shell::Command;

pub use self::names::{Names, Naming};
pub use self::read_only::surely_writes_nothing;
pub use self::risks::risks;

/// Git's subcommand and the words after it.
fn git_subcommand(command: &Command) -> Option<(&str, Vec<&str>)> {
    let mut words =
        command.args().iter().map(|word| word.text.as_str()).filter(|_| command.program() == "git");
    loop {
        match words.next()? {
            "-C" | "-c" | "--git-dir" | "--work-tree" => {
                words.next();
            }
            option if option.starts_with('-') => {}
            subcommand => return Some((subcommand, words.collect())),
        }
    }
}

/// Whether one of the words is a cluster of short options with any of these letters.
fn has_short_option(words: &[&str], letters: &str) -> bool {
    let mut clusters = words
        .iter()
        .filter_map(|word| word.strip_prefix('-'))
        .filter(|rest| !rest.starts_with('-'));
    clusters.any(|cluster| cluster.chars().any(|letter| letters.contains(letter)))
}

#[cfg(test)]
fn parsed(line: &str) -> notary_core::shell::Script {
    notary_core::shell::parse(line, notary_core::event::Dialect::Bash, "/p".as_ref(), None)
}
