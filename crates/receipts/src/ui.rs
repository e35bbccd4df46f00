//! How verdicts and receipts are put into words, views and JSON.

pub(crate) mod page;
pub(crate) mod receipt;
pub(crate) mod wording;
