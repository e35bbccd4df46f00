//! Blame gathers the facts about each of a call's differences, asks `ownership` whose it is, and
//! acts on the answer.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use notary_core::git::Repositories;
use notary_core::store::shared::changes::{Change, FileState, FolderChange, GapKind, Step};
use notary_core::workspace::ProjectPath;
use notary_core::workspace::role;
use notary_core::{client, debug, text};

use super::Ending;
use crate::capture::activity::{Activity, CallPhase, Claim, TreeWatch, Watch, WatchedCall};
use crate::capture::origin::RouteMap;
use crate::capture::ownership::{self, Facts, Owner, Rivalry, Timing};
use crate::capture::scan::{self, Difference, Manifest, View};
use crate::capture::shell_line::{Conduct, Naming};
use crate::context::ProjectContext;
use crate::record::ChangeKind;

/// During a longer command, the user may well have saved a file.
const TOO_QUICK_FOR_THE_USER: Duration = Duration::from_secs(2);
/// How far the command's start, worked out from its duration, may be off.
const START_SLACK: Duration = Duration::from_millis(500);
/// By then a line in the background is long past its `cp`, and at its server.
const PLAIN_WRITES_ARE_DUE: Duration = Duration::from_secs(60);

pub(super) struct Blame<'a> {
    call: &'a WatchedCall,
    watch: &'a TreeWatch,
    context: &'a ProjectContext,
    timing: Timing,
    dialog: Option<Dialog>,
    claims: HashMap<ProjectPath, Claim>,
    rivals: Vec<Rival<'a>>,
    routes: RouteMap,
    moved_over: OnceCell<BTreeSet<PathBuf>>,
    repositories: Repositories,
}

/// When the call's permission dialog was open, in the nanoseconds of a file's change time.
struct Dialog(Range<i64>);

impl Dialog {
    fn between(opened: Timestamp, closed: Timestamp) -> Self {
        /// File times run on a coarser clock, which lags.
        const TICK: i64 = 10_000_000;
        Self(scan::nanoseconds(opened) - TICK..scan::nanoseconds(closed))
    }

    /// A moved folder's files keep their old times, so those are not the dialog's.
    fn may_explain(&self, changed_at: Option<i64>) -> bool {
        changed_at.map_or(!self.0.is_empty(), |at| self.0.contains(&at))
    }
}

/// Another call that is still under way.
struct Rival<'a> {
    call: &'a WatchedCall,
    pinned: OnceCell<View>,
}

impl<'a> Blame<'a> {
    pub fn new(
        call: &'a WatchedCall,
        watch: &'a TreeWatch,
        ending: Ending,
        now: Timestamp,
        activity: &'a Activity,
        context: &'a ProjectContext,
    ) -> io::Result<Self> {
        let ran_for = match ending {
            Ending::Reported(duration) => Some(duration),
            Ending::Announced | Ending::Inferred => None,
        };
        let longest = ran_for.unwrap_or_else(|| now.duration_since(call.since).unsigned_abs());
        let timing = if ending == Ending::Inferred {
            Timing::Unconfirmed
        } else if call.phase != CallPhase::Running || longest > TOO_QUICK_FOR_THE_USER {
            Timing::Slow
        } else {
            Timing::Quick
        };
        let started =
            ran_for.and_then(|duration| now.checked_sub(duration.saturating_add(START_SLACK)).ok());
        let rivals = activity.calls.iter().filter(|other| other.may_be_writing());
        Ok(Self {
            call,
            watch,
            context,
            timing,
            dialog: started
                .filter(|_| call.was_asked)
                .map(|closed| Dialog::between(call.since, closed)),
            claims: activity.claims(call)?,
            rivals: rivals.map(|call| Rival { call, pinned: OnceCell::new() }).collect(),
            routes: watch.routes.to_map(),
            moved_over: OnceCell::new(),
            repositories: Repositories::default(),
        })
    }

