//! `scope-cop hook`: what each event means for the scope.

mod calls;
mod fingerprints;
mod notes;
mod talk;
mod targets;

use std::process::ExitCode;

use notary_core::client::Reply;
use notary_core::event::{Event, EventKind};
use notary_core::hook::{self, Hook};
use notary_core::workspace::ProjectPath;

use crate::error::{Lapse, Result};
use crate::ledger::Ledger;
use crate::record::Record;
use crate::{SCOPE_COP, default_scope, stand_ins};

pub fn serve() -> ExitCode {
    hook::serve(&SCOPE_COP, |hook, reply| handle(hook, reply).map_err(Lapse))
}

fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let event = &hook.input.event;
    let (journal, turn) = hook.journal(reply)?;
    let mut ledger = Ledger::new(journal, hook.input.session.clone(), turn)?;

    let is_between_turns = match event.kind {
        EventKind::Prompt { .. } => true,
        EventKind::SessionStart { .. } => !ledger.state().is_mid_turn,
        _ => false,
    };
    if is_between_turns || ledger.state().default_scope.is_none() {
        read_default(&mut ledger, reply)?;
    }
    let is_heard = event.agent.is_none() && event.kind != EventKind::SessionEnd;
    if ledger.state().has_untold_loss && is_heard {
        reply.tell_user(&notes::lost(&ledger.state().scope()));
        ledger.append(Record::LossTold)?;
    }
    if ledger.has_scope() {
        react(&mut ledger, event, reply)?;
    } else {
        wind_up(&mut ledger, event, reply)?;
    }
    drop(ledger);
    Ok(hook.expire_logs()?)
}

fn react(ledger: &mut Ledger, event: &Event, reply: &mut Reply) -> Result<()> {
    match &event.kind {
        EventKind::Prompt { text } => {
            ledger.catch_up()?;
            talk::hear_prompt(ledger, text, &event.cwd, reply)?;
            reply.tell_claude(notes::briefing(&ledger.rules(), false));
            announce(ledger, reply)
        }
        // Only a compaction starts a session in mid-turn, and it may have lost the prompt's note.
        EventKind::SessionStart { .. } if ledger.state().is_mid_turn => {
            reply.tell_claude(notes::briefing(&ledger.rules(), false));
            Ok(())
        }
        EventKind::AgentStart => {
            reply.tell_claude(notes::briefing(&ledger.rules(), true));
            Ok(())
        }
        EventKind::CallStart(call) => calls::before(ledger, event, call, reply),
        EventKind::CallEnd { call, outcome } => {
            let flagged = calls::after(ledger, event, call, outcome)?;
            tell_of(ledger, event, &flagged, reply)
        }
        // Changes' hooks on the calls have ended by now, which they need not have at `CallEnd`.
        EventKind::BatchEnd { calls } => {
            calls::never_ran(ledger, |watch| calls.contains(&watch.step.call))?;
            let known = ledger.state().unannounced.paths.len();
            ledger.catch_up()?;
            let flagged =
                ledger.state().unannounced.paths.get(known..).unwrap_or_default().to_vec();
            tell_of(ledger, event, &flagged, reply)
        }
        EventKind::TasksEnded(ended) => {
            for call in ended.iter().filter_map(|end| end.call.as_ref()) {
                calls::settle(ledger, call)?;
            }
            ledger.catch_up()?;
            announce(ledger, reply)
        }
        EventKind::Interrupt { call_was_declined } => {
            calls::interrupt(ledger, event, *call_was_declined)
        }
        EventKind::Answer { text, .. } => {
            ledger.catch_up()?;
            talk::hear_answer(ledger, text, &event.cwd)
        }
        _ => Ok(()),
    }
}

/// With no scope, all that is left to tell is that Claude's own command took it away.
fn wind_up(ledger: &mut Ledger, event: &Event, reply: &mut Reply) -> Result<()> {
    if let EventKind::CallEnd { call, outcome } = &event.kind
        && let Some(watch) = ledger.state().watch(&call.id)
        && watch.paths.iter().any(|(path, _)| stand_ins::is_scope(path))
    {
        calls::after(ledger, event, call, outcome)?;
    }
    match event.kind {
        EventKind::CallEnd { .. } | EventKind::Prompt { .. } | EventKind::TasksEnded(_) => {
            tell_of(ledger, event, &[], reply)
        }
        _ => Ok(()),
    }
}

/// If the file is bad, the default that was last read stays.
fn read_default(ledger: &mut Ledger, reply: &mut Reply) -> Result<()> {
    match default_scope::read(ledger.project()) {
        Ok(patterns) => ledger.adopt_default(patterns),
        Err(error) if ledger.state().bad_default == Some(error.to_string()) => Ok(()),
        Err(error) => {
            reply.tell_user(&notes::bad_default(&error));
            ledger.append(Record::BadDefault(error.to_string()))
        }
    }
}

/// The user does not see a subagent's messages, so its flags stay for the main thread to announce.
fn tell_of(
    ledger: &mut Ledger,
    event: &Event,
    flagged: &[ProjectPath],
    reply: &mut Reply,
) -> Result<()> {
    if event.agent.is_none() {
        return announce(ledger, reply);
    }
    if !flagged.is_empty() {
        reply.tell_claude(notes::flagged_for_claude(&notes::listing(flagged, 0)));
    }
    Ok(())
}

fn announce(ledger: &mut Ledger, reply: &mut Reply) -> Result<()> {
    let unannounced = &ledger.state().unannounced;
    if unannounced.paths.is_empty() {
        return Ok(());
    }
    let rules = ledger.rules();
    let mut paths = unannounced.paths.clone();
    if paths.iter().any(stand_ins::is_scope) {
        reply.tell_user(&notes::rescoped(&rules.scope));
        reply.tell_claude(notes::RESCOPED_FOR_CLAUDE);
    }
    paths.retain(|path| !stand_ins::is_scope(path));
    paths.retain(|path| stand_ins::is_head(path) || rules.forbids(path));
    if !paths.is_empty() {
        let listing = notes::listing(&paths, unannounced.more);
        reply.tell_user(&notes::flagged_for_user(&listing));
        reply.tell_claude(notes::flagged_for_claude(&listing));
    }
    ledger.append(Record::Announced)
}
