//! Scope Cop: holds a task of Claude Code's to the paths that the user names.
//!
//! `scope` says whether a path is inside, and `consent` what the user's words approve. `guard` acts
//! on both and writes what it sees to the log, whose types are in `record`. `ui` shows the result.

mod commands;
mod consent;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod guard;
mod hook;
mod record;
mod scope;
mod ui;

use std::process::ExitCode;

use clap::Parser;
use notary_core::Mod;
use notary_core::ui::Console;

const SCOPE_COP: Mod =
    Mod { name: "scope-cop", title: "Scope Cop", options: scope::settings::OPTIONS };

pub fn main() -> ExitCode {
    notary_core::hook::intercept(&SCOPE_COP, hook::handle)
        .unwrap_or_else(|| Console::run(|console| commands::Cli::parse().run(console)))
}

/// The same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}
