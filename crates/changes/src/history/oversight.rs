//! Who decided a change. That it was put to the user never means that they read it.

use std::io;
use std::path::Path;

use notary_core::client::layout::is_plan;
use notary_core::client::transcript::{Approval, Entry, PermissionMode, approvals_since};
use notary_core::event::ids::CallId;
use notary_core::event::{Action, Call};
use notary_core::ui::view::Tone;
use serde::Serialize;

use crate::record::Oversight;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Recorded,
    Inferred,
}

/// The main thread's calls whose approval was recorded from byte `offset` of the transcript on,
/// and the offset to go on from. It reads only those bytes, so a hook can afford it.
pub fn oversight_since(
    transcript: &Path,
    offset: u64,
) -> io::Result<(Vec<(CallId, Oversight)>, u64)> {
    let (approvals, end) = approvals_since(transcript, offset)?;
    Ok((approvals.into_iter().map(|(call, approval)| (call, approval.into())).collect(), end))
}

impl Oversight {
    pub const ALL: [Self; 4] = [Self::Decided, Self::AutoApplied, Self::Subagent, Self::Unknown];

    pub fn label(self) -> &'static str {
        match self {
            Self::Decided => "decided",
            Self::AutoApplied => "auto-applied",
            Self::Subagent => "subagent",
            Self::Unknown => "unknown",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Decided => Tone::Good,
            Self::AutoApplied => Tone::Warning,
            Self::Subagent => Tone::Accent,
            Self::Unknown => Tone::Dim,
        }
    }

    /// The class of the call that `entry` ends.
    pub fn of(entry: &Entry, call: &Call) -> (Self, Basis) {
        match (&entry.event.agent, entry.approval) {
            (Some(_), _) => (Self::Subagent, Basis::Recorded),
            (None, Some(approval)) => (approval.into(), Basis::Recorded),
            (None, None) => (Self::inferred(entry.mode, &call.action), Basis::Inferred),
        }
    }

    fn inferred(mode: Option<PermissionMode>, action: &Action) -> Self {
        use PermissionMode::{
            AcceptEdits, Auto, BypassPermissions, DontAsk, Manual, Plan, Unknown,
        };
        match (mode.unwrap_or(Unknown), action) {
            // The client keeps its plans outside the project, and never asks about them.
            (Manual | Plan, Action::Edit { path, .. }) if is_plan(path) => Self::AutoApplied,
            (Manual | Plan, _) => Self::Decided,
            (AcceptEdits, Action::Edit { .. }) | (Auto | DontAsk | BypassPermissions, _) => {
                Self::AutoApplied
            }
            // `acceptEdits` lets some commands through and asks about others.
            (AcceptEdits | Unknown, _) => Self::Unknown,
        }
    }
}

impl From<Approval> for Oversight {
    fn from(approval: Approval) -> Self {
        match approval {
            Approval::Person => Self::Decided,
            Approval::Automatic => Self::AutoApplied,
        }
    }
}
