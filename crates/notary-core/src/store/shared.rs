//! The records that one mod writes and another reads, through a [`super::Bookmark`].
//!
//! Turn numbers differ from log to log, since a mod can be installed mid-conversation, so logs join
//! on call ids. Users update one mod at a time: a field may be added here if it has a default, and
//! none may be removed.

pub mod changes;
pub mod receipts;
pub mod scope_cop;
