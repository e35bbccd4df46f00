//! `changes report` counts a conversation's changes by who decided them.

use std::collections::BTreeSet;

use notary_core::client::env::client_config;
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::text::count;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Report, Target};
use notary_core::workspace::ProjectPath;
use serde::{Serialize, Serializer};

use super::choice::{self, TranscriptArgs};
use super::undone;
use super::wording::with_counts;
use crate::history::allow_rules::{self, AllowRules};
use crate::history::conversation::{ConversationHistory, OversightCounts};
use crate::history::cost::Cost;
use crate::history::losses::Loss;
use crate::history::oversight::Basis;
use crate::record::Oversight;

/// A longer path pushes its own counts to the right, and no other file's.
const PATH_COLUMNS: usize = 48;

#[derive(Serialize)]
struct OversightReport<'a> {
    session: &'a SessionId,
    changes: usize,
    #[serde(flatten)]
    counts: OversightCounts,
    /// How many of the changes have a class that is inferred, and not recorded.
    inferred: usize,
    files: Vec<FileCounts>,
    allow_rules: Vec<AllowRules>,
    #[serde(serialize_with = "as_count")]
    undone: Vec<Loss<'a>>,
    usage: Cost,
    unseen: Vec<String>,
    #[serde(skip)]
    history: &'a ConversationHistory,
}

#[derive(Serialize)]
struct FileCounts {
    path: String,
    #[serde(flatten)]
    counts: OversightCounts,
}

pub(super) fn run(source: &TranscriptArgs, target: &Target, console: &mut Console) -> Result<()> {
    let history = source.read(target)?;
    let inferred = || history.changes().filter(|change| change.origin.basis == Basis::Inferred);
    let tools: BTreeSet<_> = inferred().map(|change| change.tool.as_str()).collect();
    let allow_rules = if tools.is_empty() {
        Vec::new()
    } else if target.project.is_none() && history.project.root().is_dir() {
        allow_rules::in_force(&client_config()?, history.project.root(), &tools)
    } else {
        allow_rules::in_force(&client_config()?, choice::project(target)?.root(), &tools)
    };

    let file = |(path, counts): (&ProjectPath, _)| FileCounts { path: path.to_text(), counts };
    console.report(&OversightReport {
        session: &history.session,
        changes: history.changes().count(),
        counts: history.counts(),
        inferred: inferred().count(),
        files: history.by_file().into_iter().map(file).collect(),
        allow_rules,
        undone: undone::losses(&history),
        usage: Cost::of(&history.facts.usage),
        unseen: history.unseen(),
        history: &history,
    })
}

fn as_count<S: Serializer>(losses: &[Loss<'_>], to: S) -> Result<S::Ok, S::Error> {
    losses.len().serialize(to)
}

impl Report for OversightReport<'_> {
    fn view(&self) -> View {
        let mut view = View::from(self.history.heading());
        view.gap();
        if self.changes == 0 {
            view.push(Line::plain("No changes on record."));
        } else {
            self.classes(&mut view);
            self.files(&mut view);
            self.inference(&mut view);
            view.gap();
            view.push(
                Line::of(Tone::Strong, "Undone  ").then(Tone::Plain, undone::summary(&self.undone)),
            );
        }
        view.append(self.usage.view());
        self.history.footnotes(&mut view);
        view
    }
}

impl OversightReport<'_> {
    fn classes(&self, view: &mut View) {
        let total =
            format!("{} to {}", count(self.changes, "change"), count(self.files.len(), "file"));
        view.push(Line::of(Tone::Strong, total));
        for (class, number) in self.counts.present() {
            let origins = self.history.changes().map(|change| change.origin);
            let inferred =
                origins.filter(|it| it.oversight == class && it.basis == Basis::Inferred);
            let basis = match inferred.count() {
                _ if class == Oversight::Unknown => String::new(),
                0 => " (recorded)".to_owned(),
                all if all == number => " (inferred)".to_owned(),
                some => format!(" ({} recorded, {some} inferred)", number - some),
            };
            let meaning = match class {
                Oversight::Decided => "put to you first",
                Oversight::AutoApplied => "applied without asking",
                Oversight::Subagent => "made by a subagent",
                Oversight::Unknown => "the transcript does not tell",
            };
            let percent = (number * 100 + self.changes / 2) / self.changes;
            let line = Line::of(class.tone(), format!("{:<12}", class.label()))
                .then(Tone::Plain, format!("{number:>5} {percent:>3}%  {meaning}"));
            view.push(line.then(Tone::Dim, basis).indented(2));
        }
    }

    fn files(&self, view: &mut View) {
        view.gap();
        let widths = self.files.iter().map(|file| file.path.chars().count());
        let width = widths.filter(|&width| width <= PATH_COLUMNS).max().unwrap_or(0);
        for FileCounts { path, counts } in &self.files {
            view.push(with_counts(Line::plain(format!("{path:<width$}  ")), *counts).indented(2));
        }
        let mixed = self.files.iter().filter(|file| file.counts.present().count() > 1).count();
        if mixed > 0 {
            let falls = if mixed == 1 { "falls" } else { "fall" };
            let note = format!("{} {falls} under several classes.", count(mixed, "file"));
            view.push(Line::of(Tone::Dim, note).indented(2));
        }
    }

    fn inference(&self, view: &mut View) {
        if self.inferred == 0 {
            return;
        }
        view.gap();
        let changes = count(self.inferred, "change");
        let basis = format!(
            "No approval is on record for {changes}, so the permission mode is all there is."
        );
        let rules = if self.allow_rules.is_empty() {
            "Your settings now have none for these."
        } else {
            "In force now:"
        };
        let rules = format!("An allow rule lets a change through unasked. {rules}");
        view.extend([basis, rules].map(|words| Line::plain(words).wrapping()));
        for AllowRules { file, rules, error } in &self.allow_rules {
            let words =
                error.as_ref().map_or_else(|| rules.join(", "), |why| format!("not read: {why}"));
            let line = Line::of(Tone::Dim, format!("{file}: ")).then(Tone::Plain, words);
            view.push(line.indented(2).wrapping());
        }
    }
}
