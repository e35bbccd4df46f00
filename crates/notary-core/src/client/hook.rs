//! The JSON that the client gives a hook on stdin, read as an [`Event`].
//!
//! Each event asks only for the fields that it uses. If it can do without one that cannot be read,
//! it does. Otherwise the input is an error, which the caller records as a gap.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::field::{Field, Text};
use super::{author, env, tasks, tools};
use crate::error::{Error, Result};
use crate::event::ids::{CallId, PromptId, SessionId, TaskId};
use crate::event::{Call, Event, EventKind, Outcome, Status};

const SKILL_COMMAND: &str = "PreSkillShellCommand";

/// One hook input that Notary has a use for.
#[derive(Debug)]
pub struct HookInput {
    pub session: SessionId,
    pub transcript: PathBuf,
    pub event: Event,
    /// With an answer: the starts of the prompts that are scheduled to come later.
    pub scheduled_prompts: Vec<String>,
    /// A reply has to repeat it.
    pub(crate) event_name: String,
    /// Whether this is the start of a call whose end no hook will report.
    pub(crate) has_no_end: bool,
    /// On resume or fork: how long ago the conversation last answered.
    pub(crate) since_last_answer: Option<Duration>,
}

impl HookInput {
    /// Returns `None` for an event that no mod acts on.
    pub fn parse(json: &[u8]) -> Result<Option<Self>> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let fields: HookFields<'_> = serde_json::from_slice(json)?;
        let event_name = required(fields.hook_event_name.get(), "hook_event_name")?;
        let Some(kind) = fields.event_kind(&event_name)? else { return Ok(None) };
        let scheduled = fields.session_crons.get().into_iter().flatten();
        let seconds = fields.seconds_since_last_response.get();
        Ok(Some(Self {
            session: required(fields.session_id.get().or_else(env::session), "session_id")?,
            transcript: fields.transcript_path.get().unwrap_or_default(),
            event: Event {
                prompt: fields.prompt_id.get(),
                agent: fields.agent_id.get(),
                // The client starts a hook in Claude's folder.
                cwd: fields.cwd.get().map_or_else(std::env::current_dir, Ok)?,
                kind,
            },
            has_no_end: event_name == SKILL_COMMAND,
            scheduled_prompts: scheduled.filter_map(|it| it.prompt.text()).collect(),
            event_name,
            since_last_answer: seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()),
        }))
    }

    /// Another event of the same conversation, which no hook reported.
    pub(crate) fn with_event(&self, event: Event) -> Self {
        Self {
            session: self.session.clone(),
            transcript: self.transcript.clone(),
            event,
            scheduled_prompts: Vec::new(),
            event_name: self.event_name.clone(),
            has_no_end: false,
            since_last_answer: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct HookFields<'a> {
    hook_event_name: Field<'a, String>,
    session_id: Field<'a, SessionId>,
    transcript_path: Field<'a, PathBuf>,
    cwd: Field<'a, PathBuf>,
    prompt_id: Field<'a, PromptId>,
    agent_id: Field<'a, TaskId>,
    agent_type: Field<'a, &'a str>,
    directory: Field<'a, PathBuf>,
    source: Field<'a, &'a str>,
    reason: Field<'a, &'a str>,
    seconds_since_last_response: Field<'a, f64>,
    prompt: Field<'a, Text>,
    tool_name: Field<'a, String>,
    tool_use_id: Field<'a, CallId>,
    tool_input: Option<&'a RawValue>,
    tool_response: Option<&'a RawValue>,
    tool_calls: Field<'a, Vec<BatchedCall<'a>>>,
    error: Field<'a, Text>,
    is_interrupt: Field<'a, bool>,
    duration_ms: Field<'a, f64>,
    last_assistant_message: Field<'a, Text>,
    stop_hook_active: Field<'a, bool>,
    session_crons: Field<'a, Vec<ScheduledPrompt<'a>>>,
}

#[derive(Deserialize)]
struct ScheduledPrompt<'a> {
    #[serde(borrow)]
    prompt: Field<'a, Text>,
}

#[derive(Deserialize)]
struct BatchedCall<'a> {
    #[serde(borrow)]
    tool_use_id: Field<'a, CallId>,
}

impl HookFields<'_> {
    fn event_kind(&self, event_name: &str) -> Result<Option<EventKind>> {
        Ok(Some(match event_name {
            "SessionStart" => {
                EventKind::SessionStart { is_fork: self.source.get() == Some("fork") }
            }
            "SessionEnd" => EventKind::SessionEnd,
            "UserPromptSubmit" => {
                let text = self.prompt.text().unwrap_or_default();
                let author = author::of_prompt(&text, self.source.get());
                tasks::notification(&text).unwrap_or(EventKind::Prompt { text, author })
            }
            "DirectoryAdded" => {
                EventKind::FolderAdded(required(self.directory.get(), "directory")?)
            }
            "PreToolUse" | SKILL_COMMAND => EventKind::CallStart(self.call()?),
            "PermissionRequest" => EventKind::PermissionRequest {
                tool_name: required(self.tool_name.get(), "tool_name")?,
            },
            "PostToolUse" => {
                let call = self.call()?;
                let outcome = self.timed(tools::success(&call, self.tool_response));
                EventKind::CallEnd { call, outcome }
            }
            "PostToolUseFailure" => {
                let mut outcome =
                    self.timed(tools::failure(&self.error.text().unwrap_or_default()));
                if self.is_interrupt.is_true() {
                    outcome.status = Status::Interrupted;
                }
                EventKind::CallEnd { call: self.call()?, outcome }
            }
            "PostToolBatch" => {
                let calls = self.tool_calls.get().into_iter().flatten();
                EventKind::BatchEnd {
                    calls: calls.filter_map(|call| call.tool_use_id.get()).collect(),
                }
            }
            "SubagentStart" => EventKind::AgentStart {
                in_workflow: self.agent_type.get() == Some("workflow-subagent"),
            },
            "SubagentStop" => EventKind::AgentStop,
            "Stop" => EventKind::Answer {
                text: self.last_assistant_message.text().unwrap_or_default(),
                was_sent_back: self.stop_hook_active.is_true(),
            },
            "StopFailure" => EventKind::ApiFailure,
            "Interrupt" => EventKind::Interrupt {
                call_was_declined: self.reason.get() == Some("permission_denied"),
            },
            _ => return Ok(None),
        }))
    }

    fn call(&self) -> Result<Call> {
        let id = required(self.tool_use_id.get(), "tool_use_id")?;
        Ok(tools::call(id, required(self.tool_name.get(), "tool_name")?, self.tool_input))
    }

    fn timed(&self, outcome: Outcome) -> Outcome {
        let seconds = self.duration_ms.get().map(|ms| ms / 1000.0);
        Outcome { duration: seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()), ..outcome }
    }
}

fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::new(format!("`{name}` is missing or has a new shape")))
}
