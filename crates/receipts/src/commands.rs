//! This module defines the command line. Each subcommand has a file, and builds one report.

mod audit;
mod check;
mod explain;
mod forget;
mod log;
mod print;
mod replay;
mod reset;
mod smart_check;
mod ui;

use clap::{Parser, Subcommand};
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::{Conversation, Log, Store};
use notary_core::ui::commands::{self, CompletionsArgs, ConfigArgs};
use notary_core::ui::{Console, Exit, Target};

use crate::RECEIPTS;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::observe;

/// Hold Claude's claims of success against what really ran
#[derive(Debug, Parser)]
#[command(name = RECEIPTS.name, version, args_override_self = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    target: Target,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// List every judged answer, newest first
    Log,
    Print(print::PrintArgs),
    /// Exit 0 only if the last judged answer is verified and no code has changed since
    Check,
    Audit(audit::AuditArgs),
    /// Clear this conversation's log
    Reset,
    /// Delete all that is stored of this conversation
    Forget,
    Replay(replay::ReplayArgs),
    Explain(explain::ExplainArgs),
    Config(ConfigArgs),
    /// Check the install and the store
    Doctor,
    Completions(CompletionsArgs),
    /// Answer one hook input on stdin, as Claude Code calls it
    Hook,
    #[command(hide = true)]
    Ui,
    #[command(hide = true)]
    SmartCheck,
}

impl Cli {
    pub fn run(self, console: &mut Console) -> Result<Exit> {
        let target = &self.target;
        console.use_json(target.json);
        match self.command {
            Command::Log => log::run(target, console),
            Command::Print(args) => args.run(target, console),
            Command::Check => check::run(target, console),
            Command::Audit(args) => args.run(target, console),
            Command::Reset => reset::run(target, console),
            Command::Forget => forget::run(target, console),
            Command::Replay(args) => args.run(target, console),
            Command::Explain(args) => args.run(target, console),
            Command::Config(args) => args.run(&RECEIPTS, target, console),
            Command::Doctor => commands::doctor(&RECEIPTS, Vec::new(), target, console),
            Command::Completions(args) => args.run::<Self>(console),
            Command::Hook => {
                notary_core::hook::serve(&RECEIPTS, crate::hook::handle);
                Ok(Exit::Done)
            }
            Command::Ui => ui::run(),
            Command::SmartCheck => smart_check::run(console),
        }
    }
}

/// A conversation as a command finds it.
struct RecordedConversation {
    session: SessionId,
    conversation: Conversation,
    ledger: EvidenceLedger,
    disk: ProjectDisk,
    log: Log,
}

impl RecordedConversation {
    /// The ledger takes in what Changes has done since the last hook, such as a revert.
    fn open(target: &Target) -> Result<Self> {
        let store = Store::of(RECEIPTS.name)?;
        let session = target.session(&store)?;
        let (conversation, mut ledger) = store.state::<EvidenceLedger>(&session)?;
        let disk = ProjectDisk::live(&conversation.roots);
        if let Some(news) = observe::changes::news(&session, &ledger, &disk) {
            ledger.add(jiff::Timestamp::now(), conversation.turns.current(), &news);
        }
        Ok(Self { log: store.log(&session)?, session, conversation, ledger, disk })
    }
}
