//! Turns the text of a command line into a [`Script`].
//!
//! `syntax` bounds the input and builds a syntax tree. `walk` flattens that tree, with `words` to
//! expand each word and `builtins` to follow the shell's folder, variables and options. Nothing here
//! knows what a program does to files.

mod builtins;
mod powershell;
mod prefixes;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod words;

use std::path::Path;

use super::Script;
use crate::event::Dialect;

/// Reads a line that starts in `cwd`. Without `home`, `~` is dynamic.
pub fn parse(line: &str, dialect: Dialect, cwd: &Path, home: Option<&Path>) -> Script {
    match dialect {
        Dialect::Bash => walk::script(line, cwd, home),
        Dialect::PowerShell => {
            let (line, gap) = powershell::as_bash(line);
            let script = walk::script(&line, cwd, home);
            Script { gap: script.gap.or(gap), ..script }
        }
    }
}
