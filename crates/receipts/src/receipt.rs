//! A receipt is the account of one turn: its files, commands, checks and claims. It is built from
//! the log, and never from Claude's word.

mod account;
mod claims;
mod files;
mod whole;

use std::collections::BTreeMap;

use jiff::Timestamp;
use notary_core::event::ids::CallId;
use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::prose;
use notary_core::store::{self, Common, Entry, Log};
use notary_core::workspace::ProjectPath;

pub(crate) use self::claims::ListedClaim;
pub(crate) use self::files::{ChangesLog, File, FileChange};
pub(crate) use self::whole::WholeReceipt;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{
    Account, Command, FileEdit, Judgement, Outcome, Record, Run, Suite, TestChange,
};

#[derive(Default)]
pub(crate) struct Receipt {
    pub turn: TurnNumber,
    pub task: String,
    /// The commit that the turn began on.
    pub commit: Option<String>,
    pub files: BTreeMap<ProjectPath, File>,
    pub edits_code: bool,
    pub steps: Vec<Step>,
    /// Of the turn's last answer.
    pub judgement: Option<Judgement>,
    pub claims: Vec<ListedClaim>,
    /// The sentences that expect a success and do not state it.
    pub guesses: Vec<String>,
    pub account: Option<Account>,
    pub gaps: Vec<String>,
    pub stopped_at: Option<Timestamp>,
    /// The checks that ran on the code as Claude left it. `None` if it was interrupted.
    fresh: Option<Vec<Suite>>,
    /// What the edits came to for each test, by its file and its name.
    tests: BTreeMap<(ProjectPath, String), TestChange>,
    /// Whether it adds up all of a conversation's turns.
    is_whole: bool,
    was_prompted: bool,
    began_at: Timestamp,
    /// When the next turn began.
    ended_at: Option<Timestamp>,
    /// The commits that later turns began on, which may hold what this one left.
    later_commits: Vec<String>,
}

/// A command line, and the checks in it.
pub(crate) struct Step {
    call: CallId,
    pub command: Command,
    pub runs: Vec<Run>,
}

/// Whether a prompt asks to go without a receipt.
pub(crate) fn is_waived_by(prompt: &str) -> bool {
    let prompt =
        prompt.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('’', "'");
    ["skip the receipt", "skip receipt", "no receipt this turn"].iter().any(|wish| {
        prompt.match_indices(wish).any(|(at, _)| {
            !prompt[..at].split_whitespace().next_back().is_some_and(prose::is_negation)
        })
    })
}

/// Reads the log backwards, and only as far as the receipts that are asked for.
pub(crate) fn newest_first<'a>(
    log: &'a Log,
    ledger: &'a EvidenceLedger,
) -> impl Iterator<Item = Receipt> + 'a {
    let mut turns: BTreeMap<TurnNumber, Vec<Entry<Record>>> = BTreeMap::new();
    let mut next = (None, Vec::new());
    log.entries::<Record>().rev().filter_map(move |entry| {
        let (turn, is_first) = (
            entry.turn,
            matches!(entry.record, store::Record::Common(Common::Turn(Mark::Began { .. }))),
        );
        turns.entry(turn).or_default().push(entry);
        let entries = if is_first { turns.remove(&turn)? } else { return None };
        let commit = ledger.began.as_ref().and_then(|(_, commit)| commit.clone());
        let (ended_at, later_commits) = next.clone();
        let mut receipt = Receipt { turn, ended_at, later_commits, ..Receipt::default() };
        entries.into_iter().rev().for_each(|entry| receipt.add(entry));
        // Version 0.1 noted only the commit that the conversation began on.
        if !receipt.was_prompted {
            receipt.commit = commit;
        }
        next = (Some(receipt.began_at), Vec::from_iter(receipt.commit.clone()));
        Some(receipt)
    })
}

