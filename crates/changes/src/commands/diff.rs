//! `changes diff` shows a person a view of the changes, and gives a pipe an exact patch.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::path::PathBuf;

use notary_core::error::{Error, Result};
use notary_core::event::ids::SessionId;
use notary_core::git::{self, ObjectFormat};
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use super::{Access, open};
use crate::diff::{Comparison, patch};
use crate::session::Session;
use crate::timeline::{Footing, NetChange, Span, Timeline, green};
use crate::ui::present::{self, Standing};
use crate::undo::{self, Selection};

/// Print what Claude changed, without your own edits in between
///
/// Into a pipe or a file it is an exact patch, which `git apply -R` takes back.
#[derive(Debug, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag of the command")]
pub struct DiffArgs {
    /// A turn (3), a step (3.2), a range (2..5 or 2..) or `all` [default: all]
    selection: Option<PathBuf>,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// List the files with their counts of lines, and not the lines
    #[arg(long)]
    stat: bool,
    /// Only what is neither kept nor reverted
    #[arg(long)]
    open: bool,
    /// A patch for `git apply --cached`: your edits between turns are not in its context either
    #[arg(long, conflicts_with = "open")]
    stage: bool,
    /// All that changed since the tests last passed (needs Receipts)
    #[arg(long, conflicts_with_all = ["selection", "open"])]
    since_green: bool,
}

/// A change, and the indexes of the hunks that its diff leaves out because they are kept.
type Shown<'a> = (NetChange<'a>, BTreeSet<usize>);

impl DiffArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Read, console)?;
        let (timeline, copies) = (session.timeline()?, &session.context.copies);
        let (changes, unseen): (Vec<Shown<'_>>, _) = if self.since_green {
            let green = green::last(&timeline, &session.id)?;
            let changes = undo::changes_since(green, &timeline).into_iter();
            (changes.map(|it| (it, BTreeSet::new())).collect(), timeline.unseen_in(green.turn..))
        } else {
            let selection = self.selection(&session, &timeline)?;
            (selected(&selection, &timeline, &session)?, timeline.unseen_of(selection.span))
        };

        // A slash command's text can reach the model, and only a view keeps its diffs from that.
        console.use_json(console.wants_json() && (self.stat || !console.is_slash_command()));
        let wants_patch = console.is_piped() && !console.wants_json() && !self.stat;
        // A patch must not wait on a working git, and only a binary file's depends on its answer.
        let format = git::object_format(session.context.project.root()).unwrap_or_default();
        let mut report = DiffReport { session: &session.id, files: Vec::new(), is_stat: self.stat };
        let footing = if self.stage { Footing::AsFound } else { Footing::AsLeft };
        for (change, kept) in &changes {
            let path = change.path;
            let left_out =
                |why: &dyn Display| Line::of(Tone::Warning, format!("Left out {path}: {why}."));
            let comparison = change.compare_on(footing, copies).taking_for_granted(kept);
            if let Comparison::Unavailable(why) = &comparison {
                console.warn(left_out(why))?;
            } else if !wants_patch {
                let wants_text = console.wants_json() && !self.stat;
                let exact =
                    wants_text.then(|| patch_of(change, &comparison, format)).transpose()?;
                report.files.push(FileDiff::new(change, comparison, exact));
            } else if path.is_outside() || change.renamed_from.is_some_and(ProjectPath::is_outside)
            {
                console.warn(left_out(&"a patch cannot name a file outside the project"))?;
            } else {
                console.bytes(&patch_of(change, &comparison, format)?)?;
            }
        }
        console.report(&report)?;
        console.warn(unseen.iter().map(|why| Line::of(Tone::Warning, why)).collect::<View>())?;
        if changes.is_empty() && unseen.is_empty() && !console.wants_json() {
            let words = if self.open { "Nothing is left to review." } else { "No file changed." };
            console.warn(Line::plain(words))?;
        }
        Ok(Exit::Done)
    }

    /// The selection may be left out, so a first word that names a changed path is a path.
    fn selection(&self, session: &Session, timeline: &Timeline) -> Result<Selection> {
        let mut selection = Selection::of(Span::ALL, session.locate(&self.paths));
        selection.open_since = self.open.then_some(timeline.decision_count);
        let Some(first) = &self.selection else { return Ok(selection) };
        let word = first.to_string_lossy();
        match word.parse::<Span>() {
            Ok(span) => selection.span = span,
            Err(why) => {
                let path = session.locate(std::slice::from_ref(first)).remove(0);
                if !timeline.paths().iter().any(|changed| changed.is_within(&path)) {
                    let cause = format!("`{word}` is no selection, and no path that changed");
                    return Err(Error::new(cause).hinted(format!("As a selection: {why}.")));
                }
                selection.paths.push(path);
            }
        }
        Ok(selection)
    }
}

fn selected<'a>(
    selection: &Selection,
    timeline: &'a Timeline,
    session: &Session,
) -> Result<Vec<Shown<'a>>> {
    let copies = &session.context.copies;
    let mut files: Vec<_> =
        selection.resolve(timeline, copies)?.into_iter().map(|it| it.0).collect();
    files.retain(|file| selection.shows(file));
    let is_open_only = selection.open_since.is_some();
    if is_open_only {
        files.retain(|file| Standing::of(file) == Standing::Open);
    }
    let old_names: HashSet<_> = files.iter().filter_map(|file| file.renamed_from).collect();
    let mut shown = Vec::new();
    for file in files.iter().filter(|file| !old_names.contains(file.path)) {
        let kept = if is_open_only && file.pieces.iter().any(|piece| piece.marks.has_keeps()) {
            file.hunk_standings(&file.compare(copies)).kept
        } else {
            BTreeSet::new()
        };
        shown.push((file.net(), kept));
    }
    Ok(shown)
}

fn patch_of(
    change: &NetChange<'_>,
    comparison: &Comparison,
    format: ObjectFormat,
) -> Result<Vec<u8>> {
    let NetChange { path, renamed_from, before, after, .. } = *change;
    patch::patch((renamed_from.unwrap_or(path), path), before, after, comparison, format)
}

#[derive(Serialize)]
struct DiffReport<'a> {
    session: &'a SessionId,
    files: Vec<FileDiff<'a>>,
    #[serde(skip)]
    is_stat: bool,
}

#[derive(Serialize)]
struct FileDiff<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_from: Option<String>,
    added: usize,
    removed: usize,
    #[serde(skip)]
    change: &'a NetChange<'a>,
    #[serde(skip)]
    comparison: Comparison,
}

impl<'a> FileDiff<'a> {
    fn new(change: &'a NetChange<'a>, comparison: Comparison, patch: Option<Vec<u8>>) -> Self {
        let (added, removed) = comparison.counts();
        Self {
            path: change.path.to_text(),
            patch: patch.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
            renamed_from: change.renamed_from.map(ProjectPath::to_text),
            added,
            removed,
            change,
            comparison,
        }
    }
}

impl Report for DiffReport<'_> {
    fn view(&self) -> View {
        let mut view = View::default();
        for FileDiff { change, comparison, .. } in &self.files {
            view.push(present::change_line(change, comparison));
            if !self.is_stat {
                view.append(present::diff_view(change.path, comparison));
            }
        }
        if self.is_stat && !self.files.is_empty() {
            let total = |count: fn(&FileDiff<'_>) -> usize| self.files.iter().map(count).sum();
            let counts = present::counts((total(|it| it.added), total(|it| it.removed)));
            let files = text::count(self.files.len(), "file");
            view.push(Line::of(Tone::Strong, files).followed_by(counts));
        }
        view
    }
}
