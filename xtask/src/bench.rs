//! Times the mods as whole processes, started through their launchers, against ordinary tools.
//! `docs/performance.md` describes the method.

mod conversations;
mod figure;
mod source_text;
mod stopwatch;
mod transcripts;
mod trees;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use notary_tests::{Build, checkout};

use self::figure::Figure;
use self::trees::Tree;
use crate::dist;

#[derive(clap::Args)]
pub struct Args {
    /// All of them, unless some are named
    rows: Vec<Row>,
    /// Run each again at ten times its size, and show how its cost grew
    #[arg(long)]
    scaling: bool,
    /// Divide every size by this
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100))]
    shrink: u32,
    /// For large-tree, scan a copy of this folder in place of a generated one
    #[arg(long, value_name = "FOLDER", conflicts_with = "scaling")]
    tree: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    /// The hooks that do not scan
    Hooks,
    /// The scans around a command, in 2,000 files
    SmallTree,
    /// The same in 80,000 files, and the first scan
    LargeTree,
    /// Hooks and panes at turn 2,000
    LongConversation,
    /// The reports over 1 GB of transcripts
    Transcripts,
    /// The reports on one conversation of 100 MB that is full of rewrites
    Rewrites,
    /// The store's size after 1,000 edits
    Store,
}

pub fn run(args: &Args) -> Result<()> {
    let marketplace = checkout().join("target/bench");
    dist::assemble(&marketplace, &dist::build(Build::Portable))?;

    for row in if args.rows.is_empty() { Row::value_variants() } else { &args.rows } {
        let measure = |size| {
            let figures = row.measure(&marketplace, size, args.tree.as_deref());
            figures.inspect(|figures| figures.iter().for_each(|figure| println!("{figure}")))
        };
        let size = row.usual_size() / args.shrink;
        let usual = measure(size)?;
        if args.scaling {
            let tenfold = measure(size * 10)?;
            heading("Growth, for ten times the work");
            for (small, large) in usual.iter().zip(&tenfold) {
                println!("{}", large.growth_from(small));
            }
        }
    }
    Ok(())
}

impl Row {
    fn usual_size(self) -> u32 {
        match self {
            Self::Rewrites => 100,
            Self::Hooks => 200,
            Self::SmallTree | Self::LongConversation => 2_000,
            Self::LargeTree => 80_000,
            Self::Transcripts | Self::Store => 1_000,
        }
    }

    fn measure(self, marketplace: &Path, size: u32, tree: Option<&Path>) -> Result<Vec<Figure>> {
        match self {
            Self::Hooks => conversations::hooks(marketplace, size),
            Self::SmallTree => trees::small(marketplace, &Tree::generated(size)),
            Self::LargeTree => {
                let tree = tree.map_or_else(|| Ok(Tree::generated(size)), Tree::copy_of)?;
                trees::large(marketplace, &tree)
            }
            Self::LongConversation => conversations::long(marketplace, size),
            Self::Transcripts => transcripts::reports(marketplace, size),
            Self::Rewrites => transcripts::rewrites(marketplace, size),
            Self::Store => conversations::store(marketplace, size),
        }
    }
}

fn heading(text: &str) {
    println!("\n{text}");
}
