//! Reading the client's JSON one field at a time.
//!
//! The client changes its formats without notice. A [`Field`] stays raw until it is asked for, so
//! one that has taken a new shape reads as missing, and the fields beside it are not harmed.

use std::marker::PhantomData;

use bstr::{BString, ByteVec};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

pub(super) struct Field<'a, T>(Option<&'a RawValue>, PhantomData<T>);

impl<'a, T: Deserialize<'a>> Field<'a, T> {
    /// The value, unless it is missing, null or of another shape.
    pub fn get(&self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// Whether it has a value of any shape.
    pub fn is_present(&self) -> bool {
        self.0.is_some()
    }
}

impl Field<'_, bool> {
    /// The model sometimes quotes a boolean, and the client accepts that.
    pub fn is_true(&self) -> bool {
        self.0.is_some_and(|json| json.get().trim_matches('"') == "true")
    }
}

impl Field<'_, Text> {
    pub fn text(&self) -> Option<String> {
        self.get().map(|text| text.0)
    }
}

impl<T> Default for Field<'_, T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for Field<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Deserialize::deserialize(deserializer)?, PhantomData))
    }
}

/// A JSON string of the client's. It cuts text between UTF-16 units, and the half of an emoji
/// that this can leave is not a valid `String`.
#[derive(Clone, Debug, Default)]
pub(super) struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::from(BString::deserialize(deserializer)?).into_string_lossy()))
    }
}
