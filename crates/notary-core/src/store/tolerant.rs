//! Reading a field that a newer version may have filled with a variant that this one lacks.
//!
//! These functions are for `#[serde(deserialize_with)]`. Without them, the whole record is lost.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(untagged)]
enum MaybeKnown<T> {
    Known(T),
    Other(IgnoredAny),
}

impl<T> MaybeKnown<T> {
    fn known(self) -> Option<T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }
}

/// Reads a value that is not known as the type's default, which must therefore claim nothing.
pub fn known_or_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Ok(MaybeKnown::deserialize(from)?.known().unwrap_or_default())
}

/// Reads a list without the items that are not known.
pub fn known_items<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().filter_map(MaybeKnown::known).collect())
}
