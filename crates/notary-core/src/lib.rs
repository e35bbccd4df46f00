//! What two or more of Notary's mods need. `docs/architecture.md` has the map.

pub mod client;
pub mod error;
pub mod event;
pub mod git;
pub mod hook;
pub mod prose;
pub mod secrets;
pub mod shell;
pub mod store;
pub mod sys;
pub mod text;
pub mod ui;
pub mod words;
pub mod workspace;

pub use log::debug;

/// The version of every binary and plugin.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the shared code needs to know about the mod that it serves.
#[derive(Debug)]
pub struct Mod {
    /// Of the binary, the plugin and the store's folder: `scope-cop`.
    pub name: &'static str,
    /// For people: `Scope Cop`.
    pub title: &'static str,
    pub options: &'static [store::options::Spec],
}
