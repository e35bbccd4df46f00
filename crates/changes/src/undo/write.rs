//! A plan is carried out in whole or not at all, even if the process is killed. No other code
//! writes to a project.
//!
//! The present bytes are saved, then the intent, then the files are written, and last the log.
//! An intent that the log does not have is rolled back by the next command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::sys::{self, TEMPORARY_PREFIX};
use notary_core::text;
use notary_core::workspace::ProjectPath;

use super::Plan;
use super::folders::{self, OWNER_MAY_WRITE};
use super::write_target::{self, WriteTarget};
use crate::capture::activity::Activity;
use crate::context::{ProjectContext, ProjectFolder};
use crate::record::{FolderMove, Intent, Record, Rewrite};
use crate::session::Session;
use crate::timeline::Timeline;

const RUN_AGAIN: &str = "Run the command again.";
const CHECK_THE_DISK: &str = "Run `changes verify`, and check the disk.";

impl Intent {
    /// An intent is written whole before any file is, so an unreadable intent has nothing to undo.
    fn read(folder: &ProjectFolder) -> io::Result<Option<Self>> {
        Ok(sys::if_present(fs_err::read(folder.intent()))?
            .and_then(|json| serde_json::from_slice(&json).ok()))
    }

    fn write(&self, folder: &ProjectFolder) -> Result<()> {
        sys::write_atomically(&folder.intent(), &serde_json::to_vec(self)?)?;
        Ok(fs_err::OpenOptions::new().write(true).open(folder.intent())?.sync_all()?)
    }
}

impl Plan {
    pub fn carry_out(&self, session: &Session, force: bool) -> Result<()> {
        let context = &session.context;
        let mut journal = session.journal()?;
        let mut activity = Activity::open(&context.folder)?;
        if !force {
            check_idle(&activity)?;
        }
        if Intent::read(&context.folder)?.is_some() {
            return Err(Error::refusal("an earlier revert was cut short").hinted(RUN_AGAIN));
        }
        self.save_what_it_replaces(context)?;
        Intent { session: session.id.clone(), rewrite: self.rewrite.clone() }
            .write(&context.folder)?;

        let Rewrite { changes, folders, .. } = &self.rewrite;
        let turn = journal.conversation().turns.current();
        let done = apply(changes, folders, context, &mut |path| Err(moved_meanwhile(path)))
            .and_then(|()| journal.append(turn, Record::Rewrite(self.rewrite.clone())));
        if let Err(cause) = done {
            return Err(match roll_back(&self.rewrite, context) {
                Ok(_) => cause.reworded(|why| format!("{why}, so every file was left as it was")),
                Err(_) => Error::new(format!(
                    "{cause}, and the files already written could not be put back"
                ))
                .hinted("Mend the cause. The next `changes` command then puts them back."),
            });
        }
        journal.sync()?;
        sys::remove_if_present(&context.folder.intent())?;
        activity.claim(&session.id, changes)?;
        activity.save()
    }

    fn save_what_it_replaces(&self, context: &ProjectContext) -> Result<()> {
        for change in &self.rewrite.changes {
            let found = WriteTarget::at(&context.project, &change.path).found;
            if found.state != change.before {
                return Err(moved_meanwhile(&change.path));
            }
            if let Some(hash) = found.state.hash() {
                context.copies.save_durably(hash, &found.bytes)?;
            }
        }
        for (&hash, bytes) in &self.drafts {
            context.copies.save_durably(hash, bytes)?;
        }
        Ok(())
    }
}

/// Refuses while Claude is in a writing call, in any of the project's conversations.
pub fn check_idle(activity: &Activity) -> Result<()> {
    let Some(call) = activity.calls.iter().find(|call| call.blocks_rewrites()) else {
        return Ok(());
    };
    let (tool, summary) = (&call.tool, text::excerpt(&call.summary, 40));
    Err(Error::refusal(format!("Claude is in the middle of a call ({tool}: {summary})"))
        .hinted("Wait for it, or press Esc. If that Claude Code has crashed, use --force."))
}

/// Settles a rewrite whose process was killed. Returns what to tell the user, if there was one.
pub fn recover(session: &Session) -> Result<Option<String>> {
    let context = &session.context;
    if !context.folder.intent().exists() {
        return Ok(None);
    }
    let _locks = (session.store.lock_shared()?, Activity::open(&context.folder)?);
    let Some(Intent { session: owner, rewrite }) = Intent::read(&context.folder)? else {
        return Ok(None);
    };
    let noun = rewrite.kind.noun();
    let timeline = Timeline::whole(&session.store.log(&owner)?);
    if timeline.rewrites.iter().any(|logged| logged.record.id == rewrite.id) {
        sys::remove_if_present(&context.folder.intent())?;
        return Ok(Some(format!(
            "A {noun} was cut short after it had written all of its files. It is finished now."
        )));
    }
    let edited = roll_back(&rewrite, context)?;
    let exception = if edited.is_empty() {
        String::new()
    } else {
        format!(" Changed since, and left alone: {}.", text::some_of(edited, 5))
    };
    Ok(Some(format!(
        "A {noun} was cut short, and has been undone: its files are as they were before it.{exception}"
    )))
}

