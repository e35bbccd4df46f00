//! Changes shows what each turn of Claude Code changed, and offers a safe way back.

mod capture;
mod commands;
mod comments;
mod context;
mod copies;
mod diff;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod history;
mod hook;
mod intent;
mod journal;
mod record;
mod session;
mod settings;
mod timeline;
mod ui;
mod undo;
mod upkeep;

use std::process::ExitCode;

use clap::Parser;
use notary_core::Mod;
use notary_core::ui::Console;

const CHANGES: Mod = Mod { name: "changes", title: "Changes", options: settings::OPTIONS };

pub fn main() -> ExitCode {
    notary_core::hook::intercept(&CHANGES, hook::handle)
        .unwrap_or_else(|| Console::run(|console| commands::Cli::parse().run(console)))
}
