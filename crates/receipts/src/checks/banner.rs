//! Before npm or pnpm runs a package script, it prints a *banner*: the script's name, and under it
//! the script's line. This module tells from the banners whether exit 0 says anything of a check.
//!
//! Where the banner is out of sight, the line comes from the manifest. A replay has none, and takes
//! such a script by its name.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell::{self, Command, ExitReach, Script};

use super::{Check, OwnCommands};

/// Each banner is parsed, and a workspace prints one for each of its packages.
const MAX_BANNERS: usize = 32;

/// Whether the script exits 0 however the code is: it is not there, only prints, or drops a status.
pub(super) fn succeeds_regardless(check: &Check, lines: &[&str]) -> bool {
    if check.runner.is_some() {
        return false;
    }
    let scripts: Vec<Script> = lines
        .windows(2)
        .filter_map(|pair| script_line(&check.suite.name, pair[0], pair[1]))
        .take(MAX_BANNERS)
        .chain(check.script_line.as_deref())
        .map(|line| shell::parse(line, Dialect::Bash, Path::new(""), None))
        .collect();
    if scripts.is_empty() {
        return check.may_be_missing;
    }
    scripts.iter().all(is_placeholder) || scripts.iter().any(drops_a_status)
}

/// The title is `> test`, or `> shop@1.0.0 test` with perhaps a folder after it.
fn script_line<'a>(name: &str, title: &str, line: &'a str) -> Option<&'a str> {
    let named = title.strip_prefix("> ")?.split(' ').find(|word| !word.contains('@'))?;
    if named == name { line.strip_prefix("> ") } else { None }
}

fn is_placeholder(script: &Script) -> bool {
    let does_nothing =
        |command: &Command| ["echo", "true", ":", "exit"].contains(&command.program());
    script.gap.is_none() && script.commands.iter().all(does_nothing)
}

fn drops_a_status(script: &Script) -> bool {
    super::find(script, &OwnCommands::default()).iter().any(|check| {
        check.topic.is_some() && script.commands[check.index].exit_reach > ExitReach::Conditional
    })
}
