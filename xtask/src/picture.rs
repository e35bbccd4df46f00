//! The README's picture: the demo's conversation and the Changes pane, as the client draws them.

mod svg;

use anyhow::Result;
use notary_tests::checkout;

use crate::demo::story::{self, Story};

pub fn run() -> Result<()> {
    let Story { mut client, .. } = Story::set_up();
    client.ask(story::SET_SCOPE);
    let mut terminal = client.terminal(132, 44);
    terminal.submit(story::FIX);
    terminal.wait_for("Turn #1 changed");
    terminal.submit(story::TIDY);
    terminal.click_beside("Open", "Turn #2 changed");
    terminal.wait_for("reviewed");

    let path = checkout().join("docs/pane.svg");
    fs_err::write(&path, svg::Picture(&terminal.cells()).to_string())?;
    println!("Wrote {}", path.display());
    Ok(())
}
