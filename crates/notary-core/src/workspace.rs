//! Where work happens, how a path there is named, and what a path is for.

mod path;
mod project;
pub mod role;

pub use self::path::ProjectPath;
pub use self::project::{Project, is_home_or_above, real_path, without_dots};