    /// Gives the step the call's own changes, and a gap for what another call has hidden. Returns
    /// the changes that are left for running calls to list.
    pub fn share_out(&self, differences: Vec<Difference>, step: &mut Step) -> Vec<Change> {
        let (mut tangled, mut left_to_others) = (Vec::new(), Vec::new());
        for mut difference in differences {
            if let Some(claim) = self.claims.get(&difference.path) {
                if claim.found != difference.before && !claim.left.contains(&difference.before) {
                    tangled.push(difference.path.clone());
                }
                difference.before = claim.left.last().copied().unwrap_or(difference.before);
                if difference.before == difference.after {
                    continue;
                }
            }
            let mut owner = ownership::owner(self.facts(&difference, true));
            if let (Owner::OtherCall, Some(rival)) = (owner, self.better_claimant(&difference)) {
                // What happened before the rival started is still this call's.
                let Difference { path, before, after, .. } = &difference;
                let handed_over = if rival.call.since > self.call.since {
                    rival.state_at_start(path, self.context).unwrap_or(*after)
                } else {
                    *before
                };
                if handed_over != *after && rival.call.phase == CallPhase::Running {
                    left_to_others.push(Change::new(path.clone(), handed_over, *after));
                }
                if handed_over != *before {
                    difference.after = handed_over;
                    owner = ownership::owner(self.facts(&difference, false));
                }
            }
            if owner != Owner::Call {
                debug!("{} is not plainly this call's: {owner:?}", difference.path);
            }
            step.changes.extend(self.change(difference, owner));
        }
        step.moved_head = step.changes.iter().any(|change| change.by_git);
        if !tangled.is_empty() {
            let tangled = text::some_of(tangled, 3);
            step.add_gap(GapKind::Overtaken, format!("Changed again by another step while a command ran, so the first change is not listed: {tangled}."));
        }
        left_to_others
    }

    pub fn owns_folder(&self, folder: &FolderChange, own: &[Change]) -> bool {
        let path = folder.path();
        let is_alone = self.timing == Timing::Quick && !self.watch.overlapped;
        let is_named = self.call.naming(path) > Naming::Not;
        let is_sandboxes =
            matches!(folder, FolderChange::Created { .. }) && client::sandbox::makes_folder(path);
        let is_sure =
            self.timing != Timing::Unconfirmed && (is_named || (is_alone && !is_sandboxes));
        // Changes are sorted, so those below the folder stand together.
        let first_below = own.partition_point(|change| change.path < path.join(b""));
        is_sure || own.get(first_below).is_some_and(|change| change.path.is_within(path))
    }

    fn change(&self, difference: Difference, owner: Owner) -> Option<Change> {
        let (uncertain, by_git) = match owner {
            Owner::Call => (false, false),
            Owner::Git => (false, true),
            Owner::Doubtful(_) => (true, false),
            Owner::OtherCall | Owner::User => return None,
        };
        let origin = self.routes.origin_of(&difference, self.call.since).filter(|_| !by_git);
        let change = Change::new(difference.path, difference.before, difference.after);
        Some(Change { uncertain, by_git, origin, ..change })
    }

    fn facts(&self, difference: &Difference, may_hand_over: bool) -> Facts {
        let path = &difference.path;
        let changed_at = difference.stat.map(|stat| stat.changed);
        let due = self.call.since.checked_add(PLAIN_WRITES_ARE_DUE).map(scan::nanoseconds);
        let is_long_after = matches!(self.call.phase, CallPhase::Background(_))
            && self.timing == Timing::Slow
            && changed_at.is_some_and(|at| due.is_ok_and(|due| at > due))
            && !self.watch.names.streams_to(path);
        let rivalry = if may_hand_over && self.better_claimant(difference).is_some() {
            Rivalry::Writes
        } else if self.rivals.iter().any(|rival| rival.call.naming(path) > Naming::Not) {
            Rivalry::Mentions
        } else if self.watch.overlapped {
            Rivalry::Overlaps
        } else {
            Rivalry::None
        };
        let kind = difference.kind();
        let is_unexplained = kind != ChangeKind::Deleted && self.watch.names.may_only_remove(path);
        Facts {
            kind,
            naming: if is_unexplained { Naming::Not } else { self.call.naming(path) },
            conduct: self.conduct(difference),
            timing: if is_long_after { Timing::LongAfter } else { self.timing },
            during_dialog: self.dialog.as_ref().is_some_and(|it| it.may_explain(changed_at)),
            rivalry,
            is_in_head_move: self.is_in_head_move(difference),
        }
    }

