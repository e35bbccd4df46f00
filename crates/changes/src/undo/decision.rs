//! What is to happen to one file, going by its goal and the disk, and by no other file.

use notary_core::client::tools::EDIT_TOOLS;
use notary_core::git;
use notary_core::git::DOT_GIT;
use notary_core::store::shared::changes::{FileState, Unknown};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::ProjectPath;

use super::Refusal;
use super::goal::{Goal, UndoGoals, Wanted};
use super::last_copy::LastCopy;
use super::request::UndoManner;
use super::write_target::{self, Reach, WriteTarget};
use crate::context::ProjectContext;
use crate::copies::disk::Snapshot;
use crate::diff::merge;
use crate::record::RewriteKind;
use crate::timeline::{ChangePiece, Timeline};

/// Why a file stays as it is while the others go back.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum LeftOut {
    #[error("it may not be Claude's change; name it, or use --force")]
    Uncertain,
    #[error("git rewrote it in moving HEAD; use git, or name it")]
    ByGit,
    #[error("it has no saved copy")]
    NotCopied,
    #[error("{0}; --force takes it back all the same")]
    LastCopy(LastCopy),
    #[error("it is part of a database, and {0} is left out")]
    WithDatabase(ProjectPath),
    #[error("it has changed since, where Changes does not look; use --force")]
    ChangedUnseen,
    #[error("it points to a part of a repository that git has removed")]
    DanglingPointer,
    #[error("Changes never writes there")]
    Forbidden,
    #[error("a repository stands there, and Changes brings one back only where none does")]
    StandingRepository,
}

pub(super) enum FileDecision {
    Write { present: FileState, new: Snapshot, obstacle: Option<(ProjectPath, EntryKind)> },
    Already,
    Leave(LeftOut),
}

pub(super) struct FileJudge<'a> {
    pub undo: &'a UndoGoals<'a>,
    pub manner: UndoManner,
    pub timeline: &'a Timeline,
    pub context: &'a ProjectContext,
}

