//! Opens a conversation's log for a hook or a command, and judges each step as it is added.

use std::borrow::Cow;
use std::path::Path;

use notary_core::client::tools;
use notary_core::error::Result;
use notary_core::event::ids::{CallId, SessionId};
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{self, Change, Public};
use notary_core::store::{self, Journal, SiblingEntry, Store};
use notary_core::workspace::{Project, ProjectPath};

use crate::SCOPE_COP;
use crate::consent::resolver::NameResolver;
use crate::record::pattern::Patterns;
use crate::record::pseudo_path::HEAD;
use crate::record::state::ScopeState;
use crate::record::{Approver, FileStanding, OutsideFile, OutsideStep, Record, SeenChange, Step};
use crate::scope::default_scope;
use crate::scope::rules::ScopeRules;
use crate::scope::settings::Mode;

pub struct ScopeLog {
    journal: Journal<ScopeState>,
    session: SessionId,
    /// The turn of the event in hand.
    turn: TurnNumber,
}

impl ScopeLog {
    pub fn new(journal: Journal<ScopeState>, session: SessionId, turn: TurnNumber) -> Result<Self> {
        let mut log = Self { journal, session, turn };
        if log.journal.loss().is_some() {
            log.append(Record::Lost)?;
        }
        Ok(log)
    }

    /// Opens it for a command, up to date with Changes and with `.claude/scope`.
    pub fn open(session: &SessionId, project: &Project) -> Result<Self> {
        let journal = Journal::open(&Store::of(SCOPE_COP.name)?, session, project)?;
        let turn = journal.conversation().turns.current();
        let mut log = Self::new(journal, session.clone(), turn)?;
        if log.has_scope() {
            log.catch_up()?;
        }
        let state = log.state();
        let is_claudes_edit = state.is_mid_turn
            && state.disputed.iter().any(|dispute| dispute.path.as_bytes() == default_scope::PATH);
        // A bad file is left for the next prompt to report, as it does only once.
        if !is_claudes_edit && let Ok(patterns) = default_scope::read(log.project()) {
            log.adopt_default(patterns)?;
        }
        Ok(log)
    }

    pub fn state(&self) -> &ScopeState {
        self.journal.state()
    }

    pub fn session(&self) -> &SessionId {
        &self.session
    }

    pub fn conversation(&self) -> &store::Conversation {
        self.journal.conversation()
    }

    pub fn project(&self) -> &Project {
        &self.conversation().project
    }

    pub fn mode(&self) -> Mode {
        Mode::of(&self.conversation().options)
    }

    pub fn has_scope(&self) -> bool {
        !self.state().scope().is_empty()
    }

    pub fn rules(&self) -> ScopeRules {
        let (scope, approved) = (self.state().scope(), self.state().approved.clone());
        ScopeRules::new(self.project(), &self.conversation().options, scope, approved)
    }

    /// Finds the files that names stand for, for a speaker who is in `folder`.
    pub fn name_resolver<'a>(&'a self, folder: &'a Path) -> NameResolver<'a> {
        NameResolver::new(self.project(), self.state(), folder)
    }

    /// The rules, with what the user approved for one call alone.
    fn for_call<'a>(&self, rules: &'a ScopeRules, call: &CallId) -> Cow<'a, ScopeRules> {
        let mut rules = Cow::Borrowed(rules);
        for permit in self.state().permits.iter().filter(|permit| permit.call == *call) {
            rules.to_mut().approved.extend(permit.folders.iter().cloned());
        }
        rules
    }

    /// Whether Changes keeps a log of this conversation.
    pub fn has_changes(&self) -> bool {
        self.state().bookmark.has_log::<Public>(&self.session)
    }

    pub fn append(&mut self, record: Record) -> Result<()> {
        self.journal.append(self.turn, record)
    }

    /// Appends a record that changes the scope. What came before is judged by the old one.
    pub fn rescope(&mut self, record: Record) -> Result<()> {
        self.catch_up()?;
        self.append(record)
    }

    pub fn adopt_default(&mut self, patterns: Patterns) -> Result<()> {
        let state = self.state();
        match &state.default_scope {
            Some(held) if *held == patterns && state.bad_default.is_none() => Ok(()),
            None if patterns.is_empty() => self.append(Record::Default(patterns)),
            _ => self.rescope(Record::Default(patterns)),
        }
    }

    pub fn approve(&mut self, patterns: Patterns, by: Approver) -> Result<()> {
        if patterns.is_empty() { Ok(()) } else { self.append(Record::Approved { patterns, by }) }
    }

    /// Records that a step changed these paths, which are outside. Returns those that are flagged.
    pub fn note_changed(
        &mut self,
        step: Step,
        paths: Vec<ProjectPath>,
    ) -> Result<Vec<ProjectPath>> {
        let rules = self.rules();
        let rules = self.for_call(&rules, &step.call);
        self.note(OutsideStep::of_paths(step, paths, |path| standing(&rules, path, false)))
    }

    pub fn note_blocked(&mut self, step: Step, paths: Vec<ProjectPath>) -> Result<()> {
        self.note(OutsideStep::of_paths(step, paths, |_| FileStanding::Blocked)).map(drop)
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
                    let rules = self.for_call(&rules, &step.call);
                    self.note(outside_part(step, turn, &rules))?;
                }
                Public::Rewrite(mut rewrite) => {
                    rewrite.changes.retain(|change| rules.is_outside(&change.path));
                    if !rewrite.changes.is_empty() {
                        self.append(Record::Rewritten(rewrite.changes))?;
                    }
                }
            }
        }
        self.append(Record::CaughtUp(news.read_to))
    }

    fn note(&mut self, outside: OutsideStep) -> Result<Vec<ProjectPath>> {
        let flagged = outside.files.iter().filter(|file| file.standing == FileStanding::Flagged);
        let flagged = flagged.map(|file| file.path.clone()).collect();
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
    let outside = step.changes.into_iter().filter(|change| rules.is_outside(&change.path));
    let (by_git, others): (Vec<_>, Vec<_>) = outside.partition(|change| change.by_git);
    let file = |Change { path, before, after, uncertain, .. }| OutsideFile {
        standing: standing(rules, &path, uncertain),
        path,
        seen: Some(SeenChange::File { before, after }),
    };
    let mut files: Vec<_> = others.into_iter().map(file).collect();
    if by_git.iter().any(|change| !rules.is_approved(&change.path)) {
        let (path, seen) = (HEAD.into(), Some(SeenChange::HeadMoved { files: by_git.len() }));
        files.push(OutsideFile { standing: standing(rules, &path, false), path, seen });
    }
    let command = tools::runs_command(&step.tool).then_some(step.summary);
    let step = Step { call: step.call, tool: step.tool, command, agent: step.agent };
    OutsideStep { step, files, changes_turn: Some(turn) }
}

fn standing(rules: &ScopeRules, path: &ProjectPath, is_uncertain: bool) -> FileStanding {
    match (rules.is_approved(path), is_uncertain) {
        (true, _) => FileStanding::Approved,
        (false, true) => FileStanding::Uncertain,
        (false, false) => FileStanding::Flagged,
    }
}
