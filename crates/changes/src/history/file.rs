//! `changes file`: one file's history in a conversation.

use std::path::{Path, PathBuf};
use std::{env, io, ptr};

use notary_core::text::{count, some_of};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Target};
use notary_core::workspace::{Project, ProjectPath, real_path};
use serde_json::json;

use super::choice::{self, Error, Source};
use super::ledger::{Change, Ledger, portable};
use super::losses::Loss;
use super::oversight::{Basis, Oversight};
use super::undone::{self, Finding};

const MAX_COLUMNS: usize = 24;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file, which need not exist any more
    path: PathBuf,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(args: &Args, target: &Target, console: &mut Console) -> Result<(), Error> {
    let ledger = args.source.ledger(target)?;
    let path = locate(&args.path, &ledger, &choice::project(target)?)?;
    let changes: Vec<_> = ledger.changes().filter(|change| change.path == path).collect();
    let mut losses = undone::losses(&ledger);
    losses.retain(|loss| loss.made.path == path);
    if target.json {
        return Ok(console.json(&json!({
            "session": ledger.session,
            "path": path.to_text(),
            "changes": changes,
            "undone": losses.iter().map(Finding::from).collect::<Vec<_>>(),
            "unseen": ledger.unseen(),
        }))?);
    }

    let mut view = View::from(ledger.heading());
    view.gap();
    if changes.is_empty() {
        view.push(Line::plain(format!("No change to {path} is on record.")));
        let namesakes: Vec<_> =
            ledger.by_file().into_keys().filter(|it| it.name() == path.name()).collect();
        if !namesakes.is_empty() {
            view.push(Line::plain(format!("Changed under that name: {}.", some_of(namesakes, 5))));
        }
    } else {
        let total = format!("  {}", count(changes.len(), "change"));
        view.push(Line::of(Tone::Strong, path.to_string()).then(Tone::Plain, total));
        list(&ledger, &changes, &losses, &mut view);
    }
    ledger.footnotes(&mut view);
    Ok(console.show(view)?)
}

/// The ledger's name for a path as the user typed it.
fn locate(typed: &Path, ledger: &Ledger, here: &Project) -> io::Result<ProjectPath> {
    let current = real_path(&env::current_dir()?);
    let then = Project::at(ledger.project.root());
    let mut readings =
        vec![then.locate_entry(&current.join(typed)), then.locate(&current.join(typed))];
    // The project has moved since, or the transcript is from another machine.
    if !current.starts_with(then.root()) {
        readings.push(here.locate_entry(&current.join(typed)));
    }
    if !current.starts_with(then.root()) || typed.is_absolute() {
        readings.push(ledger.project.relative(&portable(typed)));
    }
    let files = ledger.by_file();
    let known = readings.iter().position(|path| files.contains_key(path));
    let inside = readings.iter().position(|path| !path.is_outside());
    Ok(readings.swap_remove(known.or(inside).unwrap_or(0)))
}

fn list(ledger: &Ledger, changes: &[&Change], losses: &[Loss], view: &mut View) {
    let cells = |change: &Change| {
        let origin = change.origin;
        let is_guess = origin.basis == Basis::Inferred && origin.oversight != Oversight::Unknown;
        let class = origin.oversight.label().to_owned() + if is_guess { " (inferred)" } else { "" };
        [ledger.clock(change), change.tool.clone(), class]
    };
    let rows: Vec<_> = changes.iter().map(|change| cells(change)).collect();
    let [clocks, tools, classes] = [0, 1, 2]
        .map(|column| rows.iter().map(|row| row[column].len().min(MAX_COLUMNS)).max().unwrap_or(0));
    for (&change, [clock, tool, class]) in changes.iter().zip(&rows) {
        let line = Line::plain(format!("{clock:<clocks$}  {tool:<tools$}  "))
            .then(change.origin.oversight.tone(), format!("{class:<classes$}  "))
            .then(Tone::Plain, ledger.occasion(change))
            .then(Tone::Warning, if change.uncertain { "  uncertain" } else { "" });
        view.push(line.indented(2));
        for loss in losses.iter().filter(|loss| ptr::eq(loss.made, change)) {
            let (clock, occasion) = (ledger.clock(loss.lost), ledger.occasion(loss.lost));
            let words = format!("{} at {clock}, {occasion}", undone::fate(loss));
            view.push(Line::of(Tone::Dim, words).indented(4 + clocks));
        }
    }
}
