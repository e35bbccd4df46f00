//! Hands each event of a conversation to the guard, and announces what the guard has flagged.

use notary_core::client::Reply;
use notary_core::error::{Error, Result};
use notary_core::event::{Event, EventKind};
use notary_core::hook::Hook;
use notary_core::workspace::ProjectPath;

use crate::guard::log::ScopeLog;
use crate::guard::{calls, notes, talk};
use crate::record::Record;
use crate::record::pseudo_path;
use crate::scope::default_scope;

pub fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    record(hook, reply).map_err(|error: Error| {
        let cure = error.hint().unwrap_or("`scope-cop doctor` may tell why.");
        let hint = format!("While this lasts, a scope may not be enforced. {cure}");
        error.hinted(hint)
    })
}

fn record(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let event = &hook.input.event;
    let (journal, turn) = hook.journal(reply)?;
    let mut log = ScopeLog::new(journal, hook.input.session.clone(), turn)?;

    let is_between_turns = match event.kind {
        EventKind::Prompt { .. } => true,
        EventKind::SessionStart { .. } => !log.state().is_mid_turn,
        _ => false,
    };
    if is_between_turns || log.state().default_scope.is_none() {
        read_default(&mut log, reply)?;
    }
    let is_heard = event.agent.is_none() && event.kind != EventKind::SessionEnd;
    if log.state().has_untold_loss && is_heard {
        reply.tell_user(&notes::lost(&log.state().scope()));
        log.append(Record::LossTold)?;
    }
    if log.has_scope() {
        react(&mut log, event, reply)?;
    } else {
        wind_up(&mut log, event, reply)?;
    }
    drop(log);
    hook.expire_logs()
}

fn react(log: &mut ScopeLog, event: &Event, reply: &mut Reply) -> Result<()> {
    match &event.kind {
        EventKind::Prompt { text } => {
            log.catch_up()?;
            talk::hear_prompt(log, text, &event.cwd, reply)?;
            reply.tell_claude(notes::briefing(&log.rules(), false));
            announce(log, reply)
        }
        // Only a compaction starts a session in mid-turn, and it may have lost the prompt's note.
        EventKind::SessionStart { .. } if log.state().is_mid_turn => {
            reply.tell_claude(notes::briefing(&log.rules(), false));
            Ok(())
        }
        EventKind::AgentStart { .. } => {
            reply.tell_claude(notes::briefing(&log.rules(), true));
            Ok(())
        }
        EventKind::CallStart(call) => calls::before(log, event, call, reply),
        EventKind::CallEnd { call, outcome } => {
            let flagged = calls::after(log, event, call, outcome)?;
            tell_of(log, event, &flagged, reply)
        }
        // Changes' hooks on the calls have ended by now, which they need not have at `CallEnd`.
        EventKind::BatchEnd { calls } => {
            calls::never_ran(log, |watch| calls.contains(&watch.step.call))?;
            let known = log.state().unannounced.paths.len();
            log.catch_up()?;
            let flagged = log.state().unannounced.paths.get(known..).unwrap_or_default().to_vec();
            tell_of(log, event, &flagged, reply)
        }
        EventKind::TasksEnded(ended) => {
            for call in ended.iter().filter_map(|end| end.call.as_ref()) {
                calls::settle(log, call)?;
            }
            log.catch_up()?;
            announce(log, reply)
        }
        EventKind::Interrupt { call_was_declined } => {
            calls::interrupt(log, event, *call_was_declined)
        }
        EventKind::Answer { text, .. } => {
            log.catch_up()?;
            talk::hear_answer(log, text, &event.cwd)
        }
        _ => Ok(()),
    }
}

/// With no scope, all that is left to tell is that Claude's own command took it away.
fn wind_up(log: &mut ScopeLog, event: &Event, reply: &mut Reply) -> Result<()> {
    if let EventKind::CallEnd { call, outcome } = &event.kind
        && let Some(watch) = log.state().watch(&call.id)
        && watch.paths.iter().any(|(path, _)| pseudo_path::is_scope(path))
    {
        calls::after(log, event, call, outcome)?;
    }
    match event.kind {
        EventKind::CallEnd { .. } | EventKind::Prompt { .. } | EventKind::TasksEnded(_) => {
            tell_of(log, event, &[], reply)
        }
        _ => Ok(()),
    }
}

/// If the file is bad, the default that was last read stays.
fn read_default(log: &mut ScopeLog, reply: &mut Reply) -> Result<()> {
    match default_scope::read(log.project()) {
        Ok(patterns) => log.adopt_default(patterns),
        Err(error) if log.state().bad_default == Some(error.to_string()) => Ok(()),
        Err(error) => {
            reply.tell_user(&notes::bad_default(&error));
            log.append(Record::BadDefault(error.to_string()))
        }
    }
}

/// The user does not see a subagent's messages, so its flags stay for the main thread to announce.
fn tell_of(
    log: &mut ScopeLog,
    event: &Event,
    flagged: &[ProjectPath],
    reply: &mut Reply,
) -> Result<()> {
    if event.agent.is_none() {
        return announce(log, reply);
    }
    if !flagged.is_empty() {
        reply.tell_claude(notes::flagged_for_claude(&notes::listing(flagged, 0)));
    }
    Ok(())
}

fn announce(log: &mut ScopeLog, reply: &mut Reply) -> Result<()> {
    let unannounced = &log.state().unannounced;
    if unannounced.paths.is_empty() {
        return Ok(());
    }
    let rules = log.rules();
    let mut paths = unannounced.paths.clone();
    if paths.iter().any(pseudo_path::is_scope) {
        reply.tell_user(&notes::rescoped(&rules.scope));
        reply.tell_claude(notes::RESCOPED_FOR_CLAUDE);
    }
    paths.retain(|path| !pseudo_path::is_scope(path));
    paths.retain(|path| pseudo_path::is_head(path) || rules.forbids(path));
    if !paths.is_empty() {
        let listing = notes::listing(&paths, unannounced.more);
        reply.tell_user(&notes::flagged_for_user(&listing));
        reply.tell_claude(notes::flagged_for_claude(&listing));
    }
    log.append(Record::Announced)
}
