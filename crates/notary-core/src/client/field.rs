//! Reading the client's JSON one field at a time.
//!
//! The client changes its formats without notice. A [`Field`] that has taken a new shape reads as
//! missing, and the fields beside it are not harmed. That holds for a struct only if all of its
//! members are fields.
//!
//! A field is read as the parser passes it. To keep it raw for later would cost two more passes
//! over its text, which can be a whole file.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use bstr::{ByteSlice, Finder};
use regex::{Captures, Regex};
use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The client's bytes as JSON whose strings are all valid. It cuts text between UTF-16 units, and
/// writes the half of an emoji that this can leave as an escape, which stands for no character.
pub(super) fn well_formed(json: &[u8]) -> Cow<'_, str> {
    static HALF: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(r"\ud"));
    // A backslash or a whole pair is matched only to be passed over.
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("it is valid")
    });
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).to_str_lossy();
    if HALF.find(json.as_bytes()).is_none() {
        return json;
    }
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    ESCAPES.replace_all(&json, mend).into_owned().into()
}

#[derive(Default)]
pub(super) enum Field<T> {
    /// It is missing or null.
    #[default]
    Absent,
    OtherShape,
    Read(T),
}

impl<T> Field<T> {
    pub fn get(&self) -> Option<&T> {
        if let Self::Read(value) = self { Some(value) } else { None }
    }

    pub fn cloned(&self) -> Option<T>
    where
        T: Clone,
    {
        self.get().cloned()
    }

    pub fn into_value(self) -> Option<T> {
        if let Self::Read(value) = self { Some(value) } else { None }
    }

    /// Whether it has a value of any shape.
    pub fn is_present(&self) -> bool {
        !matches!(self, Self::Absent)
    }
}

impl<T: AsRef<str>> Field<T> {
    pub fn text(&self) -> Option<&str> {
        self.get().map(T::as_ref)
    }
}

pub(super) type Flag = Field<Value>;

impl Flag {
    /// The model sometimes quotes a boolean, and the client accepts that.
    pub fn is_true(&self) -> bool {
        self.get().is_some_and(|value| *value == true || *value == "true")
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(AnyShape(PhantomData))
    }
}

struct AnyShape<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> AnyShape<T> {
    fn attempt(value: impl Deserializer<'de>) -> Field<T> {
        T::deserialize(value).map_or(Field::OtherShape, Field::Read)
    }

    fn scalar(value: impl IntoDeserializer<'de>) -> Field<T> {
        Self::attempt(value.into_deserializer())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for AnyShape<T> {
    type Value = Field<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_none<E>(self) -> Result<Field<T>, E> {
        Ok(Field::Absent)
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<Field<T>, D::Error> {
        value.deserialize_any(self)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Field<T>, E> {
        Ok(Self::scalar(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Field<T>, E> {
        Ok(Self::scalar(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Field<T>, E> {
        Ok(Self::scalar(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Field<T>, E> {
        Ok(Self::scalar(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Field<T>, E> {
        Ok(Self::scalar(value))
    }

    fn visit_borrowed_str<E: de::Error>(self, value: &'de str) -> Result<Field<T>, E> {
        Ok(Self::attempt(BorrowedStrDeserializer::<E>::new(value)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Field<T>, A::Error> {
        let field = Self::attempt(SeqAccessDeserializer::new(&mut items));
        IgnoredAny.visit_seq(items).map(|_| field)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Field<T>, A::Error> {
        let field = Self::attempt(MapAccessDeserializer::new(&mut members));
        IgnoredAny.visit_map(members).map(|_| field)
    }
}

/// A message or a result: a list of blocks, or a bare string that stands for one text block.
pub(super) struct Content<Block = TextBlock>(pub Vec<Block>);

#[derive(Deserialize)]
pub(super) struct TextBlock {
    text: Field<String>,
}

impl From<String> for TextBlock {
    fn from(text: String) -> Self {
        Self { text: Field::Read(text) }
    }
}

impl Field<Content> {
    /// The text of all blocks, each on a line of its own.
    pub fn joined(&self) -> String {
        let blocks = self.get().into_iter().flat_map(|content| &content.0);
        blocks.filter_map(|block| block.text.text()).collect::<Vec<_>>().join("\n")
    }
}

impl<'de, Block: Deserialize<'de> + From<String>> Deserialize<'de> for Content<Block> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<Block>(PhantomData<Block>);

        impl<'de, Block: Deserialize<'de> + From<String>> Visitor<'de> for Either<Block> {
            type Value = Vec<Block>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of blocks")
            }

            fn visit_str<E>(self, text: &str) -> Result<Vec<Block>, E> {
                Ok(vec![text.to_owned().into()])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Block>, A::Error> {
                // Most have one block, and a block is large.
                let mut blocks = Vec::with_capacity(1);
                while let Some(block) = items.next_element::<Field<Block>>()? {
                    blocks.extend(block.into_value());
                }
                Ok(blocks)
            }
        }

        deserializer.deserialize_any(Either(PhantomData)).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize)]
    struct Inner {
        number: Field<u64>,
    }

    #[derive(Deserialize)]
    struct Outer {
        text: Field<String>,
        inner: Field<Inner>,
        list: Field<Vec<Field<Inner>>>,
        content: Field<Content>,
        last: Field<String>,
    }

    #[test]
    fn a_field_of_any_shape_spares_those_beside_it() {
        let shapes = r#"null true -1 2 0.5 "a\n" [] ["c",1,[2],{"b":3}] {} {"number":{"text":[]}}"#;
        for name in ["text", "inner", "list", "content"] {
            for shape in shapes.split(' ') {
                let json = format!(r#"{{"{name}":{shape},"last":"kept"}}"#);
                let outer: Outer = serde_json::from_str(&json).unwrap();
                assert_eq!(outer.last.text(), Some("kept"), "{json}");
                let present = [
                    outer.text.is_present(),
                    outer.inner.is_present(),
                    outer.list.is_present(),
                    outer.content.is_present(),
                ];
                assert_eq!(present.contains(&true), shape != "null", "{json}");
                assert_eq!(outer.inner.get().and_then(|it| it.number.get()), None, "{json}");
            }
        }
    }

    #[test]
    fn json_that_is_cut_off_inside_a_field_is_an_error() {
        let json = r#"{"inner":{"number":1},"content":[{"text":"a"},7,{"text":"b"}],"list":[{}]}"#;
        assert_eq!(serde_json::from_str::<Outer>(json).unwrap().content.joined(), "a\nb");
        for end in 0..json.len() {
            assert!(serde_json::from_str::<Outer>(&json[..end]).is_err(), "{}", &json[..end]);
        }
    }

    #[test]
    fn only_half_of_a_character_is_replaced() {
        for (json, expected) in [
            (r#""a \ud83d""#, "a \u{fffd}"),
            (r#""\ude00 \ud83d\ud83d\ude00""#, "\u{fffd} \u{fffd}😀"),
            (r#""\\ud83d \\\ud83d \ud55c""#, "\\ud83d \\\u{fffd} 한"),
        ] {
            assert_eq!(
                serde_json::from_str::<String>(&well_formed(json.as_bytes())).unwrap(),
                expected
            );
        }
    }
}
