//! The only code that knows Claude Code's formats: its hook input and replies, its tools, its
//! environment and its transcripts. The rest of Notary sees [`Event`](crate::event::Event)s.

pub mod env;
pub mod hook;
mod reply;
mod tools;
pub mod transcript;

pub use self::reply::Reply;
