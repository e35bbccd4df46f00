//! `changes hook`: follows each writing call from its start to its end. It only watches.

mod blame;
mod edit;
mod original;
mod overdue;
mod recorder;
mod tree;
mod unseen;

use jiff::Timestamp;
use notary_core::client::Reply;
use notary_core::event::turns::TurnNumber;
use notary_core::event::{Action, Call, Event, EventKind};
use notary_core::hook::Hook;
use notary_core::shell::{self, Script};
use notary_core::store::Store;

use self::recorder::Recorder;
pub use self::unseen::NOT_COPIED;
use crate::activity::Activity;
use crate::error::Result;
use crate::record::{Journal, Record};
use crate::scan::baseline;
use crate::site::Site;
use crate::{CHANGES, shell_line, upkeep};

pub fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let arrived = Timestamp::now();
    let (session, event) = (&hook.input.session, &hook.input.event);
    let store = Store::of(CHANGES.name)?;
    let (mut journal, turn) = hook.journal(reply)?;
    let site = Site::new(&store, journal.conversation());

    tell_claude(&mut journal, turn, event, reply)?;
    let script = match &event.kind {
        EventKind::CallStart(call) | EventKind::CallEnd { call, .. } => script_of(call, event),
        _ => None,
    };
    let is_about_to_scan =
        matches!(&event.kind, EventKind::CallStart(call) if needs_scan(call, script.as_ref()));
    if upkeep::start_if_due(&store, &site, session, event)? && is_about_to_scan {
        baseline::wait(&site);
    }
    if let (EventKind::SessionStart { .. }, Some(why)) = (&event.kind, baseline::obstacle(&site)) {
        reply.tell_user(&format!("Changes will not see what shell commands change here: {why}."));
    }

    let activity = Activity::open(&site.folder)?;
    let mut recorder =
        Recorder { session, event, turn, arrived, script, site: &site, journal, activity };
    let result = recorder.record();
    recorder.activity.save()?;
    drop(recorder);

    if event.kind == EventKind::SessionEnd {
        upkeep::on_close(&store, &site, session)?;
    }
    result
}

fn script_of(call: &Call, event: &Event) -> Option<Script> {
    let Action::Shell { command, dialect } = &call.action else { return None };
    Some(shell::parse(command, *dialect, &event.cwd, std::env::home_dir().as_deref()))
}

fn needs_scan(call: &Call, script: Option<&Script>) -> bool {
    call.action == Action::Mcp
        || script.is_some_and(|script| !shell_line::surely_writes_nothing(script))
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
