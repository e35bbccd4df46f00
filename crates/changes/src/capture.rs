//! Capture follows each writing call and logs what it did to the disk. It writes to no project.
//!
//! `scan` finds what differs, `saved_first` keeps what a command is about to destroy beyond that,
//! `ownership` says whose each difference is, and `recorder` drives them from event to event.

pub mod activity;
mod origin;
mod ownership;
pub mod recorder;
mod saved_first;
pub mod scan;
pub mod shell_line;
