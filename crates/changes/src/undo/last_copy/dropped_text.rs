//! Finds text that went from one file to another in separate steps, as when notes are merged into
//! a new file and then deleted, or a function is moved. No command's words tell of that.
//!
//! A change *drops* the lines that its file had before it and lacks after it. This module only
//! compares lines. Whether they were the user's is for the caller to say.

use std::collections::{BTreeMap, HashMap, HashSet};

use bstr::ByteSlice;
use notary_core::store::shared::changes::FileState;

use super::{Aftermath, Link};
use crate::diff::is_binary;

/// Fewer lines than this are shared by chance, unless they were half of a deleted file or are
/// all of a new one.
const FEWEST_TELLING: usize = 3;

#[derive(Default)]
pub(super) struct DroppedText<'a> {
    /// Each change, with how many lines it dropped.
    drops: Vec<(Link<'a>, usize)>,
    /// The places in `drops` of the changes that dropped each line.
    by_line: HashMap<Vec<u8>, Vec<usize>>,
}

impl<'a> DroppedText<'a> {
    /// Whether a change deleted or shortened its file. Reading every change would take too long.
    pub fn shortens(link: Link<'_>) -> bool {
        match (link.change.before, link.change.after) {
            (FileState::File { size: old, .. }, FileState::File { size: new, .. }) => new < old,
            (FileState::File { .. }, after) => after == FileState::Absent,
            _ => false,
        }
    }

    pub fn add(&mut self, link: Link<'a>, aftermath: &dyn Aftermath) {
        let lines = lines_only_in(link.change.before, link.change.after, aftermath);
        let place = self.drops.len();
        self.drops.push((link, lines.len()));
        for line in lines {
            self.by_line.entry(line).or_default().push(place);
        }
    }

    /// The changes whose dropped lines a file gained between two states, in the order of adding.
    pub fn gained(
        &self,
        older: FileState,
        newer: FileState,
        aftermath: &dyn Aftermath,
    ) -> Vec<Link<'a>> {
        if self.by_line.is_empty() {
            return Vec::new();
        }
        let gained = lines_only_in(newer, older, aftermath);
        let mut shared_with: BTreeMap<usize, usize> = BTreeMap::new();
        for &place in gained.iter().filter_map(|line| self.by_line.get(line)).flatten() {
            *shared_with.entry(place).or_default() += 1;
        }
        let mut sources = Vec::new();
        for (place, shared) in shared_with {
            let (link, dropped) = self.drops[place];
            // However short, a part of a file that was split up holds nothing else.
            let is_from_deleted = link.change.after == FileState::Absent
                && (shared * 2 >= dropped || older == FileState::Absent && shared == gained.len());
            let is_passage = shared >= FEWEST_TELLING && shared * 2 >= dropped.min(gained.len());
            if is_from_deleted || is_passage {
                sources.push(link);
            }
        }
        sources
    }
}

fn lines_only_in(one: FileState, other: FileState, aftermath: &dyn Aftermath) -> HashSet<Vec<u8>> {
    let [one, other] = [one, other].map(|state| aftermath.bytes(state).unwrap_or_default());
    worded_lines(&one).difference(&worded_lines(&other)).map(|line| line.to_vec()).collect()
}

/// Lines of brackets alone are in every file. A patch stands for the lines that it adds.
fn worded_lines(bytes: &[u8]) -> HashSet<&[u8]> {
    if is_binary(bytes) {
        return HashSet::new();
    }
    let is_patch = ["diff ", "From ", "--- "].iter().any(|start| bytes.starts_with_str(start))
        && bytes.contains_str("\n@@ -");
    let mut lines = HashSet::new();
    for line in bytes.lines() {
        let line = match line {
            _ if !is_patch => line,
            [b'+', added @ ..] if !added.starts_with(b"++ ") => added,
            _ => continue,
        };
        if line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
            lines.insert(line.trim_ascii());
        }
    }
    lines
}
