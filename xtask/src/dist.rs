//! Builds a marketplace that needs no Rust toolchain.

use std::env::consts::{ARCH, OS};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use notary_tests::{Build, Mod, checkout};
use sha2::{Digest, Sha256};

use crate::process::{Run, command};

#[derive(clap::Args)]
pub struct Args {
    /// Take binaries from <FOLDER>/<system>-<processor>/, in place of building for this machine
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
    /// Write here, in place of target/dist
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

/// One mod's binary for one platform.
pub struct Binary {
    of: Mod,
    /// As the launcher spells it, such as `linux-x86_64` or `macos-aarch64`.
    platform: String,
    path: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let binaries = args.binaries.as_deref().map_or_else(|| Ok(build(Build::Portable)), collect)?;
    let out = args.out.as_ref().map_or(Ok(checkout().join("target/dist")), path::absolute)?;
    assemble(&out.join("notary"), &binaries)?;

    let archive = format!("notary-{}.tar.gz", env!("CARGO_PKG_VERSION"));
    command("tar").args(["-czf", &archive, "notary"]).current_dir(&out).run()?;
    let digest = Sha256::digest(fs_err::read(out.join(&archive))?);
    let digest = digest.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat();
    fs_err::write(out.join("SHA256SUMS"), format!("{digest}  {archive}\n"))?;
    println!("Wrote notary/, {archive} and SHA256SUMS in {}", out.display());
    Ok(())
}

/// The three binaries for this machine's platform.
pub fn build(kind: Build) -> Vec<Binary> {
    kind.choose();
    let build = |&of: &Mod| {
        eprintln!("Building {}", of.name());
        Binary { of, platform: format!("{OS}-{ARCH}"), path: of.binary().to_owned() }
    };
    Mod::ALL.iter().map(build).collect()
}

/// Replaces `marketplace` with the three plugins. Their source goes along, for any other platform.
pub fn assemble(marketplace: &Path, binaries: &[Binary]) -> Result<()> {
    if marketplace.exists() {
        fs_err::remove_dir_all(marketplace)?;
    }
    let plugins = Mod::ALL.map(|each| format!("plugins/{}", each.name()));
    let rest = [".claude-plugin", "docs", "README.md", "CHANGELOG.md", "LICENSE"];
    for part in plugins.iter().map(String::as_str).chain(rest) {
        copy(&checkout().join(part), &marketplace.join(part))?;
    }
    for binary in binaries {
        let libexec = marketplace.join("plugins").join(binary.of.name()).join("libexec");
        // Windows runs no script here, but adds `.exe` to the launcher's path by itself.
        let folder = if is_windows(&binary.platform) { "" } else { &binary.platform };
        copy(&binary.path, &libexec.join(folder).join(file_name(binary.of, &binary.platform)))?;
    }
    Ok(())
}

/// The launcher of a mod in an assembled marketplace.
pub fn launcher(marketplace: &Path, of: Mod) -> PathBuf {
    marketplace.join(format!("plugins/{0}/libexec/{0}", of.name()))
}

fn collect(folder: &Path) -> Result<Vec<Binary>> {
    let mut binaries = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let platform = entry?.file_name().to_string_lossy().into_owned();
        binaries.extend(Mod::ALL.map(|of| Binary {
            of,
            path: folder.join(&platform).join(file_name(of, &platform)),
            platform: platform.clone(),
        }));
    }
    Ok(binaries)
}

fn is_windows(platform: &str) -> bool {
    platform.starts_with("windows-")
}

fn file_name(of: Mod, platform: &str) -> String {
    format!("{}{}", of.name(), if is_windows(platform) { ".exe" } else { "" })
}

/// Copies a file or a folder, following links.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        for entry in fs_err::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
    } else {
        fs_err::create_dir_all(to.parent().context("a file is in a folder")?)?;
        fs_err::copy(from, to)?;
    }
    Ok(())
}
