//! The inventory lists the stored copies, and deletes those that are no longer needed.
//!
//! A base that only its deltas need would keep bytes that were meant to go, so the deltas are
//! stored anew first. Nothing here decides what is needed.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Instant;

use notary_core::debug;
use notary_core::store::shared::changes::ContentHash;
use notary_core::sys;

use super::room::{self, CopyCost};
use crate::copies::{Copies, StoredCopy, is_damage};

pub struct Inventory {
    copies: Copies,
    /// Each file, with its base if it is a delta.
    files: Vec<(StoredCopy, Option<ContentHash>)>,
}

impl Inventory {
    /// Deletes on its way what killed processes left. It needs the store's lock, exclusively.
    pub fn take(copies: Copies, with_former: bool) -> io::Result<Self> {
        sys::sweep_temporary_files(copies.folder())?;
        let mut shards = sys::entries_of(copies.folder())?;
        if with_former {
            shards.extend(sys::entries_of(copies.former_folder())?);
        }
        let mut files = Vec::new();
        for shard in shards.iter().filter(|path| path.is_dir()) {
            sys::sweep_temporary_files(shard)?;
            for copy in sys::entries_of(shard)?.iter().filter_map(|path| StoredCopy::at(path)) {
                let base = match copy.base() {
                    Err(error) if is_damage(&error) => None,
                    base => base?,
                };
                files.push((copy, base));
            }
        }
        Ok(Self { copies, files })
    }

    pub fn hashes(&self) -> impl Iterator<Item = ContentHash> {
        self.files.iter().map(|(copy, _)| copy.hash)
    }

    pub fn costs(&self) -> HashMap<ContentHash, CopyCost> {
        let mut costs = HashMap::<_, CopyCost>::new();
        for (copy, base) in &self.files {
            let cost = costs.entry(copy.hash).or_default();
            cost.bytes += room::of_file(&copy.path);
            cost.base = cost.base.or(*base);
        }
        costs
    }

    /// Deletes every copy that is not `needed`. Returns false if a base had to stay, because there
    /// was no room or no time to store its deltas anew.
    pub fn sweep(
        self,
        needed: &HashSet<ContentHash>,
        deadline: Option<Instant>,
    ) -> io::Result<bool> {
        let mut orphans = HashMap::<_, Vec<_>>::new();
        for (copy, base) in &self.files {
            if let Some(base) = base
                && needed.contains(&copy.hash)
                && !needed.contains(base)
            {
                orphans.entry(*base).or_default().push(copy);
            }
        }
        let unneeded = self.files.iter().filter(|(copy, _)| !needed.contains(&copy.hash));
        let (bases, mut rest): (Vec<_>, Vec<_>) =
            unneeded.partition(|(copy, _)| orphans.contains_key(&copy.hash));
        // Deltas go first, so that a kill leaves none without its base.
        rest.sort_by_key(|(_, base)| base.is_none());
        rest.iter().try_for_each(|(copy, _)| copy.remove())?;

        let has_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        let mut staying = HashSet::new();
        for (base, deltas) in &orphans {
            let rebased = self.copies.rebase(deltas, has_time);
            if !matches!(rebased, Ok(true)) {
                debug!("the base {base} stays: {rebased:?}");
                staying.insert(*base);
            }
        }
        for (base, _) in bases.iter().filter(|(base, _)| !staying.contains(&base.hash)) {
            base.remove()?;
        }
        Ok(staying.is_empty())
    }
}
