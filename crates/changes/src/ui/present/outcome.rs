//! These views say what a revert, a restore or a redo would do or has done.

use notary_core::store::shared::changes::{Change, FileState};
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};

use super::first_of;
use crate::context::ProjectContext;
use crate::undo::Plan;

#[derive(Clone, Copy, PartialEq)]
pub enum Tense {
    Would,
    Did,
}

/// `limit` is the most files to list.
pub fn plan_view(plan: &Plan, tense: Tense, limit: usize) -> View {
    let changes = &plan.rewrite.changes;
    let line = |change| Line::plain(format!("{} {}", verb(change, tense), change.path)).wrapping();
    let mut view = first_of(changes.iter().map(line), limit, Tone::Dim, "");
    if changes.is_empty() && !plan.rewrite.folders.is_empty() {
        let folders = text::some_of(plan.rewrite.folders.iter().map(|folder| &folder.path), 5);
        view.push(Line::plain(format!("Only folders differ: {folders}")).wrapping());
    }
    if !plan.already.is_empty() {
        let paths = text::some_of(&plan.already, 5);
        view.push(Line::of(Tone::Dim, format!("Already as it was: {paths}")).wrapping());
    }
    let warning = |words: &String| Line::of(Tone::Warning, words).wrapping();
    let left_out =
        plan.left_out.iter().map(|(path, why)| warning(&format!("Left out {path}: {why}.")));
    view.append(first_of(left_out, limit, Tone::Warning, " left out"));
    view.extend(plan.remarks.iter().chain(plan.unseen.iter().take(limit)).map(warning));
    view
}

/// The lines that a merge would change in each file.
pub fn merge_view(plan: &Plan, context: &ProjectContext) -> View {
    let mut view = View::default();
    for change in &plan.rewrite.changes {
        view.push(Line::of(Tone::Strong, format!("The merge of {}:", change.path)));
        view.append(super::diff_view(&change.path, &plan.preview(change, context)));
    }
    view
}

fn verb(change: &Change, tense: Tense) -> &'static str {
    match (tense, change.before, change.after) {
        (Tense::Would, _, FileState::Absent) => "Would remove",
        (Tense::Would, FileState::Absent, _) => "Would bring back",
        (Tense::Would, ..) => "Would rewrite",
        (Tense::Did, _, FileState::Absent) => "Removed",
        (Tense::Did, FileState::Absent, _) => "Brought back",
        (Tense::Did, ..) => "Rewrote",
    }
}
