//! Runs the real mods in a throwaway home, for the end-to-end tests, the demo and the benchmark.
//!
//! A [`Conversation`] plays the client's part itself, which takes milliseconds:
//!
//! ```no_run
//! use notary_tests::{Conversation, Mod, Sandbox};
//!
//! let sandbox = Sandbox::new();
//! sandbox.write("add.js", "a - b");
//! let mut talk = Conversation::start(&sandbox, &[Mod::Changes]);
//! talk.prompt("fix it");
//! talk.edit("add.js", "a - b", "a + b");
//! talk.stop("Fixed.");
//! assert_eq!(sandbox.json(Mod::Changes, &["log"])["turns"][0]["prompt"], "fix it");
//! ```
//!
//! A [`Client`] is Claude Code itself, with only the model scripted:
//!
//! ```no_run
//! use notary_tests::script::{edit, say};
//! use notary_tests::{Client, Mod, Sandbox};
//!
//! let sandbox = Sandbox::new();
//! sandbox.write("add.js", "a - b");
//! let mut client = Client::with_mods(&sandbox, &[Mod::Changes]);
//! client.model.on("fix it", [edit("add.js", "a - b", "a + b"), say("Fixed.")]);
//! let mut terminal = client.terminal(160, 50);
//! terminal.submit("fix it");
//! terminal.click_beside("Open", "Turn #1 changed");
//! ```
//!
//! Whatever goes wrong here panics, with what a failing test needs to show.

mod chain;
mod client;
mod conversation;
pub mod faults;
mod model;
mod mods;
mod process;
mod release;
mod sandbox;
pub mod subscription;
mod tool;
mod wait;

pub use chain::rechained;
pub use client::{Client, Key, OLDEST_CLIENT, PINNED_CLIENT, Terminal, client_types};
pub use conversation::{Agent, Call, Conversation, Replies, Task};
pub use model::{Model, script};
pub use mods::{Build, Mod, cache_dir, checkout, xtask};
pub use process::{Output, Running};
pub use sandbox::Sandbox;
pub use tool::Tool;
pub use wait::{wait_until, wait_up_to};
