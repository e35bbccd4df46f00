//! Judges a step against the scope and adds what lies outside to the log, whether it was Scope Cop's
//! own watch that saw the step, or Changes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use notary_core::client::{layout, tools};
use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{self, Change, FolderChange, Public};
use notary_core::store::{self, SiblingEntry, Store};
use notary_core::workspace::ProjectPath;

use super::ScopeLog;
use crate::SCOPE_COP;
use crate::record::pseudo_path::HEAD;
use crate::record::state::Flag;
use crate::record::{FileStanding, FlagCause, OutsideFile, OutsideStep, Record, SeenChange, Step};
use crate::scope::rules::{Rule, ScopeRules};

impl ScopeLog {
    /// Records that a step changed these paths, which are outside. Returns those that are flagged.
    pub fn note_changed(
        &mut self,
        step: Step,
        paths: Vec<(ProjectPath, Option<SeenChange>)>,
    ) -> Result<Vec<Flag>> {
        let rules = self.rules_for(step.agent.as_ref(), &step.call);
        let files =
            paths.into_iter().map(|(path, seen)| outside_file(&rules, path, seen)).collect();
        self.note(OutsideStep { step, files, changes_turn: None })
    }

    pub fn note_blocked(&mut self, step: Step, paths: Vec<ProjectPath>) -> Result<()> {
        let rules = self.rules_for(step.agent.as_ref(), &step.call);
        let blocked = |path| OutsideFile {
            standing: FileStanding::Blocked,
            ..outside_file(&rules, path, None)
        };
        let files = paths.into_iter().map(blocked).collect();
        self.note(OutsideStep { step, files, changes_turn: None }).map(drop)
    }

    /// Flags those of a commit's files that are outside, and that this conversation was not seen
    /// to change or to commit before.
    pub fn note_committed(&mut self, step: Step, files: &BTreeSet<PathBuf>) -> Result<Vec<Flag>> {
        let rules = self.rules_for(step.agent.as_ref(), &step.call);
        let mut paths: BTreeSet<_> =
            files.iter().map(|file| self.project().relative(file)).collect();
        paths.retain(|path| rules.forbids(path));
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        for entry in Store::of(SCOPE_COP.name)?.log(&self.session)?.entries() {
            let store::Record::Own(Record::Reached(outside)) = entry.record else { continue };
            for file in outside.files.iter().filter(|it| it.standing != FileStanding::Blocked) {
                paths.retain(|path| !path.is_within(&file.path));
            }
        }
        // Changes also saw what was changed before there was a scope.
        for entry in
            store::Bookmark::default().news(&self.session).into_iter().flat_map(|it| it.entries)
        {
            let Public::Step(step) = entry.record else { continue };
            step.changes.iter().for_each(|change| _ = paths.remove(&change.path));
        }
        let committed =
            |path| OutsideFile { cause: FlagCause::Committed, ..outside_file(&rules, path, None) };
        self.note(OutsideStep {
            step,
            files: paths.into_iter().map(committed).collect(),
            changes_turn: None,
        })
    }

    /// Judges what Changes has recorded since the last time.
    pub fn catch_up(&mut self) -> Result<()> {
        let bookmark = &self.state().bookmark;
        let Some(news) = bookmark.news(&self.session).filter(|news| news.read_to != *bookmark)
        else {
            return Ok(());
        };
        let rules = self.rules();
        for SiblingEntry { turn, record, .. } in news.entries {
            match record {
                Public::Step(step) => {
                    let rules = self.rules_for(step.agent.as_ref(), &step.call);
                    self.note(outside_part(step, turn, &rules))?;
                }
                Public::Rewrite(mut rewrite) => {
                    rewrite.changes.retain(|change| {
                        rules.is_outside(&change.path)
                            || self.state().disputed.iter().any(|it| it.path == change.path)
                    });
                    if !rewrite.changes.is_empty() {
                        self.append(Record::Rewritten(rewrite.changes))?;
                    }
                }
            }
        }
        self.append(Record::CaughtUp(news.read_to))
    }

    fn note(&mut self, outside: OutsideStep) -> Result<Vec<Flag>> {
        let flagged = outside.files.iter().filter(|file| file.standing == FileStanding::Flagged);
        let flagged =
            flagged.map(|file| Flag { path: file.path.clone(), cause: file.cause }).collect();
        if !outside.files.is_empty() {
            let Step { call, agent, .. } = &outside.step;
            let of_agent = || self.conversation().turns.of_task(agent.as_ref()?);
            let turn = self.state().turn_of(call).or_else(of_agent).unwrap_or(self.turn);
            self.journal.append(turn, Record::Reached(outside))?;
        }
        Ok(flagged)
    }
}

/// The part of one of Changes' steps that lies outside the scope.
fn outside_part(step: changes::Step, turn: TurnNumber, rules: &ScopeRules) -> OutsideStep {
    let (outside, inside): (Vec<_>, Vec<_>) =
        step.changes.into_iter().partition(|change| rules.is_outside(&change.path));
    let mut removed: Vec<_> = step
        .folders
        .iter()
        .filter(|it| matches!(it, FolderChange::Deleted { .. }))
        .map(FolderChange::path)
        .collect();
    removed.retain(|folder| !inside.iter().any(|change| change.path.is_within(folder)));
    removed.sort();

    let (by_git, others): (Vec<_>, Vec<_>) = outside.into_iter().partition(|change| change.by_git);
    let mut files = Vec::new();
    for Change { path, before, after, uncertain, .. } in others {
        if is_in_removed_worktree(&path, rules) {
            continue;
        }
        let mut file = outside_file(rules, path, Some(SeenChange::File { before, after }));
        file.folder = removed.iter().find(|folder| file.path.is_within(folder)).copied().cloned();
        if uncertain && file.standing == FileStanding::Flagged {
            file.standing = FileStanding::Uncertain;
        }
        files.push(file);
    }
    if by_git.iter().any(|change| !rules.is_approved(&change.path)) {
        files.push(outside_file(
            rules,
            HEAD.into(),
            Some(SeenChange::HeadMoved { files: by_git.len() }),
        ));
    }
    let command = tools::runs_command(&step.tool).then_some(step.summary);
    let step = Step { call: step.call, tool: step.tool, command, agent: step.agent };
    OutsideStep { step, files, changes_turn: Some(turn) }
}

/// When the client removes one of its worktrees, no file of the project changes.
fn is_in_removed_worktree(path: &ProjectPath, rules: &ScopeRules) -> bool {
    let text = path.to_text();
    let worktree = text.strip_suffix(layout::without_worktree(&text)).unwrap_or_default();
    !rules.checkouts.project.root().join(worktree).exists()
}

fn outside_file(rules: &ScopeRules, path: ProjectPath, seen: Option<SeenChange>) -> OutsideFile {
    let standing =
        if rules.is_approved(&path) { FileStanding::Approved } else { FileStanding::Flagged };
    let is_escape = rules.judge(&path) == Rule::MainCheckout;
    let cause = if is_escape { FlagCause::MainCheckout } else { FlagCause::Changed };
    OutsideFile { path, standing, seen, cause, folder: None }
}
