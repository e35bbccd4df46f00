//! What a hook answers. There is no way to allow a call: no mod may lift the client's own checks.

use serde_json::{Map, Value, json};

use crate::text;

#[derive(Debug, Default)]
pub struct Reply {
    for_user: Vec<String>,
    for_claude: Vec<String>,
    permission: Option<(&'static str, String)>,
    send_back: Option<String>,
}

impl Reply {
    /// A line under the step, which Claude does not see.
    pub fn tell_user(&mut self, message: &str) {
        self.for_user.push(text::inert_lines(message).into_owned());
    }

    /// A note that the user does not see. At Stop it would send Claude back.
    pub fn tell_claude(&mut self, note: impl Into<String>) {
        self.for_claude.push(note.into());
    }

    /// Before a call: raises the client's permission dialog.
    pub fn ask(&mut self, reason: &str) {
        self.permission = Some(("ask", text::inert_lines(reason).into_owned()));
    }

    /// Before a call: stops it, and tells Claude why.
    pub fn deny(&mut self, reason: &str) {
        self.permission = Some(("deny", text::inert_lines(reason).into_owned()));
    }

    /// At Stop: has Claude go on. The user sees the reason too.
    pub fn send_back(&mut self, reason: &str) {
        self.send_back = Some(text::inert_lines(reason).into_owned());
    }

    /// Takes back the notes for Claude so far.
    pub(crate) fn drop_notes(&mut self) {
        self.for_claude.clear();
    }

    /// `None` if there is nothing to say.
    pub(crate) fn into_json(self, event_name: &str) -> Option<Value> {
        let mut specific = Map::new();
        if !self.for_claude.is_empty() {
            specific.insert("additionalContext".into(), json!(self.for_claude.join("\n\n")));
        }
        if let Some((decision, reason)) = self.permission {
            specific.insert("permissionDecision".into(), json!(decision));
            specific.insert("permissionDecisionReason".into(), json!(reason));
        }

        let mut reply = Map::new();
        if !specific.is_empty() {
            specific.insert("hookEventName".into(), json!(event_name));
            reply.insert("hookSpecificOutput".into(), specific.into());
        }
        if !self.for_user.is_empty() {
            reply.insert("systemMessage".into(), json!(self.for_user.join("\n")));
        }
        if let Some(reason) = self.send_back {
            reply.insert("decision".into(), json!("block"));
            reply.insert("reason".into(), json!(reason));
        }
        (!reply.is_empty()).then(|| reply.into())
    }
}
