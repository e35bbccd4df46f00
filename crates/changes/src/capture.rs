//! Capture follows each writing call and logs what it did to the disk. It writes to no project.

pub mod activity;
pub mod recorder;
pub mod scan;
pub mod shell_line;
