//! Receipts holds Claude's claims of success against what really ran.
//!
//! `evidence` turns events into the types of `record`, and folds those into a ledger. `verdict` holds
//! the `claims` of an answer against that ledger. A hook and a replay run the same rules, and differ
//! only in where events come from and where records go.

mod checks;
mod claims;
mod commands;
mod evidence;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod hook;
mod receipt;
mod record;
mod settings;
mod ui;
mod verdict;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use notary_core::Mod;
use notary_core::ui::Console;

const RECEIPTS: Mod = Mod { name: "receipts", title: "Receipts", options: settings::OPTIONS };

pub fn main() -> ExitCode {
    notary_core::hook::intercept(&RECEIPTS, hook::handle)
        .unwrap_or_else(|| Console::run(|console| commands::Cli::parse().run(console)))
}
