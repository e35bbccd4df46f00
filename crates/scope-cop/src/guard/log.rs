//! Opens a conversation's log for a hook or a command, and gives the rules that follow from it.

mod steps;

use std::path::Path;

use notary_core::error::{Error, Result};
use notary_core::event::ids::{CallId, SessionId, TaskId};
use notary_core::event::turns::TurnNumber;
use notary_core::git;
use notary_core::store::shared::changes::Public;
use notary_core::store::{self, Journal, SharedRecord, Store};
use notary_core::workspace::{Project, real_path};

use super::default_keeper::DefaultKeeper;
use super::expiry;
use crate::SCOPE_COP;
use crate::consent::resolver::NameResolver;
use crate::record::pattern::Patterns;
use crate::record::state::ScopeState;
use crate::record::{Approver, Record, pseudo_path};
use crate::scope::checkouts::{self, Checkouts};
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
        // What is wrong with the file, or waits in it, is left for the next hook to announce.
        log.review_default(false)?;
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
        if self.state().scope().is_read_only() {
            Mode::Block
        } else {
            Mode::of(&self.conversation().options)
        }
    }

    pub fn has_scope(&self) -> bool {
        !self.state().scope().is_empty()
    }

    /// The folder at which the patterns start.
    pub fn home(&self) -> Project {
        checkouts::home(&self.conversation().roots)
    }

    /// The home, or its twin in the worktree that holds `folder`.
    pub fn top_for(&self, folder: &Path) -> Project {
        self.checkouts(None).start_of(folder).map_or_else(|| self.home(), Project::unresolved)
    }

    pub fn checkouts(&self, agent: Option<&TaskId>) -> Checkouts {
        let home = self.home();
        let working_folder = self.state().working_folder(agent).unwrap_or(home.root()).into();
        Checkouts { project: self.project().clone(), home, working_folder }
    }

    /// The rules for the main thread.
    pub fn rules(&self) -> ScopeRules {
        let (scope, approved) = (self.state().scope(), self.state().approved.clone());
        ScopeRules::new(self.checkouts(None), &self.conversation().options, scope, approved)
    }

    /// Finds the files that names stand for, for a speaker who is in `folder`.
    pub fn name_resolver<'a>(&'a self, folder: &'a Path) -> NameResolver<'a> {
        NameResolver::new(self.project(), self.top_for(&real_path(folder)), self.state(), folder)
    }

    /// The rules where a call comes from, with what the user approved for that call alone.
    pub fn rules_for(&self, agent: Option<&TaskId>, call: &CallId) -> ScopeRules {
        let mut approved = self.state().approved.clone();
        for permit in self.state().permits.iter().filter(|permit| permit.call == *call) {
            approved.extend(permit.folders.iter().cloned());
        }
        ScopeRules::new(
            self.checkouts(agent),
            &self.conversation().options,
            self.state().scope(),
            approved,
        )
    }

    /// Whether Changes keeps a log of this conversation.
    pub fn has_changes(&self) -> bool {
        Public::has_log(&self.session)
    }

    pub fn append(&mut self, record: Record) -> Result<()> {
        self.journal.append(self.turn, record)
    }

    /// Appends a record that changes the scope. What came before is judged by the old one.
    pub fn rescope(&mut self, record: Record) -> Result<()> {
        self.catch_up()?;
        self.append(record)?;
        self.leave_trace().map(drop)
    }

    /// Returns whether the conversation had a scope of its own when this was last called.
    pub fn leave_trace(&self) -> Result<bool> {
        let has_own_scope = self.state().own_scope.as_ref().is_some_and(|it| !it.is_empty());
        expiry::set_trace(&self.session, has_own_scope)
    }

    /// Drops the history, the scope and the approvals. A call that is doing so stays watched.
    pub fn forget(&mut self) -> Result<()> {
        self.catch_up()?;
        let state = self.state();
        let watches = state
            .watches
            .iter()
            .filter(|it| it.paths.iter().any(|(path, _)| pseudo_path::is_scope(path)));
        let mut kept: Vec<_> = watches.cloned().map(Record::Watching).collect();
        kept.extend([
            Record::CaughtUp(state.bookmark.clone()),
            Record::Running(state.running.clone()),
        ]);
        self.journal.forget()?;
        self.turn = TurnNumber(0);
        kept.into_iter().try_for_each(|record| self.append(record))?;
        self.leave_trace().map(drop)
    }

    /// Notes the checkout or the folder in which a subagent, or else the main thread, works.
    pub fn follow(&mut self, agent: Option<&TaskId>, cwd: &Path) -> Result<()> {
        let (checkouts, cwd) = (self.checkouts(agent), real_path(cwd));
        let folder =
            checkouts.start_of(&cwd).unwrap_or_else(|| git::root(&cwd).unwrap_or(&cwd).to_owned());
        if folder == checkouts.working_folder {
            return Ok(());
        }
        // The steps so far came from the old place.
        self.catch_up()?;
        self.append(Record::Entered { agent: agent.cloned(), folder })
    }

    /// Takes the client's word for its folder. `/cd` fires no hook, so this may be the first of it.
    pub fn move_to(&mut self, folder: &Project) -> Result<()> {
        if self.checkouts(None).start_of(folder.root()).is_none() {
            self.journal.move_to(folder.root(), self.turn)?;
        }
        self.follow(None, folder.root())
    }

    /// Takes in `.claude/scope` as it is now. Returns why it cannot be used, and what it proposes.
    pub fn review_default(
        &mut self,
        has_call_ended: bool,
    ) -> Result<(Option<Error>, Option<Patterns>)> {
        let (kept, fault) = DefaultKeeper::of(&self.home())?.review(has_call_ended)?;
        let is_told = self.state().bad_default.is_some();
        if fault.is_none() || !is_told {
            self.adopt_default(kept.in_force)?;
        }
        Ok((fault, kept.proposed))
    }

    /// If the user was `shown` a version, only that one is accepted.
    pub fn accept_default(&mut self, shown: Option<&Patterns>) -> Result<Patterns> {
        let accepted = DefaultKeeper::of(&self.home())?.accept(shown)?;
        self.adopt_default(accepted.clone())?;
        self.append(Record::Accepted)?;
        Ok(accepted)
    }

    fn adopt_default(&mut self, patterns: Patterns) -> Result<()> {
        let state = self.state();
        match &state.default_scope {
            Some(held) if *held == patterns && state.bad_default.is_none() => Ok(()),
            None if patterns.is_empty() => self.append(Record::Default(patterns)),
            _ => {
                self.catch_up()?;
                self.append(Record::Default(patterns))
            }
        }
    }

    pub fn approve(&mut self, patterns: Patterns, by: Approver) -> Result<()> {
        if patterns.is_empty() { Ok(()) } else { self.append(Record::Approved { patterns, by }) }
    }
}
