//! Room is counted as a disk counts it, in whole blocks, since most copies are smaller than one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use notary_core::store::shared::changes::ContentHash;

const BLOCK: u64 = 4096;

/// The room that a file takes. One that is gone takes none.
pub fn of_file(path: &Path) -> u64 {
    let file = path.symlink_metadata().ok().filter(std::fs::Metadata::is_file);
    file.map_or(0, |metadata| metadata.len().next_multiple_of(BLOCK))
}

#[derive(Clone, Copy, Default)]
pub struct CopyCost {
    pub bytes: u64,
    pub base: Option<ContentHash>,
}

/// A store that is filled anew, on paper. A copy or a base that several need is paid for once.
pub struct Packing<'a> {
    costs: &'a HashMap<ContentHash, CopyCost>,
    pub used: u64,
    pub kept: HashSet<ContentHash>,
    paid: HashSet<ContentHash>,
}

impl<'a> Packing<'a> {
    pub fn new(costs: &'a HashMap<ContentHash, CopyCost>, used: u64) -> Self {
        Self { costs, used, kept: HashSet::new(), paid: HashSet::new() }
    }

    /// The room of one copy, without its base.
    pub fn bytes_of(&self, hash: ContentHash) -> u64 {
        self.costs.get(&hash).map_or(0, |cost| cost.bytes)
    }

    /// Keeps these copies and `extra` bytes, unless that takes more room and goes past `limit`.
    pub fn keep_within(&mut self, limit: u64, hashes: &[ContentHash], extra: u64) -> bool {
        let bases = hashes.iter().filter_map(|hash| self.costs.get(hash)?.base);
        let mut unpaid: HashSet<_> = hashes.iter().copied().chain(bases).collect();
        unpaid.retain(|hash| !self.paid.contains(hash));
        let more = extra + unpaid.iter().map(|&hash| self.bytes_of(hash)).sum::<u64>();
        if more > 0 && self.used + more > limit {
            return false;
        }
        self.used += more;
        self.paid.extend(unpaid);
        self.kept.extend(hashes);
        true
    }

    pub fn keep(&mut self, hashes: &[ContentHash], extra: u64) {
        self.keep_within(u64::MAX, hashes, extra);
    }
}
