//! A receipt is the account of one turn: its files, commands, checks and claims. It is built from
//! the log, and never from Claude's word.

mod account;

use std::collections::BTreeMap;

use jiff::Timestamp;
use notary_core::event::ids::CallId;
use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::store::{self, Common, Entry, Log};
use notary_core::workspace::ProjectPath;

use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Account, Command, FileDigest, Judgement, Outcome, Record, Run, Suite};

#[derive(Default)]
pub(crate) struct Receipt {
    pub turn: TurnNumber,
    pub task: String,
    /// The commit that the conversation began on.
    pub commit: Option<String>,
    pub files: BTreeMap<ProjectPath, File>,
    pub edits_code: bool,
    pub steps: Vec<Step>,
    /// Of the turn's last answer.
    pub judgement: Option<Judgement>,
    pub account: Option<Account>,
    pub gaps: Vec<String>,
    pub stopped_at: Option<Timestamp>,
    /// The checks that ran on the code as Claude left it. `None` if it was interrupted.
    fresh: Option<Vec<Suite>>,
}

#[derive(Default)]
pub(crate) struct File {
    /// Added and removed by edit tools. `None` if only commands changed it.
    pub lines: Option<(usize, usize)>,
    /// As it was when Claude stopped.
    pub left: Option<FileDigest>,
}

/// A command line, and the checks in it.
pub(crate) struct Step {
    call: CallId,
    pub command: Command,
    pub runs: Vec<Run>,
}

/// Whether a prompt asks to go without a receipt.
pub(crate) fn is_waived_by(prompt: &str) -> bool {
    let prompt = prompt.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    ["skip the receipt", "skip receipt", "no receipt this turn"].iter().any(|wish| {
        prompt.match_indices(wish).any(|(at, _)| {
            !["n't ", "n’t ", "not ", "never "].iter().any(|no| prompt[..at].ends_with(no))
        })
    })
}

/// Reads the log backwards, and only as far as the receipts that are asked for.
pub(crate) fn newest_first<'a>(
    log: &'a Log,
    ledger: &'a EvidenceLedger,
) -> impl Iterator<Item = Receipt> + 'a {
    let mut turns: BTreeMap<TurnNumber, Vec<Entry<Record>>> = BTreeMap::new();
    log.entries::<Record>().rev().filter_map(move |entry| {
        let (turn, is_first) = (
            entry.turn,
            matches!(entry.record, store::Record::Common(Common::Turn(Mark::Began { .. }))),
        );
        turns.entry(turn).or_default().push(entry);
        let entries = if is_first { turns.remove(&turn)? } else { return None };
        let commit = ledger.began.as_ref().and_then(|(_, commit)| commit.clone());
        let mut receipt = Receipt { turn, commit, ..Receipt::default() };
        entries.into_iter().rev().for_each(|entry| receipt.add(entry));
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

    fn add(&mut self, entry: Entry<Record>) {
        match entry.record {
            store::Record::Common(Common::Turn(Mark::Began { prompt, .. })) => self.task = prompt,
            store::Record::Common(Common::Gap(gap)) => self.gaps.push(gap.to_string()),
            store::Record::Common(Common::Stopped) => {
                (self.stopped_at, self.judgement) = (Some(entry.at), None);
            }
            store::Record::Common(_) => {}
            store::Record::Own(record) => self.add_own(record),
        }
    }

    fn add_own(&mut self, record: Record) {
        match record {
            Record::Called(call) => {
                self.edits_code |= !call.edits.is_empty() || call.step.as_edit().is_some();
                for edit in call.files {
                    let lines = &mut self.files.entry(edit.path).or_default().lines;
                    *lines = lines
                        .iter()
                        .copied()
                        .chain(edit.lines)
                        .reduce(|a, b| (a.0 + b.0, a.1 + b.1));
                }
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
            Record::Judged(judgement) => self.judgement = Some(judgement),
            Record::Accounted(account) => self.account = Some(account),
            _ => {}
        }
    }
}
