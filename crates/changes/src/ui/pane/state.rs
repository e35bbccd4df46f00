//! The state is what the pane remembers between presses, and an action is what a button asks for.

use std::ops::Range;

use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::ui::view::View;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::band::BandState;
use super::compose::Compose;
use super::question::{Proposal, Question};
use crate::timeline::Span;
use crate::undo::Selection;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PaneState {
    pub(super) band: BandState,
    pub place: Place,
}

/// Where the user is in the pane. It starts afresh each time that the pane is opened.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The conversation that is shown, unless it is the current one.
    pub earlier: Option<SessionId>,
    pub screen: Screen,
    /// The span whose files are listed, or `None` for all that is not yet reviewed.
    pub(super) span: Option<Span>,
    /// The first decision of this sitting. What it and later ones settled stays listed, with a mark.
    pub(super) sitting_since: Option<usize>,
    pub(super) cursor: Cursor,
    /// What the last press has to say.
    pub(super) status: View,
    /// The keeps of this sitting, the newest last.
    pub(super) keeps: Vec<Selection>,
}

/// What a keep, a revert or a comment would be about, and which lines of its diff show.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Cursor {
    /// `None` chooses the first file that is open.
    pub file: Option<ProjectPath>,
    /// `None` chooses the whole file.
    pub hunk: Option<usize>,
    /// Counted through all hunks. A press moves its start, and the drawing sets its end.
    pub lines: Range<usize>,
    pub is_unfolded: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub enum Screen {
    #[default]
    Files,
    Timeline {
        page: usize,
        row: usize,
    },
    Question(Question),
    Compose(Compose),
    Comments,
    Conversations,
    Help,
    /// A subcommand's diffs.
    Listing(View),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PaneAction {
    /// These two come from the module, not from a button.
    Resumed,
    /// The prompts that /rewind took out of the conversation, oldest first.
    Rewound(Vec<String>),

    /// Opens the pane on a span, or on what is not yet reviewed.
    Open(Option<Span>),
    /// Opens the pane on the question whether to go back to before this turn.
    FinishRewind(TurnNumber),
    Dismiss,

    /// To the list of files.
    Back,
    List(Span),
    Timeline {
        page: usize,
        row: usize,
    },
    Comments,
    Conversations,
    Conversation(SessionId),
    Help,

    /// What it does depends on the cursor when it arrives, so keys can be typed ahead of the drawing.
    Review(ReviewAction),

    /// The first press of a revert, which writes nothing.
    Propose(Proposal),
    /// The second, which writes only what the first showed.
    Confirm,
    GiveReason,
    /// Narrows a comment to one of the lines on offer.
    PickLine(usize),
    /// Enter in the field.
    Submit,
    Send,
    DropComments,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ReviewAction {
    /// Chooses a file, or unfolds the one that is chosen.
    File(ProjectPath),
    Hunk(usize),
    /// By this many files, hunks, pages or lines.
    MoveFile(isize),
    MoveHunk(isize),
    Page(isize),
    Scroll(isize),
    NextView,
    Keep,
    KeepAll,
    Unkeep,
    Revert,
    RevertAll,
    Comment,
    Edit,
}

impl Place {
    pub(super) fn list(&mut self, span: Option<Span>) {
        (self.screen, self.span, self.cursor) = (Screen::Files, span, Cursor::default());
    }
}

impl Cursor {
    pub fn on(file: &ProjectPath) -> Self {
        Self { file: Some(file.clone()), ..Self::default() }
    }
}
