//! The shapes of a transcript's records. Whatever can be large stays raw until it is needed.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use bstr::ByteSlice;
use jiff::Timestamp;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Approval, PermissionMode};
use crate::client::field::{Field, Text};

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

/// The records of one line. There can be two, where writers raced.
pub(super) fn parse(line: &str) -> impl Iterator<Item = serde_json::Result<Row<'_>>> {
    serde_json::Deserializer::from_str(line).into_iter()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: Word<'a>,
    pub subtype: Field<'a, Word<'a>>,
    pub uuid: Field<'a, Word<'a>>,
    pub session_id: Field<'a, Word<'a>>,
    pub agent_id: Field<'a, Word<'a>>,
    pub cwd: Field<'a, Word<'a>>,
    timestamp: Field<'a, Word<'a>>,
    pub is_sidechain: Field<'a, bool>,
    is_meta: Field<'a, bool>,
    is_compact_summary: Field<'a, bool>,
    wakeup_source: Field<'a, IgnoredAny>,
    pub is_api_error_message: Field<'a, bool>,
    pub permission_mode: Field<'a, PermissionMode>,
    pub message: Option<Body<'a>>,
    pub tool_use_result: Option<&'a RawValue>,
    pub tool_denial_kind: Field<'a, IgnoredAny>,
    permission_decision: Field<'a, Decision<'a>>,
    pub attachment: Field<'a, Attachment<'a>>,
    data: Option<&'a RawValue>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost_usd: Field<'a, f64>,
    pub has_unknown_model_cost: Field<'a, bool>,
}

impl<'a> Row<'a> {
    pub fn time(&self) -> Option<Timestamp> {
        self.timestamp.get()?.parse().ok()
    }

    pub fn is_bookkeeping(&self) -> bool {
        BOOKKEEPING.contains(&&*self.kind)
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
        self.message.as_ref().map_or(&[], |body| &body.content.0)
    }

    pub fn approval(&self) -> Option<Approval> {
        let decision = self.permission_decision.get()?;
        // A headless client files its rules under the user too, but then it gives a reason.
        let by_user = matches!(&*decision.source.get()?, "user_temporary" | "user_permanent");
        let was_asked = by_user && !decision.reason_type.is_present();
        Some(if was_asked { Approval::Person } else { Approval::Automatic })
    }

    /// The subagent's row that a progress record is a copy of.
    pub fn copied_row(&self) -> Option<Row<'a>> {
        let progress: Progress = serde_json::from_str(self.data?.get()).ok()?;
        progress
            .agent_id
            .is_present()
            .then_some(Row { agent_id: progress.agent_id, ..progress.message })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Progress<'a> {
    agent_id: Field<'a, Word<'a>>,
    message: Row<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Decision<'a> {
    source: Field<'a, Word<'a>>,
    reason_type: Field<'a, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Word<'a>,
    pub prompt: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Body<'a> {
    pub id: Field<'a, Word<'a>>,
    pub model: Field<'a, Word<'a>>,
    pub usage: Field<'a, Counts<'a>>,
    #[serde(default)]
    content: Content<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Counts<'a> {
    pub input_tokens: Field<'a, u64>,
    pub output_tokens: Field<'a, u64>,
    pub cache_read_input_tokens: Field<'a, u64>,
    pub cache_creation_input_tokens: Field<'a, u64>,
    pub cache_creation: Field<'a, CacheWrites>,
    pub speed: Field<'a, Word<'a>>,
    pub inference_geo: Field<'a, Word<'a>>,
    pub server_tool_use: Field<'a, ServerToolUses>,
}

#[derive(Deserialize)]
pub(super) struct ServerToolUses {
    pub web_search_requests: u64,
}

#[derive(Deserialize)]
pub(super) struct CacheWrites {
    pub ephemeral_1h_input_tokens: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Word<'a>,
    pub text: Option<Text>,
    pub id: Option<Word<'a>>,
    pub name: Option<Word<'a>>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Option<Word<'a>>,
    pub content: Option<&'a RawValue>,
    pub is_error: Field<'a, bool>,
}

/// A list of blocks, or a bare string that stands for one text block.
#[derive(Default)]
struct Content<'a>(Vec<Block<'a>>);

/// The text in a tool's result or a queued prompt.
pub(super) fn text_of(content: Option<&RawValue>) -> String {
    let blocks = content.and_then(|json| serde_json::from_str::<Content>(json.get()).ok());
    let texts = blocks.unwrap_or_default().0.into_iter().filter_map(|block| block.text);
    texts.map(|text| text.0).reduce(|all, next| all + "\n" + &next).unwrap_or_default()
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Vec<Block<'de>>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of blocks")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                let text = Some(Text(bytes.to_str_lossy().into_owned()));
                Ok(vec![Block { kind: Word("text".into()), text, ..Block::default() }])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(SeqAccessDeserializer::new(blocks))
            }
        }

        // Asked for bytes, serde_json takes either form, and lets half an emoji through.
        deserializer.deserialize_bytes(Either).map(Self)
    }
}

/// A short string, borrowed from the line unless it has escapes.
#[derive(Default, Deserialize)]
pub(super) struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
