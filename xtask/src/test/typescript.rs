//! Checks the mods' modules against the client's own types.

use anyhow::Result;

use super::tools::npm;
use crate::process::Run;

pub fn check() -> Result<()> {
    notary_tests::client_types();
    npm()?.args(["ci", "--prefer-offline", "--no-audit", "--no-fund"]).run()?;
    npm()?.args(["exec", "--", "tsc"]).run()?;
    npm()?.args(["exec", "--", "oxlint", "--type-aware", "--deny-warnings", "plugins"]).run()
}
