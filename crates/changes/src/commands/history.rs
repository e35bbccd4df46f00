//! These commands report on any past conversation, from its transcript. They write nothing.

mod choice;
mod export;
mod file;
mod report;
mod sessions;
mod undone;
mod wording;

use clap::Subcommand;
use notary_core::error::Result;
use notary_core::ui::{Console, Exit, Target};

use self::choice::TranscriptArgs;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show who decided each change: you, a mode or rule, or a subagent
    Report(TranscriptArgs),
    /// Show one file's history in a conversation
    File(file::FileArgs),
    /// List the work that did not survive
    Undone(undone::UndoneArgs),
    /// Print a conversation's changes, losses and usage as JSON
    Export(TranscriptArgs),
    /// List the project's conversations, newest first
    Sessions(sessions::SessionsArgs),
}

impl Command {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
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
