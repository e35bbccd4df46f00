//! The command line is parsed here, and each subcommand is handed to its module.

mod comment;
mod diff;
mod doctor;
mod forget;
mod history;
mod keep;
mod log;
mod put_back;
mod show;
mod ui;
mod verify;

use clap::{Parser, Subcommand};
use notary_core::error::Result;
use notary_core::store::Store;
use notary_core::ui::commands::{CompletionsArgs, ConfigArgs};
use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Console, Exit, Target};

use crate::session::Session;
use crate::{CHANGES, hook, undo, upkeep};

/// See what each turn of Claude Code changed, and undo it safely
#[derive(Debug, Parser)]
#[command(name = CHANGES.name, version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    target: Target,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// List the turns that changed files, newest first
    Log,
    Diff(diff::DiffArgs),
    Keep(keep::KeepArgs),
    Comment(comment::CommentArgs),
    Comments(comment::CommentsArgs),
    Revert(put_back::RevertArgs),
    Redo(put_back::RedoArgs),
    Restore(put_back::RestoreArgs),
    Show(show::ShowArgs),
    /// Check the conversation's hash chain and its saved copies
    Verify,
    /// Delete this conversation's history and copies now
    Forget,
    #[command(flatten)]
    History(history::Command),
    Config(ConfigArgs),
    /// Check the install, the store and whether this project can be covered
    Doctor,
    Completions(CompletionsArgs),
    /// Answer one of Claude Code's hooks, whose input is on stdin
    Hook,
    #[command(hide = true)]
    Ui,
    #[command(hide = true)]
    Upkeep,
}

impl Cli {
    pub fn run(self, console: &mut Console) -> Result<Exit> {
        let target = &self.target;
        console.use_json(target.json);
        match self.command {
            Command::Log => log::run(target, console),
            Command::Diff(args) => args.run(target, console),
            Command::Keep(args) => args.run(target, console),
            Command::Comment(args) => args.run(target, console),
            Command::Comments(args) => args.run(target, console),
            Command::Revert(args) => args.run(target, console),
            Command::Redo(args) => args.run(target, console),
            Command::Restore(args) => args.run(target, console),
            Command::Show(args) => args.run(target, console),
            Command::Verify => verify::run(target, console),
            Command::Forget => forget::run(target, console),
            Command::History(command) => command.run(target, console),
            Command::Config(args) => {
                let exit = args.run(&CHANGES, target, console)?;
                upkeep::apply_never_copy(&Store::of(CHANGES.name)?).map(|()| exit)
            }
            Command::Doctor => doctor::run(target, console),
            Command::Completions(args) => args.run::<Self>(console),
            Command::Hook => {
                notary_core::hook::serve(&CHANGES, hook::handle);
                Ok(Exit::Done)
            }
            Command::Ui => ui::serve(),
            Command::Upkeep => upkeep::run(
                &Store::of(CHANGES.name)?,
                target.session.as_deref().map(Into::into).as_ref(),
            )
            .map(|()| Exit::Done),
        }
    }
}

/// What a command means to do to the project.
#[derive(Clone, Copy)]
enum Access {
    Read,
    Write,
}

/// Finds the conversation, and tells a reader of any rewrite that was cut short in its project.
fn open(target: &Target, access: Access, console: &mut Console) -> Result<Session> {
    let store = Store::of(CHANGES.name)?;
    let (id, conversation) = match access {
        Access::Read => target.conversation(&store)?,
        Access::Write => target.conversation_to_write(&store)?,
    };
    let session = Session::new(store, id, &conversation);
    if let Access::Read = access
        && let Some(news) = undo::broken_rewrite(&session)
    {
        console.warn(Line::of(Tone::Warning, news))?;
    }
    Ok(session)
}
