//! Defines the command line. Each subcommand has a file, and builds one report.

mod accept;
mod allow;
mod check;
mod clear;
mod doctor;
mod explain;
mod forget;
mod read_only;
mod set;
mod slash;
mod status;

use std::env;

use clap::{Parser, Subcommand};
use notary_core::error::{Error, Result};
use notary_core::store::Store;
use notary_core::ui::commands::{CompletionsArgs, ConfigArgs};
use notary_core::ui::{Console, Exit, Target};
use notary_core::workspace::{Project, real_path};

use crate::guard::default_keeper::DefaultKeeper;
use crate::guard::log::ScopeLog;
use crate::record::pattern::{MAX_PATTERNS, Pattern};
use crate::scope::default_scope;
use crate::scope::reader::PatternReader;
use crate::scope::rules::ScopeRules;
use crate::{SCOPE_COP, hook};

/// Hold a task of Claude Code's to the paths that you name
#[derive(Debug, Parser)]
#[command(name = SCOPE_COP.name, version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    target: Target,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show the scope, and each path that has left it
    Status,
    /// Set the conversation's scope
    Set(set::SetArgs),
    /// Add to the scope
    Add(set::SetArgs),
    Allow(allow::AllowArgs),
    /// Drop the conversation's scope, approvals and flags
    ///
    /// The project's .claude/scope then applies. If it is what applies already, it is set aside.
    Clear,
    /// Let nothing change, whatever the mode, until `set` or `clear`
    ReadOnly,
    /// Put in force a .claude/scope that was widened during a call of Claude's
    Accept,
    /// Delete the conversation's log, with its scope and approvals
    Forget,
    Explain(explain::ExplainArgs),
    Check(check::CheckArgs),
    Config(ConfigArgs),
    /// Check the install, the store and .claude/scope
    Doctor,
    Completions(CompletionsArgs),
    /// Answer one hook input on stdin, as Claude Code runs it
    Hook,
    #[command(hide = true)]
    Ui,
}

impl Cli {
    pub fn run(self, console: &mut Console) -> Result<Exit> {
        let target = &self.target;
        console.use_json(target.json);
        match self.command {
            Command::Status => status::run(target, console),
            Command::Set(args) => args.set(target, console),
            Command::Add(args) => args.add(target, console),
            Command::Allow(args) => args.run(target, console),
            Command::Clear => clear::run(target, console),
            Command::ReadOnly => read_only::run(target, console),
            Command::Accept => accept::run(target, console),
            Command::Forget => forget::run(target, console),
            Command::Explain(args) => args.run(target, console),
            Command::Check(args) => args.run(target, console),
            Command::Config(args) => args.run(&SCOPE_COP, target, console),
            Command::Doctor => doctor::run(target, console),
            Command::Completions(args) => args.run::<Self>(console),
            Command::Hook => {
                notary_core::hook::serve(&SCOPE_COP, hook::handle);
                Ok(Exit::Done)
            }
            Command::Ui => slash::serve(),
        }
    }
}

fn open_log(target: &Target) -> Result<ScopeLog> {
    let (session, conversation) = target.conversation_to_write(&Store::of(SCOPE_COP.name)?)?;
    ScopeLog::open(&session, &conversation.project)
}

/// The top of the checkout that the command is typed in, at which its patterns are to start.
fn typed_in(log: &ScopeLog) -> Result<Project> {
    Ok(log.top_for(&real_path(&env::current_dir()?)))
}

fn refuse_if_read_only(log: &ScopeLog) -> Result<()> {
    if log.state().scope().is_read_only() {
        return Err(Error::refusal("the scope is read-only").hinted("`set` or `clear` ends that."));
    }
    Ok(())
}

/// `None` if the project has had no conversation, as in CI.
fn find_log(target: &Target) -> Result<Option<ScopeLog>> {
    let found = target.conversation_if_any(&Store::of(SCOPE_COP.name)?)?;
    found.map(|(session, conversation)| ScopeLog::open(&session, &conversation.project)).transpose()
}

/// Returns all of the patterns, or the error of the first that is bad.
fn read_patterns(reader: &PatternReader, arguments: &[String]) -> Result<Vec<Pattern>> {
    let patterns = arguments.iter().flat_map(|argument| reader.each(argument));
    let patterns: Vec<_> =
        patterns.take(MAX_PATTERNS + 1).collect::<Result<_>>().map_err(|error| {
            let hint = format!("{} Nothing was changed.", error.hint().unwrap_or_default());
            error.hinted(hint)
        })?;
    if patterns.is_empty() {
        return Err(Error::new("no pattern was given")
            .hinted("Name files, folders or globs, such as src/auth/**."));
    }
    check_count(patterns.len())?;
    Ok(patterns)
}

fn check_count(patterns: usize) -> Result<()> {
    if patterns > MAX_PATTERNS {
        return Err(Error::new(format!("a scope holds at most {MAX_PATTERNS} patterns"))
            .hinted("Name folders, and quote globs to keep them from the shell."));
    }
    Ok(())
}

/// The rules for a command that needs no conversation, and the checkout that it is typed in.
fn rules_in_force(target: &Target) -> Result<(Project, ScopeRules)> {
    if let Some(log) = find_log(target)? {
        if !log.has_scope() && log.state().own_scope.is_none() {
            // A file that cannot be read must not pass for "no scope".
            default_scope::read(&log.home())?;
        }
        return Ok((typed_in(&log)?, log.rules()));
    }
    let project = target.project(&Store::of(SCOPE_COP.name)?)?;
    let rules = ScopeRules::of_project(&project, DefaultKeeper::of(&project)?.in_force()?);
    Ok((project, rules))
}
