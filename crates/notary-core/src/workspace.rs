//! Where work happens, how a path there is named, and what a path is for.

mod language;
mod path;
mod project;
pub mod role;
mod roots;
mod temporary;

pub use self::language::Language;
pub use self::path::ProjectPath;
pub use self::project::{Project, is_home_or_above, real_path, without_dots};
pub use self::roots::{Location, MAX_ROOTS, Root, Roots};
pub use self::temporary::TemporaryFolders;
