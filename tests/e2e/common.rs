//! What holds for all three mods.

mod compatibility;
mod input;
mod options;
mod roots;
mod tools;
mod turns;
mod versions;

use std::path::PathBuf;

fn fixture(name: &str) -> PathBuf {
    notary_tests::checkout().join("tests/fixtures").join(name)
}
