//! `changes diff` shows a person a view of the changes, and gives a pipe an exact patch.

use std::fmt::Display;
use std::path::PathBuf;

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::git::{self, ObjectFormat};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::ser::Error;
use serde::{Serialize, Serializer};

use super::{Access, open};
use crate::diff::{Comparison, patch};
use crate::timeline::{NetChange, green};
use crate::ui::present;
use crate::undo::{self, Selection};

/// Print what a turn changed
///
/// Into a pipe or a file it is an exact patch, which `git apply -R` takes back.
#[derive(Debug, clap::Args)]
pub struct DiffArgs {
    /// The turn's number
    #[arg(required_unless_present = "since_green")]
    turn: Option<TurnNumber>,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// All that changed since the tests last passed (needs Receipts)
    #[arg(long, conflicts_with = "turn")]
    since_green: bool,
}

impl DiffArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Read, console)?;
        let (timeline, copies) = (session.timeline()?, &session.context.copies);
        let (changes, unseen): (Vec<_>, _) = if let Some(turn) = self.turn {
            let selection = Selection { turn, paths: session.locate(&self.paths), hunk: None };
            let files = selection.resolve(&timeline, copies)?;
            (files.iter().map(|(file, _)| file.net()).collect(), timeline.unseen_in(turn..=turn))
        } else {
            let green = green::last(&timeline, &session.id)?;
            (undo::changes_since(green, &timeline), timeline.unseen_in(green.turn..))
        };

        // A slash command's text can reach the model, and only a view keeps its diffs from that.
        console.use_json(console.wants_json() && !console.is_slash_command());
        let wants_patch = console.is_piped() && !console.wants_json();
        // A patch must not wait on a working git, and only a binary file's depends on its answer.
        let format = git::object_format(session.context.project.root()).unwrap_or_default();
        let mut report = DiffReport { session: &session.id, files: Vec::new() };
        for change in &changes {
            let path = change.path;
            let left_out =
                |why: &dyn Display| Line::of(Tone::Warning, format!("Left out {path}: {why}."));
            let file = FileDiff { change, comparison: change.compare(copies), format };
            if let Comparison::Unavailable(why) = &file.comparison {
                console.warn(left_out(why))?;
            } else if !wants_patch {
                report.files.push(file);
            } else if path.is_outside() {
                console.warn(left_out(&"a patch cannot name a file outside the project"))?;
            } else {
                console.bytes(&file.patch()?)?;
            }
        }
        console.report(&report)?;
        console.warn(unseen.iter().map(|why| Line::of(Tone::Warning, why)).collect::<View>())?;
        if changes.is_empty() && unseen.is_empty() && !console.wants_json() {
            console.warn(Line::plain("No file changed."))?;
        }
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct DiffReport<'a> {
    session: &'a SessionId,
    files: Vec<FileDiff<'a>>,
}

struct FileDiff<'a> {
    change: &'a NetChange<'a>,
    comparison: Comparison,
    format: ObjectFormat,
}

impl Report for DiffReport<'_> {
    fn view(&self) -> View {
        let mut view = View::default();
        for FileDiff { change, comparison, .. } in &self.files {
            let name = Line::of(Tone::Strong, change.path.to_string());
            view.push(present::with_sizes(name, change.before, change.after, comparison));
            view.append(present::diff_view(change.path, comparison));
        }
        view
    }
}

impl FileDiff<'_> {
    fn patch(&self) -> Result<Vec<u8>> {
        let NetChange { path, before, after, .. } = *self.change;
        patch::patch(path, before, after, &self.comparison, self.format)
    }
}

impl Serialize for FileDiff<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let patch = String::from_utf8_lossy(&self.patch().map_err(S::Error::custom)?).into_owned();
        serializer.collect_map([("path", self.change.path.to_text()), ("patch", patch)])
    }
}
