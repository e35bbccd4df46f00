//! The edit log holds a conversation's latest edits in order, and says what they come to.
//!
//! A *position* orders edits and runs. It comes from the order of the records, and never from a
//! clock. A *net edit* is what all the edits of one path add up to over some span of positions.

use std::collections::VecDeque;

use jiff::Timestamp;
use notary_core::event::turns::TurnNumber;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use crate::record::{CodeEdit, FileDigest, Precision, Weight};

const MAX_EDITS: usize = 128;

/// The number of a record, and a place among that record's edits and runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position(u32, u8);

impl Position {
    #[must_use]
    pub fn next_record(self) -> Self {
        Self(self.0 + 1, 0)
    }

    /// The position of an edit that follows this many of its line's runs.
    #[must_use]
    pub fn after_runs(self, count: u8) -> Self {
        Self(self.0, count.saturating_mul(2))
    }

    #[must_use]
    pub fn of_run(self, index: u8) -> Self {
        Self(self.0, index.saturating_mul(2).saturating_add(1))
    }

    pub fn is_in_record(self, other: Self) -> bool {
        self.0 == other.0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LoggedEdit {
    pub position: Position,
    pub turn: TurnNumber,
    pub at: Timestamp,
    pub edit: CodeEdit,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct EditLog {
    edits: VecDeque<LoggedEdit>,
    /// The position of the last edit that was dropped for want of room, or of the last gap in the
    /// record. What changed before it is not known.
    unknown_to: Position,
}

impl EditLog {
    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &LoggedEdit> {
        self.edits.iter()
    }

    pub fn insert(&mut self, logged: LoggedEdit) {
        let at = self.edits.partition_point(|other| other.position <= logged.position);
        self.edits.insert(at, logged);
        if self.edits.len() > MAX_EDITS
            && let Some(oldest) = self.edits.pop_front()
        {
            self.lose_track(oldest.position);
        }
    }

    /// Removes the edits that are picked, and returns them.
    pub fn take(&mut self, is_picked: impl Fn(&LoggedEdit) -> bool) -> VecDeque<LoggedEdit> {
        let (taken, kept) = self.edits.drain(..).partition(is_picked);
        self.edits = kept;
        taken
    }

    pub fn lose_track(&mut self, at: Position) {
        self.unknown_to = self.unknown_to.max(at);
    }

    pub fn is_whole_since(&self, position: Position) -> bool {
        self.unknown_to <= position
    }

    pub fn last_of(&self, path: &ProjectPath) -> Option<&LoggedEdit> {
        self.iter().rfind(|logged| logged.edit.path == *path && logged.edit.names_a_file())
    }

    /// The content that the last edit of a file left, if that is known.
    pub fn last_digest(&self, path: &ProjectPath) -> Option<FileDigest> {
        let edit = &self.last_of(path)?.edit;
        (edit.precision == Precision::Exact).then_some(edit.after)
    }

    pub fn last_substantial(&self) -> Option<&LoggedEdit> {
        self.iter().rfind(|logged| logged.edit.is_substantial_work())
    }

    /// What the edits that are picked come to.
    pub fn net(&self, is_picked: impl Fn(&LoggedEdit) -> bool) -> NetEdits<'_> {
        let mut net = NetEdits::default();
        self.iter().rev().filter(|it| is_picked(it)).for_each(|logged| net.add_earlier(logged));
        net
    }
}

impl CodeEdit {
    /// Whether someone changed what the code does. A bracket only stands for other edits.
    pub fn is_substantial_work(&self) -> bool {
        self.weight == Weight::Substantial && self.precision != Precision::Bracket
    }
}

/// It is built from the newest edit backwards, so that one pass serves every run.
#[derive(Default)]
pub(crate) struct NetEdits<'a> {
    /// The path that was edited last comes first.
    nets: Vec<NetEdit<'a>>,
    places: foldhash::HashMap<&'a ProjectPath, usize>,
}

pub(crate) struct NetEdit<'a> {
    pub first: &'a LoggedEdit,
    pub last: &'a LoggedEdit,
    /// As in [`CodeEdit::scripts`], if that holds for every one of the edits.
    pub scripts: Option<Vec<&'a str>>,
    sum: FileDigest,
    sum_of_substantial: FileDigest,
}

impl<'a> NetEdits<'a> {
    pub fn add_earlier(&mut self, logged: &'a LoggedEdit) {
        let edit = &logged.edit;
        let place = *self.places.entry(&edit.path).or_insert_with(|| {
            self.nets.push(NetEdit {
                first: logged,
                last: logged,
                scripts: Some(Vec::new()),
                sum: FileDigest::default(),
                sum_of_substantial: FileDigest::default(),
            });
            self.nets.len() - 1
        });
        let net = &mut self.nets[place];
        net.first = logged;
        net.sum = net.sum + edit.after - edit.before;
        if edit.weight == Weight::Substantial {
            net.sum_of_substantial = net.sum_of_substantial + edit.after - edit.before;
        }
        match (&mut net.scripts, &edit.scripts) {
            (Some(all), Some(own)) => all.extend(own.iter().map(String::as_str)),
            _ => net.scripts = None,
        }
    }

    /// The paths that are not back at the content with which the span began.
    pub fn iter(&self) -> impl Iterator<Item = &NetEdit<'a>> {
        self.nets.iter().filter(|net| !net.is_undone())
    }
}

impl NetEdit<'_> {
    pub fn weight(&self) -> Weight {
        let may_be_undone = self.last.edit.precision == Precision::Restored
            && self.first.position < self.last.position;
        if may_be_undone || self.sum_of_substantial == FileDigest::default() {
            Weight::Minor
        } else {
            Weight::Substantial
        }
    }

    fn is_undone(&self) -> bool {
        // The sum is off if someone else edited the file in between, but its ends still tell.
        let (first, last) = (&self.first.edit, &self.last.edit);
        let is_exact = first.precision == Precision::Exact && last.precision == Precision::Exact;
        self.sum == FileDigest::default() || (is_exact && first.before == last.after)
    }
}
