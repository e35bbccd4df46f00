//! The evidence is what Claude did to the code and which checks it ran. These modules gather it
//! from the events of a conversation, and judge nothing.

mod check_edits;
pub(crate) mod code;
pub(crate) mod coverage;
pub(crate) mod disk;
pub(crate) mod drift;
pub(crate) mod edits;
pub(crate) mod freshness;
pub(crate) mod history;
pub(crate) mod inquiry;
pub(crate) mod ledger;
pub(crate) mod observe;
pub(crate) mod packages;
pub(crate) mod publications;
pub(crate) mod survey;

use std::collections::VecDeque;

/// Adds to a list that forgets its oldest item once it is at its limit.
fn push<T>(list: &mut VecDeque<T>, item: T, limit: usize) {
    if list.len() == limit {
        list.pop_front();
    }
    list.push_back(item);
}
