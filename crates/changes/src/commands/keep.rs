//! `changes keep` marks a span, some of its files or one hunk as reviewed.

use std::path::PathBuf;

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::text;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use super::{Access, open};
use crate::timeline::Span;
use crate::undo::{Selection, keep, unkeep};

/// Mark changes as reviewed. No project file is written
#[derive(Debug, clap::Args)]
pub struct KeepArgs {
    /// A turn (3), a step (3.2), a range (2..5 or 2..) or `all`
    selection: Span,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Only this hunk, counting from 1 in the order of `diff`
    #[arg(long, value_name = "N")]
    hunk: Option<usize>,
    /// Mark them as not reviewed again
    #[arg(long)]
    undo: bool,
}

impl KeepArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Read, console)?;
        let files = Selection::of(self.selection, session.locate(&self.paths));
        let selection = Selection { hunk: self.hunk, ..files };
        let texts = |paths: Vec<ProjectPath>| paths.iter().map(ProjectPath::to_text).collect();
        let (kept, reopened) = if self.undo {
            (Vec::new(), Some(texts(unkeep(&session, &selection)?)))
        } else {
            (texts(keep(&session, &selection)?), None)
        };
        console.report(&KeepReport { session: &session.id, kept, reopened, asked: self })?;
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct KeepReport<'a> {
    session: &'a SessionId,
    kept: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reopened: Option<Vec<String>>,
    #[serde(skip)]
    asked: &'a KeepArgs,
}

impl Report for KeepReport<'_> {
    fn view(&self) -> View {
        let (verb, paths) = match &self.reopened {
            Some(reopened) => ("Reopened", reopened),
            None => ("Kept", &self.kept),
        };
        let what = match self.asked.hunk {
            Some(number) if !paths.is_empty() => format!("hunk {number}"),
            _ => text::count(paths.len(), "file"),
        };
        Line::plain(format!("{verb} {what} of {}.", self.asked.selection.in_words())).into()
    }
}
