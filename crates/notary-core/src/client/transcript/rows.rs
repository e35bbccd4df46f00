//! The shapes of a transcript's records.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Approval, PermissionMode};
use crate::client::field::{Content, Field, Flag};
use crate::client::tools::{ToolInput, ToolResponse};

/// Record types that tell nothing about the work. They are not counted as unknown.
const BOOKKEEPING: &[&str] = &[
    "agent-name",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "bridge-session",
    "call-started",
    "custom-title",
    "declined-call",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "relocated",
    "summary",
    "tools-used",
    "worktree-state",
];

/// The records of one line. There can be two, where writers raced. `None` is a damaged one.
pub(super) fn parse(line: &str) -> impl Iterator<Item = Option<Row<'_>>> {
    let rows = serde_json::Deserializer::from_str(line).into_iter::<Row<'_>>();
    rows.map(|row| row.ok().filter(|row| row.kind.get().is_some()))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    kind: Field<Word<'a>>,
    pub subtype: Field<Word<'a>>,
    pub uuid: Field<Word<'a>>,
    pub session_id: Field<Word<'a>>,
    pub agent_id: Field<Word<'a>>,
    pub cwd: Field<Word<'a>>,
    timestamp: Field<Word<'a>>,
    pub is_sidechain: Flag,
    is_meta: Flag,
    is_compact_summary: Flag,
    wakeup_source: Field<IgnoredAny>,
    pub is_api_error_message: Flag,
    pub permission_mode: Field<PermissionMode>,
    pub message: Field<Body<'a>>,
    pub tool_use_result: Field<Box<ToolResponse>>,
    pub tool_denial_kind: Field<IgnoredAny>,
    permission_decision: Field<Decision<'a>>,
    pub attachment: Field<Attachment<'a>>,
    data: Field<Box<Progress<'a>>>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost_usd: Field<f64>,
    pub has_unknown_model_cost: Flag,
}

impl<'a> Row<'a> {
    pub fn kind(&self) -> &str {
        self.kind.text().unwrap_or_default()
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.timestamp.text()?.parse().ok()
    }

    pub fn is_bookkeeping(&self) -> bool {
        BOOKKEEPING.contains(&self.kind())
    }

    /// Whether the client wrote this row in the user's name.
    pub fn is_injected(&self) -> bool {
        self.is_meta.is_true() || self.is_compact_summary.is_true()
    }

    /// Whether it is a prompt that a schedule fired. Such a row is marked as injected too.
    pub fn is_scheduled(&self) -> bool {
        self.wakeup_source.is_present()
    }

    pub fn blocks(&self) -> &[Block<'a>] {
        self.message.get().and_then(|body| body.content.get()).map_or(&[], |content| &content.0)
    }

    pub fn approval(&self) -> Option<Approval> {
        let decision = self.permission_decision.get()?;
        // A headless client files its rules under the user too, but then it gives a reason.
        let by_user = matches!(decision.source.text()?, "user_temporary" | "user_permanent");
        let was_asked = by_user && !decision.reason_type.is_present();
        Some(if was_asked { Approval::Person } else { Approval::Automatic })
    }

    /// The subagent's row that a progress record is a copy of.
    pub fn into_copied_row(self) -> Option<Self> {
        let Progress { agent_id, message } = *self.data.into_value()?;
        agent_id.is_present().then_some(Self { agent_id, ..message.into_value()? })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Progress<'a> {
    agent_id: Field<Word<'a>>,
    message: Field<Row<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Decision<'a> {
    source: Field<Word<'a>>,
    reason_type: Field<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Field<Word<'a>>,
    pub prompt: Field<Content>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Body<'a> {
    pub id: Field<Word<'a>>,
    pub model: Field<Word<'a>>,
    pub usage: Field<Counts<'a>>,
    content: Field<Content<Block<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Counts<'a> {
    pub input_tokens: Field<u64>,
    pub output_tokens: Field<u64>,
    pub cache_read_input_tokens: Field<u64>,
    pub cache_creation_input_tokens: Field<u64>,
    pub cache_creation: Field<CacheWrites>,
    pub speed: Field<Word<'a>>,
    pub inference_geo: Field<Word<'a>>,
    pub server_tool_use: Field<ServerToolUses>,
}

#[derive(Deserialize)]
pub(super) struct ServerToolUses {
    pub web_search_requests: Field<u64>,
}

#[derive(Deserialize)]
pub(super) struct CacheWrites {
    pub ephemeral_1h_input_tokens: Field<u64>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Field<Word<'a>>,
    pub text: Field<String>,
    pub id: Field<Word<'a>>,
    pub name: Field<Word<'a>>,
    pub input: Field<Box<ToolInput>>,
    pub tool_use_id: Field<Word<'a>>,
    pub content: Field<Content>,
    pub is_error: Flag,
}

impl From<String> for Block<'_> {
    fn from(text: String) -> Self {
        Self { kind: Field::Read(Word("text".into())), text: Field::Read(text), ..Self::default() }
    }
}

/// A short string, borrowed from the line unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

impl AsRef<str> for Word<'_> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}
