//! This folder reads any past conversation from the transcript that Claude Code keeps of it.
//!
//! Nothing here writes. Where Changes recorded the conversation, its log adds what commands
//! changed, and its saved copies replace the transcript's partial view of each file.

pub mod allow_rules;
pub mod conversation;
pub mod cost;
pub mod losses;
pub mod oversight;
mod prices;
