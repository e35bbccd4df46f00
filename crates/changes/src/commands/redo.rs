//! `changes redo`.

use notary_core::ui::{Console, Exit, Target};

use super::rewrite::{Consent, Rewriting};
use super::{Access, open};
use crate::error::Result;
use crate::undo::UndoRequest;

/// Take the last revert or restore back. Again, it takes the one before
#[derive(Debug, clap::Args)]
pub struct RedoArgs {
    #[command(flatten)]
    consent: Consent,
}

impl RedoArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = &open(target, Access::Write, console)?;
        Rewriting {
            session,
            request: UndoRequest::Redo,
            merge: false,
            consent: self.consent,
            as_json: target.json,
        }
        .run(console)
    }
}
