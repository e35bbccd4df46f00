//! A plan comes of holding goals against the disk. Planning writes nothing, not even to the store.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::{Change, ContentHash, FileState};
use notary_core::sys::EntryKind;
use notary_core::workspace::ProjectPath;

use super::Refusal;
use super::goal::{Goal, UndoGoals, Wanted};
use super::refusal::RefusedFiles;
use super::request::{UndoManner, UndoRequest};
use super::write_target::{self, WriteTarget};
use crate::context::ProjectContext;
use crate::copies::disk::Snapshot;
use crate::diff::{Comparison, merge};
use crate::record::{Rewrite, RewriteKind};
use crate::session::Session;

#[derive(Default)]
pub struct Plan {
    pub rewrite: Rewrite,
    pub left_out: Vec<(ProjectPath, LeftOut)>,
    /// The files that are as wanted already.
    pub already: Vec<ProjectPath>,
    pub unseen: Vec<String>,
    /// The new contents that are in no saved copy: merges, and files with a hunk put back.
    pub(super) drafts: HashMap<ContentHash, Vec<u8>>,
}

/// Why a file stays as it is while the others go back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum LeftOut {
    #[error("it may not be Claude's change; name it, or use --force")]
    Uncertain,
    #[error("git rewrote it in moving HEAD; use git, or name it")]
    ByGit,
    #[error("it has no saved copy")]
    NotCopied,
    #[error("it may have been moved in from where Changes does not look; name it to remove it")]
    MovedIn,
    #[error("Changes never writes there")]
    Forbidden,
}

enum FileDecision {
    Write { present: FileState, new: Snapshot, target: Option<(ProjectPath, EntryKind)> },
    Already,
    Leave(LeftOut),
}

impl Plan {
    pub fn new(request: &UndoRequest, manner: UndoManner, session: &Session) -> Result<Self> {
        let timeline = session.verified_timeline()?;
        let undo = request.goals(&timeline, session)?;
        let context = &session.context;
        let rewrite = Rewrite { id: Timestamp::now(), kind: undo.kind, ..Rewrite::default() };
        let (already, unseen) = (undo.undone.clone(), undo.unseen.clone());
        let mut plan = Self { rewrite, already, unseen, ..Self::default() };
        let (mut refused, mut obstacles) = (Vec::new(), Vec::new());

        for goal in &undo.goals {
            let path = goal.path.clone();
            match judge(goal, &undo, manner, context) {
                Err(refusal) => refused.push((path, refusal)),
                Ok(FileDecision::Already) => plan.already.push(path),
                Ok(FileDecision::Leave(why)) => plan.left_out.push((path, why)),
                Ok(FileDecision::Write { present, new, target }) => {
                    obstacles.extend(target.map(|obstacle| (goal.path, obstacle)));
                    if let Some(hash) = new.state.hash()
                        && context.copies.load(hash).is_err()
                    {
                        plan.drafts.insert(hash, new.bytes);
                    }
                    plan.rewrite.changes.push(Change::new(path, present, new.state));
                    plan.rewrite.parts.extend(goal.parts());
                }
            }
        }
        plan.rewrite.folders = undo.folders.moves(&context.project, &plan.rewrite.changes);
        refused.extend(plan.still_in_the_way(obstacles));
        if refused.is_empty() {
            return Ok(plan);
        }
        let can_merge = matches!(request, UndoRequest::Revert { .. } | UndoRequest::ToGreen);
        Err(Error::refusal(RefusedFiles { files: refused, can_merge }))
    }

    /// A redo of files that are all back already still has to be put on record.
    pub fn has_work(&self) -> bool {
        let Rewrite { changes, folders, kind, .. } = &self.rewrite;
        !changes.is_empty() || !folders.is_empty() || matches!(kind, RewriteKind::Redo { .. })
    }

    /// What one of its changes would do to the file on the disk.
    pub fn preview(&self, change: &Change, context: &ProjectContext) -> Comparison {
        let draft = change.after.hash().and_then(|hash| self.drafts.get(&hash).cloned());
        let present = WriteTarget::at(&context.project, &change.path).found.bytes;
        Comparison::new(
            Ok(present),
            draft.map_or_else(|| context.copies.bytes_of(change.after), Ok),
        )
    }

    /// The same for two plans only if they write the same over the same.
    pub fn fingerprint(&self) -> ContentHash {
        ContentHash::of(format!("{:?} {:?}", self.rewrite.changes, self.rewrite.folders).as_bytes())
    }

