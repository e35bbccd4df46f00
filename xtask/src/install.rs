//! Installs the mods, with ready binaries, into the user's own Claude Code.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use notary_tests::{Build, Mod};

use crate::dist;
use crate::process::{Run, command};

#[derive(clap::Args)]
pub struct Args {
    /// All three, unless some are named
    #[arg(value_parser = PossibleValuesParser::new(Mod::ALL.map(Mod::name)).try_map(named))]
    mods: Vec<Mod>,
}

pub fn run(args: &Args) -> Result<()> {
    let claude = which::which("claude").context("`claude` is not on the PATH")?;
    // The client runs a folder's plugins in place, so the folder must outlive `cargo clean`. It
    // holds all three binaries, so that a mod that was installed earlier keeps one.
    let marketplace = data_dir()?.join("notary/marketplace");
    dist::assemble(&marketplace, &dist::build(Build::Release))?;

    for each in if args.mods.is_empty() { &Mod::ALL[..] } else { &args.mods } {
        let install = ["plugin", "install", each.name(), "--marketplace"];
        command(&claude).args(install).arg(&marketplace).run()?;
        // If it was installed already, the client still has the old version on record.
        command(&claude).args(["plugin", "update", &format!("{}@notary", each.name())]).run()?;
    }
    println!("Installed from {}. Restart Claude Code to use them.", marketplace.display());
    Ok(())
}

fn data_dir() -> Result<PathBuf> {
    let default = || Some(env::home_dir()?.join(".local/share"));
    env::var_os("XDG_DATA_HOME").map(PathBuf::from).or_else(default).context("HOME is not set")
}

#[expect(clippy::needless_pass_by_value, reason = "clap gives the value")]
fn named(name: String) -> Result<Mod, &'static str> {
    Mod::ALL.into_iter().find(|each| each.name() == name).ok_or("there is no such mod")
}
