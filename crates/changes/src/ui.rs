//! What the user is shown: the pane, and the wording that it shares with the commands.

pub mod pane;
pub mod present;
