//! How a mod talks to a person: views, the console, the pane, and the commands that all mods have.

pub mod commands;
mod console;
pub mod mask;
pub mod pane;
pub mod progress;
mod target;
pub mod typed;
pub mod view;

pub use self::console::{Console, Exit, Report};
pub use self::target::Target;
