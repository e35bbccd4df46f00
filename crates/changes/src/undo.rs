//! This folder puts files back. Revert, restore and redo differ only in their goals:
//!
//! ```text
//! timeline ─ goals ─▶ Undo ─ plan, from the disk ─▶ Plan or refusals ─ carry out ─▶ Rewrite
//! ```

mod database;
mod decision;
mod folders;
mod goal;
mod halves;
mod keep;
mod last_copy;
mod likeness;
mod plan;
mod refusal;
mod remarks;
mod request;
mod restore;
mod selection;
mod transaction;
mod write;
mod write_target;

pub use self::keep::{keep, unkeep};
pub use self::plan::Plan;
pub use self::refusal::{Refusal, RefusedFiles};
pub use self::request::{UndoManner, UndoRequest, changes_since};
pub use self::selection::{Restore, Selection};
pub use self::transaction::{FinishedRewrite, broken_rewrite, check_idle, finish_broken};
