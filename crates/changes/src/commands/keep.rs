//! `changes keep`.

use std::path::PathBuf;

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::{Access, open};
use crate::error::Result;
use crate::record::{Part, Record};
use crate::session::Session;
use crate::undo::Selection;

/// Mark a turn's changes as reviewed. No project file is written
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The turn's number
    turn: TurnNumber,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Only this hunk, counting from 1 in the order of `diff`
    #[arg(long, value_name = "N")]
    hunk: Option<usize>,
}

impl Args {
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

pub fn keep(session: &Session, selection: &Selection) -> Result<Vec<Part>> {
    let (timeline, copies) = (session.timeline()?, &session.site.copies);
    let mut parts = Vec::new();
    for (file, hunk) in
        selection.resolve(&timeline, copies)?.into_iter().filter(|(file, _)| !file.marks.is_undone)
    {
        let is_settled = |index| {
            hunk == Some(index)
                || file.marks.kept_hunks.contains(&index)
                || file.marks.reverted_hunks.contains(&index)
        };
        // With its last open hunk, the file is kept.
        parts.push(
            file.part(hunk.filter(|_| !(0..file.compare(copies).hunk_count()).all(is_settled))),
        );
    }
    session.journal()?.append(selection.turn, Record::Keep(parts.clone()))?;
    Ok(parts)
}
