//! Every check and test, quickest first. Each step gets the tools that it needs.

mod portability;
mod tally;
mod tidy;
mod tools;
mod typescript;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use notary_tests::{Client, Mod, Output, PINNED_CLIENT, Sandbox, checkout};

use self::tally::Tally;
use self::tools::Unavailable;
use crate::demo;
use crate::process::{Run, cargo};

const SCRIPTS: [&str; 4] = [
    "plugins/common/launcher.sh",
    "xtask/src/test/empty-archive.sh",
    ".ci/run",
    "crates/receipts/src/watch/shadow.sh",
];

#[derive(clap::Args)]
pub struct Args {
    /// All of them, unless some are named
    steps: Vec<Step>,
    /// Fail a step whose tool cannot be had, in place of skipping it
    #[arg(long)]
    no_skip: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Step {
    /// cargo fmt --check
    Format,
    /// Imports run one way, and git and the client's formats stay in their modules
    Tidy,
    /// shellcheck, on the launcher and the other scripts
    Shell,
    /// actionlint, on the GitHub workflow
    Workflow,
    /// cargo deny, on the licences, sources and duplicates of crates
    Dependencies,
    /// Strict tsc and oxlint
    Typescript,
    /// claude plugin validate --strict, and claude plugin test
    Plugins,
    /// clippy -D warnings, on all targets and on the fuzz targets
    Clippy,
    /// clippy, for macOS and Windows
    Portability,
    /// cargo xtask demo
    Demo,
    /// cargo test, with the tests in the real client and in zsh
    Rust,
}

pub fn run(args: &Args) -> Result<()> {
    let steps = if args.steps.is_empty() { Step::value_variants() } else { &args.steps };
    let mut tests = Tally::default();
    let mut outcomes = Vec::new();
    for step in steps {
        println!("\n== {step:?}");
        outcomes.push((step, step.run(&mut tests)));
    }

    println!();
    let mut failures = 0;
    for (step, outcome) in outcomes {
        match outcome {
            Ok(()) => println!("ok       {step:?}"),
            Err(why) if why.is::<Unavailable>() && !args.no_skip => {
                println!("skipped  {step:?}: {why}");
            }
            Err(why) => {
                println!("FAILED   {step:?}: {why:#}");
                failures += 1;
            }
        }
    }
    println!("{tests}");
    ensure!(failures == 0, "{failures} of {} steps failed", steps.len());
    Ok(())
}

impl Step {
    fn run(self, tests: &mut Tally) -> Result<()> {
        match self {
            Self::Format => ["Cargo.toml", "fuzz/Cargo.toml"].iter().try_for_each(|manifest| {
                cargo().args(["fmt", "--all", "--check", "--manifest-path", manifest]).run()
            }),
            Self::Tidy => tidy::check(),
            Self::Shell => tools::shellcheck()?.args(SCRIPTS).run(),
            Self::Workflow => tools::program("actionlint")?.arg(".github/workflows/ci.yml").run(),
            Self::Dependencies => {
                tools::program("cargo-deny")?.args(["check", "licenses", "bans", "sources"]).run()
            }
            Self::Typescript => typescript::check(),
            Self::Plugins => check_plugins(tests),
            Self::Clippy => clippy(),
            Self::Portability => portability::check(),
            Self::Demo => demo::run(),
            Self::Rust => {
                // The tests run without zsh too, but then they have not tried all that they should.
                let zsh = tools::program("zsh");
                tests.run(cargo().args(["test", "--locked", "--workspace", "--no-fail-fast"]))?;
                zsh.map(drop)
            }
        }
    }
}

fn clippy() -> Result<()> {
    let lint =
        |selection: &[&str]| cargo().arg("clippy").args(selection).args(["--", "-Dwarnings"]).run();
    lint(&["--locked", "--workspace", "--all-targets", "--all-features"])?;
    // With the same versions and folder, most dependencies are checked already. Without the
    // default feature, libFuzzer's C++ is not compiled.
    fs_err::copy(checkout().join("Cargo.lock"), checkout().join("fuzz/Cargo.lock"))?;
    lint(&["--manifest-path=fuzz/Cargo.toml", "--target-dir=target", "--no-default-features"])
}

fn check_plugins(tests: &mut Tally) -> Result<()> {
    let sandbox = Sandbox::without_git();
    let client = Client::new(&sandbox, PINNED_CLIENT);
    let plugins = Mod::ALL.map(Mod::plugin_dir);
    for folder in plugins.iter().map(AsRef::as_ref).chain([checkout()]) {
        let output =
            Output::of(client.command().args(["plugin", "validate", "--strict"]).arg(folder));
        ensure!(output.code == Some(0), "{output:?}");
        println!("{} is valid", folder.display());
    }
    plugins
        .iter()
        .try_for_each(|plugin| tests.run(client.command().args(["plugin", "test"]).arg(plugin)))
}
