//! The JSON that the client gives a hook on stdin, read as an [`Event`].
//!
//! Each event asks only for the fields that it uses. If it can do without one that cannot be read,
//! it does. Otherwise the input is an error, which the caller records as a gap.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::field::{self, Content, Field, Flag};
use super::tools::ToolInput;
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
        let json = field::well_formed(json);
        let fields: HookFields<'_> = serde_json::from_str(&json)?;
        let event_name = required(fields.hook_event_name.cloned(), "hook_event_name")?;
        let Some(kind) = fields.event_kind(&event_name)? else { return Ok(None) };
        let scheduled = fields.session_crons.get().into_iter().flatten();
        let seconds = fields.seconds_since_last_response.cloned();
        Ok(Some(Self {
            session: required(fields.session_id.cloned().or_else(env::session), "session_id")?,
            transcript: fields.transcript_path.cloned().unwrap_or_default(),
            event: Event {
                prompt: fields.prompt_id.cloned(),
                agent: fields.agent_id.cloned(),
                // The client starts a hook in Claude's folder.
                cwd: fields.cwd.cloned().map_or_else(std::env::current_dir, Ok)?,
                kind,
            },
            has_no_end: event_name == SKILL_COMMAND,
            scheduled_prompts: scheduled.filter_map(|it| it.prompt.cloned()).collect(),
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
struct HookFields<'a> {
    hook_event_name: Field<String>,
    session_id: Field<SessionId>,
    transcript_path: Field<PathBuf>,
    cwd: Field<PathBuf>,
    prompt_id: Field<PromptId>,
    agent_id: Field<TaskId>,
    agent_type: Field<String>,
    directory: Field<PathBuf>,
    source: Field<String>,
    reason: Field<String>,
    seconds_since_last_response: Field<f64>,
    prompt: Field<String>,
    tool_name: Field<String>,
    tool_use_id: Field<CallId>,
    tool_input: Field<ToolInput>,
    /// Its shape depends on the tool.
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    tool_calls: Field<Vec<BatchedCall>>,
    error: Field<String>,
    is_interrupt: Flag,
    duration_ms: Field<f64>,
    last_assistant_message: Field<String>,
    stop_hook_active: Flag,
    session_crons: Field<Vec<ScheduledPrompt>>,
}

#[derive(Deserialize)]
struct ScheduledPrompt {
    prompt: Field<String>,
}

#[derive(Deserialize)]
struct BatchedCall {
    tool_use_id: Field<CallId>,
}

impl HookFields<'_> {
    fn event_kind(&self, event_name: &str) -> Result<Option<EventKind>> {
        Ok(Some(match event_name {
            "SessionStart" => {
                EventKind::SessionStart { is_fork: self.source.text() == Some("fork") }
            }
            "SessionEnd" => EventKind::SessionEnd,
            "UserPromptSubmit" => {
                let text = self.prompt.cloned().unwrap_or_default();
                let author = author::of_prompt(&text, self.source.text());
                tasks::notification(&text).unwrap_or(EventKind::Prompt { text, author })
            }
            "DirectoryAdded" => {
                EventKind::FolderAdded(required(self.directory.cloned(), "directory")?)
            }
            "PreToolUse" | SKILL_COMMAND => EventKind::CallStart(self.call()?),
            "PermissionRequest" => EventKind::PermissionRequest {
                tool_name: required(self.tool_name.cloned(), "tool_name")?,
            },
            "PostToolUse" => {
                let call = self.call()?;
                let text = || self.response::<Content>().joined();
                let outcome = self.timed(tools::success(&call, self.response().get(), text));
                EventKind::CallEnd { call, outcome }
            }
            "PostToolUseFailure" => {
                let mut outcome = self.timed(tools::failure(self.error.text().unwrap_or_default()));
                if self.is_interrupt.is_true() {
                    outcome.status = Status::Interrupted;
                }
                EventKind::CallEnd { call: self.call()?, outcome }
            }
            "PostToolBatch" => {
                let calls = self.tool_calls.get().into_iter().flatten();
                EventKind::BatchEnd {
                    calls: calls.filter_map(|call| call.tool_use_id.cloned()).collect(),
                }
            }
            "SubagentStart" => EventKind::AgentStart {
                in_workflow: self.agent_type.text() == Some("workflow-subagent"),
            },
            "SubagentStop" => EventKind::AgentStop,
            "Stop" => EventKind::Answer {
                text: self.last_assistant_message.cloned().unwrap_or_default(),
                was_sent_back: self.stop_hook_active.is_true(),
            },
            "StopFailure" => EventKind::ApiFailure,
            "Interrupt" => EventKind::Interrupt {
                call_was_declined: self.reason.text() == Some("permission_denied"),
            },
            _ => return Ok(None),
        }))
    }

    fn call(&self) -> Result<Call> {
        let id = required(self.tool_use_id.cloned(), "tool_use_id")?;
        Ok(tools::call(id, required(self.tool_name.cloned(), "tool_name")?, self.tool_input.get()))
    }

    fn response<T: DeserializeOwned>(&self) -> Field<T> {
        self.tool_response
            .and_then(|json| serde_json::from_str(json.get()).ok())
            .unwrap_or_default()
    }

    fn timed(&self, outcome: Outcome) -> Outcome {
        let seconds = self.duration_ms.cloned().map(|ms| ms / 1000.0);
        Outcome { duration: seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()), ..outcome }
    }
}

fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::new(format!("`{name}` is missing or has a new shape")))
}
