//! A sum of short hashes tells which state the project's code is in.

use std::iter::Sum;
use std::ops::{Add, Sub};

use notary_core::store::shared::changes::ContentHash;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

/// A state of the code, or a step between two states.
///
/// An edit adds the print of what it left and subtracts the print of what it found. So putting the
/// bytes back restores the state, by whatever route, and no list of files has to be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CodeState {
    exact: u32,
    /// Leaves out the minor edits, after which a stale result is not worth an alarm.
    substance: u32,
}

/// A short hash of one file's name and content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileDigest(u32);

impl FileDigest {
    /// `content` is `None` for a file that is absent.
    pub fn of(path: &ProjectPath, content: Option<&[u8]>) -> Self {
        let content = content.map(|bytes| ContentHash::of(bytes).0).unwrap_or_default();
        let [a, b, c, d, ..] = ContentHash::of(&[path.as_bytes(), &content[..]].concat()).0;
        Self(u32::from_le_bytes([a, b, c, d]))
    }
}

impl CodeState {
    pub fn step(before: FileDigest, after: FileDigest) -> Self {
        let step = after.0.wrapping_sub(before.0);
        Self { exact: step, substance: step }
    }

    /// A step to a state that is like no other, for a change whose content is unknown.
    pub fn unknown_step(unique: &str) -> Self {
        Self::step(FileDigest(0), FileDigest::of(&unique.into(), None))
    }

    /// For what may have changed no code: it raises no alarm, and leaves every result in doubt.
    pub fn possible_step(unique: &str) -> Self {
        Self::unknown_step(unique).minor_if(true)
    }

    #[must_use]
    pub fn minor_if(self, is_minor: bool) -> Self {
        Self { substance: if is_minor { 0 } else { self.substance }, ..self }
    }

    pub fn is(self, other: Self) -> bool {
        self.exact == other.exact
    }

    /// Whether at most minor edits lie between the two.
    pub fn is_near(self, other: Self) -> bool {
        self.is(other) || self.substance == other.substance
    }
}

impl Add for CodeState {
    type Output = Self;

    fn add(self, step: Self) -> Self {
        Self {
            exact: self.exact.wrapping_add(step.exact),
            substance: self.substance.wrapping_add(step.substance),
        }
    }
}

impl Sum for CodeState {
    fn sum<I: Iterator<Item = Self>>(steps: I) -> Self {
        steps.fold(Self::default(), Add::add)
    }
}

impl Sub for CodeState {
    type Output = Self;

    fn sub(self, step: Self) -> Self {
        Self {
            exact: self.exact.wrapping_sub(step.exact),
            substance: self.substance.wrapping_sub(step.substance),
        }
    }
}
