//! What follows when a hook fails: the user is told once, the turn gets a gap, and `doctor` can
//! say why. The store may be what is broken, so each of the three is tried by itself.

use super::marker::Marker;
use crate::client::Reply;
use crate::error::{Error, Result};
use crate::event::ids::{SessionId, TaskId};
use crate::store::{Common, Gap, Journal, LastFailure, Store, Unread};
use crate::{Mod, debug};

/// Without a session the input was not the client's, and there is nobody to tell.
pub(super) fn report(
    this: &Mod,
    error: &Error,
    session: Option<&SessionId>,
    agent: Option<&TaskId>,
    reply: &mut Reply,
) {
    debug!("failed: {error}");
    let _ = Store::of(this.name).and_then(|store| LastFailure::record(&store, error.to_string()));
    let Some(session) = session else { return };

    let gap = Gap::HookFailed { cause: error.to_string() };
    // A subagent's message is not shown, and must not use up the one that is.
    if agent.is_none() && Marker::ToldOfFailure.set(this, session) {
        let fallback = format!("`{} doctor` may tell why.", this.name);
        reply.tell_user(&format!("{}: {gap} {}", this.title, error.hint().unwrap_or(&fallback)));
    }
    if note_gap(this, session, agent, gap).is_err() {
        Marker::OwesGap.set(this, session);
    }
}

fn note_gap(this: &Mod, session: &SessionId, agent: Option<&TaskId>, gap: Gap) -> Result<()> {
    let store = Store::of(this.name)?;
    let conversation = store.conversation(session)?;
    if conversation.transcript.is_none() {
        return Ok(());
    }
    let of_agent = agent.and_then(|agent| conversation.turns.of_task(agent));
    let turn = of_agent.unwrap_or(conversation.turns.current());
    Journal::<Unread>::open(&store, session, &conversation.project)?.note(turn, Common::Gap(gap))
}
