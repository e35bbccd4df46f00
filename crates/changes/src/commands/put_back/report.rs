//! This is the report that a revert, a restore or a redo ends with, whether or not it wrote.

use notary_core::event::ids::SessionId;
use notary_core::store::shared::changes::FileState;
use notary_core::ui::Report;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use crate::ui::present::outcome::{self, Tense};
use crate::undo::{Plan, RefusedFiles};

pub const LISTED_FILES: usize = 50;

#[derive(Default, Serialize)]
pub struct RewriteReport<'a> {
    session: String,
    written: bool,
    files: Vec<PlannedFile>,
    already: Vec<String>,
    left_out: Vec<UntouchedFile>,
    refused: Vec<UntouchedFile>,
    unseen: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    remarks: &'a [String],
    /// A refused request has no plan, and its reasons go to stderr.
    #[serde(skip)]
    plan: Option<(&'a Plan, RewriteEnding)>,
}

pub enum RewriteEnding {
    NoWork,
    NotAsked,
    Declined,
    /// The files were written, and the command `redo` takes them back.
    Written {
        redo: Option<String>,
    },
}

#[derive(Serialize)]
struct PlannedFile {
    path: String,
    action: &'static str,
}

#[derive(Serialize)]
struct UntouchedFile {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    why: String,
}

impl<'a> RewriteReport<'a> {
    pub fn planned(session: &SessionId, plan: &'a Plan, ending: RewriteEnding) -> Self {
        let files = plan.rewrite.changes.iter().map(|change| PlannedFile {
            path: change.path.to_text(),
            action: match (change.before, change.after) {
                (_, FileState::Absent) => "remove",
                (FileState::Absent, _) => "create",
                _ => "rewrite",
            },
        });
        let left_out = plan.left_out.iter().map(|(path, why)| UntouchedFile {
            path: path.to_text(),
            reason: None,
            why: why.to_string(),
        });
        Self {
            session: session.to_string(),
            written: matches!(ending, RewriteEnding::Written { .. }),
            files: files.collect(),
            already: plan.already.iter().map(ProjectPath::to_text).collect(),
            left_out: left_out.collect(),
            refused: Vec::new(),
            unseen: &plan.unseen,
            remarks: &plan.remarks,
            plan: Some((plan, ending)),
        }
    }

    pub fn refused(session: &SessionId, refused: &RefusedFiles) -> Self {
        let refused = refused.files.iter().map(|(path, why)| UntouchedFile {
            path: path.to_text(),
            reason: Some(why.code()),
            why: why.to_string(),
        });
        Self { session: session.to_string(), refused: refused.collect(), ..Self::default() }
    }
}

impl Report for RewriteReport<'_> {
    fn view(&self) -> View {
        let Some((plan, ending)) = &self.plan else { return View::default() };
        let (tense, last_line) = match ending {
            RewriteEnding::NotAsked => {
                return Line::plain("Nothing was written. Add --yes to go ahead.").into();
            }
            RewriteEnding::Declined => return Line::plain("Nothing was written.").into(),
            RewriteEnding::NoWork => {
                (Tense::Would, Some(Line::plain("There is nothing to write.")))
            }
            RewriteEnding::Written { redo } => {
                let hint = |redo| Line::of(Tone::Dim, format!("`{redo}` takes this back."));
                (Tense::Did, redo.as_ref().map(hint))
            }
        };
        let mut view = outcome::plan_view(plan, tense, LISTED_FILES);
        view.extend(last_line);
        view
    }
}
