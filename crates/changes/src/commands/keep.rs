//! `changes keep`.

use std::path::PathBuf;

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::{Access, open};
use crate::error::Result;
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
        if target.json {
            let kept: Vec<_> = parts.iter().map(|part| part.path.to_text()).collect();
            console.json(&json!({ "session": session.id, "kept": kept }))?;
        } else {
            let what = self.hunk.map_or_else(
                || text::count(parts.len(), "file"),
                |number| format!("hunk {number}"),
            );
            console.say(format!("Kept {what} of turn {}.", self.turn))?;
        }
        Ok(Exit::Done)
    }
}
