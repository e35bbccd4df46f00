//! The versions of a conversation are the states of files that its log names. This module says how
//! much each would be missed, and in which turns.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{Change, ContentHash, FileState};
use notary_core::store::{self, Entry};
use notary_core::workspace::ProjectPath;

use crate::record::Record;

/// Ordered from the least missed to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// A version that a later step replaced.
    Old,
    /// What the conversation found or left, or what a deletion or a revert removed.
    Lasting,
    /// The last bytes of a file that is gone.
    OnlyCopy,
}

#[derive(Default)]
pub struct Versions {
    /// The changes to each file, in the log's order.
    files: BTreeMap<ProjectPath, Vec<LoggedChange>>,
}

struct LoggedChange {
    turn: TurnNumber,
    change: Change,
    is_rewrite: bool,
}

impl Versions {
    pub fn of(entries: impl Iterator<Item = Entry<Record>>) -> Self {
        let mut versions = Self::default();
        for Entry { turn, record, .. } in entries {
            match record {
                store::Record::Own(Record::Step(step)) => versions.add(turn, step.changes, false),
                store::Record::Own(Record::Rewrite(it)) => versions.add(turn, it.changes, true),
                _ => {}
            }
        }
        versions
    }

    pub fn add(&mut self, turn: TurnNumber, changes: Vec<Change>, is_rewrite: bool) {
        for change in changes {
            let file = self.files.entry(change.path.clone()).or_default();
            file.push(LoggedChange { turn, change, is_rewrite });
        }
    }

    /// Bytes that several files or steps share are worth the most that any of them makes them.
    pub fn worths(&self) -> HashMap<ContentHash, Worth> {
        let mut worths = HashMap::new();
        for changes in self.files.values() {
            for (index, LoggedChange { change, is_rewrite, .. }) in changes.iter().enumerate() {
                let is_last = index + 1 == changes.len();
                let is_deletion = change.after == FileState::Absent;
                let before = if is_deletion && is_last && !is_rewrite && !change.by_git {
                    Worth::OnlyCopy
                } else if index == 0 || is_deletion || *is_rewrite {
                    Worth::Lasting
                } else {
                    Worth::Old
                };
                let after = if is_last { Worth::Lasting } else { Worth::Old };
                for (state, worth) in [(change.before, before), (change.after, after)] {
                    if let Some(hash) = state.hash() {
                        let known = worths.entry(hash).or_insert(worth);
                        *known = worth.max(*known);
                    }
                }
            }
        }
        worths
    }

    /// Each file's path and versions, the newest first and each once.
    pub fn by_file(&self) -> impl Iterator<Item = (&ProjectPath, Vec<ContentHash>)> {
        self.files.iter().map(|(path, changes)| {
            let mut seen = HashSet::new();
            let hashes = changes.iter().rev().flat_map(LoggedChange::hashes);
            (path, hashes.filter(|&hash| seen.insert(hash)).collect())
        })
    }

    /// The files of each turn that name one of these hashes.
    pub fn naming(
        &self,
        hashes: &HashSet<ContentHash>,
    ) -> BTreeMap<TurnNumber, BTreeSet<ProjectPath>> {
        let mut turns = BTreeMap::<_, BTreeSet<_>>::new();
        for logged in self.files.values().flatten() {
            if logged.hashes().any(|hash| hashes.contains(&hash)) {
                turns.entry(logged.turn).or_default().insert(logged.change.path.clone());
            }
        }
        turns
    }
}

impl LoggedChange {
    fn hashes(&self) -> impl Iterator<Item = ContentHash> {
        [self.change.after, self.change.before].into_iter().filter_map(FileState::hash)
    }
}
