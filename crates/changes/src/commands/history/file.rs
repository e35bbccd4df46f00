//! `changes file` lists one file's changes in a conversation, and what became of each.

use std::path::{Path, PathBuf};
use std::{env, io, ptr};

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::text::{count, some_of};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Report, Target};
use notary_core::workspace::{Project, ProjectPath, real_path};
use serde::Serialize;

use super::choice::{self, TranscriptArgs};
use super::undone;
use crate::history::conversation::{ConversationHistory, HistoryChange, as_text, portable};
use crate::history::losses::Loss;
use crate::history::oversight::Basis;
use crate::record::Oversight;

const MAX_COLUMNS: usize = 24;

#[derive(Debug, clap::Args)]
pub struct FileArgs {
    /// The file, which need not exist any more
    path: PathBuf,
    #[command(flatten)]
    source: TranscriptArgs,
}

#[derive(Serialize)]
struct FileReport<'a> {
    session: &'a SessionId,
    #[serde(serialize_with = "as_text")]
    path: ProjectPath,
    changes: Vec<&'a HistoryChange>,
    undone: Vec<Loss<'a>>,
    unseen: Vec<String>,
    #[serde(skip)]
    history: &'a ConversationHistory,
}

pub(super) fn run(args: &FileArgs, target: &Target, console: &mut Console) -> Result<()> {
    let history = &args.source.read(target)?;
    let path = locate(&args.path, history, &choice::project(target)?)?;
    let changes = history.changes().filter(|change| change.path == path).collect();
    let mut undone = undone::losses(history);
    undone.retain(|loss| loss.made.path == path);
    let (session, unseen) = (&history.session, history.unseen());
    console.report(&FileReport { session, path, changes, undone, unseen, history })
}

impl Report for FileReport<'_> {
    fn view(&self) -> View {
        let Self { history, path, changes, undone, .. } = self;
        let mut view = View::from(history.heading());
        view.gap();
        if changes.is_empty() {
            view.push(Line::plain(format!("No change to {path} is on record.")));
            let namesakes: Vec<_> =
                history.by_file().into_keys().filter(|it| it.name() == path.name()).collect();
            if !namesakes.is_empty() {
                view.push(Line::plain(format!(
                    "Changed under that name: {}.",
                    some_of(namesakes, 5)
                )));
            }
        } else {
            let total = format!("  {}", count(changes.len(), "change"));
            view.push(Line::of(Tone::Strong, path.to_string()).then(Tone::Plain, total));
            list(history, changes, undone, &mut view);
        }
        history.footnotes(&mut view);
        view
    }
}

/// The history's name for a path as the user typed it.
fn locate(typed: &Path, history: &ConversationHistory, here: &Project) -> io::Result<ProjectPath> {
    let current = real_path(&env::current_dir()?);
    let then = Project::at(history.project.root());
    let mut readings =
        vec![then.locate_entry(&current.join(typed)), then.locate(&current.join(typed))];
    // The project has moved since, or the transcript is from another machine.
    if !current.starts_with(then.root()) {
        readings.push(here.locate_entry(&current.join(typed)));
    }
    if !current.starts_with(then.root()) || typed.is_absolute() {
        readings.push(history.project.relative(&portable(typed)));
    }
    let files = history.by_file();
    let known = readings.iter().position(|path| files.contains_key(path));
    let inside = readings.iter().position(|path| !path.is_outside());
    Ok(readings.swap_remove(known.or(inside).unwrap_or(0)))
}

fn list(
    history: &ConversationHistory,
    changes: &[&HistoryChange],
    losses: &[Loss],
    view: &mut View,
) {
    let cells = |change: &HistoryChange| {
        let origin = change.origin;
        let is_guess = origin.basis == Basis::Inferred && origin.oversight != Oversight::Unknown;
        let class = origin.oversight.label().to_owned() + if is_guess { " (inferred)" } else { "" };
        [history.clock(change), change.tool.clone(), class]
    };
    let rows: Vec<_> = changes.iter().map(|change| cells(change)).collect();
    let [clocks, tools, classes] = [0, 1, 2]
        .map(|column| rows.iter().map(|row| row[column].len().min(MAX_COLUMNS)).max().unwrap_or(0));
    for (&change, [clock, tool, class]) in changes.iter().zip(&rows) {
        let line = Line::plain(format!("{clock:<clocks$}  {tool:<tools$}  "))
            .then(change.origin.oversight.tone(), format!("{class:<classes$}  "))
            .then(Tone::Plain, history.occasion(change))
            .then(Tone::Warning, if change.uncertain { "  uncertain" } else { "" });
        view.push(line.indented(2));
        for loss in losses.iter().filter(|loss| ptr::eq(loss.made, change)) {
            let (clock, occasion) = (history.clock(loss.lost), history.occasion(loss.lost));
            let words = format!("{} at {clock}, {occasion}", undone::fate(loss));
            view.push(Line::of(Tone::Dim, words).indented(4 + clocks));
        }
    }
}
