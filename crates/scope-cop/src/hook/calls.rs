//! A tool call: stopping it or asking before it runs, and seeing what it did.

use notary_core::client::Reply;
use notary_core::event::ids::CallId;
use notary_core::event::{Action, Call, Event, Outcome, Status};
use notary_core::workspace::ProjectPath;

use super::{fingerprints, notes, targets};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::pattern::{Pattern, Patterns};
use crate::record::{Approver, Permit, Record, Stage, Step, Watch};
use crate::settings::Mode;
use crate::stand_ins;

const COMMAND_CHARS: usize = 500;
/// A watch is part of the state that every hook loads.
const MAX_WATCHED_PATHS: usize = 100;

pub fn before(ledger: &mut Ledger, event: &Event, call: &Call, reply: &mut Reply) -> Result<()> {
    let is_edit = match call.action {
        Action::Edit { .. } => true,
        Action::Shell { .. } | Action::Mcp => false,
        Action::Agent { .. } | Action::Other => return Ok(()),
    };
    let rules = ledger.rules();
    let mut outside = targets::outside(&call.action, &event.cwd, ledger.project(), &rules);
    let forbidden: Vec<_> =
        outside.iter().filter(|path| !rules.is_approved(path)).cloned().collect();
    let step = step(event, call);
    let stage = match ledger.mode() {
        Mode::Block if !forbidden.is_empty() => {
            reply.deny(&notes::denial(&forbidden, &rules));
            return ledger.note_blocked(step, forbidden);
        }
        Mode::Ask if !forbidden.is_empty() => {
            reply.ask(&notes::question(&forbidden, &rules));
            outside = forbidden;
            Stage::Asked
        }
        // Its result will say all that there is to know.
        _ if is_edit => return Ok(()),
        _ => Stage::Running,
    };
    ledger.append(Record::Started(call.id.clone()))?;
    if outside.is_empty() {
        return Ok(());
    }
    outside.truncate(MAX_WATCHED_PATHS);
    let with_fingerprint = |path| {
        let fingerprint = fingerprints::take(ledger, &path);
        (path, fingerprint)
    };
    let paths = outside.into_iter().map(with_fingerprint).collect();
    ledger.append(Record::Watching(Watch { step, stage, paths }))
}

/// Returns the paths that the call is now flagged for.
pub fn after(
    ledger: &mut Ledger,
    event: &Event,
    call: &Call,
    outcome: &Outcome,
) -> Result<Vec<ProjectPath>> {
    let Some(watch) = take_watch(ledger, &call.id)? else {
        if !matches!(call.action, Action::Edit { .. }) || outcome.status != Status::Succeeded {
            return Ok(Vec::new());
        }
        let outside = targets::outside(&call.action, &event.cwd, ledger.project(), &ledger.rules());
        return ledger.note_changed(step(event, call), outside);
    };
    approve_if_asked(ledger, &watch)?;
    if outcome.status == Status::Background {
        ledger.append(Record::Watching(Watch { stage: Stage::Background, ..watch }))?;
        return Ok(Vec::new());
    }
    let is_edit = matches!(call.action, Action::Edit { .. }) && outcome.status == Status::Succeeded;
    let changed = if is_edit { paths_of(&watch) } else { changed(ledger, &watch) };
    ledger.note_changed(watch.step, changed)
}

/// Ends the watch on a call that has stopped without a result.
pub fn settle(ledger: &mut Ledger, call: &CallId) -> Result<()> {
    let Some(watch) = take_watch(ledger, call)? else { return Ok(()) };
    let changed = changed(ledger, &watch);
    // Esc in the dialog and Esc after a yes look alike, but for what they leave on the disk.
    if !changed.is_empty() {
        approve_if_asked(ledger, &watch)?;
    }
    ledger.note_changed(watch.step, changed).map(drop)
}

pub fn interrupt(ledger: &mut Ledger, event: &Event, was_declined: bool) -> Result<()> {
    let is_own = |watch: &Watch| watch.step.agent == event.agent;
    if was_declined {
        return never_ran(ledger, is_own);
    }
    awaited(ledger, is_own).iter().try_for_each(|call| settle(ledger, call))
}

/// Ends the watch on calls that were refused. One that the user was asked about counts as blocked.
pub fn never_ran(ledger: &mut Ledger, is_over: impl Fn(&Watch) -> bool) -> Result<()> {
    for call in awaited(ledger, is_over) {
        if let Some(watch) = take_watch(ledger, &call)?.filter(|watch| watch.stage == Stage::Asked)
        {
            ledger.note_blocked(watch.step.clone(), paths_of(&watch))?;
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

fn awaited(ledger: &Ledger, is_wanted: impl Fn(&Watch) -> bool) -> Vec<CallId> {
    let watches = ledger.state().watches.iter().filter(|watch| watch.stage != Stage::Background);
    watches.filter(|watch| is_wanted(watch)).map(|watch| watch.step.call.clone()).collect()
}

fn take_watch(ledger: &mut Ledger, call: &CallId) -> Result<Option<Watch>> {
    let watch = ledger.state().watch(call).cloned();
    if watch.is_some() {
        ledger.append(Record::Settled(call.clone()))?;
    }
    Ok(watch)
}

/// A yes to `git restore .` or to `scope-cop add` must not open the whole project for good.
fn approve_if_asked(ledger: &mut Ledger, watch: &Watch) -> Result<()> {
    if watch.stage != Stage::Asked {
        return Ok(());
    }
    let (mut once, mut files) = (Patterns::default(), Patterns::default());
    for (path, before) in &watch.paths {
        let is_file = !fingerprints::is_folder(before) && !stand_ins::is_scope(path);
        if is_file { &mut files } else { &mut once }.extend([Pattern::of_path(path)]);
    }
    if !once.is_empty() {
        ledger
            .append(Record::Permitted(Permit { call: watch.step.call.clone(), folders: once }))?;
    }
    ledger.approve(files, Approver::Dialog)
}

fn paths_of(watch: &Watch) -> Vec<ProjectPath> {
    watch.paths.iter().map(|(path, _)| path.clone()).collect()
}

/// The watched paths that differ now. Changes, if it is there, tells of a folder file by file.
fn changed(ledger: &Ledger, watch: &Watch) -> Vec<ProjectPath> {
    let changed = watch.paths.iter().filter(|(path, before)| {
        let after = fingerprints::take(ledger, path);
        let is_folder = fingerprints::is_folder(before) || fingerprints::is_folder(&after);
        after != *before && !(is_folder && !path.is_outside() && ledger.has_changes())
    });
    changed.map(|(path, _)| path.clone()).collect()
}
