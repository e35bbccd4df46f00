//! Holds Claude's calls to the scope, and keeps the log of what left it.
//!
//! The guard decides and records. It does not choose which event calls for what, which is the
//! hook's job, and it draws nothing.

pub mod calls;
pub mod default_keeper;
pub mod expiry;
pub mod findings;
pub mod fingerprints;
pub mod log;
pub mod notes;
mod own_command;
pub mod running;
pub mod talk;
mod targets;
