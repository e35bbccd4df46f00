//! Changes' own log adds to a transcript what commands changed, the reverts and the real bytes.

use std::collections::HashMap;

use jiff::Timestamp;
use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::Bookmark;
use notary_core::store::shared::changes::{Public, Step};
use notary_core::workspace::ProjectPath;

use super::{HistoryChange, Origin};
use crate::history::oversight::Basis;
use crate::record::Oversight;

/// Stands where a tool's name would, for what Changes itself wrote.
const REVERT: &str = "changes";

pub(super) struct Recording(Vec<(Timestamp, Public)>);

impl Recording {
    pub fn of(session: &SessionId) -> Option<Self> {
        let entries = Bookmark::default().news(session)?.entries.into_iter();
        Some(Self(entries.map(|entry| (entry.at, entry.record)).collect()))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.0.iter().filter_map(|(_, record)| match record {
            Public::Step(step) => Some(step),
            Public::Rewrite(_) => None,
        })
    }

    /// Weaves in the transcript's edits. Those that both know of appear once.
    pub fn merge(
        self,
        edits: Vec<HistoryChange>,
        origins: &HashMap<CallId, Origin>,
    ) -> Vec<HistoryChange> {
        let mut recorded = self.into_changes(origins);
        let mut first_of_call = HashMap::new();
        for (index, change) in recorded.iter().enumerate() {
            first_of_call.entry(change.call.clone()).or_insert(index);
        }
        let mut unrecorded = Vec::new();
        for edit in edits {
            match first_of_call.get(&edit.call) {
                Some(&index) => recorded[index].request = edit.request,
                None => unrecorded.push(edit),
            }
        }

        let mut recorded = recorded.into_iter().peekable();
        let mut merged = Vec::new();
        for edit in unrecorded {
            merged.extend(std::iter::from_fn(|| recorded.next_if(|next| next.time < edit.time)));
            merged.push(edit);
        }
        merged.extend(recorded);
        merged
    }

    fn into_changes(self, origins: &HashMap<CallId, Origin>) -> Vec<HistoryChange> {
        let mut changes = Vec::<HistoryChange>::new();
        let mut newest_of_file = HashMap::<ProjectPath, usize>::new();
        for (time, record) in self.0 {
            let (step, files) = match &record {
                Public::Step(step) => (Some(step), &step.changes),
                Public::Rewrite(rewrite) => (None, &rewrite.changes),
            };
            let call = step.map(|step| step.call.clone());
            // What a checkout or a pull rewrote is not Claude's work.
            for file in files.iter().filter(|file| !file.by_git) {
                let newest = newest_of_file.get(&file.path).map(|&index| &mut changes[index]);
                // A formatter's step, or a background command's, continues the call's change.
                if let Some(same) = newest.filter(|newest| call.is_some() && newest.call == call) {
                    same.states = same.states.map(|(before, _)| (before, file.after));
                    same.uncertain |= file.uncertain;
                    continue;
                }
                newest_of_file.insert(file.path.clone(), changes.len());
                changes.push(HistoryChange {
                    path: file.path.clone(),
                    time: Some(time),
                    tool: step.map_or(REVERT, |step| &step.tool).to_owned(),
                    origin: origin(step, origins),
                    uncertain: file.uncertain,
                    call: call.clone(),
                    states: Some((file.before, file.after)),
                    request: None,
                });
            }
        }
        changes
    }
}

/// The transcript lags behind the log, and a fork's has no subagents.
fn origin(step: Option<&Step>, origins: &HashMap<CallId, Origin>) -> Origin {
    let (oversight, basis) = match step.and_then(|step| step.agent.as_ref()) {
        Some(_) => (Oversight::Subagent, Basis::Recorded),
        None => (Oversight::Unknown, Basis::Inferred),
    };
    let known = step.and_then(|step| origins.get(&step.call).copied());
    known.unwrap_or(Origin { prompt: None, oversight, basis })
}
