//! What a command line tells by its words alone. What it changed is always read from the disk.

mod names;
mod risks;

pub use self::names::{Conduct, Names, Naming};
pub use self::risks::risks;

#[cfg(test)]
fn parsed(line: &str) -> notary_core::shell::Script {
    notary_core::shell::parse(line, notary_core::event::Dialect::Bash, "/p".as_ref(), None)
}
