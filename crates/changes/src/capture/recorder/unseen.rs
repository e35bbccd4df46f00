//! A step says what it has no copy of and what it could not see, so that a later refusal is no surprise.

use std::collections::{BTreeMap, HashSet};

use notary_core::store::shared::changes::{
    Arrival, Change, FileState, FolderChange, GapKind, Step, Unknown,
};
use notary_core::text;
use notary_core::workspace::ProjectPath;

use crate::capture::activity::TreeWatch;
use crate::capture::saved_first;
use crate::capture::scan::View;
use crate::context::ProjectContext;

/// Names what the call destroyed and nobody has a copy of. `uncovered` are the folders that went
/// without a scan having looked into them, and `unsaved` the files that could not be saved first.
pub(super) fn note_losses(
    step: &mut Step,
    watch: &TreeWatch,
    mut uncovered: Vec<ProjectPath>,
    folders: &[FolderChange],
    unsaved: &[ProjectPath],
    context: &ProjectContext,
) {
    let moved: HashSet<_> = watch.routes.moved_sources().collect();
    let was_moved =
        |path: &ProjectPath| moved.contains(path) || path.ancestors().any(|it| moved.contains(&it));
    // A script may have moved a large file, whose two names no hash joins.
    let may_live_on = step.changes.iter().any(|change| {
        let origin = change.origin.as_ref();
        !change.after.is_known()
            && origin.is_some_and(|it| it.way == Arrival::Moved && it.source.is_none())
    });
    let unsaved: HashSet<_> = unsaved.iter().collect();
    let is_lost = |change: &&Change| {
        let is_removed =
            change.after == FileState::Absent && !may_live_on && !was_moved(&change.path);
        (is_removed || unsaved.contains(&change.path))
            && !change.by_git
            && !context.copies.can_restore(change.before)
    };
    step.lost = step.changes.iter().filter(is_lost).map(|change| change.path.clone()).collect();

    let is_listed = |path: &ProjectPath| {
        folders.iter().any(|it| it.path() == path) || step.changes.iter().any(|it| it.path == *path)
    };
    uncovered.retain(|path| !is_listed(path));
    for path in uncovered {
        let fate = "was removed or moved. Changes does not cover it, and cannot bring it back";
        step.add_gap(GapKind::NotCovered, format!("{path} {fate}."));
        if !was_moved(&path) && !saved_first::is_remade(&path, context) {
            step.lost.push(path);
        }
    }
    if !watch.cut_short.is_empty() && !step.changes.is_empty() {
        let paths = text::some_of(&watch.cut_short, 3);
        step.add_gap(
            GapKind::NotCovered,
            format!("Not all of {paths} could be looked at and saved first."),
        );
    }
}

/// Names the places that a command plainly wrote and that nothing watched.
pub(super) fn note_uncovered_writes(
    step: &mut Step,
    watch: &TreeWatch,
    mut paths: Vec<ProjectPath>,
    view: &View,
    context: &ProjectContext,
) {
    let targets =
        watch.targets.iter().filter(|(path, was_covered)| !was_covered || !view.covers(path));
    paths.extend(targets.map(|(path, _)| path.clone()));
    let is_unwatched =
        |it: &&ProjectPath| !view.covers_inside(it) && context.project.absolute(it).exists();
    paths.extend(watch.new_folders.iter().filter(is_unwatched).cloned());
    paths.sort();
    paths.dedup();
    if !paths.is_empty() {
        let paths = text::some_of(paths, 3);
        step.add_gap(
            GapKind::NotCovered,
            format!("A command wrote where Changes does not look: {paths}."),
        );
    }
}

/// Adds one gap for each reason.
pub(super) fn note_uncopied(step: &mut Step, context: &ProjectContext) {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &step.changes {
        let why = |state| reason(change, state, context);
        if let Some(reason) = why(change.before).or_else(|| why(change.after)) {
            by_reason.entry(reason).or_default().push(change.path.clone());
        }
    }
    for (reason, paths) in by_reason {
        let paths = text::some_of(paths, 3);
        step.add_gap(GapKind::NotCopied, format!("Not copied, {reason}: {paths}."));
    }
}

fn reason(change: &Change, state: FileState, context: &ProjectContext) -> Option<&'static str> {
    Some(match state {
        _ if context.copies.can_restore(state) => return None,
        _ if !context.settings.may_copy(&change.path) => "because of neverCopy",
        FileState::Unknown(Unknown::TooLarge) => "being larger than maxFileMb",
        FileState::Unknown(Unknown::Unreadable) => "being unreadable",
        FileState::Unknown(Unknown::Unseen) => "not having been read in time",
        _ => "for want of room",
    })
}