/// Returns the files that someone has changed since, which it leaves alone.
fn roll_back(rewrite: &Rewrite, context: &ProjectContext) -> Result<Vec<ProjectPath>> {
    let is_allowed = |path| write_target::check_path(&context.project, path, true).is_ok();
    let changes = rewrite.changes.iter().filter(|it| is_allowed(&it.path));
    let changes: Vec<_> =
        changes.map(|it| Change { before: it.after, after: it.before, ..it.clone() }).collect();
    let folders = rewrite.folders.iter().filter(|it| is_allowed(&it.path));
    let folders: Vec<_> =
        folders.map(|it| FolderMove { before: it.after, after: it.before, ..it.clone() }).collect();

    for change in changes
        .iter()
        .filter(|change| WriteTarget::at(&context.project, &change.path).obstacle.is_none())
    {
        // A temporary file that could not be made cannot be removed either.
        let _ = fs_err::remove_file(temporary_beside(&context.project.absolute(&change.path)));
    }
    let mut edited = Vec::new();
    apply(&changes, &folders, context, &mut |path| {
        edited.push(path.clone());
        Ok(())
    })?;
    sys::remove_if_present(&context.folder.intent())?;
    Ok(edited)
}

/// Removals come first, so that a file and a folder can swap places. What is done already is skipped.
fn apply(
    changes: &[Change],
    folders: &[FolderMove],
    context: &ProjectContext,
    on_moved: &mut dyn FnMut(&ProjectPath) -> Result<()>,
) -> Result<()> {
    let project = &context.project;
    let (removals, writes): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| change.after == FileState::Absent);
    let mut make =
        |change: &Change| if replace(change, context)? { Ok(()) } else { on_moved(&change.path) };

    for folder in folders {
        if let Some(mode) =
            folders::mode_of(project, &folder.path).filter(|mode| mode & OWNER_MAY_WRITE == 0)
        {
            sys::set_mode(&project.absolute(&folder.path), mode | OWNER_MAY_WRITE)?;
        }
    }
    removals.into_iter().try_for_each(&mut make)?;
    for folder in folders
        .iter()
        .rev()
        .filter(|it| it.after.is_none() && folders::mode_of(project, &it.path).is_some())
    {
        match fs_err::remove_dir(project.absolute(&folder.path)) {
            Err(error) if error.kind() != io::ErrorKind::DirectoryNotEmpty => {
                return Err(error.into());
            }
            _ => {}
        }
    }
    let staying = || folders.iter().filter_map(|folder| Some((&folder.path, folder.after?)));
    for (folder, _) in staying() {
        let target = WriteTarget::at(project, folder);
        if target.obstacle.is_none() && target.found.state == FileState::Absent {
            fs_err::create_dir_all(project.absolute(folder))?;
        }
    }
    writes.into_iter().try_for_each(&mut make)?;
    // Last, since a folder may be read-only.
    for (folder, mode) in staying().rev() {
        if folders::mode_of(project, folder).is_some_and(|now| now != mode) {
            sys::set_mode(&project.absolute(folder), mode)?;
        }
    }
    Ok(())
}

/// Changes one file in one step, and reads it back. Returns false if it is not as expected.
fn replace(change: &Change, context: &ProjectContext) -> Result<bool> {
    let path = context.project.absolute(&change.path);
    let look = || WriteTarget::at(&context.project, &change.path);
    let target = look();
    if target.found.state == change.after {
        return Ok(true);
    }
    if target.found.state != change.before || target.obstacle.is_some() {
        return Ok(false);
    }
    if change.after == FileState::Absent {
        fs_err::remove_file(&path)?;
    } else {
        let bytes = context.copies.bytes_of(change.after).map_err(|why| {
            Error::new(format!("{} cannot be written: {why}", change.path)).hinted(CHECK_THE_DISK)
        })?;
        let temporary = temporary_beside(&path);
        write_new(&temporary, &bytes, change.after)?;
        // Writing took time, in which the user's editor may have saved.
        if look().found.state != change.before {
            fs_err::remove_file(temporary)?;
            return Ok(false);
        }
        fs_err::rename(temporary, &path)?;
    }
    if look().found.state.hash() != change.after.hash() {
        let cause = format!("{} did not read back as it was written", change.path);
        return Err(Error::new(cause).hinted(CHECK_THE_DISK));
    }
    Ok(true)
}

fn write_new(path: &Path, bytes: &[u8], state: FileState) -> io::Result<()> {
    sys::remove_if_present(path)?;
    // The project's own folder may have gone too.
    path.parent().into_iter().try_for_each(fs_err::create_dir_all)?;
    let FileState::File { mode, .. } = state else {
        return sys::symlink(&bytes.to_path_lossy(), path);
    };
    let mut file = sys::private_file().write(true).create_new(true).open(path)?;
    file.write_all(bytes)?;
    // Or a power cut after the rename could leave an empty file.
    file.sync_data()?;
    sys::set_mode(path, mode)
}

/// The project's lock allows one rewrite at a time, so one name will do, and recovery can find it.
fn temporary_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!("{TEMPORARY_PREFIX}rewrite"))
}

fn moved_meanwhile(path: &ProjectPath) -> Error {
    Error::refusal(format!("{path} changed while it was being put back")).hinted(RUN_AGAIN)
}
