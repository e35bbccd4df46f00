//! What Claude did to the code and which checks it ran, gathered from the events of a conversation.

pub(crate) mod code;
pub(crate) mod disk;
pub(crate) mod ledger;
pub(crate) mod observe;
