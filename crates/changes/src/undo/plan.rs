//! A plan comes of holding goals against the disk. Planning writes nothing, not even to the store.
//!
//! Each file is decided by itself first. Then come the checks that concern several files at once.

mod aftermath;

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use notary_core::error::{Error, Result};
use notary_core::git::Repositories;
use notary_core::store::shared::changes::{Change, ContentHash, FileState};
use notary_core::sys::EntryKind;
use notary_core::workspace::ProjectPath;

use self::aftermath::DiskAfterPlan;
use super::database::Database;
use super::decision::{FileDecision, FileJudge, LeftOut};
use super::goal::{Goal, Wanted};
use super::last_copy::Lineage;
use super::refusal::RefusedFiles;
use super::request::{UndoManner, UndoRequest};
use super::write_target::{self, WriteTarget};
use super::{Refusal, halves, remarks};
use crate::context::ProjectContext;
use crate::diff::Comparison;
use crate::record::{Rewrite, RewriteKind};
use crate::session::Session;
use crate::timeline::Timeline;

#[derive(Default)]
pub struct Plan {
    pub rewrite: Rewrite,
    pub left_out: Vec<(ProjectPath, LeftOut)>,
    /// The files that are as wanted already.
    pub already: Vec<ProjectPath>,
    pub unseen: Vec<String>,
    /// Sentences on what else the user should know, such as that a change is still staged.
    pub remarks: Vec<String>,
    /// The new contents that are in no saved copy: merges, and files with a hunk put back.
    pub(super) drafts: HashMap<ContentHash, Vec<u8>>,
}

pub(super) struct PlannedWrite<'a> {
    pub goal: &'a Goal<'a>,
    pub change: Change,
    obstacle: Option<(ProjectPath, EntryKind)>,
    /// The new bytes, if no saved copy has them.
    draft: Option<Vec<u8>>,
    becomes_database: bool,
}

type Refusals = Vec<(ProjectPath, Refusal)>;

impl Plan {
    pub fn new(request: &UndoRequest, manner: UndoManner, session: &Session) -> Result<Self> {
        let (timeline, context) = (&session.verified_timeline()?, &session.context);
        let mut request = request.clone();
        if let UndoRequest::Revert { selection, .. } = &mut request {
            halves::complete(selection, timeline, &context.copies)?;
        }
        let undo = &request.goals(timeline, session)?;
        let mut plan = Self {
            rewrite: Rewrite { id: Timestamp::now(), kind: undo.kind, ..Rewrite::default() },
            already: undo.undone.clone(),
            unseen: undo.unseen.clone(),
            remarks: undo.remarks.clone(),
            ..Self::default()
        };
        let judge = FileJudge { undo, manner, timeline, context };
        let (mut writes, mut refused) = plan.decide_each(&judge);

        let repositories = Repositories::default();
        // A file that is left out no longer brings back what another one counted on.
        loop {
            let planned = writes.len();
            refused.extend(plan.keep_databases_whole(&mut writes, timeline, context));
            if !manner.force {
                plan.keep_last_copies(&mut writes, timeline, context, &repositories);
            }
            if writes.len() == planned {
                break;
            }
        }

        let mut obstacles = Vec::new();
        for PlannedWrite { goal, change, obstacle, draft, .. } in writes {
            obstacles.extend(obstacle.map(|obstacle| (goal.path, obstacle)));
            plan.drafts.extend(change.after.hash().zip(draft));
            plan.rewrite.changes.push(change);
            plan.rewrite.parts.extend(goal.parts());
        }
        plan.rewrite.folders = undo.folders.moves(&context.project, &plan.rewrite.changes);
        refused.extend(plan.still_in_the_way(obstacles));
        if !refused.is_empty() {
            let can_merge = matches!(request, UndoRequest::Revert { .. } | UndoRequest::ToGreen);
            return Err(Error::refusal(RefusedFiles { files: refused, can_merge }));
        }
        plan.left_out.sort();
        plan.left_out.dedup();
        plan.remarks.extend(remarks::on(&plan.rewrite.changes, context, &repositories));
        Ok(plan)
    }

