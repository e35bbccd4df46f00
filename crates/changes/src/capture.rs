//! Following each writing call from its start to its end, and logging what it did to the disk.
//! Nothing here writes to a project.

pub mod activity;
pub mod recorder;
pub mod scan;
pub mod shell_line;
