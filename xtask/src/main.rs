//! The project's own commands: `cargo xtask <command>`.

mod bench;
mod crash;
mod demo;
mod dist;
mod install;
mod picture;
mod process;
mod sync;
mod test;

use std::process::ExitCode;

use clap::Parser;

/// Notary's project commands. Those that run the mods build them first, unless `NOTARY_BIN_DIR`
/// names a folder of binaries.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Play a scripted conversation in the real Claude Code, and show what the mods made of it
    Demo,
    /// Run every check and test
    Test(test::Args),
    /// Build the mods, and install them into your own Claude Code
    Install(install::Args),
    /// Build a marketplace with ready binaries, and an archive of it
    Dist(dist::Args),
    /// Measure the mods against their targets
    Bench(bench::Args),
    /// Kill hooks, reverts and clean-up at random moments, and check that nothing is lost
    Crash(crash::Args),
    /// Copy the files of plugins/common into each plugin
    Sync,
    /// Capture the demo's pane, from the real screen, as docs/pane.svg
    Picture,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test(args) => test::run(&args),
        Task::Install(args) => install::run(&args),
        Task::Dist(args) => dist::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Crash(args) => crash::run(&args),
        Task::Sync => sync::run(),
        Task::Picture => picture::run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("Error: {error:#}");
    ExitCode::FAILURE
}
