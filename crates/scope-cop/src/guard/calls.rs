//! Follows a tool call: stops it or asks before it runs, and afterwards sees what it did.
//!
//! A *watch* lasts from the start to the end of a call that commits or names paths outside the scope.

use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::ids::CallId;
use notary_core::event::{Action, Call, Event, Outcome, Status};
use notary_core::git::HeadMark;
use notary_core::shell::Script;
use notary_core::workspace::ProjectPath;

use super::{fingerprints, notes, targets};
use crate::guard::log::ScopeLog;
use crate::record::pattern::{Pattern, Patterns};
use crate::record::pseudo_path;
use crate::record::state::Flag;
use crate::record::{
    Approver, CallPermit, CallWatch, Fingerprint, Record, SeenChange, Step, WatchStage,
};
use crate::scope::settings::Mode;

const COMMAND_CHARS: usize = 500;
/// A watch is part of the state that every hook loads.
const MAX_WATCHED_PATHS: usize = 100;

pub fn before(
    log: &mut ScopeLog,
    event: &Event,
    call: &Call,
    script: Option<&Script>,
    reply: &mut Reply,
) -> Result<()> {
    let is_edit = match call.action {
        Action::Edit { .. } => true,
        Action::Shell { .. } | Action::Unknown => false,
        Action::Agent { .. } | Action::Harmless => return Ok(()),
    };
    let rules = log.rules_for(event.agent.as_ref(), &call.id);
    let mut outside = targets::outside(&call.action, script, &event.cwd, log.project(), &rules);
    let forbidden: Vec<_> =
        outside.iter().filter(|path| !rules.is_approved(path)).cloned().collect();
    let step = step(event, call);
    let stage = match log.mode() {
        Mode::Block if !forbidden.is_empty() => {
            reply.deny(&notes::denial(&forbidden, &rules));
            return log.note_blocked(step, forbidden);
        }
        Mode::Ask if !forbidden.is_empty() => {
            let lasts =
                |path: &&ProjectPath| is_approved_for_good(path, &fingerprints::take(log, path));
            reply.ask(&notes::question(&forbidden, forbidden.iter().filter(lasts).count(), &rules));
            outside = forbidden;
            WatchStage::Asked
        }
        // Its result will say all that there is to know.
        _ if is_edit && outside.is_empty() => return Ok(()),
        _ => WatchStage::Running,
    };
    log.append(Record::Started(call.id.clone()))?;
    let folder = script.and_then(|it| targets::commit_folder(it, &event.cwd, log.project()));
    let head = folder.map(|folder| HeadMark::now(&folder, None)).transpose()?.flatten();
    if outside.is_empty() && head.is_none() {
        return Ok(());
    }
    outside.truncate(MAX_WATCHED_PATHS);
    let with_fingerprint = |path| {
        let fingerprint = fingerprints::take(log, &path);
        (path, fingerprint)
    };
    let paths = outside.into_iter().map(with_fingerprint).collect();
    log.append(Record::Watching(CallWatch { step, stage, paths, head }))
}

/// Returns the flags that the call has raised.
pub fn after(
    log: &mut ScopeLog,
    event: &Event,
    call: &Call,
    outcome: &Outcome,
) -> Result<Vec<Flag>> {
    let Some(watch) = take_watch(log, &call.id)? else {
        if !matches!(call.action, Action::Edit { .. }) || outcome.status != Status::Succeeded {
            return Ok(Vec::new());
        }
        // The scope may have been set while the edit waited in a dialog.
        let rules = log.rules_for(event.agent.as_ref(), &call.id);
        let outside = targets::outside(&call.action, None, &event.cwd, log.project(), &rules);
        return log.note_changed(
            step(event, call),
            outside.into_iter().map(|path| (path, None)).collect(),
        );
    };
    approve_if_asked(log, &watch)?;
    if outcome.status == Status::Background {
        log.append(Record::Watching(CallWatch { stage: WatchStage::Background, ..watch }))?;
        return Ok(Vec::new());
    }
    let is_edit = matches!(call.action, Action::Edit { .. }) && outcome.status == Status::Succeeded;
    let changed = if is_edit { watch.paths.clone() } else { changed(log, &watch) };
    note_end(log, watch, changed)
}

