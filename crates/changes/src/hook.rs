//! `changes hook` follows each writing call from its start to its end. It never blocks a call.

use jiff::Timestamp;
use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::event::{Action, Call, Event, EventKind};
use notary_core::hook::Hook;
use notary_core::shell::{self, Script};
use notary_core::store::Store;

use crate::capture::activity::Activity;
use crate::capture::recorder::{Recorder, needs_scan};
use crate::capture::scan::baseline;
use crate::context::ProjectContext;
use crate::journal::Journal;
use crate::record::Record;
use crate::{CHANGES, upkeep};

pub fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let arrived = Timestamp::now();
    let (session, event) = (&hook.input.session, &hook.input.event);
    let store = Store::of(CHANGES.name)?;
    let (mut journal, turn) = hook.journal(reply)?;
    let context = ProjectContext::new(&store, journal.conversation());

    tell_claude(&mut journal, turn, event, reply)?;
    let script = match &event.kind {
        EventKind::CallStart(call) | EventKind::CallEnd { call, .. } => script_of(call, event),
        _ => None,
    };
    let is_about_to_scan =
        matches!(&event.kind, EventKind::CallStart(call) if needs_scan(call, script.as_ref()));
    if upkeep::start_if_due(&store, &context, session, event)? && is_about_to_scan {
        baseline::wait(&context);
    }
    if let (EventKind::SessionStart { .. }, Some(why)) = (&event.kind, baseline::obstacle(&context))
    {
        reply.tell_user(&format!("Changes will not see what shell commands change here: {why}."));
    }

    let activity = Activity::open(&context.folder)?;
    let mut recorder =
        Recorder { session, event, turn, arrived, script, context: &context, journal, activity };
    let result = recorder.record();
    recorder.activity.save()?;
    drop(recorder);

    if event.kind == EventKind::SessionEnd {
        upkeep::on_close(&store, &context, session)?;
    }
    result
}

fn script_of(call: &Call, event: &Event) -> Option<Script> {
    let Action::Shell { command, dialect } = &call.action else { return None };
    Some(shell::parse(command, *dialect, &event.cwd, std::env::home_dir().as_deref()))
}

/// Passes on what the user has reverted, at the first event that can carry a note to the main thread.
fn tell_claude(
    journal: &mut Journal,
    turn: TurnNumber,
    event: &Event,
    reply: &mut Reply,
) -> Result<()> {
    let can_carry = matches!(
        event.kind,
        EventKind::Prompt { .. } | EventKind::TasksEnded(_) | EventKind::BatchEnd { .. }
    );
    if let Some(note) =
        journal.state().note_for_claude().filter(|_| can_carry && event.agent.is_none())
    {
        reply.tell_claude(note);
        journal.append(turn, Record::Told)?;
    }
    Ok(())
}