    fn still_in_the_way(
        &self,
        obstacles: Vec<(&ProjectPath, (ProjectPath, EntryKind))>,
    ) -> Vec<(ProjectPath, Refusal)> {
        let files = self
            .rewrite
            .changes
            .iter()
            .filter(|it| it.after == FileState::Absent)
            .map(|it| &it.path);
        let folders =
            self.rewrite.folders.iter().filter(|it| it.after.is_none()).map(|it| &it.path);
        let removed: HashSet<_> = files.chain(folders).collect();
        let standing = obstacles.into_iter().filter(|(_, (by, _))| !removed.contains(by));
        standing.map(|(path, (by, kind))| (path.clone(), in_the_way(by, kind))).collect()
    }
}

fn judge(
    goal: &Goal<'_>,
    undo: &UndoGoals<'_>,
    manner: UndoManner,
    context: &ProjectContext,
) -> Result<FileDecision, Refusal> {
    let is_named = undo.named.contains(goal.path);
    let leave_or_refuse =
        |why, refusal| if is_named { Err(refusal) } else { Ok(FileDecision::Leave(why)) };
    if let Err(refusal) = write_target::check_path(&context.project, goal.path, goal.may_be_outside)
    {
        return leave_or_refuse(LeftOut::Forbidden, refusal);
    }
    if !is_named && goal.pieces.iter().any(|piece| piece.change.by_git) {
        return Ok(FileDecision::Leave(LeftOut::ByGit));
    }
    let WriteTarget { found, obstacle } = WriteTarget::at(&context.project, goal.path);
    let (present, want) = (found.state, goal.wanted_state());
    if present.is(want) {
        return match obstacle {
            Some((by, EntryKind::Link)) if goal.left != want => Err(Refusal::ThroughLink(by)),
            _ => Ok(FileDecision::Already),
        };
    }
    // Bringing a file back where there is none can cost the user nothing.
    let is_uncertain = goal.pieces.iter().any(|piece| piece.change.uncertain);
    if is_uncertain && present != FileState::Absent && !is_named && !manner.force {
        return Ok(FileDecision::Leave(LeftOut::Uncertain));
    }
    if let Some((by, EntryKind::Link)) = obstacle.clone().filter(|_| goal.left != FileState::Absent)
    {
        return Err(Refusal::ThroughLink(by));
    }

    let can_save = present == FileState::Absent
        || (present.is_known() && context.settings.may_copy(goal.path));
    // A new file may be one that was moved, and whose old name cannot be brought back.
    if want == FileState::Absent && !is_named {
        if !can_save || !goal.left.is_known() {
            return Ok(FileDecision::Leave(LeftOut::NotCopied));
        }
        if goal.pieces.first().is_some_and(|piece| piece.step.record.moved_in) {
            return Ok(FileDecision::Leave(LeftOut::MovedIn));
        }
    }
    match new_content(goal, found, manner, context) {
        // After `rm -rf`, one file without a copy must not keep all the others from coming back.
        Err(refusal @ (Refusal::NoCopy | Refusal::DamagedCopy))
            if undo.kind == RewriteKind::Restore || manner.force =>
        {
            leave_or_refuse(LeftOut::NotCopied, refusal)
        }
        Err(Refusal::Uncheckable) if !can_save => Err(Refusal::Unsavable),
        Err(refusal) => Err(refusal),
        Ok(new) if new.state == present => Ok(FileDecision::Already),
        Ok(_) if !can_save => Err(Refusal::Unsavable),
        Ok(new) => Ok(FileDecision::Write { present, new, target: obstacle }),
    }
}

fn new_content(
    goal: &Goal<'_>,
    found: Snapshot,
    manner: UndoManner,
    context: &ProjectContext,
) -> Result<Snapshot, Refusal> {
    let wanted = match &goal.want {
        Wanted::Saved(state) => Snapshot { state: *state, bytes: context.copies.bytes_of(*state)? },
        Wanted::Composed { without_hunk, .. } => without_hunk.clone(),
    };
    let objection = if !goal.left.is_known() {
        Some(Refusal::Uncheckable)
    } else if found.state != goal.left {
        Some(goal.if_moved.clone())
    } else {
        goal.objection.clone()
    };
    match (objection, &goal.want) {
        (None, _) => Ok(wanted),
        (Some(_), Wanted::Composed { with_hunk, .. }) if manner.merge => {
            Ok(merge::reverse(&wanted, with_hunk, &found)?)
        }
        (Some(_), Wanted::Saved(_)) if manner.merge => Ok(merge::take_out(
            goal.pieces.iter().map(|piece| piece.change),
            found,
            &context.copies,
        )?),
        (Some(_), _) if manner.force => Ok(wanted),
        (Some(refusal), _) => Err(refusal),
    }
}

fn in_the_way(by: ProjectPath, kind: EntryKind) -> Refusal {
    if kind == EntryKind::Link { Refusal::ThroughLink(by) } else { Refusal::InTheWay(by) }
}
