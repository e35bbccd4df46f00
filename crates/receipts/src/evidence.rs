//! The evidence is what Claude did to the code and which checks it ran. These modules gather it
//! from the events of a conversation, and judge nothing.

pub(crate) mod code;
pub(crate) mod disk;
pub(crate) mod ledger;
pub(crate) mod observe;
