//! A timeline is built from a whole log for a command, or from its last turns for the pane.

use std::collections::HashSet;

use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::store::shared::changes::Step;
use notary_core::store::{self, Common, Entry, Log};

use super::{Logged, PieceSlot, ReviewMarks, Timeline};
use crate::record::{Part, Record, Rewrite};

impl Timeline {
    pub fn whole(log: &Log) -> Self {
        Self::from_entries(log.entries())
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
        let mut keeps = Vec::new();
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
                    timeline.rewrites.push(Logged { position, at, turn, record });
                }
                store::Record::Own(Record::Agent { task, description }) => {
                    timeline.agents.insert(task, description);
                }
                store::Record::Own(Record::Oversight { calls, .. }) => {
                    timeline.oversight.extend(calls);
                }
                store::Record::Own(Record::Keep(parts)) => keeps.push((position, parts)),
                store::Record::Own(Record::Told) | store::Record::Common(_) => {}
            }
        }
        timeline.news_since = std::cmp::min(began_at, opened_at);

        for (position, parts) in keeps {
            timeline.mark(position, &parts, |marks, hunk| match hunk {
                Some(hunk) => _ = marks.kept_hunks.insert(hunk),
                None => marks.is_kept = true,
            });
        }
        let undone: Vec<_> = timeline
            .standing_rewrites()
            .iter()
            .map(|it| (it.position, it.record.clone()))
            .collect();
        for (position, rewrite) in undone {
            timeline.revive(position, &rewrite);
            timeline.mark(position, &rewrite.parts, |marks, hunk| match hunk {
                Some(hunk) => _ = marks.reverted_hunks.insert(hunk),
                None => marks.is_undone = true,
            });
        }
        timeline
    }

    fn add_step(&mut self, logged: Logged<Step>) {
        let step = self.steps.len();
        for (change, made) in logged.record.changes.iter().enumerate() {
            let slot = PieceSlot { step, change, marks: ReviewMarks::default() };
            self.histories.entry(made.path.clone()).or_default().push(slot);
        }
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

    /// Going back to a state that held work which had been reverted brings that work back.
    fn revive(&mut self, position: usize, rewrite: &Rewrite) {
        let undone_from: HashSet<_> =
            rewrite.parts.iter().map(|part| (&part.path, &part.call)).collect();
        for change in &rewrite.changes {
            let Some(slots) = self.histories.get_mut(&change.path) else { continue };
            let made = |slot: &PieceSlot| &self.steps[slot.step].record.changes[slot.change];
            let precedes = |slot: &&PieceSlot| {
                let step = &self.steps[slot.step];
                step.position < position
                    && !undone_from.contains(&(&change.path, &step.record.call))
            };
            let earlier = slots.iter().take_while(precedes).count();
            let standing = slots[..earlier].iter().rfind(|slot| !slot.marks.is_undone);
            if standing.map_or(made(&slots[0]).before, |slot| made(slot).after) == change.after {
                continue;
            }
            let mut state = change.after;
            for slot in slots[..earlier].iter_mut().rev() {
                if made(slot).after == state {
                    (slot.marks.is_undone, state) = (false, made(slot).before);
                }
            }
        }
    }

    /// Marks the pieces that each part stood for when the record at `position` was written.
    fn mark(
        &mut self,
        position: usize,
        parts: &[Part],
        mark: impl Fn(&mut ReviewMarks, Option<usize>),
    ) {
        for part in parts {
            let Some(slots) = self.histories.get_mut(&part.path) else { continue };
            let Some(first) =
                slots.iter().position(|slot| self.steps[slot.step].record.call == part.call)
            else {
                continue;
            };
            let turn = self.steps[slots[first].step].turn;
            for slot in &mut slots[first..] {
                let step = &self.steps[slot.step];
                if step.turn == turn && step.position < position {
                    mark(&mut slot.marks, part.hunk);
                }
            }
        }
    }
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
