//! The state is what the pane remembers between presses, and an action is what a button asks for.

use std::ops::Range;

use jiff::Timestamp;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::ContentHash;
use notary_core::ui::view::View;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::diff::ShownLine;
use crate::timeline::Span;
use crate::undo::{Selection, UndoManner, UndoRequest};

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

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BandState {
    pub(super) topic: Option<Topic>,
    /// When the newest step that the band has considered was logged.
    pub(super) announced: Option<Timestamp>,
    /// Asking git about each deleted file is slow, so the last answer is kept with its question:
    /// the turn, and how many of its deletions were open.
    pub(super) beyond_git: Option<((TurnNumber, usize), usize)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Topic {
    Turn(TurnNumber),
    Unreviewed,
    /// The conversation is back to before this turn.
    Rewound(TurnNumber),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub(super) request: UndoRequest,
    pub(super) manner: UndoManner,
    /// The words after `Confirm`.
    pub(super) name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub(super) proposal: Proposal,
    /// Of the plan that is shown, or `None` if the proposal was refused.
    pub(super) fingerprint: Option<ContentHash>,
    /// The other proposals that a refusal leaves, each with its hotkey and label.
    pub(super) instead: Vec<(char, String, Proposal)>,
    pub(super) view: View,
    pub(super) reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Compose {
    Comment(CommentDraft),
    Reason(Question),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommentDraft {
    pub(super) path: ProjectPath,
    /// Whether the lines are one hunk's. If not, they are those that were on the screen.
    pub(super) is_on_hunk: bool,
    pub(super) lines: Vec<ShownLine>,
    /// The index of the one line that the comment is narrowed to.
    pub(super) picked: Option<usize>,
}
