//! What a scope is, where it comes from, and whether a path is inside it.
//!
//! A *scope* is a list of patterns. The *default* scope is the project's `.claude/scope`, which
//! applies to a conversation that sets none. Nothing here knows of calls or of the log.

pub mod checkouts;
pub mod default_scope;
pub mod files;
mod namesakes;
mod own_tests;
mod places;
pub mod reader;
pub mod rules;
pub mod settings;
