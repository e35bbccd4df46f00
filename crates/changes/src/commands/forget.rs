//! `changes forget` deletes a conversation's log, and the copies that nothing else needs.
//!
//! It never writes to the project. It deletes before it writes anything, so that it works on a full
//! disk, and it deletes the log last, so that it can be run again after a kill.

use std::time::{Duration, SystemTime};

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::{Listed, Lock, Store};
use notary_core::sys;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::{Deserialize, Serialize};

use crate::CHANGES;
use crate::capture::activity::Activity;
use crate::context::ProjectFolder;
use crate::journal::Journal;
use crate::upkeep::cleanup::{self, Swept};
use crate::upkeep::pause;

const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(CHANGES.name)?;
    let id = target.session_to_write(&store)?;
    let lock = store.try_lock_exclusive(PATIENCE)?.ok_or_else(|| Lock::busy(store.root()))?;
    let (own, others): (Vec<_>, Vec<_>) =
        store.list()?.into_iter().partition(|it| it.session == id);
    let folder_of = |entry: &Listed| {
        entry.conversation.as_ref().map(|it| ProjectFolder::of(&store, &it.project))
    };
    // A log that cannot be read names no project, and can still be forgotten.
    let folder = own.first().and_then(folder_of);
    let kept_baseline = folder.is_some()
        && others.iter().any(|it| it.may_be_running(SystemTime::now()) && folder_of(it) == folder);
    let mut warnings = Vec::new();

    if let Some(folder) = &folder {
        if abandon_intent(folder, &id)? {
            warnings.push("A revert was cut short, and its files stay as it left them.");
        }
        clear(folder, &id, kept_baseline)?;
    }
    let swept = cleanup::sweep_without(&store, &lock, &id)?;

    match folder.filter(|_| own.iter().any(needs_its_options)) {
        None => store.remove(&id)?,
        Some(folder) => {
            if Journal::amend(&store, &lock, &id, Journal::forget).is_err() {
                store.remove(&id)?;
                warnings.push("The options that were set for this conversation alone are gone too, as the store could not be written.");
            }
            if pause::begin(&folder, &id).is_err() {
                warnings.push("The next prompt may copy the project again, as the store could not be written.");
            }
        }
    }

    warnings.extend(match swept {
        Swept::All => None,
        Swept::Nothing => Some("No copy was deleted, because a log that this version cannot read may need it. `changes doctor` names that log."),
        Swept::AllButBases => Some("An earlier version of a file is still stored, because another conversation's copy is built on it and could not be stored anew. Make room on the disk, and the next clean-up deletes it."),
    });
    for words in warnings {
        console.warn(Line::of(Tone::Warning, words))?;
    }
    if swept != Swept::All {
        cleanup::request(&store)?;
        return Ok(Exit::Refused);
    }
    console.report(&ForgetReport { session: id, kept_baseline })?;
    Ok(Exit::Done)
}

/// A conversation that goes on, or is resumed, must not lose a `neverCopy` that was set for it.
fn needs_its_options(entry: &Listed) -> bool {
    entry.may_be_running(SystemTime::now())
        || entry.conversation.as_ref().is_some_and(|it| it.options.has_overrides())
}

/// Deletes the intent of a broken revert, unless it is another conversation's.
fn abandon_intent(folder: &ProjectFolder, session: &SessionId) -> Result<bool> {
    #[derive(Deserialize)]
    struct Owned {
        session: SessionId,
    }

    let Some(json) = sys::if_present(fs_err::read(folder.intent()))? else { return Ok(false) };
    if serde_json::from_slice(&json).is_ok_and(|intent: Owned| intent.session != *session) {
        return Ok(false);
    }
    fs_err::remove_file(folder.intent())?;
    Ok(true)
}

/// Takes the conversation's calls out of the project's folder, whose files the sweep then deletes.
fn clear(folder: &ProjectFolder, session: &SessionId, keeps_baseline: bool) -> Result<()> {
    if keeps_baseline {
        return Activity::open(folder)?.drop_calls(|call| call.session == *session);
    }
    for path in sys::entries_of(folder.path())? {
        if path.is_dir() {
            fs_err::remove_dir_all(path)?;
        } else if path != folder.intent() {
            fs_err::remove_file(path)?;
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct ForgetReport {
    session: SessionId,
    kept_baseline: bool,
}

impl Report for ForgetReport {
    fn view(&self) -> View {
        let history = "This conversation's history is deleted, with every copy that no other conversation needs.";
        let baseline = if self.kept_baseline {
            "The project's baseline stays, because another conversation is open in it."
        } else {
            "The project's baseline is deleted too."
        };
        [history, baseline, "Recording starts afresh at the next call."]
            .into_iter()
            .map(Line::plain)
            .collect()
    }
}
