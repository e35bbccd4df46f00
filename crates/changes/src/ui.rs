//! This folder builds what the user is shown: the pane, and the views that commands share with it.

pub mod pane;
pub mod present;
