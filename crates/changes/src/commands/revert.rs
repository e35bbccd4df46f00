//! `changes revert`.

use std::path::PathBuf;

use notary_core::event::turns::TurnNumber;
use notary_core::ui::{Console, Exit, Target};

use super::rewrite::{Consent, Rewriting};
use super::{Access, open};
use crate::error::Result;
use crate::undo::{Selection, UndoRequest};

/// Take back a turn, some of its files or one hunk
///
/// A file is written only if the disk holds exactly what Claude left. The files go back together
/// or not at all.
#[derive(Debug, clap::Args)]
pub struct RevertArgs {
    /// The turn's number
    #[arg(required_unless_present = "to_green")]
    turn: Option<TurnNumber>,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Only this hunk, counting from 1 in the order of `diff`
    #[arg(long, value_name = "N", conflicts_with = "with_later")]
    hunk: Option<usize>,
    /// Take back the later turns' changes to these files too
    #[arg(long)]
    with_later: bool,
    /// Take back only Claude's lines, around later turns and your own edits
    #[arg(long)]
    merge: bool,
    /// Go back to when the tests last passed (needs Receipts)
    #[arg(long, conflicts_with_all = ["turn", "hunk", "with_later"])]
    to_green: bool,
    #[command(flatten)]
    consent: Consent,
}

impl RevertArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = &open(target, Access::Write, console)?;
        let request = self.turn.map_or(UndoRequest::ToGreen, |turn| UndoRequest::Revert {
            selection: Selection { turn, paths: session.locate(&self.paths), hunk: self.hunk },
            with_later: self.with_later,
        });
        Rewriting {
            session,
            request,
            merge: self.merge,
            consent: self.consent,
            as_json: target.json,
        }
        .run(console)
    }
}
