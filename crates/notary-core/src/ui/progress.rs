//! Progress of long work. It shows only where stderr is a terminal, and goes when it is dropped.

use std::time::Duration;

pub use indicatif::ProgressBar;
use indicatif::{ProgressFinish, ProgressStyle};

use crate::text;

/// For work with a known number of parts.
pub fn bar(doing: &str, parts: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}").expect("it is valid");
    labelled(ProgressBar::new(parts as u64).with_style(style), doing)
}

pub fn spinner(doing: &str) -> ProgressBar {
    let spinner = labelled(ProgressBar::new_spinner(), doing);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

fn labelled(bar: ProgressBar, doing: &str) -> ProgressBar {
    bar.with_message(text::inert(doing).to_string()).with_finish(ProgressFinish::AndClear)
}