fn note_end(
    log: &mut ScopeLog,
    watch: CallWatch,
    changed: Vec<(ProjectPath, Fingerprint)>,
) -> Result<Vec<Flag>> {
    let changed =
        changed.into_iter().map(|(path, before)| (path, Some(SeenChange::Watched { before })));
    let mut flags = log.note_changed(watch.step.clone(), changed.collect())?;
    if let Some(head) = watch.head {
        flags.extend(log.note_committed(watch.step, &head.files_committed()?)?);
    }
    Ok(flags)
}

/// Ends the watch on a call that has stopped without a result.
pub fn settle(log: &mut ScopeLog, call: &CallId) -> Result<()> {
    let Some(watch) = take_watch(log, call)? else { return Ok(()) };
    let changed = changed(log, &watch);
    // Esc in the dialog and Esc after a yes look alike, but for what they leave on the disk.
    if !changed.is_empty() {
        approve_if_asked(log, &watch)?;
    }
    note_end(log, watch, changed).map(drop)
}

pub fn interrupt(log: &mut ScopeLog, event: &Event, was_declined: bool) -> Result<()> {
    let is_own = |watch: &CallWatch| watch.step.agent == event.agent;
    if was_declined {
        return never_ran(log, is_own);
    }
    awaited(log, is_own).iter().try_for_each(|call| settle(log, call))
}

/// Ends the watch on calls that were refused. One that the user was asked about counts as blocked.
pub fn never_ran(log: &mut ScopeLog, is_over: impl Fn(&CallWatch) -> bool) -> Result<()> {
    for call in awaited(log, is_over) {
        if let Some(watch) =
            take_watch(log, &call)?.filter(|watch| watch.stage == WatchStage::Asked)
        {
            log.note_blocked(watch.step.clone(), paths_of(&watch))?;
        }
    }
    Ok(())
}

fn step(event: &Event, call: &Call) -> Step {
    let command = match &call.action {
        Action::Shell { command, .. } => {
            Some(notary_core::shell::loggable(command).chars().take(COMMAND_CHARS).collect())
        }
        _ => None,
    };
    Step {
        call: call.id.clone(),
        tool: call.tool_name.clone(),
        command,
        agent: event.agent.clone(),
    }
}

fn awaited(log: &ScopeLog, is_wanted: impl Fn(&CallWatch) -> bool) -> Vec<CallId> {
    let watches = log.state().watches.iter().filter(|watch| watch.stage != WatchStage::Background);
    watches.filter(|watch| is_wanted(watch)).map(|watch| watch.step.call.clone()).collect()
}

fn take_watch(log: &mut ScopeLog, call: &CallId) -> Result<Option<CallWatch>> {
    let watch = log.state().watch(call).cloned();
    if watch.is_some() {
        log.append(Record::Settled(call.clone()))?;
    }
    Ok(watch)
}

/// A yes to `git restore .` or to `scope-cop add` must not open the whole project for good.
fn approve_if_asked(log: &mut ScopeLog, watch: &CallWatch) -> Result<()> {
    if watch.stage != WatchStage::Asked {
        return Ok(());
    }
    let (mut once, mut files) = (Patterns::default(), Patterns::default());
    for (path, before) in &watch.paths {
        if is_approved_for_good(path, before) { &mut files } else { &mut once }
            .extend([Pattern::of_path(path)]);
    }
    if !once.is_empty() {
        log.append(Record::Permitted(CallPermit { call: watch.step.call.clone(), folders: once }))?;
    }
    log.approve(files, Approver::Dialog)
}

fn is_approved_for_good(path: &ProjectPath, fingerprint: &Fingerprint) -> bool {
    !fingerprints::is_folder(fingerprint) && !pseudo_path::is_scope(path)
}

fn paths_of(watch: &CallWatch) -> Vec<ProjectPath> {
    watch.paths.iter().map(|(path, _)| path.clone()).collect()
}

/// The watched paths that differ now. Changes, if it is there, tells of a folder file by file.
fn changed(log: &ScopeLog, watch: &CallWatch) -> Vec<(ProjectPath, Fingerprint)> {
    let changed = watch.paths.iter().filter(|(path, before)| {
        let after = fingerprints::take(log, path);
        let is_folder = fingerprints::is_folder(before) || fingerprints::is_folder(&after);
        let is_left_to_changes = || is_folder && !path.is_outside() && log.has_changes();
        !fingerprints::are_alike(before, &after) && !is_left_to_changes()
    });
    changed.cloned().collect()
}
