//! What two or more of Notary's mods need. `docs/architecture.md` has the map.

pub mod cli;
pub mod error;
pub mod event;
pub mod git;
pub mod hook;
pub mod ids;
pub mod locations;
pub mod mask;
pub mod options;
pub mod path;
pub mod platform;
pub mod project;
pub mod records;
pub mod roles;
pub mod shell;
pub mod store;
pub mod text;
mod tool;
pub mod transcript;
pub mod turns;
pub mod ui;
pub mod view;

/// The version of every binary and plugin.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the shared code needs to know about the mod that it serves.
#[derive(Debug)]
pub struct Mod {
    /// Of the binary, the plugin and the store's folder: `scope-cop`.
    pub name: &'static str,
    /// For people: `Scope Cop`.
    pub title: &'static str,
    pub options: &'static [options::Spec],
}
