//! A project's activity is the writing calls that are under way in all of its conversations.
//!
//! It is how a call's two hooks meet, how overlapping calls share out what changed, and how a
//! revert knows to wait. Opening it takes the project's lock.

use std::collections::HashMap;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use notary_core::error::Result;
use notary_core::event::ids::{CallId, SessionId, TaskId};
use notary_core::event::turns::TurnNumber;
use notary_core::git::HeadMark;
use notary_core::store::Lock;
use notary_core::store::shared::changes::{Change, FileState, Risk};
use notary_core::sys;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::origin::Routes;
use super::scan::ScannedRoot;
use super::shell_line::{Names, Naming};
use crate::context::ProjectFolder;

/// The client ends a command after ten minutes, so an older call is that of a crashed client.
const LONGEST_CALL: SignedDuration = SignedDuration::from_mins(15);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(72);

pub struct Activity {
    pub calls: Vec<WatchedCall>,
    folder: ProjectFolder,
    file: fs_err::File,
    saved: Vec<u8>,
    _lock: Lock,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WatchedCall {
    pub session: SessionId,
    pub call: CallId,
    pub agent: Option<TaskId>,
    pub turn: TurnNumber,
    pub tool: String,
    pub summary: String,
    pub risks: Vec<Risk>,
    pub since: Timestamp,
    pub phase: CallPhase,
    /// A permission dialog was raised for the call.
    pub was_asked: bool,
    /// The folders of the roots that it can reach. Calls overlap only if they share one.
    pub ground: Vec<ProjectPath>,
    pub watch: Watch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CallPhase {
    Running,
    Background(TaskId),
    /// The call was interrupted, and its last writes may yet land.
    Dying,
    /// Its thread has gone on to another call, so it never ran, or is one that only reads.
    Superseded,
    /// An edit that is over, unless a formatter's hook is still at the file.
    Settling,
    /// A call that is over, and that has left some changes for others to list.
    Waiting,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Watch {
    File(FileWatch),
    Tree(Box<TreeWatch>),
    /// The changes that no other call has listed yet. If none does, this call lists them after all.
    Left(Vec<Change>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileWatch {
    pub path: ProjectPath,
    pub state: FileState,
    /// The folders that the tool would have to make.
    pub missing_folders: Vec<ProjectPath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TreeWatch {
    pub names: Names,
    pub head_mark: Option<HeadMark>,
    pub overlapped: bool,
    pub roots: Vec<WatchedRoot>,
    /// What it plainly writes and only a scan can see, each with whether the scan before it looked there.
    pub targets: Vec<(ProjectPath, bool)>,
    /// The folders that it works in and that did not exist before it.
    pub new_folders: Vec<ProjectPath>,
    /// The targets that could not be gone through to save them first.
    pub cut_short: Vec<ProjectPath>,
    pub discarded_worktrees: Vec<ProjectPath>,
    pub routes: Routes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WatchedRoot {
    pub root: ScannedRoot,
    /// Why there was no scan before the call, if there was none.
    pub blind: Option<String>,
}

/// What others did to one file while a call ran: the first state that they found, and all they left.
pub struct Claim {
    pub found: FileState,
    pub left: Vec<FileState>,
}

impl Activity {
    pub fn open(folder: &ProjectFolder) -> Result<Self> {
        let lock = Lock::exclusive(&folder.lock())?;
        let mut file =
            sys::private_file().read(true).write(true).create(true).open(folder.activity())?;
        let mut saved = Vec::new();
        file.read_to_end(&mut saved)?;
        // If the file is damaged, each call's end finds no start, and says that it was not seen.
        let calls = serde_json::from_slice(&saved).unwrap_or_default();
        Ok(Self { calls, folder: folder.clone(), file, saved, _lock: lock })
    }

    /// Writes in place, padded to the old length: a rename or a truncation makes ext4 start a flush,
    /// which would cost a hook a third of its time.
    pub fn save(&mut self) -> Result<()> {
        let mut json = serde_json::to_vec(&self.calls)?;
        if json != self.saved.trim_ascii_end() {
            json.resize(json.len().max(self.saved.len()), b' ');
            self.file.rewind()?;
            self.file.write_all(&json)?;
            self.saved = json;
        }
        Ok(())
    }

    /// Writes only if a call was dropped, and then over the old bytes, so it needs no room.
    pub fn drop_calls(&mut self, is_over: impl Fn(&WatchedCall) -> bool) -> Result<()> {
        let count = self.calls.len();
        self.calls.retain(|call| !is_over(call));
        if self.calls.len() < count { self.save() } else { Ok(()) }
    }

    /// Adds a call that is starting, and marks it and the others as overlapping.
    pub fn start(&mut self, mut call: WatchedCall) {
        for other in self.calls.iter_mut().filter(|other| other.may_be_writing()) {
            if other.ground.iter().any(|root| call.ground.contains(root)) {
                other.note_overlap();
                call.note_overlap();
            }
        }
        self.calls.push(call);
    }

    pub fn take(&mut self, is_wanted: impl Fn(&WatchedCall) -> bool) -> Option<WatchedCall> {
        self.calls.iter().position(is_wanted).map(|index| self.calls.remove(index))
    }

    /// Removes the files of a call that is over.
    pub fn release(&self, call: &WatchedCall) -> io::Result<()> {
        for path in call.files(&self.folder) {
            if path.is_dir() {
                fs_err::remove_dir_all(path)?;
            } else {
                sys::remove_if_present(&path)?;
            }
        }
        Ok(())
    }

    /// Tells the calls under way that these changes are accounted for. Another conversation has
    /// its own timeline, so it still gets to list what `session` is unsure of.
    pub fn claim(&mut self, session: &SessionId, changes: &[Change]) -> Result<()> {
        let is_overtaken = |call: &WatchedCall| {
            call.phase == CallPhase::Settling
                && changes.iter().any(|change| call.naming(&change.path) == Naming::Writes)
        };
        self.calls.retain(|call| !is_overtaken(call));
        self.calls.retain_mut(|call| {
            let Watch::Left(left) = &mut call.watch else { return true };
            left.retain(|it| !changes.iter().any(|change| change.path == it.path));
            !left.is_empty()
        });
        // An edit that waits in its dialog will start from what is there by then.
        for call in self.calls.iter_mut().filter(|call| call.was_asked) {
            if let Watch::File(watch) = &mut call.watch
                && let Some(change) = changes.iter().find(|change| change.path == watch.path)
            {
                watch.state = change.after;
            }
        }
        for call in self.calls.iter().filter(|call| matches!(call.watch, Watch::Tree(_))) {
            let told: Vec<_> = changes
                .iter()
                .filter(|change| !change.uncertain || call.session == *session)
                .collect();
            if !told.is_empty() {
                let path = self.folder.claims(&call.session, &call.call);
                sys::private_file()
                    .append(true)
                    .create(true)
                    .open(path)?
                    .write_all(&serde_json::to_vec(&told)?)?;
            }
        }
        Ok(())
    }

    /// Keeps a finished call on the list until others have listed these changes.
    pub fn leave_to_others(&mut self, call: &WatchedCall, changes: Vec<Change>) {
        if !changes.is_empty() {
            let (phase, watch) = (CallPhase::Waiting, Watch::Left(changes));
            self.calls.push(WatchedCall { phase, watch, was_asked: false, ..call.clone() });
        }
    }

    /// For when the call's step has taken them into account.
    pub fn forget_claims(&self, call: &WatchedCall) -> io::Result<()> {
        sys::remove_if_present(&self.folder.claims(&call.session, &call.call))
    }

    /// What others claimed while this call ran.
    pub fn claims(&self, call: &WatchedCall) -> io::Result<HashMap<ProjectPath, Claim>> {
        let path = self.folder.claims(&call.session, &call.call);
        let mut claims = HashMap::new();
        if let Some(json) = sys::if_present(fs_err::read(&path))? {
            for change in serde_json::Deserializer::from_slice(&json)
                .into_iter::<Vec<Change>>()
                .flatten()
                .flatten()
            {
                let claim = claims
                    .entry(change.path)
                    .or_insert(Claim { found: change.before, left: Vec::new() });
                claim.left.push(change.after);
            }
        }
        Ok(claims)
    }
}

impl WatchedCall {
    /// Whether a revert has to wait for it. A server left in the background would block it for ever.
    pub fn blocks_rewrites(&self) -> bool {
        self.phase == CallPhase::Running && self.age() < LONGEST_CALL
    }

    pub fn may_be_writing(&self) -> bool {
        self.blocks_rewrites()
            || (matches!(self.phase, CallPhase::Background(_)) && !self.is_long_gone())
    }

    /// Past any hope of an end, even with a dialog left open overnight.
    pub fn is_long_gone(&self) -> bool {
        self.age() > LONGEST_WAIT
    }

    fn age(&self) -> SignedDuration {
        Timestamp::now().duration_since(self.since).abs()
    }

    pub fn naming(&self, path: &ProjectPath) -> Naming {
        match &self.watch {
            Watch::File(watch) if watch.path == *path => Naming::Writes,
            Watch::File(_) | Watch::Left(_) => Naming::Not,
            Watch::Tree(watch) => watch.names.naming(path),
        }
    }

    /// The files and the folder that it has in its project's folder of the store.
    pub fn files(&self, folder: &ProjectFolder) -> Vec<PathBuf> {
        let (Watch::Tree(watch), Self { session, call, .. }) = (&self.watch, self) else {
            return Vec::new();
        };
        let pins = watch.roots.iter().map(|it| folder.pin(session, call, &it.root.key));
        pins.chain([folder.claims(session, call), folder.held(session, call)]).collect()
    }

    fn note_overlap(&mut self) {
        if let Watch::Tree(watch) = &mut self.watch {
            watch.overlapped = true;
        }
    }
}
