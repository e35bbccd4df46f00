//! These modules put verdicts and receipts into words, views and JSON. They decide nothing.

pub(crate) mod answers;
pub(crate) mod page;
pub(crate) mod receipt;
mod share;
pub(crate) mod summary;
pub(crate) mod wording;
