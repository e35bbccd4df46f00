//! Hands each event of a conversation to the guard, and announces what the guard has flagged.

use notary_core::client::Reply;
use notary_core::error::{Error, Result};
use notary_core::event::{Action, Author, Event, EventKind};
use notary_core::hook::Hook;
use notary_core::workspace::{Project, real_path};

use crate::guard::default_keeper::DefaultKeeper;
use crate::guard::log::ScopeLog;
use crate::guard::{calls, notes, running, talk};
use crate::record::pseudo_path;
use crate::record::state::Flag;
use crate::record::{FlagCause, Record};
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

    match &event.kind {
        EventKind::Prompt { .. } | EventKind::CallStart(_) | EventKind::AgentStart { .. } => {
            log.follow(event.agent.as_ref(), &event.cwd)?;
        }
        EventKind::Answer { .. } => talk::hear_schedule(&mut log, &hook.input.scheduled_prompts)?,
        _ => {}
    }
    let is_heard = event.agent.is_none() && event.kind != EventKind::SessionEnd;
    review_default(&mut log, event, is_heard.then_some(reply))?;
    running::update(&mut log, event)?;
    let is_start = matches!(event.kind, EventKind::SessionStart { .. });
    if is_start
        && log.leave_trace()?
        && log.state().own_scope.is_none()
        && !log.state().has_untold_loss
    {
        reply.tell_user(&format!("{} {}", notes::EXPIRED, notes::present(&log.state().scope())));
        log.append(Record::Expired)?;
    }
    if log.state().has_untold_loss && is_heard {
        reply.tell_user(&notes::lost(&log.state().scope()));
        log.append(Record::LossTold)?;
    }
    if log.has_scope() {
        react(&mut log, hook, reply)?;
    } else {
        wind_up(&mut log, event, reply)?;
    }
    // A call's own `cd` counts only once its steps are judged, which is at the end of its batch.
    if matches!(
        event.kind,
        EventKind::BatchEnd { .. } | EventKind::Answer { .. } | EventKind::Interrupt { .. }
    ) {
        log.follow(event.agent.as_ref(), &event.cwd)?;
    }
    drop(log);
    hook.expire_logs()
}

fn react(log: &mut ScopeLog, hook: &Hook, reply: &mut Reply) -> Result<()> {
    let event = &hook.input.event;
    match &event.kind {
        EventKind::Prompt { text, author } => {
            log.catch_up()?;
            let is_persons = *author == Author::Person && !talk::is_scheduled(log, text);
            if !is_persons {
                notary_core::debug!("no person wrote this prompt, so it approves nothing");
            } else if !log.state().scope().is_read_only() {
                talk::hear_prompt(log, text, &event.cwd, reply)?;
            }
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
        EventKind::CallStart(call) => calls::before(log, event, call, hook.script(), reply),
        EventKind::CallEnd { call, outcome } => {
            let flagged = calls::after(log, event, call, outcome)?;
            tell_of(log, event, &flagged, reply)
        }
        // Changes' hooks on the calls have ended by now, which they need not have at `CallEnd`.
        EventKind::BatchEnd { calls } => {
            calls::never_ran(log, |watch| calls.contains(&watch.step.call))?;
            let known = log.state().unannounced.flags.len();
            log.catch_up()?;
            let flagged = log.state().unannounced.flags.get(known..).unwrap_or_default().to_vec();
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

/// Looks at `.claude/scope`. What is new about it is told at once if there is a `reply` that the
/// user will see, and otherwise by a later hook.
fn review_default(log: &mut ScopeLog, event: &Event, reply: Option<&mut Reply>) -> Result<()> {
    let ended = match &event.kind {
        EventKind::CallEnd { call, .. } => Some(&call.action),
        _ => None,
    };
    // An edit can be to the file of another project, whose own conversations saw no call.
    if let Some(Action::Edit { path, .. }) = ended
        && path.ends_with(default_scope::PATH)
        && let Some(project) = event.cwd.join(path).ancestors().nth(2)
    {
        DefaultKeeper::of(&Project::at(project))?.review(true)?;
    }
    let may_have_written = match ended {
        Some(Action::Edit { path, .. }) => {
            real_path(&event.cwd.join(path))
                == real_path(&log.home().root().join(default_scope::PATH))
        }
        Some(Action::Shell { .. } | Action::Unknown) => true,
        _ => false,
    };
    let had_scope = log.has_scope();
    let (fault, proposed) = log.review_default(may_have_written)?;
    let Some(reply) = reply else { return Ok(()) };
    if had_scope && !log.has_scope() {
        reply.tell_user(&notes::no_default(&log.home()));
    }
    if let Some(fault) = fault.filter(|it| log.state().bad_default != Some(it.to_string()))
        // A message at the start of a conversation is easily missed, so this one waits for a prompt.
        && !matches!(event.kind, EventKind::SessionStart { .. })
    {
        reply.tell_user(&notes::bad_default(&fault));
        log.append(Record::BadDefault(fault.to_string()))?;
    }
    if proposed != log.state().proposed_default {
        if let Some(patterns) = &proposed {
            reply.tell_user(&notes::proposed(patterns));
        }
        log.append(Record::Proposed(proposed))?;
    }
    Ok(())
}

/// The user does not see a subagent's messages, so its flags stay for the main thread to announce.
fn tell_of(log: &mut ScopeLog, event: &Event, flagged: &[Flag], reply: &mut Reply) -> Result<()> {
    if event.agent.is_none() {
        return announce(log, reply);
    }
    if !flagged.is_empty() {
        reply.tell_claude(notes::flagged(flagged, 0).1);
    }
    Ok(())
}

fn announce(log: &mut ScopeLog, reply: &mut Reply) -> Result<()> {
    let unannounced = &log.state().unannounced;
    if unannounced.flags.is_empty() {
        return Ok(());
    }
    let rules = log.rules();
    let (rescopes, mut flags): (Vec<_>, Vec<_>) =
        unannounced.flags.iter().cloned().partition(|flag| pseudo_path::is_scope(&flag.path));
    if !rescopes.is_empty() {
        reply.tell_user(&notes::rescoped(&rules.scope));
        reply.tell_claude(notes::RESCOPED_FOR_CLAUDE);
    }
    // The user may have widened the scope, or approved a path, since it was flagged.
    flags.retain(|Flag { path, cause }| {
        let stays_outside = pseudo_path::is_head(path) || *cause == FlagCause::MainCheckout;
        (stays_outside || rules.is_outside(path)) && !rules.is_approved(path)
    });
    if !flags.is_empty() {
        let (for_user, for_claude) = notes::flagged(&flags, unannounced.more);
        reply.tell_user(&for_user);
        reply.tell_claude(for_claude);
    }
    log.append(Record::Announced)
}
