//! `changes diff`.

use std::path::PathBuf;

use notary_core::event::turns::TurnNumber;
use notary_core::git::{self, ObjectFormat};
use notary_core::store::shared::changes::FileState;
use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Console, Exit, Target};
use notary_core::workspace::ProjectPath;
use serde_json::json;

use super::{Access, open};
use crate::diff::{Comparison, patch};
use crate::error::Result;
use crate::timeline::green;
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
        // A slash command's text can reach the model, and only a view keeps its diffs from that.
        let json = (target.json && !console.is_slash_command()).then(Vec::new);
        // A patch must not wait on a working git, and only a binary file's depends on its answer.
        let format = git::object_format(session.context.project.root()).unwrap_or_default();
        let mut printer = Printer { console, format, json, is_empty: true };
        let unseen = if let Some(turn) = self.turn {
            let selection = Selection { turn, paths: session.locate(&self.paths), hunk: None };
            for (file, _) in selection.resolve(&timeline, copies)? {
                printer.file(file.path, file.before, file.after, &file.compare(copies))?;
            }
            timeline.unseen_in(turn..=turn)
        } else {
            let green = green::last(&timeline, &session.id)?;
            for (path, then, now, comparison) in undo::changes_since(green, &timeline, copies) {
                printer.file(path, then, now, &comparison)?;
            }
            timeline.unseen_in(green.turn..)
        };
        unseen.iter().try_for_each(|why| printer.console.warn(Line::of(Tone::Warning, why)))?;
        match printer.json {
            Some(files) => console.json(&json!({ "session": session.id, "files": files }))?,
            None if printer.is_empty && unseen.is_empty() => {
                console.warn(Line::plain("No file changed."))?;
            }
            None => {}
        }
        Ok(Exit::Done)
    }
}

struct Printer<'a> {
    console: &'a mut Console,
    format: ObjectFormat,
    json: Option<Vec<serde_json::Value>>,
    is_empty: bool,
}

impl Printer<'_> {
    fn file(
        &mut self,
        path: &ProjectPath,
        before: FileState,
        after: FileState,
        comparison: &Comparison,
    ) -> Result<()> {
        self.is_empty = false;
        let leave_out = |why: &dyn std::fmt::Display| {
            Line::of(Tone::Warning, format!("Left out {path}: {why}."))
        };
        if let Comparison::Unavailable(why) = comparison {
            self.console.warn(leave_out(why))?;
        } else if let Some(files) = &mut self.json {
            let bytes = patch::patch(path, before, after, comparison, self.format)?;
            files.push(json!({ "path": path.to_text(), "patch": String::from_utf8_lossy(&bytes) }));
        } else if !self.console.is_piped() {
            self.console.show(present::with_sizes(
                Line::of(Tone::Strong, path.to_string()),
                before,
                after,
                comparison,
            ))?;
            self.console.show(present::diff_view(path, comparison))?;
        } else if path.is_outside() {
            self.console.warn(leave_out(&"a patch cannot name a file outside the project"))?;
        } else {
            self.console.bytes(&patch::patch(path, before, after, comparison, self.format)?)?;
        }
        Ok(())
    }
}
