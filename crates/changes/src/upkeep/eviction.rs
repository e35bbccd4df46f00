//! Eviction chooses what stays in a store that is over its cap. It reads and deletes nothing.
//!
//! The store is filled anew with what would be missed most, and what does not fit goes:
//!
//! 1. what the conversations in use need, which always stays;
//! 2. of the precious conversations, the only copies of deleted files and then the other copies,
//!    the smallest first;
//! 3. the other conversations, each as a whole, the newest first;
//! 4. the old versions of busy files, from the least busy file on, the newest first;
//! 5. the baselines of idle projects, which a scan can make again.
//!
//! A conversation is precious if it is its project's last, or has the only copy of a deleted file.
//! A file is busy if its old versions take a fiftieth of the cap.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use notary_core::event::ids::SessionId;
use notary_core::store::shared::changes::ContentHash;

use super::room::Packing;
use super::versions::{Versions, Worth};

const BUSY_SHARE: u64 = 50;
/// However much is in use, precious conversations have this part of the cap on top of it.
const PRECIOUS_SHARE: u64 = 4;

pub struct History {
    pub session: SessionId,
    pub is_in_use: bool,
    pub is_projects_last: bool,
    pub log_bytes: u64,
    /// All that the log names, also in records that this version cannot read.
    pub named: HashSet<ContentHash>,
    pub versions: Versions,
}

pub struct IdleBaseline {
    pub path: PathBuf,
    pub bytes: u64,
    pub named: Vec<ContentHash>,
}

#[derive(Default)]
pub struct Eviction {
    pub conversations: Vec<SessionId>,
    pub baselines: Vec<PathBuf>,
    /// The copies that stay.
    pub kept: HashSet<ContentHash>,
}

/// One history, sorted for packing.
struct Sorted<'a> {
    history: &'a History,
    /// The old versions of each busy file, the newest first.
    busy: Vec<Vec<ContentHash>>,
    rest: Vec<ContentHash>,
    worths: HashMap<ContentHash, Worth>,
}

/// `packing` holds what must stay apart from the histories, which come with the last used first.
pub fn choose(
    mut packing: Packing<'_>,
    cap: u64,
    histories: &[History],
    baselines: &[IdleBaseline],
) -> Eviction {
    let mut eviction = Eviction::default();
    let all: Vec<_> = histories.iter().map(|it| Sorted::new(it, &packing, cap)).collect();
    let (in_use, idle): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.history.is_in_use);
    let (precious, ordinary): (Vec<_>, Vec<_>) = idle.into_iter().partition(|it| it.is_precious());

    for sorted in in_use {
        packing.keep(&sorted.rest, sorted.history.log_bytes);
    }

    let limit = cap.max(packing.used + cap / PRECIOUS_SHARE);
    let mut copies = Vec::new();
    for sorted in precious {
        packing.keep(&[], sorted.history.log_bytes);
        for &hash in &sorted.rest {
            match sorted.worths.get(&hash) {
                Some(&worth) => copies.push((Reverse(worth), packing.bytes_of(hash), hash)),
                // No turn could be told of the loss of a copy whose record cannot be read.
                None => packing.keep(&[hash], 0),
            }
        }
    }
    copies.sort();
    for (.., hash) in copies {
        packing.keep_within(limit, &[hash], 0);
    }

    for Sorted { history, rest, .. } in ordinary {
        if !packing.keep_within(cap, rest, history.log_bytes) {
            eviction.conversations.push(history.session.clone());
        }
    }

    let staying = all.iter().filter(|it| !eviction.conversations.contains(&it.history.session));
    let mut busy_files: Vec<_> = staying.flat_map(|sorted| &sorted.busy).collect();
    busy_files.sort_by_cached_key(|versions| total(versions, &packing));
    for versions in busy_files {
        for &hash in versions {
            if !packing.keep_within(cap, &[hash], 0) {
                break;
            }
        }
    }

    for baseline in baselines {
        if !packing.keep_within(cap, &baseline.named, baseline.bytes) {
            eviction.baselines.push(baseline.path.clone());
        }
    }
    Eviction { kept: packing.kept, ..eviction }
}

impl<'a> Sorted<'a> {
    fn new(history: &'a History, packing: &Packing<'_>, cap: u64) -> Self {
        let worths = history.versions.worths();
        let mut rest = history.named.clone();
        let mut busy = Vec::new();
        for (_, mut versions) in history.versions.by_file() {
            versions.retain(|hash| worths[hash] == Worth::Old && history.named.contains(hash));
            if total(&versions, packing) > cap / BUSY_SHARE {
                for hash in &versions {
                    rest.remove(hash);
                }
                busy.push(versions);
            }
        }
        Self { history, busy, rest: rest.into_iter().collect(), worths }
    }

