//! A timeline is built from a whole log for a command. The pane reads only the part that it needs.

use std::collections::HashSet;

use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::store::shared::changes::Step;
use notary_core::store::{self, Common, Entry, Log};

use super::marks::Decision;
use super::{Logged, PieceSlot, ReviewMarks, Timeline};
use crate::record::Record;

impl Timeline {
    pub fn whole(log: &Log) -> Self {
        Self::from_entries(log.entries())
    }

    /// Reads every change, gap and decision. Prompts and the steps that changed nothing are most of
    /// a log and are left out, so this timeline can number the steps of the one given turn alone.
    pub fn outline(log: &Log, numbered: Option<TurnNumber>) -> Self {
        let keys = [r#""changes":"#, r#"keep":"#, r#""unseen":"#, r#""lost":"#, r#""gap":"#]
            .map(str::to_owned);
        let keys: Vec<_> = keys.into_iter().chain(numbered.map(turn_key)).collect();
        Self::from_entries(log.entries_holding(&keys))
    }

    /// Reads these turns in full, and nothing that was decided about them later.
    pub fn of_turns(log: &Log, turns: impl IntoIterator<Item = TurnNumber>) -> Self {
        let keys: Vec<_> = turns.into_iter().map(turn_key).collect();
        Self::from_entries(log.entries_holding(&keys))
    }

    /// Reads back only as far as it takes to have `wanted` notable turns in full.
    pub fn recent(log: &Log, wanted: usize) -> Self {
        let (mut notable, mut begun) = (HashSet::new(), HashSet::new());
        let mut entries = Vec::new();
        let mut backwards = log.entries::<Record>().rev();
        for entry in backwards.by_ref() {
            let mut is_enough = false;
            match &entry.record {
                store::Record::Common(Common::Turn(Mark::Began { .. })) => {
                    begun.insert(entry.turn);
                    is_enough = notable.len() >= wanted && notable.is_subset(&begun);
                }
                _ if is_news(&entry) => {
                    notable.insert(entry.turn);
                }
                _ => {}
            }
            entries.push(entry);
            if is_enough {
                break;
            }
        }
        Self {
            has_older: backwards.any(|entry| is_news(&entry)),
            ..Self::from_entries(entries.into_iter().rev())
        }
    }

    fn from_entries(entries: impl Iterator<Item = Entry<Record>>) -> Self {
        let mut timeline = Self::default();
        let mut decisions = Vec::new();
        let (mut began_at, mut opened_at) = Default::default();
        for (position, Entry { at, turn, record }) in entries.enumerate() {
            match record {
                store::Record::Common(Common::Turn(Mark::Began { prompt, .. })) => {
                    timeline.turns.entry(turn).or_default().prompt = prompt;
                    began_at = at;
                }
                store::Record::Common(Common::Turn(Mark::Joined { prompts })) => {
                    timeline.turns.entry(turn).or_default().follow_ups.extend(prompts);
                }
                store::Record::Common(Common::Opened { .. }) => opened_at = at,
                store::Record::Common(Common::Gap(gap)) => {
                    timeline.add_unseen(turn, &[gap.to_string()]);
                }
                store::Record::Own(Record::Step(record)) => {
                    timeline.add_step(Logged { position, at, turn, record });
                }
                store::Record::Own(Record::Rewrite(record)) => {
                    for (index, change) in record.changes.iter().enumerate() {
                        let indexes = timeline.rewritten.entry(change.path.clone()).or_default();
                        indexes.push((timeline.rewrites.len(), index));
                    }
                    decisions.push((position, Decision::Rewrite(timeline.rewrites.len())));
                    timeline.rewrites.push(Logged { position, at, turn, record });
                }
                store::Record::Own(Record::Agent { task, description }) => {
                    timeline.agents.insert(task, description);
                }
                store::Record::Own(Record::Oversight { calls, .. }) => {
                    timeline.oversight.extend(calls);
                }
                store::Record::Own(Record::Keep(parts)) => {
                    decisions.push((position, Decision::Keep(parts)));
                }
                store::Record::Own(Record::Unkeep(parts)) => {
                    decisions.push((position, Decision::Unkeep(parts)));
                }
                store::Record::Own(_) | store::Record::Common(_) => {}
            }
        }
        timeline.news_since = std::cmp::min(began_at, opened_at);
        timeline.apply_decisions(decisions);
        timeline
    }

    fn add_step(&mut self, logged: Logged<Step>) {
        let step = self.steps.len();
        for (change, made) in logged.record.changes.iter().enumerate() {
            let slot = PieceSlot { step, change, marks: ReviewMarks::default() };
            self.histories.entry(made.path.clone()).or_default().push(slot);
        }
        self.steps_by_call.entry(logged.record.call.clone()).or_default().push(step);
        self.turns.entry(logged.turn).or_default().steps.push(step);
        self.add_unseen(logged.turn, &logged.record.unseen);
        self.steps.push(logged);
    }

    fn add_unseen(&mut self, turn: TurnNumber, sentences: &[String]) {
        let unseen = &mut self.turns.entry(turn).or_default().unseen;
        for sentence in sentences {
            if !unseen.contains(sentence) {
                unseen.push(sentence.clone());
            }
        }
    }
}

/// Text that each of a turn's lines in the log holds.
fn turn_key(turn: TurnNumber) -> String {
    format!(r#""turn":{},"#, turn.0)
}

fn is_news(entry: &Entry<Record>) -> bool {
    match &entry.record {
        store::Record::Own(Record::Step(step)) => {
            !step.changes.is_empty() || !step.unseen.is_empty()
        }
        store::Record::Common(Common::Gap(_)) => true,
        _ => false,
    }
}
