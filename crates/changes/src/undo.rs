//! Putting files back. Revert, restore and redo differ only in their goals:
//!
//! ```text
//! timeline ─ goals ─▶ Undo ─ plan, from the disk ─▶ Plan or refusals ─ carry out ─▶ Rewrite
//! ```

mod folders;
mod goal;
mod plan;
mod refusal;
mod request;
mod restore;
mod selection;
mod spot;
mod write;

pub use self::plan::{Plan, Refused};
pub use self::refusal::Refusal;
pub use self::request::{Manner, Request, changes_since};
pub use self::restore::Restore;
pub use self::selection::Selection;
pub use self::write::{Intent, check_idle, recover};
