//! A plan is carried out in whole or not at all. The present bytes are saved, then the intent,
//! then the files are written, and last the log.
//!
//! A rewrite that fails is rolled back at once. One whose process is killed is *broken*: commands
//! that read tell of it, and the next command that writes finishes it.
//!
//! Hooks need the locks of the log and of the activity, so neither is held while files are written.

use std::collections::HashSet;

use notary_core::error::{Error, Result};
use notary_core::store::Lock;
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::sys;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use super::database::Database;
use super::write_target::{self, Reach, WriteTarget};
use super::{Plan, write};
use crate::capture::activity::Activity;
use crate::context::ProjectContext;
use crate::journal::Journal;
use crate::record::{FolderMove, Intent, Record, Rewrite, RewriteKind};
use crate::session::Session;
use crate::timeline::Timeline;

const RUN_AGAIN: &str = "Run the command again.";

/// What came of finishing a broken rewrite.
pub struct FinishedRewrite {
    pub kind: RewriteKind,
    pub is_whole: bool,
    pub news: String,
}

impl Plan {
    pub fn carry_out(&self, session: &Session, force: bool) -> Result<()> {
        let context = &session.context;
        let _locks = lock(session)?;
        if Intent::read(&context.folder)?.is_some() {
            return Err(Error::refusal("an earlier revert was cut short").hinted(RUN_AGAIN));
        }
        self.save_what_it_replaces(context)?;
        if !force {
            check_idle(&Activity::open(&context.folder)?)?;
        }
        let intent = Intent { session: session.id.clone(), rewrite: self.rewrite.clone() };
        intent.write(&context.folder)?;

        let Rewrite { changes, folders, .. } = &self.rewrite;
        let done = write::apply(changes, folders, context, &mut |path| Err(moved_meanwhile(path)));
        match done.and_then(|()| log(&intent, session)) {
            Ok(journal) => {
                journal.sync()?;
                drop(journal);
                close(&intent, context)
            }
            Err(cause) => Err(roll_back(&self.rewrite, context, cause)),
        }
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

/// What to tell the user if a rewrite is broken in this project. It writes nothing and cannot fail.
pub fn broken_rewrite(session: &Session) -> Option<String> {
    match Intent::broken(&session.context.folder) {
        Ok(Some(intent)) if !is_logged(&intent, session) => Some(format!(
            "A {} of {} was cut short, and may be half done. The next revert, restore or redo finishes it.",
            intent.rewrite.kind.noun(),
            text::count(intent.rewrite.changes.len(), "file"),
        )),
        Ok(_) => None,
        Err(error) => Some(format!("A revert may have been cut short: {error}.")),
    }
}

/// Writes what a broken rewrite had not yet written, but for files that have changed since. However
/// far that gets, it is put on record, so the rewrite stands in no later command's way.
pub fn finish_broken(session: &Session, force: bool) -> Result<Option<FinishedRewrite>> {
    let context = &session.context;
    if !context.folder.intent().exists() {
        return Ok(None);
    }
    let _locks = lock(session)?;
    let Some(mut intent) = Intent::read(&context.folder)? else { return Ok(None) };
    if is_logged(&intent, session) {
        return close(&intent, context).map(|()| None);
    }
    if !force {
        check_idle(&Activity::open(&context.folder)?)?;
    }
    let Rewrite { changes, folders, parts, kind, .. } = &mut intent.rewrite;
    // The intent is a record like any other, and may have been tampered with.
    let is_allowed = |path: &ProjectPath, is_new| {
        write_target::check_path(&context.project, path, Reach { outside: true, git: is_new })
            .is_ok()
    };
    changes.retain(|it| is_allowed(&it.path, it.before == FileState::Absent));
    folders.retain(|it| is_allowed(&it.path, it.before.is_none()));

    write::remove_temporary_files(changes, context);
    let mut failure = None;
    if can_go_on(changes, context)? {
        failure = write::apply(changes, folders, context, &mut |_| Ok(())).err();
    }
    let undone: Vec<_> = changes.extract_if(.., |it| present(it, context) != it.after).collect();
    let undone_paths: HashSet<_> = undone.iter().map(|change| &change.path).collect();
    parts.retain(|part| !undone_paths.contains(&part.path));

    let (kind, noun) = (*kind, kind.noun());
    let news = if undone.is_empty() {
        format!("A {noun} was cut short, and is finished now.")
    } else {
        let why = failure.map_or("files have changed since".to_owned(), |it| it.to_string());
        let paths = text::some_of(undone.iter().map(|change| &change.path), 5);
        format!("A {noun} was cut short, and stays unfinished: {why}. Not written: {paths}.")
    };
    if !changes.is_empty() || undone.is_empty() {
        log(&intent, session)?.sync()?;
    }
    close(&intent, context)?;
    Ok(Some(FinishedRewrite { kind, is_whole: undone.is_empty(), news }))
}

/// Whether the rest is safe to write around the files that have changed since. It is not if one of
/// those was to come back, since its other name may be about to go, or is part of a database.
fn can_go_on(changes: &[Change], context: &ProjectContext) -> Result<bool> {
    let project = &context.project;
    for change in changes {
        let database = Some(Database::named_by(&change.path)).filter(|it| it.is_on_disk(project));
        if database.as_ref().is_some_and(|it| it.check_closed(project).is_err()) {
            let cause =
                format!("a revert of {} was cut short, and that database is open", change.path);
            return Err(Error::refusal(cause).hinted("Stop the program that has it open."));
        }
        let has_changed = ![change.before, change.after].contains(&present(change, context));
        if has_changed && (change.before == FileState::Absent || database.is_some()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns the error to end with.
fn roll_back(rewrite: &Rewrite, context: &ProjectContext, cause: Error) -> Error {
    let change_back = |it: &Change| Change::new(it.path.clone(), it.after, it.before);
    let move_back =
        |it: &FolderMove| FolderMove { before: it.after, after: it.before, ..it.clone() };
    let changes: Vec<_> = rewrite.changes.iter().map(change_back).collect();
    let folders: Vec<_> = rewrite.folders.iter().map(move_back).collect();
    write::remove_temporary_files(&changes, context);
    // What stopped the rewrite may well stop this too. The files tell whether that matters.
    let _ = write::apply(&changes, &folders, context, &mut |_| Ok(()));
    if rewrite.changes.iter().any(|change| present(change, context) == change.after) {
        return Error::new(format!("{cause}, and the files already written could not be put back"))
            .hinted("Mend the cause. The next revert, restore or redo then finishes this one.");
    }
    // An intent that stayed would be finished later, though the user was told that nothing was done.
    match sys::remove_if_present(&context.folder.intent()) {
        Ok(()) => cause.reworded(|why| format!("{why}, so every file was left as it was")),
        Err(error) => error.into(),
    }
}

/// Keeps clean-up and other rewrites away.
fn lock(session: &Session) -> Result<[Lock; 2]> {
    Ok([session.store.lock_shared()?, Lock::exclusive(&session.context.folder.rewrite_lock())?])
}

fn log(intent: &Intent, session: &Session) -> Result<Journal> {
    let mut journal = Journal::open(&session.store, &intent.session, &session.context.project)?;
    let turn = journal.conversation().turns.current();
    journal.append(turn, Record::Rewrite(intent.rewrite.clone()))?;
    Ok(journal)
}

fn is_logged(intent: &Intent, session: &Session) -> bool {
    session.store.log(&intent.session).is_ok_and(|log| {
        Timeline::whole(&log).rewrites.iter().any(|logged| logged.record.id == intent.rewrite.id)
    })
}

/// Tells the calls under way that these changes are not theirs, and drops the intent.
fn close(intent: &Intent, context: &ProjectContext) -> Result<()> {
    let mut activity = Activity::open(&context.folder)?;
    sys::remove_if_present(&context.folder.intent())?;
    activity.claim(&intent.session, &intent.rewrite.changes)?;
    activity.save()
}

fn present(change: &Change, context: &ProjectContext) -> FileState {
    WriteTarget::at(&context.project, &change.path).found.state
}

fn moved_meanwhile(path: &ProjectPath) -> Error {
    Error::refusal(format!("{path} changed while it was being put back")).hinted(RUN_AGAIN)
}
