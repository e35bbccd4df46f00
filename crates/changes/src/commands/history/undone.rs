//! `changes undone` lists the work that did not survive.

use std::collections::BTreeSet;

use jiff::Timestamp;
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::secrets;
use notary_core::store::Store;
use notary_core::text::{count, some_of};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Report, Target, progress};
use notary_core::workspace::role;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::choice::TranscriptArgs;
use crate::CHANGES;
use crate::copies::Copies;
use crate::history::conversation::{ConversationHistory, HistoryChange};
use crate::history::losses::{self, Loss, Shape};

const SAMPLE_LINES: usize = 3;
const SAMPLE_CHARS: usize = 70;

#[derive(Debug, clap::Args)]
pub struct UndoneArgs {
    /// Also list what Claude reworked within one prompt
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    source: TranscriptArgs,
}

#[derive(Serialize)]
struct UndoneReport<'a> {
    session: &'a SessionId,
    undone: Vec<Loss<'a>>,
    unseen: Vec<String>,
    #[serde(skip)]
    history: &'a ConversationHistory,
    #[serde(skip)]
    lists_all: bool,
}

pub(super) fn run(args: &UndoneArgs, target: &Target, console: &mut Console) -> Result<()> {
    let history = &args.source.read(target)?;
    let (session, undone, unseen) = (&history.session, losses(history), history.unseen());
    console.report(&UndoneReport { session, undone, unseen, history, lists_all: args.all })
}

impl Report for UndoneReport<'_> {
    fn view(&self) -> View {
        let history = self.history;
        let mut view = View::from(history.heading());
        let (listed, folded): (Vec<_>, Vec<_>) =
            self.undone.iter().partition(|it| self.lists_all || !it.is_polish());
        for loss in &listed {
            view.gap();
            describe(history, loss, &mut view);
        }
        view.gap();
        if listed.is_empty() {
            let scope = if folded.is_empty() { "" } else { " by a later prompt" };
            view.push(Line::plain(format!("No work was seen to be undone{scope}.")));
        }
        if !folded.is_empty() {
            let files: BTreeSet<_> = folded.iter().map(|loss| &loss.made.path).collect();
            let (reworks, files) = (count(folded.len(), "rework"), some_of(files, 3));
            let words = format!("Folded: {reworks} within one prompt, in {files}.");
            view.push(Line::plain(words).then(Tone::Dim, " --all lists these.").wrapping());
        }
        history.footnotes(&mut view);
        view
    }
}

pub(super) fn losses(history: &ConversationHistory) -> Vec<Loss<'_>> {
    let copies = Store::of(CHANGES.name).ok().map(|store| Copies::of(&store));
    let progress = progress::bar("Following changes", history.writes.len());
    losses::find(&history.writes, &|hash| copies.as_ref()?.load(hash).ok(), &|| progress.inc(1))
}

pub(super) fn summary(losses: &[Loss]) -> String {
    let polish = losses.iter().filter(|loss| loss.is_polish()).count();
    match losses.len() - polish {
        0 if polish == 0 => "none seen".to_owned(),
        across => format!("{across} across prompts, {polish} within one (see `changes undone`)"),
    }
}

/// Such as `overwritten (3 lines)`.
pub(super) fn fate(loss: &Loss) -> String {
    let shape = match loss.shape {
        Shape::Overwritten => "overwritten",
        Shape::Reverted => "reverted",
        Shape::Discarded => "discarded",
    };
    match loss.lines.len() {
        0 => format!("{shape} (a deletion)"),
        lines => format!("{shape} ({})", count(lines, "line")),
    }
}

fn describe(history: &ConversationHistory, loss: &Loss, view: &mut View) {
    let path = loss.made.path.to_string();
    view.push(Line::of(Tone::Strong, &path).then(Tone::Warning, format!("  {}", fate(loss))));
    let width = history.clock(loss.made).len().max(history.clock(loss.lost).len());
    for (label, change) in [("made", loss.made), ("lost", loss.lost)] {
        let words = format!(" {:<width$}  {}", history.clock(change), history.occasion(change));
        view.push(Line::of(Tone::Dim, label).then(Tone::Plain, words).indented(2));
    }
    let sample = loss.lines.iter().take(SAMPLE_LINES).filter(|_| !role::is_secret(&loss.made.path));
    let shown = |line: &String| format!("- {}", secrets::masked_excerpt(line, SAMPLE_CHARS));
    let sample: Vec<_> = sample.map(shown).collect();
    // As a diff, it is left out wherever the model could read it.
    view.diff(&path, &sample.join("\n"));
}

/// JSON says how many lines went, and never what they were.
impl Serialize for Loss<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Moment<'a> {
            time: Option<Timestamp>,
            prompt: Option<TurnNumber>,
            tool: &'a str,
        }

        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("path", &self.made.path.to_text())?;
        map.serialize_entry("shape", &self.shape)?;
        for (key, HistoryChange { time, origin, tool, .. }) in
            [("made", self.made), ("lost", self.lost)]
        {
            map.serialize_entry(key, &Moment { time: *time, prompt: origin.prompt, tool })?;
        }
        map.serialize_entry("lines", &self.lines.len())?;
        map.serialize_entry("same_prompt", &self.is_polish())?;
        map.end()
    }
}
