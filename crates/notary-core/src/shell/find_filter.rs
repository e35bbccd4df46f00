//! The expression of a `find` command, and which files it picks. `programs/find.rs` reads it from
//! the command's words.

use std::path::Path;

use super::glob::NamePattern;

/// The files that an expression acts on. A test of time, size or owner may go either way, so
/// a file is picked if it could be, and a folder is pruned only if it must be.
#[derive(Clone, Debug, PartialEq)]
pub struct FindFilter {
    /// The starting point as it was typed, which is how `-path` sees it.
    pub(super) start: String,
    pub(super) expression: Expression,
    pub(super) follows_links: bool,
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
    /// An option, or an action that harms nothing.
    True,
    Untested,
}

/// In the order in which "and" is the least of two, and "or" the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Maybe,
    Yes,
}

/// A file as `find` meets it.
struct Met<'a> {
    file: &'a Path,
    typed: &'a Path,
    kind: std::fs::FileType,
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
        self.expression.holds(&Met { file, typed, kind }, Truth::Yes, &mut visit);
        visit
    }
}

impl Expression {
    /// Whether names and types alone decide. Of several actions, each may be a test for the next.
    pub(super) fn is_exact(&self) -> bool {
        self.count(&Self::Untested) == 0 && self.count(&Self::Act) == 1
    }

    fn count(&self, wanted: &Self) -> usize {
        match self {
            Self::All(terms) | Self::Any(terms) => terms.iter().map(|it| it.count(wanted)).sum(),
            Self::Not(term) => term.count(wanted),
            _ => usize::from(self == wanted),
        }
    }

    /// `reached` is whether `find` gets as far as this term.
    fn holds(&self, met: &Met<'_>, reached: Truth, visit: &mut Visit) -> Truth {
        let &Met { file, typed, kind } = met;
        let is_so = match self {
            _ if reached == Truth::No => false,
            Self::All(terms) => {
                return terms.iter().fold(Truth::Yes, |so_far, term| {
                    so_far.min(term.holds(met, reached.min(so_far), visit))
                });
            }
            Self::Any(terms) => {
                return terms.iter().fold(Truth::No, |so_far, term| {
                    so_far.max(term.holds(met, reached.min(so_far.not()), visit))
                });
            }
            Self::Not(term) => return term.holds(met, reached, visit).not(),
            Self::Untested => return Truth::Maybe,
            Self::Name(pattern) => pattern.matches(typed.file_name().unwrap_or(typed.as_os_str())),
            Self::Path(pattern) => pattern.matches(typed),
            Self::Type(letters) => {
                let kinds = [('f', kind.is_file()), ('d', kind.is_dir()), ('l', kind.is_symlink())];
                kinds.iter().any(|&(letter, is_so)| is_so && letters.contains(letter))
            }
            Self::Empty if kind.is_dir() => file.read_dir().is_ok_and(|mut it| it.next().is_none()),
            Self::Empty => file.symlink_metadata().is_ok_and(|it| it.len() == 0),
            Self::Prune | Self::Act | Self::True => {
                visit.is_pruned |= *self == Self::Prune && reached == Truth::Yes;
                visit.is_picked |= *self == Self::Act;
                true
            }
        };
        if is_so { Truth::Yes } else { Truth::No }
    }
}

impl Truth {
    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}
