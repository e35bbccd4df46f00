//! A cursor reads a command's words from the left.

use crate::shell::program_name;
use crate::words::{Words, words};

/// The options of launchers and package managers that take a value.
pub(super) const VALUED: Words = words(
    "-C -F -e -f -n -p -u -v -w --cwd --dir --directory --env --env-file --extra \
    --file --filter --from --group --name --network --package --platform --prefix --profile \
    --project --python --user --volume --with --workdir --workspace",
);
/// The options among those that pick a package or a folder.
const PLACES: Words = words("-C -F -w --cwd --dir --directory --filter --prefix --workspace");

/// A command's words, as far as they have been read on the way to the program that does the work.
#[derive(Clone)]
pub struct WordCursor<'a> {
    pub rest: &'a [&'a str],
    /// The packages and folders that the options so far have picked.
    pub places: Vec<&'a str>,
}

impl<'a> WordCursor<'a> {
    pub fn new(words: &'a [&'a str]) -> Self {
        Self { rest: words, places: Vec::new() }
    }

    /// The next word as a program's name, without its folder, `.exe` or `@version`.
    pub fn program(&self) -> &'a str {
        let name = program_name(self.rest.first().unwrap_or(&""));
        name.split_once('@').map_or(name, |(name, _)| name)
    }

    pub fn advance(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    /// Moves past the next word, if it is one of these.
    pub fn eat(&mut self, words: &[&str]) -> bool {
        let is_next = self.rest.first().is_some_and(|next| words.contains(next));
        self.advance(usize::from(is_next));
        is_next
    }

    /// Moves past the options of a launcher or a package manager, and `NAME=value` words.
    pub fn skip_options(&mut self) {
        self.skip_options_of(&VALUED);
    }

    pub(super) fn skip_options_of(&mut self, valued: &Words) {
        while let Some(&word) = self.rest.first() {
            if !word.starts_with(['-', '+']) && !word.contains('=') {
                return;
            }
            let (option, value) =
                word.split_once('=').unwrap_or((word, self.rest.get(1).unwrap_or(&"")));
            if PLACES.has(option) {
                self.places.push(value);
            }
            self.advance(1 + usize::from(valued.has(word)));
        }
    }
}
