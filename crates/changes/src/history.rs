//! Reports on any past conversation, from the transcript that Claude Code keeps of it.
//!
//! Nothing here writes. Where Changes recorded the conversation, its log adds what commands
//! changed, and its saved copies replace the transcript's partial view of each file.

mod allow_rules;
mod choice;
mod cost;
mod export;
mod file;
mod ledger;
mod losses;
mod oversight;
mod prices;
mod recording;
mod report;
mod sessions;
mod undone;
mod wording;

use clap::Subcommand;
use notary_core::ui::{Console, Exit, Target};

pub use self::choice::Error;
use self::choice::Source;
pub use self::cost::Cost;
pub use self::oversight::{Oversight, oversight_since};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show who decided each change: you, a mode or rule, or a subagent
    Report(Source),
    /// Show one file's history in a conversation
    File(file::Args),
    /// List the work that did not survive
    Undone(undone::Args),
    /// Print a conversation's changes, losses and usage as JSON
    Export(Source),
    /// List the project's conversations, newest first
    Sessions(sessions::Args),
}

impl Command {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit, Error> {
        match self {
            Self::Report(source) => report::run(source, target, console),
            Self::File(args) => file::run(args, target, console),
            Self::Undone(args) => undone::run(args, target, console),
            Self::Export(source) => export::run(source, target, console),
            Self::Sessions(args) => sessions::run(args, target, console),
        }?;
        Ok(Exit::Done)
    }
}
