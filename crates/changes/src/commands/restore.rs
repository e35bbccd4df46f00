//! `changes restore`.

use std::path::PathBuf;

use notary_core::ui::{Console, Exit, Target};

use super::rewrite::{Consent, Rewriting};
use super::{Access, open};
use crate::error::Result;
use crate::undo::Restore;
use crate::undo::UndoRequest;

/// Put files back across the whole conversation
#[derive(Debug, clap::Args)]
pub struct RestoreArgs {
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Bring back what it deleted, as it was when it went (the default)
    #[arg(long)]
    deleted: bool,
    /// Put the files that it modified back as it found them
    #[arg(long)]
    modified: bool,
    /// Remove the files that it made
    #[arg(long)]
    include_created: bool,
    #[command(flatten)]
    consent: Consent,
}

impl RestoreArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = &open(target, Access::Write, console)?;
        let request = UndoRequest::Restore(Restore {
            paths: session.locate(&self.paths),
            deleted: self.deleted || !self.modified,
            modified: self.modified,
            created: self.include_created,
        });
        Rewriting { session, request, merge: false, consent: self.consent, as_json: target.json }
            .run(console)
    }
}
