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
use crate::client::tools::Text;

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
    pub subtype: Option<Word<'a>>,
    pub uuid: Option<Word<'a>>,
    pub session_id: Option<Word<'a>>,
    pub agent_id: Option<Word<'a>>,
    pub cwd: Option<Word<'a>>,
    timestamp: Option<Word<'a>>,
    pub is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub permission_mode: Option<PermissionMode>,
    pub message: Option<Body<'a>>,
    pub tool_use_result: Option<&'a RawValue>,
    pub tool_denial_kind: Option<IgnoredAny>,
    permission_decision: Option<Decision<'a>>,
    pub attachment: Option<Attachment<'a>>,
    data: Option<&'a RawValue>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost_usd: Option<f64>,
    pub has_unknown_model_cost: Option<bool>,
}

impl<'a> Row<'a> {
    pub fn time(&self) -> Option<Timestamp> {
        self.timestamp.as_deref()?.parse().ok()
    }

    pub fn is_bookkeeping(&self) -> bool {
        BOOKKEEPING.contains(&&*self.kind)
    }

    /// Whether the client wrote this row in the user's name.
    pub fn is_injected(&self) -> bool {
        self.is_meta == Some(true) || self.is_compact_summary == Some(true)
    }

    pub fn blocks(&self) -> &[Block<'a>] {
        self.message.as_ref().map_or(&[], |body| &body.content.0)
    }

    pub fn approval(&self) -> Option<Approval> {
        let decision = self.permission_decision.as_ref()?;
        // A headless client files its rules under the user too, but then it gives a reason.
        let by_user = matches!(decision.source.as_deref()?, "user_temporary" | "user_permanent");
        let was_asked = by_user && decision.reason_type.is_none();
        Some(if was_asked { Approval::Person } else { Approval::Automatic })
    }

    /// The subagent's row that a progress record is a copy of.
    pub fn copied_row(&self) -> Option<Row<'a>> {
        let progress: Progress = serde_json::from_str(self.data?.get()).ok()?;
        Some(Row { agent_id: Some(progress.agent_id), ..progress.message })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Progress<'a> {
    agent_id: Word<'a>,
    message: Row<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Decision<'a> {
    source: Option<Word<'a>>,
    reason_type: Option<IgnoredAny>,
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
    pub id: Option<Word<'a>>,
    pub model: Option<Word<'a>>,
    pub usage: Option<Counts<'a>>,
    #[serde(default)]
    content: Content<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Counts<'a> {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
    pub cache_creation_input_tokens: Option<u64>,
    pub cache_creation: Option<CacheWrites>,
    pub speed: Option<Word<'a>>,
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
    pub is_error: Option<bool>,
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
