//! The expression of a `find` command, and which files it picks. `programs/find.rs` reads it from
//! the command's words.

use std::path::Path;

use super::glob::NamePattern;

/// The files that an expression acts on. A test of time, size or owner is taken to pass.
#[derive(Clone, Debug, PartialEq)]
pub struct FindFilter {
    /// The starting point as it was typed, which is how `-path` sees it.
    pub(super) start: String,
    pub(super) expression: Expression,
    pub(super) min_depth: usize,
    pub(super) max_depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Name(NamePattern),
    Path(NamePattern),
    Type(String),
    Empty,
    Prune,
    Act,
    Untested,
}

/// What an expression decides for one file.
#[derive(Default)]
pub(super) struct Visit {
    pub is_picked: bool,
    pub is_pruned: bool,
}

impl FindFilter {
    /// `below` is the path of `file` from the starting point.
    pub(super) fn visit(&self, file: &Path, below: &Path, kind: std::fs::FileType) -> Visit {
        let typed = Path::new(&self.start).join(below);
        let typed = if below.as_os_str().is_empty() { Path::new(&self.start) } else { &typed };
        let mut visit = Visit::default();
        self.expression.holds(file, typed, kind, &mut visit);
        visit
    }
}

impl Expression {
    fn holds(&self, file: &Path, typed: &Path, kind: std::fs::FileType, visit: &mut Visit) -> bool {
        match self {
            Self::All(terms) => terms.iter().all(|term| term.holds(file, typed, kind, visit)),
            Self::Any(terms) => terms.iter().any(|term| term.holds(file, typed, kind, visit)),
            Self::Not(term) => !term.holds(file, typed, kind, visit),
            Self::Name(pattern) => pattern.matches(typed.file_name().unwrap_or(typed.as_os_str())),
            Self::Path(pattern) => pattern.matches(typed),
            Self::Type(letters) => {
                let kinds = [('f', kind.is_file()), ('d', kind.is_dir()), ('l', kind.is_symlink())];
                kinds.iter().any(|&(letter, is_so)| is_so && letters.contains(letter))
            }
            Self::Empty if kind.is_dir() => file.read_dir().is_ok_and(|mut it| it.next().is_none()),
            Self::Empty => file.symlink_metadata().is_ok_and(|it| it.len() == 0),
            Self::Prune | Self::Act | Self::Untested => {
                visit.is_pruned |= *self == Self::Prune;
                visit.is_picked |= *self == Self::Act;
                true
            }
        }
    }
}
