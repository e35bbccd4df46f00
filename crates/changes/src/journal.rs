//! Hooks need a little state from the log. The journal keeps it folded, so no hook reads it all.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use notary_core::event::ids::CallId;
use notary_core::store::{self, Common, Entry, Fold};
use serde::{Deserialize, Serialize};

use crate::record::{Comment, Record, RewriteKind};

/// How many files a note to Claude names.
const NAMED_IN_NOTE: usize = 40;
/// How many of the newest steps are remembered, which is more than run side by side.
const RECENT_STEPS: usize = 32;

pub type Journal = store::Journal<HookState>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct HookState {
    /// The rewritten files that Claude has not heard of: each as shown, and whether it went back (rather than forward again).
    untold: BTreeMap<String, bool>,
    has_more: bool,
    /// The reasons that the user gave for those rewrites, by the rewrite's id.
    reasons: BTreeMap<Timestamp, String>,
    /// The comments that wait for the next prompt.
    pub comments: Vec<Comment>,
    /// Whether a call has changed files since the transcript was last read, and how far that was.
    pub awaits_oversight: bool,
    pub transcript_read_to: u64,
    recent_steps: VecDeque<CallId>,
}

impl HookState {
    /// A hook that was killed just after it logged a step leaves the call looking unfinished.
    pub fn has_just_logged(&self, call: &CallId) -> bool {
        self.recent_steps.contains(call)
    }

    pub fn note_for_claude(&self) -> Option<String> {
        let sentence = |opening: &str, went_back: bool| {
            let paths = self
                .untold
                .iter()
                .filter(|&(_, &it)| it == went_back)
                .map(|(path, _)| path.as_str());
            let paths = paths.collect::<Vec<_>>().join(", ");
            if paths.is_empty() { paths } else { format!("{opening}: {paths}. ") }
        };
        (!self.untold.is_empty()).then(|| {
            let note = format!(
                "{}{}{}They are no longer as you last saw them. Read a file again before you rely on it or edit it, \
                 and do not redo reverted work unless the user asks.",
                sentence("The user reverted changes to these files", true),
                sentence("The user took back a revert of these files", false),
                if self.has_more { "More files went with them. " } else { "" },
            );
            self.reasons.values().fold(note, |note, reason| note + "\nThe user's reason: " + reason)
        })
    }
}

impl Fold for HookState {
    type Record = Record;

    fn apply(&mut self, entry: &Entry<Record>) {
        match &entry.record {
            store::Record::Own(Record::Rewrite(rewrite)) => {
                for path in rewrite.changes.iter().map(|change| change.path.to_string()) {
                    if self.untold.len() < NAMED_IN_NOTE || self.untold.contains_key(&path) {
                        self.untold.insert(path, !matches!(rewrite.kind, RewriteKind::Redo { .. }));
                    } else {
                        self.has_more = true;
                    }
                }
                if let RewriteKind::Redo { of } = rewrite.kind {
                    self.reasons.remove(&of);
                }
                if let (Some(reason), Some(first)) = (&rewrite.reason, rewrite.changes.first()) {
                    let others = if rewrite.changes.len() > 1 { " and others" } else { "" };
                    self.reasons.insert(rewrite.id, format!("{reason} ({}{others})", first.path));
                }
            }
            store::Record::Own(Record::Told) => {
                (self.untold, self.has_more, self.reasons) = Default::default();
            }
            store::Record::Own(Record::Comment(comment)) => self.comments.push(comment.clone()),
            store::Record::Own(Record::CommentsTaken) => self.comments.clear(),
            store::Record::Own(Record::Step(step)) => {
                self.awaits_oversight |= !step.changes.is_empty();
                self.recent_steps.push_front(step.call.clone());
                self.recent_steps.truncate(RECENT_STEPS);
            }
            store::Record::Own(Record::Oversight { read_to, .. }) => {
                (self.awaits_oversight, self.transcript_read_to) = (false, *read_to);
            }
            // A fork has a transcript of its own.
            store::Record::Common(Common::Inherited { .. }) => self.transcript_read_to = 0,
            _ => {}
        }
    }
}
