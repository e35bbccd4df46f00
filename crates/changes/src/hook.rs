//! `changes hook` follows each writing call from its start to its end. It never denies a call, and
//! asks about one only under `askBeforeLoss`.

use jiff::Timestamp;
use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::event::{Event, EventKind};
use notary_core::hook::Hook;
use notary_core::store::Store;

use crate::capture::activity::Activity;
use crate::capture::recorder::{Recorder, needs_scan};
use crate::capture::scan::{ScannedRoot, baseline};
use crate::context::ProjectContext;
use crate::journal::Journal;
use crate::record::Record;
use crate::{CHANGES, comments, upkeep};

pub fn handle(hook: &Hook, reply: &mut Reply) -> Result<()> {
    let arrived = Timestamp::now();
    let (session, event) = (&hook.input.session, &hook.input.event);
    let store = Store::of(CHANGES.name)?;
    let (mut journal, turn) = hook.journal(reply)?;
    let context = ProjectContext::new(&store, journal.conversation());

    tell_claude(&mut journal, turn, event, reply)?;
    if matches!(event.kind, EventKind::Prompt { .. })
        && let Some(review) = comments::take_review(&mut journal, &context)?
    {
        reply.tell_claude(review);
    }
    let roots = ScannedRoot::all(&context);
    let reached = match roots[..] {
        [_] => roots.clone(),
        _ => ScannedRoot::covering(&hook.reached_roots(&context.roots), &roots, &context),
    };
    upkeep::start_if_due(&store, &context, &roots, session, event)?;
    if matches!(&event.kind, EventKind::CallStart(call) if needs_scan(call, hook.script())) {
        baseline::wait(&context, &reached);
    }
    tell_of_obstacles(&context, &roots, event, reply);

    let mut recorder = Recorder {
        session,
        event,
        turn,
        arrived,
        script: hook.script(),
        reached,
        context: &context,
        journal,
        activity: Activity::open(&context.folder)?,
        reply,
        has_postponed_copies: false,
    };
    let result = recorder.record();
    recorder.activity.save()?;
    let has_postponed_copies = recorder.has_postponed_copies;
    drop(recorder);

    if has_postponed_copies {
        upkeep::spawn(&store, Some(session))?;
    }
    if event.kind == EventKind::SessionEnd {
        upkeep::on_close(&store, &context, session)?;
    }
    result
}

/// Says so at each start of the client, and once when a baseline has just failed.
fn tell_of_obstacles(
    context: &ProjectContext,
    roots: &[ScannedRoot],
    event: &Event,
    reply: &mut Reply,
) {
    // A subagent's message is not shown.
    for root in roots.iter().filter(|_| event.agent.is_none()) {
        let why = match event.kind {
            EventKind::SessionStart { .. } => baseline::take_untold_failure(context, root)
                .or_else(|| baseline::obstacle(context, root)),
            EventKind::Prompt { .. } | EventKind::CallStart(_) | EventKind::Answer { .. } => {
                baseline::take_untold_failure(context, root)
            }
            _ => None,
        };
        if let Some(why) = why {
            let name = root.name();
            reply.tell_user(&format!(
                "Changes will not see all that shell commands change in {name}: {why}."
            ));
        }
    }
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
