//! Lints the mods as they compile for macOS and Windows. Nothing is linked or run.

use std::env::{self, consts};

use anyhow::Result;
use notary_tests::checkout;

use super::tools;
use crate::process::{Run, command};

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];
/// A version that conda-forge has for both targets.
const RUST: &str = "1.94.0";

pub fn check() -> Result<()> {
    // Named one by one, as their dependencies would bring a second C toolchain.
    let system = if consts::OS == "macos" { "apple-darwin" } else { "unknown-linux-gnu" };
    let host = format!("{}-{system}", consts::ARCH);
    let libraries = TARGETS.into_iter().filter(|target| *target != host).chain([host.as_str()]);
    let mut packages: Vec<_> =
        libraries.map(|target| format!("rust-std-{target}={RUST}")).collect();
    packages.extend([format!("rust={RUST}"), "--no-deps".to_owned()]);
    let toolchain = tools::conda_packages(&format!("rust-{RUST}"), &packages)?.join("bin");

    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([toolchain.clone()].into_iter().chain(env::split_paths(&path)))?;
    let mut clippy = command(toolchain.join("cargo-clippy"));
    clippy.env("PATH", path).env_remove("CARGO");
    clippy.args(["clippy", "--locked", "--target-dir", "target/portability"]);
    for target in TARGETS {
        // Dependencies' C code is not ours to check, and would need each system's headers.
        clippy.env(format!("CC_{target}"), "true");
        clippy.env(format!("CC_MASM_ASM_{target}"), "true");
        clippy.env(format!("AR_{target}"), checkout().join("xtask/src/test/empty-archive.sh"));
        clippy.args(["--target", target]);
    }
    clippy.args(["--", "-Dwarnings"]).run()
}
