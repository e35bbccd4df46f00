//! The client's hook input. No other module knows its field names.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::client::tools::{self, Text};
use crate::event::ids::{CallId, PromptId, SessionId, TaskId};
use crate::event::{Event, EventKind, Outcome, Status};

/// One hook input that Notary has a use for.
#[derive(Debug)]
pub struct Input {
    pub session: SessionId,
    pub transcript: PathBuf,
    pub event: Event,
    /// A reply has to repeat it.
    pub(crate) event_name: String,
    /// On resume or fork: how long ago the conversation last answered.
    pub(crate) since_last_answer: Option<Duration>,
}

impl Input {
    /// `None` for an event that no mod acts on.
    pub fn parse(json: &[u8]) -> serde_json::Result<Option<Self>> {
        let mut raw: Raw<'_> =
            serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))?;
        Ok(raw.take_kind().map(|kind| Self {
            session: raw.session_id,
            transcript: raw.transcript_path.unwrap_or_default(),
            event: Event {
                prompt: raw.prompt_id,
                agent: raw.agent_id,
                cwd: raw.cwd.unwrap_or_default(),
                kind,
            },
            event_name: raw.hook_event_name,
            since_last_answer: raw
                .seconds_since_last_response
                .and_then(|it| Duration::try_from_secs_f64(it).ok()),
        }))
    }
}

#[derive(Deserialize)]
struct Raw<'a> {
    hook_event_name: String,
    session_id: SessionId,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    prompt_id: Option<PromptId>,
    agent_id: Option<TaskId>,
    source: Option<String>,
    reason: Option<String>,
    seconds_since_last_response: Option<f64>,
    prompt: Option<Text>,
    tool_name: Option<String>,
    tool_use_id: Option<CallId>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    tool_calls: Option<Vec<BatchedCall>>,
    error: Option<Text>,
    is_interrupt: Option<bool>,
    duration_ms: Option<f64>,
    last_assistant_message: Option<Text>,
    stop_hook_active: Option<bool>,
}

#[derive(Deserialize)]
struct BatchedCall {
    tool_use_id: CallId,
}

impl Raw<'_> {
    fn take_kind(&mut self) -> Option<EventKind> {
        let duration =
            self.duration_ms.and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok());
        let mut call =
            || Some(tools::call(self.tool_use_id.take()?, self.tool_name.take()?, self.tool_input));
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => {
                EventKind::SessionStart { is_fork: self.source.as_deref() == Some("fork") }
            }
            "SessionEnd" => EventKind::SessionEnd,
            "UserPromptSubmit" => {
                let text = self.prompt.take()?.0;
                tools::ended_tasks(&text).map_or(EventKind::Prompt { text }, EventKind::TasksEnded)
            }
            "PreToolUse" => EventKind::CallStart(call()?),
            "PermissionRequest" => {
                EventKind::PermissionRequest { tool_name: self.tool_name.take()? }
            }
            "PostToolUse" => {
                let call = call()?;
                let outcome = Outcome { duration, ..tools::success(&call, self.tool_response) };
                EventKind::CallEnd { call, outcome }
            }
            "PostToolUseFailure" => {
                let mut outcome = Outcome {
                    duration,
                    ..tools::failure(&self.error.take().unwrap_or_default().0)
                };
                if self.is_interrupt == Some(true) {
                    outcome.status = Status::Interrupted;
                }
                EventKind::CallEnd { call: call()?, outcome }
            }
            "PostToolBatch" => EventKind::BatchEnd {
                calls: self.tool_calls.take()?.into_iter().map(|call| call.tool_use_id).collect(),
            },
            "SubagentStart" => EventKind::AgentStart,
            "SubagentStop" => EventKind::AgentStop,
            "Stop" => EventKind::Answer {
                text: self.last_assistant_message.take().unwrap_or_default().0,
                was_sent_back: self.stop_hook_active == Some(true),
            },
            "StopFailure" => EventKind::ApiFailure,
            "Interrupt" => EventKind::Interrupt {
                call_was_declined: self.reason.as_deref() == Some("permission_denied"),
            },
            _ => return None,
        })
    }
}
