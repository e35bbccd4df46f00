//! A refusal says why a file is not put back, and what to do next. The manual lists them all.

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use crate::copies::NoCopy;
use crate::diff::merge::Unmergeable;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("it has changed since Claude left it")]
    EditedSince,
    #[error("it was edited by someone else between two of Claude's steps")]
    EditedBetween,
    #[error("a later step changed it too, in turn {}", text::some_of(.0, 5))]
    LaterTurns(Vec<TurnNumber>),
    #[error("it has changed since it was put back")]
    EditedSinceRewrite,
    #[error("the lines to take back have been changed again")]
    Conflict,
    #[error("only a text file that is still there can be merged")]
    NotText,
    #[error("its earlier bytes were never copied, or the copy is gone")]
    NoCopy,
    #[error("the saved copy of its earlier bytes is damaged")]
    DamagedCopy,
    #[error("what Claude left was too large to check, or could not be read")]
    Uncheckable,
    #[error("its present bytes cannot be saved first")]
    Unsavable,
    #[error("{0} is now a link, and nothing is written through one")]
    ThroughLink(ProjectPath),
    #[error("{0} is in the way")]
    InTheWay(ProjectPath),
    #[error("it is inside .git or Notary's store, or is no plain path")]
    Forbidden,
    #[error("it is part of a database that another program has open")]
    DatabaseOpen,
    #[error("it is part of a database, and {0} would not go back with it")]
    DatabaseApart(ProjectPath),
}

impl Refusal {
    /// A short name for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::EditedSince => "edited-since",
            Self::EditedBetween => "edited-between",
            Self::LaterTurns(_) => "later-turn",
            Self::EditedSinceRewrite => "edited-since-revert",
            Self::Conflict => "conflict",
            Self::NotText => "not-text",
            Self::NoCopy => "no-copy",
            Self::DamagedCopy => "damaged-copy",
            Self::Uncheckable => "uncheckable",
            Self::Unsavable => "unsavable",
            Self::ThroughLink(_) => "through-link",
            Self::InTheWay(_) => "in-the-way",
            Self::Forbidden => "forbidden",
            Self::DatabaseOpen => "database-open",
            Self::DatabaseApart(_) => "database-apart",
        }
    }

    pub fn next_step(&self, can_merge: bool) -> &'static str {
        match self {
            Self::EditedSince | Self::EditedBetween if can_merge => {
                "--merge takes back only Claude's lines. --force overwrites the edit too, after saving it."
            }
            Self::EditedSince
            | Self::EditedBetween
            | Self::EditedSinceRewrite
            | Self::Uncheckable => "--force overwrites the file, after saving it.",
            Self::LaterTurns(_) => {
                "--with-later takes the later changes back too. --merge keeps them."
            }
            Self::Conflict | Self::NotText => {
                "Edit it by hand from `changes diff`, or overwrite it with --force instead."
            }
            Self::NoCopy | Self::DamagedCopy => {
                "Get it from git or a backup. Name the other files to put those back."
            }
            Self::Unsavable => {
                "It is unreadable, too large or in neverCopy. Move it aside yourself, then use --force."
            }
            Self::ThroughLink(_) | Self::InTheWay(_) => {
                "Move that aside, or revert the turn that put it there."
            }
            Self::DatabaseOpen => "Stop that program. Or name the other files to put those back.",
            Self::DatabaseApart(_) => {
                "Take back all the changes to the database and its journal together, or use a backup."
            }
            Self::Forbidden => "Change it by hand. Name the other files to put those back.",
        }
    }
}

impl From<NoCopy> for Refusal {
    fn from(why: NoCopy) -> Self {
        match why {
            NoCopy::Missing => Self::NoCopy,
            NoCopy::Damaged => Self::DamagedCopy,
        }
    }
}

impl From<Unmergeable> for Refusal {
    fn from(why: Unmergeable) -> Self {
        match why {
            Unmergeable::Conflict => Self::Conflict,
            Unmergeable::NotText => Self::NotText,
            Unmergeable::NoCopy(why) => why.into(),
        }
    }
}

/// The cause of an error when some files cannot go back, and so none does.
#[derive(Debug, thiserror::Error)]
#[error("nothing was written: {} cannot go back", text::count(.files.len(), "file"))]
pub struct RefusedFiles {
    pub files: Vec<(ProjectPath, Refusal)>,
    /// Whether the request is one that `--merge` applies to.
    pub can_merge: bool,
}
