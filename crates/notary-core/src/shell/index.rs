//! Finds the rows of a table that a command's words fit.

use foldhash::HashMap;

use super::cursor::WordCursor;

/// For each program, its rows in the table's order, each with the subcommands that must follow.
pub(super) struct CommandIndex<Row: 'static>(
    HashMap<&'static str, Vec<(&'static Row, &'static str)>>,
);

impl<Row> CommandIndex<Row> {
    /// A row's commands are apart by commas, with `|` between the choices for a word:
    /// `"go vet|test, mypy"`.
    pub fn of(rows: &'static [Row], commands: fn(&Row) -> &'static str) -> Self {
        let mut index = Self(HashMap::default());
        for row in rows {
            for command in commands(row).split(',').map(str::trim) {
                let (programs, subcommands) = command.split_once(' ').unwrap_or((command, ""));
                for program in programs.split('|') {
                    index.0.entry(program).or_default().push((row, subcommands));
                }
            }
        }
        index
    }

    /// The rows that fit a program and the words after it, each with where its arguments start.
    pub fn rows<'a>(
        &self,
        program: &str,
        after_program: &WordCursor<'a>,
    ) -> impl Iterator<Item = (&'static Row, WordCursor<'a>)> {
        self.0.get(program).into_iter().flatten().filter_map(|&(row, subcommands)| {
            let mut cursor = after_program.clone();
            for choices in subcommands.split_ascii_whitespace() {
                cursor.skip_options();
                let word = *cursor.rest.first()?;
                (choices.contains(word) && choices.split('|').any(|it| it == word)).then_some(())?;
                cursor.advance(1);
            }
            Some((row, cursor))
        })
    }
}
