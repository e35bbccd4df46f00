//! Follows a tool call: stops it or asks before it runs, and afterwards sees what it did.
//!
//! A *watch* lasts from the start to the end of a call that names paths outside the scope.

use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::ids::CallId;
use notary_core::event::{Action, Call, Event, Outcome, Status};
use notary_core::workspace::ProjectPath;

use super::{fingerprints, notes, targets};
use crate::guard::log::ScopeLog;
use crate::record::pattern::{Pattern, Patterns};
use crate::record::pseudo_path;
use crate::record::{Approver, CallPermit, CallWatch, Record, Step, WatchStage};
use crate::scope::settings::Mode;

const COMMAND_CHARS: usize = 500;
/// A watch is part of the state that every hook loads.
const MAX_WATCHED_PATHS: usize = 100;

pub fn before(log: &mut ScopeLog, event: &Event, call: &Call, reply: &mut Reply) -> Result<()> {
    let is_edit = match call.action {
        Action::Edit { .. } => true,
        Action::Shell { .. } | Action::Unknown => false,
        Action::Agent { .. } | Action::Harmless => return Ok(()),
    };
    let rules = log.rules();
    let mut outside = targets::outside(&call.action, &event.cwd, log.project(), &rules);
    let forbidden: Vec<_> =
        outside.iter().filter(|path| !rules.is_approved(path)).cloned().collect();
    let step = step(event, call);
    let stage = match log.mode() {
        Mode::Block if !forbidden.is_empty() => {
            reply.deny(&notes::denial(&forbidden, &rules));
            return log.note_blocked(step, forbidden);
        }
        Mode::Ask if !forbidden.is_empty() => {
            reply.ask(&notes::question(&forbidden, &rules));
            outside = forbidden;
            WatchStage::Asked
        }
        // Its result will say all that there is to know.
        _ if is_edit => return Ok(()),
        _ => WatchStage::Running,
    };
    log.append(Record::Started(call.id.clone()))?;
    if outside.is_empty() {
        return Ok(());
    }
    outside.truncate(MAX_WATCHED_PATHS);
    let with_fingerprint = |path| {
        let fingerprint = fingerprints::take(log, &path);
        (path, fingerprint)
    };
    let paths = outside.into_iter().map(with_fingerprint).collect();
    log.append(Record::Watching(CallWatch { step, stage, paths }))
}

/// Returns the paths that the call is now flagged for.
pub fn after(
    log: &mut ScopeLog,
    event: &Event,
    call: &Call,
    outcome: &Outcome,
) -> Result<Vec<ProjectPath>> {
    let Some(watch) = take_watch(log, &call.id)? else {
        if !matches!(call.action, Action::Edit { .. }) || outcome.status != Status::Succeeded {
            return Ok(Vec::new());
        }
        let outside = targets::outside(&call.action, &event.cwd, log.project(), &log.rules());
        return log.note_changed(step(event, call), outside);
    };
    approve_if_asked(log, &watch)?;
    if outcome.status == Status::Background {
        log.append(Record::Watching(CallWatch { stage: WatchStage::Background, ..watch }))?;
        return Ok(Vec::new());
    }
    let is_edit = matches!(call.action, Action::Edit { .. }) && outcome.status == Status::Succeeded;
    let changed = if is_edit { paths_of(&watch) } else { changed(log, &watch) };
    log.note_changed(watch.step, changed)
}

/// Ends the watch on a call that has stopped without a result.
pub fn settle(log: &mut ScopeLog, call: &CallId) -> Result<()> {
    let Some(watch) = take_watch(log, call)? else { return Ok(()) };
    let changed = changed(log, &watch);
    // Esc in the dialog and Esc after a yes look alike, but for what they leave on the disk.
    if !changed.is_empty() {
        approve_if_asked(log, &watch)?;
    }
    log.note_changed(watch.step, changed).map(drop)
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
        Action::Shell { command, .. } => Some(command.chars().take(COMMAND_CHARS).collect()),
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
        let is_file = !fingerprints::is_folder(before) && !pseudo_path::is_scope(path);
        if is_file { &mut files } else { &mut once }.extend([Pattern::of_path(path)]);
    }
    if !once.is_empty() {
        log.append(Record::Permitted(CallPermit { call: watch.step.call.clone(), folders: once }))?;
    }
    log.approve(files, Approver::Dialog)
}

fn paths_of(watch: &CallWatch) -> Vec<ProjectPath> {
    watch.paths.iter().map(|(path, _)| path.clone()).collect()
}

/// The watched paths that differ now. Changes, if it is there, tells of a folder file by file.
fn changed(log: &ScopeLog, watch: &CallWatch) -> Vec<ProjectPath> {
    let changed = watch.paths.iter().filter(|(path, before)| {
        let after = fingerprints::take(log, path);
        let is_folder = fingerprints::is_folder(before) || fingerprints::is_folder(&after);
        after != *before && !(is_folder && !path.is_outside() && log.has_changes())
    });
    changed.map(|(path, _)| path.clone()).collect()
}