impl FileJudge<'_> {
    pub fn decide(&self, goal: &Goal<'_>) -> Result<FileDecision, Refusal> {
        let Self { undo, manner, context, .. } = *self;
        let is_named = undo.named.contains(goal.path);
        let leave_or_refuse =
            |why, refusal| if is_named { Err(refusal) } else { Ok(FileDecision::Leave(why)) };
        if let Err(refusal) =
            write_target::check_path(&context.project, goal.path, self.reach(goal))
        {
            // A redo names all of its files, but leaves a repository that came back standing.
            if matches!(undo.kind, RewriteKind::Redo { .. }) {
                return Ok(FileDecision::Leave(LeftOut::Forbidden));
            }
            return leave_or_refuse(LeftOut::Forbidden, refusal);
        }
        if !is_named && goal.pieces.iter().any(|piece| piece.change.by_git) {
            return Ok(FileDecision::Leave(LeftOut::ByGit));
        }
        let WriteTarget { found, obstacle } = WriteTarget::at(&context.project, goal.path);
        let (present, want) = (found.state, goal.wanted_state());
        let left = self.left_state(goal, present);
        if !is_named && present != left && self.was_last_written_by_git(goal.path, present) {
            return Ok(FileDecision::Leave(LeftOut::ByGit));
        }
        if present.is(want) {
            return match obstacle {
                Some((by, EntryKind::Link)) if left != want => Err(Refusal::ThroughLink(by)),
                _ => Ok(FileDecision::Already),
            };
        }
        // Bringing a file back where there is none can cost the user nothing.
        let is_uncertain = goal.pieces.iter().any(|piece| piece.change.uncertain);
        if is_uncertain && present != FileState::Absent && !is_named && !manner.force {
            return Ok(FileDecision::Leave(LeftOut::Uncertain));
        }
        if let Some((by, EntryKind::Link)) = obstacle.clone().filter(|_| left != FileState::Absent)
        {
            return Err(Refusal::ThroughLink(by));
        }

        let can_save = present == FileState::Absent
            || (present.is_known() && context.settings.may_copy(goal.path));
        // A job's large output must not keep the rest of its turn from going back.
        if want == FileState::Absent && !is_named && !(can_save && left.is_known()) {
            return Ok(FileDecision::Leave(LeftOut::NotCopied));
        }
        let file = context.project.absolute(goal.path);
        match self.new_content(goal, left, found) {
            // After `rm -rf`, one file without a copy must not keep all the others from coming back.
            Err(refusal @ (Refusal::NoCopy | Refusal::DamagedCopy))
                if undo.kind == RewriteKind::Restore || manner.force =>
            {
                leave_or_refuse(LeftOut::NotCopied, refusal)
            }
            // An output folder is built again all the time.
            Err(refusal @ Refusal::EditedSince) if self.is_unscanned_output(goal) => {
                leave_or_refuse(LeftOut::ChangedUnseen, refusal)
            }
            Err(Refusal::Uncheckable) if !can_save => Err(Refusal::Unsavable),
            Err(refusal) => Err(refusal),
            Ok(new) if new.state == present => Ok(FileDecision::Already),
            Ok(_) if !can_save => Err(Refusal::Unsavable),
            Ok(new)
                if goal.path.name() == DOT_GIT.as_bytes()
                    && git::is_dangling_pointer(&file, &new.bytes) =>
            {
                Ok(FileDecision::Leave(LeftOut::DanglingPointer))
            }
            Ok(new) => Ok(FileDecision::Write { present, new, obstacle }),
        }
    }

    /// Outside the roots, only an edit tool's file and what was saved before a command are watched.
    fn reach(&self, goal: &Goal<'_>) -> Reach {
        let project = &self.context.project;
        let is_watched = |piece: ChangePiece<'_>| {
            piece.change.beyond_scans || EDIT_TOOLS.contains(&piece.step.record.tool.as_str())
        };
        Reach {
            outside: self.is_in_a_root(goal.path)
                || self.timeline.history(goal.path).any(is_watched),
            git: write_target::is_in_missing_git(project, goal.path),
        }
    }

    fn is_in_a_root(&self, path: &ProjectPath) -> bool {
        self.context.roots.around(&self.context.project.absolute(path)).is_some()
    }

    fn is_unscanned_output(&self, goal: &Goal<'_>) -> bool {
        goal.pieces.iter().any(|piece| piece.change.beyond_scans) && self.is_in_a_root(goal.path)
    }

    /// As after a switch to another branch, which has its own version of the file.
    fn was_last_written_by_git(&self, path: &ProjectPath, present: FileState) -> bool {
        let last = self.timeline.history(path).next_back();
        last.is_some_and(|piece| piece.change.by_git && piece.change.after == present)
    }

    /// What Claude left. If that was too large to read, it can still be known to be what is there
    /// now, if the file has not been touched since. A new file of that size stays all the same.
    fn left_state(&self, goal: &Goal<'_>, present: FileState) -> FileState {
        let Some(last) = goal.pieces.last() else { return goal.left };
        if goal.left != FileState::Unknown(Unknown::TooLarge) || present.hash().is_none() {
            return goal.left;
        }
        let is_untouched = sys::stat(&self.context.project.absolute(goal.path))
            .is_ok_and(|stat| !write_target::is_after(stat.changed, last.step));
        let replaces_a_copy = goal.wanted_state().hash().is_some();
        if replaces_a_copy && is_untouched { present } else { goal.left }
    }

    fn new_content(
        &self,
        goal: &Goal<'_>,
        left: FileState,
        found: Snapshot,
    ) -> Result<Snapshot, Refusal> {
        let Self { manner, context, .. } = *self;
        let wanted = match &goal.want {
            Wanted::Saved(state) => {
                Snapshot { state: *state, bytes: context.copies.bytes_of(*state)? }
            }
            Wanted::Composed { without_hunk, .. } => without_hunk.clone(),
        };
        let objection = if !left.is_known() {
            Some(Refusal::Uncheckable)
        } else if found.state != left {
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
}
