//! The state is what the pane remembers between presses, and an action is what a button asks for.

use jiff::Timestamp;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::ContentHash;
use notary_core::ui::view::View;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::undo::{Selection, UndoManner, UndoRequest};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PaneState {
    /// The turn that the band announces.
    pub band: Option<TurnNumber>,
    /// When the newest step that the band has considered was logged.
    pub announced: Option<Timestamp>,
    /// Of turns, from 0 for the newest.
    pub page: usize,
    /// Where the user has paged or folded. `None` is folded.
    folds: Vec<(Fold, Option<usize>)>,
    pub notice: Option<Notice>,
    /// A subcommand's diffs, shown in place of the timeline.
    pub listing: Option<View>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PaneAction {
    Open,
    Dismiss,
    /// Drops a notice or a listing.
    Cancel,
    /// To another page of turns.
    Turn(usize),
    Fold(Fold, Option<usize>),
    Keep(Selection),
    /// The first press, which writes nothing.
    Check {
        request: UndoRequest,
        manner: UndoManner,
    },
    /// The second, which writes only what the first showed.
    Confirm {
        request: UndoRequest,
        manner: UndoManner,
        fingerprint: ContentHash,
    },
}

/// A part of the pane that folds or pages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fold {
    Steps(TurnNumber),
    Files(TurnNumber),
    Diff(TurnNumber, ProjectPath),
}

/// The row that a notice stands under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Anchor {
    Top,
    Under(Selection),
}

impl PaneState {
    pub fn reset_pane(&mut self) {
        *self = Self { band: self.band, announced: self.announced, ..Self::default() };
    }

    /// The page that the user chose, `Some(None)` if they folded it, or `None` if they did neither.
    #[expect(clippy::option_option, reason = "the three cases are as the comment says")]
    pub fn chosen(&self, fold: &Fold) -> Option<Option<usize>> {
        self.folds.iter().find(|(known, _)| known == fold).map(|&(_, page)| page)
    }

    /// Whatever the user had unfolded starts afresh once it is kept or reverted.
    pub fn refold(&mut self, selection: &Selection) {
        let Selection { turn, paths, hunk: None } = selection else { return };
        self.folds.retain(|(fold, _)| match fold {
            Fold::Diff(of, path) if of == turn => !paths.is_empty() && !paths.contains(path),
            _ => true,
        });
    }

    pub fn notice_at(&self, anchor: &Anchor) -> Option<&Notice> {
        self.notice.as_ref().filter(|notice| notice.anchor == *anchor)
    }

    pub fn navigate(&mut self, action: &PaneAction) {
        self.notice = None;
        match action {
            PaneAction::Open => *self = Self { announced: self.announced, ..Self::default() },
            PaneAction::Dismiss => self.band = None,
            PaneAction::Turn(page) => self.page = *page,
            PaneAction::Fold(fold, page) => {
                self.folds.retain(|(known, _)| known != fold);
                self.folds.push((fold.clone(), *page));
            }
            _ => self.listing = None,
        }
    }
}

impl PaneAction {
    pub fn check(request: UndoRequest) -> Self {
        Self::Check { request, manner: UndoManner::default() }
    }

    pub fn anchor(&self) -> Anchor {
        match self {
            Self::Keep(selection) => Anchor::Under(selection.clone()),
            Self::Check { request, .. } | Self::Confirm { request, .. } => Anchor::of(request),
            _ => Anchor::Top,
        }
    }
}

impl Anchor {
    pub fn of(request: &UndoRequest) -> Self {
        match request {
            UndoRequest::Revert { selection, .. } => Self::Under(selection.clone()),
            _ => Self::Top,
        }
    }

    pub fn key(&self) -> String {
        match self {
            Self::Top => "top".to_owned(),
            Self::Under(Selection { turn, paths, hunk }) => {
                let path = paths.first().map(short_name).unwrap_or_default();
                format!("{turn} {path} {}", hunk.unwrap_or_default())
            }
        }
    }
}

impl Fold {
    pub fn key(&self) -> String {
        match self {
            Self::Steps(turn) => format!("{turn} steps"),
            Self::Files(turn) => format!("{turn} files"),
            Self::Diff(turn, path) => format!("{turn} {}", short_name(path)),
        }
    }
}

/// Keys count towards what one drawing may hold, and a path can be long.
fn short_name(path: &ProjectPath) -> String {
    format!("{:.12}", ContentHash::of(path.as_bytes()))
}

/// What the pane says after a press.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub anchor: Anchor,
    pub view: View,
    /// Whether it has buttons of its own, for which its row's step aside.
    pub is_question: bool,
}