    fn conduct(&self, difference: &Difference) -> Conduct {
        let Difference { path, before, after, .. } = difference;
        let names = &self.watch.names;
        let is_only_reformatted =
            || match [before, after].map(|it| self.context.copies.bytes_of(*it)) {
                [Ok(before), Ok(after)] => has_same_words(&before, &after),
                _ => false,
            };
        match names.conduct(path) {
            // Whoever saves a file during a test run saves source. The run does leave logs and reports.
            Conduct::SparesSource if difference.kind() == ChangeKind::Created => Conduct::Unknown,
            Conduct::SparesSource
                if self.context.role_of(path, &self.repositories).is_generated() =>
            {
                Conduct::Unknown
            }
            // Few formatters touch notes, and people do while they wait.
            Conduct::Formats if role::is_prose(path) && !is_only_reformatted() => Conduct::Unknown,
            Conduct::Unknown if names.formats(path) && is_only_reformatted() => Conduct::Formats,
            conduct => conduct,
        }
    }

    /// Uncommitted work that a reset threw away is no part of the move: only Changes has it now.
    fn is_in_head_move(&self, difference: &Difference) -> bool {
        // Where git fails, no change is put down to it, and so each can be reverted.
        let moved_over = self.moved_over.get_or_init(|| {
            let mark = self.watch.head_mark.as_ref();
            mark.and_then(|mark| mark.files_moved_over().ok()).unwrap_or_default()
        });
        let file = self.context.project.absolute(&difference.path);
        let is_in_git = |state| match self.context.copies.bytes_of(state) {
            Ok(bytes) if state != FileState::Absent => {
                matches!(self.repositories.holds(&file, &bytes), Ok(true))
            }
            _ => true,
        };
        moved_over.contains(&file) && is_in_git(difference.before) && is_in_git(difference.after)
    }

    fn better_claimant(&self, difference: &Difference) -> Option<&Rival<'a>> {
        let is_ours = self.call.naming(&difference.path) == Naming::Writes;
        self.rivals.iter().find(|rival| rival.has_better_claim(difference, is_ours))
    }
}

impl Rival<'_> {
    fn has_better_claim(&self, difference: &Difference, is_ours: bool) -> bool {
        let (path, is_deleted) = (&difference.path, difference.kind() == ChangeKind::Deleted);
        match &self.call.watch {
            // A call that was asked about may still be waiting, and may never run.
            _ if self.call.was_asked => false,
            Watch::File(watch) => watch.path == *path && !is_deleted,
            Watch::Tree(_) if is_ours => false,
            // A server may run for days, or its client may have crashed. Only its output is surely its own.
            Watch::Tree(watch) if self.call.phase != CallPhase::Running => {
                watch.names.streams_to(path) && !is_deleted
            }
            Watch::Tree(watch) if is_deleted => watch.names.removes(path),
            Watch::Tree(watch) => watch.names.writes(path),
            Watch::Left(_) => false,
        }
    }

    /// What happened to the file after this is for the rival to list.
    fn state_at_start(&self, path: &ProjectPath, context: &ProjectContext) -> Option<FileState> {
        let watch = match &self.call.watch {
            Watch::File(watch) => return Some(watch.state),
            Watch::Tree(watch) => watch,
            Watch::Left(_) => return None,
        };
        let pinned = self.pinned.get_or_init(|| {
            let load = |root: &scan::ScannedRoot| {
                let pin = context.folder.pin(&self.call.session, &self.call.call, &root.key);
                Some((root.clone(), Manifest::load(&pin)?))
            };
            View(watch.roots.iter().filter_map(|watched| load(&watched.root)).collect())
        });
        pinned.around(path).map(|(manifest, inside)| manifest.state_of(&inside))
    }
}

/// Whether two texts differ only in spacing, quotes, brackets, separators and the order of words.
fn has_same_words(before: &[u8], after: &[u8]) -> bool {
    fn words(text: &[u8]) -> Vec<&[u8]> {
        let is_layout = |byte: &u8| byte.is_ascii_whitespace() || b"'\"()[]{},;\\".contains(byte);
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let pieces =
            text.split(is_layout).flat_map(|it| it.chunk_by(|a, b| is_word(a) && is_word(b)));
        let mut words: Vec<_> = pieces.collect();
        words.sort_unstable();
        words
    }
    words(before) == words(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reformatting_keeps_the_words_and_an_edit_does_not() {
        for (before, after, expected) in [
            ("f(a,b)", "f(\n    a,\n    b,\n);", true),
            ("x='a'+1", "x = \"a\" + 1", true),
            ("use b;\nuse a;", "use a;\nuse b;", true),
            ("a + b", "a - b", false),
            ("a = 1", "a = 1 # mine", false),
        ] {
            assert_eq!(has_same_words(before.as_bytes(), after.as_bytes()), expected, "{after}");
        }
    }
}
