//! `changes keep` marks a turn, some of its files or one hunk as reviewed.

use std::path::PathBuf;

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::{Access, open};
use crate::undo::{Selection, keep};

/// Mark a turn's changes as reviewed. No project file is written
#[derive(Debug, clap::Args)]
pub struct KeepArgs {
    /// The turn's number
    turn: TurnNumber,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Only this hunk, counting from 1 in the order of `diff`
    #[arg(long, value_name = "N")]
    hunk: Option<usize>,
}

impl KeepArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Read, console)?;
        let parts = keep(
            &session,
            &Selection { turn: self.turn, paths: session.locate(&self.paths), hunk: self.hunk },
        )?;
        let kept = parts.iter().map(|part| part.path.to_text()).collect();
        console.report(&KeepReport { session: &session.id, kept, asked: self })?;
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct KeepReport<'a> {
    session: &'a SessionId,
    kept: Vec<String>,
    #[serde(skip)]
    asked: &'a KeepArgs,
}

impl Report for KeepReport<'_> {
    fn view(&self) -> View {
        let files = text::count(self.kept.len(), "file");
        let what = self.asked.hunk.map_or(files, |number| format!("hunk {number}"));
        Line::plain(format!("Kept {what} of turn {}.", self.asked.turn)).into()
    }
}
