//! Blame decides which of a scan's differences are a call's own. The disk does not say who wrote.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use notary_core::store::shared::changes::{Change, FileState, FolderChange, GapKind, Step};
use notary_core::text;
use notary_core::workspace::ProjectPath;

use super::Ending;
use crate::capture::activity::{Activity, CallPhase, Claim, TreeWatch, Watch, WatchedCall};
use crate::capture::scan::{self, Difference, Manifest};
use crate::capture::shell_line::Naming;
use crate::context::ProjectFolder;

/// During a longer command, the user may well have saved a file.
const TOO_QUICK_FOR_THE_USER: Duration = Duration::from_secs(2);
/// How far the command's start, worked out from its duration, may be off.
const START_SLACK: Duration = Duration::from_millis(500);

pub(super) struct Blame<'a> {
    call: &'a WatchedCall,
    /// Whether even the files that the call names may be someone else's.
    doubts_all: bool,
    doubts_unnamed: bool,
    dialog: Option<Dialog>,
    claims: HashMap<ProjectPath, Claim>,
    rivals: Vec<Rival<'a>>,
    folder: &'a ProjectFolder,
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
    pinned: OnceCell<Option<Manifest>>,
}

impl<'a> Blame<'a> {
    pub fn new(
        call: &'a WatchedCall,
        watch: &TreeWatch,
        ending: Ending,
        now: Timestamp,
        activity: &'a Activity,
        folder: &'a ProjectFolder,
    ) -> io::Result<Self> {
        let ran_for = match ending {
            Ending::Reported(duration) => Some(duration),
            Ending::Announced | Ending::Inferred => None,
        };
        let longest = ran_for.unwrap_or_else(|| now.duration_since(call.since).unsigned_abs());
        let started =
            ran_for.and_then(|duration| now.checked_sub(duration.saturating_add(START_SLACK)).ok());
        let rivals = activity.calls.iter().filter(|other| other.may_be_writing());
        Ok(Self {
            call,
            doubts_all: ending == Ending::Inferred,
            doubts_unnamed: watch.overlapped
                || call.phase != CallPhase::Running
                || longest > TOO_QUICK_FOR_THE_USER,
            dialog: started
                .filter(|_| call.was_asked)
                .map(|closed| Dialog::between(call.since, closed)),
            claims: activity.take_claims(call)?,
            rivals: rivals.map(|call| Rival { call, pinned: OnceCell::new() }).collect(),
            folder,
        })
    }

    /// Gives the step the call's own changes, and a gap for what another call has hidden.
    pub fn share_out(&self, differences: Vec<Difference>, step: &mut Step) {
        let is_tangled = |it: &&Difference| {
            self.claims
                .get(&it.path)
                .is_some_and(|claim| claim.found != it.before && !claim.left.contains(&it.before))
        };
        let tangled = text::some_of(differences.iter().filter(is_tangled).map(|it| &it.path), 3);
        if !tangled.is_empty() {
            step.add_gap(GapKind::Overtaken, format!("Changed again by another step while a command ran, so the first change is not listed: {tangled}."));
        }
        step.changes = differences.into_iter().filter_map(|it| self.own_part(it)).collect();
    }

    pub fn owns_folder(&self, folder: &FolderChange, own: &[Change]) -> bool {
        let path = folder.path();
        let is_sure =
            !self.doubts_all && (!self.doubts_unnamed || self.call.naming(path) > Naming::Not);
        // Changes are sorted, so those below the folder stand together.
        let first_below = own.partition_point(|change| change.path < path.join(b""));
        is_sure || own.get(first_below).is_some_and(|change| change.path.is_within(path))
    }

    fn own_part(
        &self,
        Difference { path, mut before, mut after, changed_at }: Difference,
    ) -> Option<Change> {
        let naming = self.call.naming(&path);
        let mut uncertain = self.doubts_all || (self.doubts_unnamed && naming == Naming::Not);

        if self.dialog.as_ref().is_some_and(|dialog| dialog.may_explain(changed_at)) {
            let is_an_edit = before != FileState::Absent && after != FileState::Absent;
            if is_an_edit && naming != Naming::Writes {
                return None;
            }
            // Of a deletion there is no time, and a hook that ran late misjudges the command's start.
            uncertain |= is_an_edit || naming == Naming::Not;
        }
        let found = (before, after);
        if let Some(&left) = self.claims.get(&path).and_then(|claim| claim.left.last()) {
            before = left;
        }
        if let Some(rival) = self.rivals.iter().find(|rival| rival.has_better_claim(&path, naming))
        {
            let started_later = rival.call.since > self.call.since;
            after = if started_later {
                rival.state_at_start(&path, self.folder).unwrap_or(after)
            } else {
                before
            };
        } else if naming == Naming::Mentions {
            uncertain |= self.rivals.iter().any(|rival| rival.call.naming(&path) > Naming::Not);
        }
        let is_accounted_for = before == after && (before, after) != found;
        (!is_accounted_for).then_some(Change { uncertain, ..Change::new(path, before, after) })
    }
}

impl Rival<'_> {
    /// A call that was asked about may still be waiting, and may never run.
    fn has_better_claim(&self, path: &ProjectPath, ours: Naming) -> bool {
        let outranks = ours != Naming::Writes || matches!(self.call.watch, Watch::File(_));
        outranks && !self.call.was_asked && self.call.naming(path) == Naming::Writes
    }

    /// What happened to the file after this is for the rival to list.
    fn state_at_start(&self, path: &ProjectPath, folder: &ProjectFolder) -> Option<FileState> {
        match &self.call.watch {
            Watch::File(watch) => Some(watch.state),
            Watch::Tree(_) => {
                let pinned = self.pinned.get_or_init(|| {
                    Manifest::load(&folder.pin(&self.call.session, &self.call.call))
                });
                Some(pinned.as_ref()?.state_of(path))
            }
        }
    }
}
