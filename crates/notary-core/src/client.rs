//! The only code that knows Claude Code's formats: its hook input and replies, its tools, its
//! environment, its files and its transcripts. The rest of Notary sees [`crate::event::Event`]s.

mod author;
pub mod env;
mod field;
mod hook;
pub mod layout;
pub mod prelude;
mod reply;
pub mod sandbox;
pub mod settings;
mod tasks;
pub mod tools;
pub mod transcript;

pub use self::hook::HookInput;
pub use self::reply::Reply;