impl Receipt {
    pub fn is_idle(&self) -> bool {
        self.files.is_empty() && self.steps.is_empty()
    }

    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.steps.iter().flat_map(|step| &step.runs).filter(|run| run.topic().is_some())
    }

    /// The last run of each check, in the order in which they last ran.
    pub fn last_runs(&self) -> Vec<&Run> {
        let mut last: Vec<&Run> = Vec::new();
        for run in self.runs().filter(|run| run.outcome() != Some(Outcome::Misfired)) {
            last.retain(|earlier| earlier.suite != run.suite);
            last.push(run);
        }
        last
    }

    pub fn is_stale(&self, run: &Run) -> bool {
        self.fresh.as_ref().is_some_and(|fresh| !fresh.contains(&run.suite))
    }

    /// The tests that edit tools added, changed or removed, in the files that are still there.
    pub fn tests(&self) -> impl Iterator<Item = (&ProjectPath, &str, TestChange)> {
        let is_there = |path: &ProjectPath| {
            self.files.get(path).is_some_and(|file| file.change(path) != FileChange::Deleted)
        };
        let tests = self.tests.iter().map(|((path, name), &change)| (path, name.as_str(), change));
        tests.filter(move |(path, ..)| is_there(path))
    }

    fn add_file(&mut self, edit: FileEdit) {
        self.files.entry(edit.path.clone()).or_default().add(&edit);
        for (name, change) in edit.checks.unwrap_or_default().tests {
            let key = (edit.path.clone(), name);
            let net = match (self.tests.remove(&key), change) {
                (Some(TestChange::Added), TestChange::Removed) => continue,
                (Some(TestChange::Added), TestChange::Changed) => TestChange::Added,
                (Some(TestChange::Removed), TestChange::Added) => TestChange::Changed,
                _ => change,
            };
            self.tests.insert(key, net);
        }
    }

    fn add(&mut self, entry: Entry<Record>) {
        match entry.record {
            store::Record::Common(Common::Turn(Mark::Began { prompt, .. })) => {
                if self.began_at == Timestamp::default() {
                    (self.began_at, self.task) = (entry.at, prompt);
                }
                self.turn = entry.turn;
            }
            store::Record::Common(Common::Gap(gap)) => self.gaps.push(gap.to_string()),
            store::Record::Common(Common::Stopped) => {
                (self.stopped_at, self.judgement) = (Some(entry.at), None);
            }
            store::Record::Common(_) => {}
            store::Record::Own(record) => self.add_own(entry.turn, record),
        }
    }

    fn add_own(&mut self, turn: TurnNumber, record: Record) {
        match record {
            Record::Called(call) => {
                self.edits_code |= !call.edits.is_empty() || call.step.as_edit().is_some();
                call.files.into_iter().for_each(|edit| self.add_file(edit));
                self.steps.extend(call.command.map(|command| Step {
                    call: call.id,
                    command,
                    runs: call.runs,
                }));
            }
            Record::Ended { call, exit_code, readings } => {
                if let Some(step) = self.steps.iter_mut().find(|step| step.call == call) {
                    step.command.exit_code = exit_code;
                    step.runs
                        .iter_mut()
                        .zip(readings)
                        .for_each(|(run, reading)| run.reading = reading);
                }
            }
            Record::Observed { steps, .. } => {
                self.edits_code |= steps.iter().any(|it| it.call.is_some() && !it.edits.is_empty());
                for path in
                    steps.into_iter().filter(|step| step.call.is_some()).flat_map(|step| step.paths)
                {
                    self.files.entry(path).or_default();
                }
            }
            Record::Left { files, fresh } => {
                self.fresh = Some(fresh);
                for (path, print) in files {
                    self.files.entry(path).and_modify(|file| file.left = Some(print));
                }
            }
            Record::Unread { why } => self.gaps.push(why.to_string()),
            Record::Prompted { commit } if self.was_prompted => {
                self.later_commits
                    .extend(commit.filter(|it| self.later_commits.last() != Some(it)));
            }
            Record::Prompted { commit } => (self.commit, self.was_prompted) = (commit, true),
            Record::Answered(asides) => self.guesses.extend(asides.guesses),
            Record::Published { place, judgement } => {
                claims::add(&mut self.claims, turn, Some(place), &judgement);
            }
            Record::Judged(judgement) => {
                // The user had a check run, and the answer's claims were judged again.
                self.claims.retain(|it| it.turn != turn || it.was_refused || it.place.is_some());
                claims::add(&mut self.claims, turn, None, &judgement);
                self.judgement = Some(judgement);
            }
            Record::Accounted(account) => self.account = Some(account),
            _ => {}
        }
    }
}
