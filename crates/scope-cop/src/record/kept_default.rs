//! What the store remembers of a project's `.claude/scope`, across all of its conversations.

use notary_core::store::shared::changes::ContentHash;
use serde::{Deserialize, Serialize};

use super::pattern::Patterns;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptDefault {
    /// The last version that the user wrote or accepted, or that was no wider than the one before.
    pub in_force: Patterns,
    /// The version on the disk, if it waits for the user's word.
    pub proposed: Option<Patterns>,
    /// Whether a call of Claude's has changed the file since the version in force.
    pub is_claudes: bool,
    /// Whether the version on the disk cannot be used.
    pub is_faulty: bool,
    /// The hash of the text that all of this is about. `None` stands for no text.
    pub text: Option<ContentHash>,
}