    fn is_precious(&self) -> bool {
        self.history.is_projects_last || self.worths.values().any(|&it| it == Worth::OnlyCopy)
    }
}

fn total(hashes: &[ContentHash], packing: &Packing<'_>) -> u64 {
    hashes.iter().map(|&hash| packing.bytes_of(hash)).sum()
}

#[cfg(test)]
mod tests {
    use notary_core::event::turns::TurnNumber;
    use notary_core::store::shared::changes::{Change, FileState};

    use super::super::room::CopyCost;
    use super::*;

    /// A history is its kind and then its files, as in `idle: a10 b20 -; c5`. A file is the list of
    /// its versions, each a letter and a size, or `-` while there is none. `b1/a` is a delta.
    /// Returns the conversations that go, and the versions that stay.
    fn evict(cap: u64, histories: &[&str]) -> (String, String) {
        let hash = |word: &str| ContentHash([word.as_bytes()[0]; 32]);
        let mut costs = HashMap::new();
        let mut state = |word: &str| {
            if word == "-" {
                return FileState::Absent;
            }
            let (size, base) = word[1..]
                .split_once('/')
                .map_or((&word[1..], None), |(size, base)| (size, Some(hash(base))));
            costs.insert(hash(word), CopyCost { bytes: size.parse().unwrap(), base });
            FileState::Link { hash: hash(word) }
        };
        let mut parsed = Vec::new();
        for (number, text) in histories.iter().enumerate() {
            let (kind, files) = text.split_once(": ").unwrap();
            let mut versions = Versions::default();
            for file in files.split("; ") {
                let states: Vec<_> = file.split(' ').map(&mut state).collect();
                let changes = states.windows(2).map(|it| Change::new(file.into(), it[0], it[1]));
                versions.add(TurnNumber(1), changes.collect(), false);
            }
            parsed.push(History {
                session: number.to_string().as_str().into(),
                is_in_use: kind == "in use",
                is_projects_last: kind == "last",
                log_bytes: 0,
                named: versions.worths().into_keys().collect(),
                versions,
            });
        }
        let eviction = choose(Packing::new(&costs, 0), cap, &parsed, &[]);
        let mut kept: Vec<_> = eviction.kept.iter().map(|hash| hash.0[0]).collect();
        kept.sort_unstable();
        let gone = eviction.conversations.iter().map(SessionId::as_str).collect();
        (gone, String::from_utf8(kept).unwrap())
    }

    #[test]
    fn what_would_be_missed_most_stays() {
        let rows: &[(&str, &[&str], &str, &str)] = &[
            (
                "old versions go before any history, the oldest first",
                &["in use: a25 b25 c25 d25 e25", "idle: - f25"],
                "",
                "adef",
            ),
            ("the busiest file goes first", &["in use: - a30 b30 c1; - d20 e20 f1"], "", "bcdef"),
            (
                "a small file's versions outlast an old conversation",
                &["in use: - a1 b60", "idle: - c40"],
                "1",
                "ab",
            ),
            (
                "the oldest conversation goes",
                &["idle: - a40", "idle: - b40", "idle: - c40"],
                "2",
                "ab",
            ),
            ("a project's last goes after newer ones", &["idle: - a60", "last: - b60"], "0", "b"),
            ("so does the only copy of a deleted file", &["last: - a60", "idle: b60 -"], "", "b"),
            ("a file that came back is no only copy", &["last: - a60", "idle: b60 - c1"], "1", "a"),
            (
                "one huge deletion costs nothing else",
                &["last: a500 -", "last: b5 -; c5 d5"],
                "",
                "bcd",
            ),
            (
                "use beyond the cap spares the precious",
                &["in use: a500 -", "last: b5 -", "idle: - c5"],
                "2",
                "ab",
            ),
            ("a base is paid for once", &["in use: a90 b3/a c3/a d3/a"], "", "abcd"),
            (
                "a delta pays for its base",
                &["in use: - a50", "last: - b1/c", "idle: - c60"],
                "2",
                "a",
            ),
        ];
        for &(rule, histories, gone, kept) in rows {
            assert_eq!(evict(100, histories), (gone.to_owned(), kept.to_owned()), "{rule}");
        }
    }
}