    fn decide_each<'a>(&mut self, judge: &FileJudge<'a>) -> (Vec<PlannedWrite<'a>>, Refusals) {
        let (mut writes, mut refused) = (Vec::new(), Vec::new());
        for goal in &judge.undo.goals {
            let path = goal.path.clone();
            match judge.decide(goal) {
                Err(refusal) => refused.push((path, refusal)),
                Ok(FileDecision::Already) => self.already.push(path),
                // One line tells of a whole repository.
                Ok(FileDecision::Leave(why @ LeftOut::Forbidden)) => {
                    self.left_out.push(match write_target::dot_git_of(&path) {
                        Some(dot_git) => (dot_git, LeftOut::StandingRepository),
                        None => (path, why),
                    });
                }
                Ok(FileDecision::Leave(why)) => self.left_out.push((path, why)),
                Ok(FileDecision::Write { present, new, obstacle }) => {
                    let is_saved = matches!(goal.want, Wanted::Saved(state) if state == new.state);
                    writes.push(PlannedWrite {
                        goal,
                        change: Change::new(path, present, new.state),
                        obstacle,
                        becomes_database: Database::is_main_file(&new.bytes),
                        draft: (!is_saved).then_some(new.bytes),
                    });
                }
            }
        }
        (writes, refused)
    }

    fn keep_last_copies(
        &mut self,
        writes: &mut Vec<PlannedWrite<'_>>,
        timeline: &Timeline,
        context: &ProjectContext,
        repositories: &Repositories,
    ) {
        let mut losses = HashMap::new();
        let aftermath = DiskAfterPlan::new(writes, context, repositories);
        let mut lineage = Lineage::new(&timeline.steps, &aftermath);
        for write in writes.iter().filter(|write| write.change.before != FileState::Absent) {
            let mut ends = write.goal.runs().filter_map(<[_]>::last);
            let loss = if write.goal.pieces.is_empty() && self.rewrite.kind == RewriteKind::Revert {
                lineage.loss_of_restored(write.change.before)
            } else {
                ends.find_map(|piece| lineage.loss(piece.step, piece.change))
            };
            if let Some(loss) = loss {
                losses.insert(write.change.path.clone(), LeftOut::LastCopy(loss));
            }
        }
        writes.retain(|write| !losses.contains_key(&write.change.path));
        self.left_out.extend(losses);
    }

    /// A database of which one file is left out is left out whole. Any other hindrance is a refusal.
    fn keep_databases_whole(
        &mut self,
        writes: &mut Vec<PlannedWrite<'_>>,
        timeline: &Timeline,
        context: &ProjectContext,
    ) -> Refusals {
        let project = &context.project;
        let mut by_name: BTreeMap<_, Vec<&PlannedWrite<'_>>> = BTreeMap::new();
        for write in writes.iter() {
            by_name.entry(Database::named_by(&write.change.path)).or_default().push(write);
        }
        let (mut refused, mut dropped) = (Vec::new(), HashSet::new());
        for (database, members) in by_name {
            if !members.iter().any(|it| it.becomes_database) && !database.is_on_disk(project) {
                continue;
            }
            let paths = || members.iter().map(|write| write.change.path.clone());
            let is_left_out = |path: &ProjectPath| self.left_out.iter().any(|it| it.0 == *path);
            if let Some(staying) = database.data_files().find(is_left_out) {
                self.left_out
                    .extend(paths().map(|it| (it, LeftOut::WithDatabase(staying.clone()))));
                dropped.extend(paths());
                continue;
            }
            let pieces = members.iter().flat_map(|write| &write.goal.pieces);
            let first = pieces.min_by_key(|piece| piece.step.position);
            let goes_back = |path: &ProjectPath| paths().any(|written| written == *path);
            let checked = database.check_closed(project).and_then(|()| match first {
                Some(&first) => database.check_together(goes_back, first, timeline, project),
                None => Ok(()),
            });
            if let Err(refusal) = checked {
                refused.extend(paths().map(|path| (path, refusal.clone())));
                dropped.extend(paths());
            }
        }
        writes.retain(|write| !dropped.contains(&write.change.path));
        refused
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

fn in_the_way(by: ProjectPath, kind: EntryKind) -> Refusal {
    if kind == EntryKind::Link { Refusal::ThroughLink(by) } else { Refusal::InTheWay(by) }
}
