//! What a command line says: the simple commands in it, and what each does to files.
//!
//! [`parse`] gives a [`Script`], a flat list of commands. [`Script::effects`] looks each one up in
//! the table of programs. Neither runs anything or reads the disk, so they tell what a line says and
//! never what it did. [`TargetExpander`] reads the disk to tell which files a target stands for. The
//! one exception is the short name of a worktree to remove, which is looked up in its repository.

mod archive;
mod arguments;
mod cursor;
mod disk;
mod effect;
mod find_filter;
mod glob;
mod index;
mod loggable;
mod parse;
mod programs;
mod wrappers;

use std::path::{Path, PathBuf};

pub use self::archive::Archive;
pub use self::arguments::Arguments;
pub use self::cursor::WordCursor;
pub use self::disk::TargetExpander;
pub use self::effect::{Access, Effect, EffectKind, Extent, Target};
pub use self::find_filter::FindFilter;
pub use self::loggable::{HereDocument, here_documents, loggable};
pub use self::parse::parse;
pub use self::programs::{GitCall, ProjectOptions, TaskSign, task_words};
pub use self::wrappers::WrapperKind;
use crate::sys;
use crate::words::{Words, words};

/// The longest line that is parsed, in bytes, without its here-documents and comments.
pub const MAX_BYTES: usize = 64 * 1024;
/// The most commands that are listed, counting each round of an unrolled loop.
pub const MAX_COMMANDS: usize = 1000;
/// How deep blocks may nest, and likewise expansions and `bash -c`. Parsing time is exponential in it.
pub const MAX_DEPTH: usize = 6;

/// The programs that read a line as `bash` does.
pub const SHELLS: Words = words("bash dash ksh sh zsh");

/// A program's name without its folder or `.exe`.
pub fn program_name(path: &str) -> &str {
    let start = path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |at| at + 1);
    let name = &path[start..];
    [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// In the order in which they would start. Assignments, `cd` and `set` are listed too.
    pub commands: Vec<Command>,
    /// Set if the line may run more than `commands`.
    pub gap: Option<ParseGap>,
    /// Whether it defines a function. The commands in one are listed there, not where it is called.
    pub defines_function: bool,
}

/// Why a line was not wholly understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseGap {
    #[error("the command is over {MAX_BYTES} bytes or {MAX_COMMANDS} steps long")]
    TooLong,
    #[error("the command nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the command could not be parsed")]
    Syntax,
    #[error("part of the command is only known when it runs")]
    Computed,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "these facts do not depend on each other")]
pub struct Command {
    /// The program and its arguments. Empty for a bare assignment, or the redirect of a block.
    pub words: Vec<Word>,
    /// The programs that it runs through, outermost first, such as `sudo`, `xargs` or `bash`.
    pub prefixes: Vec<String>,
    /// The variables that are set for it, or by it if it has no words.
    pub assignments: Vec<(String, Word)>,
    /// The folder that it runs in, or `None` after a `cd` to who knows where.
    pub dir: Option<PathBuf>,
    /// The files that its output is redirected to, without devices such as `/dev/null`.
    pub redirects: Vec<Word>,
    /// Those of the `redirects` that are only added to, as with `>>`.
    pub appended: Vec<Word>,
    /// Whether its standard output is sent to `/dev/null`.
    pub drops_output: bool,
    /// The file that its input is redirected from.
    pub input: Option<Word>,
    /// Whether its input is the output of the command before it.
    pub reads_pipe: bool,
    /// Whether its output goes to another command, through a pipe or a substitution.
    pub feeds_pipe: bool,
    /// Whether it stands right after `&&`, and so runs only if what is before it succeeded.
    pub follows_success: bool,
    pub exit_reach: ExitReach,
}

impl Command {
    /// The program's name without its folder or `.exe`. Empty if there is none, or it is computed.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", Word::program)
    }

    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether a letter stands in a cluster of its short options, as `e` does in `-euo`.
    pub fn has_flag(&self, letter: char) -> bool {
        Arguments::parse(self.args(), "").has(&format!("-{letter}"))
    }

    pub fn resolve(&self, word: &Word) -> Option<PathBuf> {
        word.resolve(self.dir.as_deref())
    }
}

/// How far a command's exit status reaches the line's, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitReach {
    /// The line succeeds only if this command ran and succeeded.
    Binding,
    /// Its failure fails the line, but the line can succeed without running it.
    Conditional,
    /// A pipe, a later command, a `!` or a substitution hides its status.
    Lost,
    /// Its failure is waved through, as by `|| true`.
    Excused,
    /// After `&`, so the line does not even wait for it.
    Detached,
}

/// An argument, with its quotes removed and the line's own variables filled in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// In a dynamic word, what could not be filled in stands as it was typed: `$OUT/a.txt`.
    pub text: String,
    pub kind: WordKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordKind {
    #[default]
    Literal,
    /// Has an unquoted `*`, `?` or `[…]`.
    Glob,
    /// Depends on the environment or on a command's output.
    Dynamic,
}

impl Word {
    /// The word as a program's name: without its folder or `.exe`, and empty if that is computed.
    pub fn program(&self) -> &str {
        let name = program_name(&self.text);
        let is_computed = self.kind == WordKind::Dynamic && name.contains(['$', '`', ')', '}']);
        if is_computed { "" } else { name }
    }

    /// Where a literal or glob word points from `dir`. Any `..` is left in, since links decide where
    /// it leads. On Windows, Git Bash's `/c/a` becomes `c:/a`, unless `dir` is spelled that way too.
    pub fn resolve(&self, dir: Option<&Path>) -> Option<PathBuf> {
        let path = Path::new(&self.text);
        let path = match self.kind {
            WordKind::Dynamic => return None,
            _ if self.text.is_empty() => return None,
            _ if !path.has_root() => dir?.join(path),
            _ if dir.is_some_and(|dir| dir.starts_with("/")) => path.to_owned(),
            _ => sys::native_spelling(path),
        };
        Some(path.components().collect())
    }

    /// A part of this word, or a word made from it.
    #[must_use]
    pub fn with_text(&self, text: &str) -> Self {
        Self { text: text.to_owned(), kind: self.kind }
    }

    fn is_literal(&self) -> bool {
        self.kind == WordKind::Literal
    }

    fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: WordKind::Literal }
    }

    fn dynamic(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: WordKind::Dynamic }
    }
}
