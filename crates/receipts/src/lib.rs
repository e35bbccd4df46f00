//! Receipts: holds Claude's claims of success against what really ran.
//!
//! `observe` turns events into records, which fold into a `ledger`. `verdict` holds the `claims` of
//! an answer against that. A hook and a replay differ only in where events and records go.

mod checks;
mod claims;
mod commands;
mod error;
mod evidence;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod hook;
mod receipt;
mod record;
mod settings;
mod ui;
mod verdict;

use std::process::ExitCode;

use clap::Parser;
use notary_core::Mod;
use notary_core::ui::Console;

const RECEIPTS: Mod = Mod { name: "receipts", title: "Receipts", options: settings::OPTIONS };

pub fn main() -> ExitCode {
    if notary_core::ui::commands::is_hook() {
        return notary_core::hook::serve(&RECEIPTS, hook::handle);
    }
    Console::run(|console| commands::Cli::parse().run(console))
}
