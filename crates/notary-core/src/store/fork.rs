//! Giving a fork its parent's history.
//!
//! The client names no parent. The messages copied into the fork's transcript tell, but after
//! `--fork-session` that file is written only during the first turn. Until then, the one
//! conversation that answered when the client says the parent did is taken for it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::iter;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::value::RawValue;

use super::{Common, Entry, Fold, Journal, Listed, Record, Unread};
use crate::client::transcript::peek;
use crate::error::Result;
use crate::event::ids::SessionId;
use crate::event::turns::TurnNumber;

/// The client rounds to seconds, and a Stop hook starts a little after the answer.
const TOLERANCE: Duration = Duration::from_millis(2500);
/// How many of the project's latest transcripts are searched.
const CANDIDATES: usize = 30;

impl<F: Fold> Journal<F> {
    /// If this is a fork whose parent can now be told, puts the parent's records before its own.
    pub(crate) fn inherit(&mut self, parent_answered_at: Option<Timestamp>) -> Result<()> {
        if !self.conversation().awaits_parent {
            return Ok(());
        }
        let mut candidates = self.store.list()?;
        candidates.retain(|listed| {
            let is_here = listed
                .conversation
                .as_ref()
                .is_some_and(|it| it.roots.at(self.conversation().project.root()).is_some());
            is_here && listed.session != self.session
        });
        let copied =
            self.conversation().transcript.as_deref().map(peek::message_ids).unwrap_or_default();
        let parent = sharing_most(&candidates, &copied)
            .or_else(|| sole_answer_at(&candidates, parent_answered_at?));
        let Some(parent) = parent else { return Ok(()) };
        let log = self.store.log(parent)?;
        // The copy gets a new chain, which must not vouch for damaged records.
        if log.verify().is_err() {
            return Ok(());
        }
        self.adopt(parent.clone(), log.entries().collect())
    }

    fn adopt(&mut self, parent: SessionId, mut inherited: Vec<Entry<Box<RawValue>>>) -> Result<()> {
        let log = self.store.log(&self.session)?;
        let forked_at = log.entries::<Unread>().next().map(|entry| entry.at);
        inherited.retain(|entry| Some(entry.at) <= forked_at);
        if inherited.is_empty() {
            return Ok(());
        }
        let last_turn = inherited.iter().map(|entry| entry.turn).max().unwrap_or_default();
        let seam = Entry {
            at: Timestamp::now(),
            turn: last_turn,
            record: Record::Common(Common::Inherited { parent }),
        };
        let own = log
            .entries()
            .filter(|entry| {
                !matches!(entry.record, Record::Common(Common::Created { .. } | Common::Forked))
            })
            .map(|entry| Entry { turn: TurnNumber(last_turn.0 + entry.turn.0), ..entry });
        self.rewrite(inherited.into_iter().chain(iter::once(seam)).chain(own))
    }
}

/// Of two that share as much, the one with less of its own: the other is a sibling.
fn sharing_most<'a>(candidates: &'a [Listed], copied: &HashSet<String>) -> Option<&'a SessionId> {
    let scored =
        candidates.iter().take(CANDIDATES).filter(|_| !copied.is_empty()).filter_map(|listed| {
            let theirs = peek::message_ids(listed.conversation.as_ref()?.transcript.as_deref()?);
            let shared = theirs.intersection(copied).count();
            (shared > 0).then_some(((shared, Reverse(theirs.len())), &listed.session))
        });
    scored.max_by_key(|&(score, _)| score).map(|(_, session)| session)
}

fn sole_answer_at(candidates: &[Listed], time: Timestamp) -> Option<&SessionId> {
    let mut matches = candidates.iter().filter(|listed| {
        let stopped_at =
            listed.conversation.as_ref().and_then(|conversation| conversation.stopped_at);
        stopped_at
            .is_some_and(|stopped_at| stopped_at.duration_since(time).unsigned_abs() <= TOLERANCE)
    });
    matches.next().filter(|_| matches.next().is_none()).map(|listed| &listed.session)
}
