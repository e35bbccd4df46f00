//! Scope Cop: holds a task of Claude Code's to the paths that the user names.
//!
//! `rules` says whether a path is inside, and `consent` what the user's words approve. Hooks put
//! what they see in the `ledger`, whose records fold to the `state` that the next hook needs and
//! to the `findings` that the user is shown.

mod commands;
mod consent;
mod default_scope;
mod error;
mod files;
mod findings;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod hook;
mod ledger;
mod names;
mod pattern;
mod record;
mod report;
mod rules;
mod settings;
mod stand_ins;
mod state;
mod ui;

use std::process::ExitCode;

use clap::Parser;
use notary_core::Mod;
use notary_core::ui::Console;

const SCOPE_COP: Mod = Mod { name: "scope-cop", title: "Scope Cop", options: settings::OPTIONS };

pub fn main() -> ExitCode {
    if notary_core::ui::commands::is_hook() {
        return hook::serve();
    }
    Console::run(|console| commands::Cli::parse().run(console))
}

/// The same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}
