//! A parsed document of any format, and the one deserializer that the schema is compiled for.
//!
//! It keeps no positions. A fault records its path instead, which is followed through the
//! text again, so only a bad file pays for its line number.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use crate::fault::Fault;

pub(crate) enum Node<'a> {
    Null,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    /// In the parser's order, with any repeated keys.
    Table(Vec<(Cow<'a, str>, Self)>),
}

impl Node<'_> {
    pub(crate) fn has_key(&self, key: &str) -> bool {
        matches!(self, Self::Table(entries) if entries.iter().any(|entry| entry.0 == key))
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_) | Self::Float(_))
    }
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder)
    }
}

/// A table's key, borrowed from the text where it has no escapes.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Builder;

/// Defines the methods of [`Builder`] that take one scalar.
macro_rules! scalars {
    ($($method:ident($type:ty) => $node:expr,)*) => {
        $(fn $method<E>(self, value: $type) -> Result<Node<'de>, E> {
            Ok($node(value))
        })*
    };
}

impl<'de> Visitor<'de> for Builder {
    type Value = Node<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, text, a list or a table")
    }

    scalars! {
        visit_bool(bool) => Node::Bool,
        visit_i64(i64) => Node::Signed,
        visit_u64(u64) => Node::Unsigned,
        visit_f64(f64) => Node::Float,
        visit_str(&str) => |text: &str| Node::Text(text.to_owned().into()),
        visit_borrowed_str(&'de str) => |text: &'de str| Node::Text(text.into()),
    }

    fn visit_unit<E>(self) -> Result<Node<'de>, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node<'de>, E> {
        Ok(Node::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node<'de>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node<'de>, A::Error> {
        let mut entries = Vec::new();
        while let Some(Key(key)) = map.next_key()? {
            entries.push((key, map.next_value()?));
        }
        Ok(Node::Table(entries))
    }
}

impl<'de> Deserializer<'de> for &'de Node<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self {
            Node::Null => visitor.visit_unit(),
            Node::Bool(value) => visitor.visit_bool(*value),
            Node::Signed(value) => visitor.visit_i64(*value),
            Node::Unsigned(value) => visitor.visit_u64(*value),
            Node::Float(value) => visitor.visit_f64(*value),
            Node::Text(text) => visitor.visit_borrowed_str(text),
            Node::List(items) => visitor.visit_seq(Items { items, next: 0 }),
            Node::Table(entries) => visitor.visit_map(Entries { entries, next: 0, skips_nulls: false }),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if matches!(self, Node::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// A name such as `7` needs no quotes in YAML.
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self {
            Node::Signed(value) => visitor.visit_string(value.to_string()),
            Node::Unsigned(value) => visitor.visit_string(value.to_string()),
            _ => self.deserialize_any(visitor),
        }
    }

    /// A ROS message: a table, or for one such as a point, a list of exactly its numbers.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self {
            Node::Table(entries) => visitor.visit_map(Entries { entries, next: 0, skips_nulls: true }),
            Node::List(items) if items.len() == fields.len() && items.iter().all(Node::is_number) => {
                visitor.visit_seq(Items { items, next: 0 })
            }
            _ => Err(de::Error::custom(format_args!("expected `{}`", fields.join("`, `")))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier
    }
}

struct Items<'de> {
    items: &'de [Node<'de>],
    next: usize,
}

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Fault> {
        let index = self.next;
        self.next += 1;
        let item = self.items.get(index).map(|item| seed.deserialize(item));
        item.transpose().map_err(|fault| fault.within(index, None))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len().saturating_sub(self.next))
    }
}

struct Entries<'de> {
    entries: &'de [(Cow<'de, str>, Node<'de>)],
    next: usize,
    skips_nulls: bool,
}

impl<'de> MapAccess<'de> for Entries<'de> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        while self.skips_nulls && matches!(self.entries.get(self.next), Some((_, Node::Null))) {
            self.next += 1;
        }
        let Some((key, _)) = self.entries.get(self.next) else { return Ok(None) };
        let known = seed.deserialize(BorrowedStrDeserializer::<Fault>::new(key));
        known.map(Some).map_err(|fault| fault.at_key(self.next, key))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let index = self.next;
        self.next += 1;
        let (key, value) = &self.entries[index];
        seed.deserialize(value).map_err(|fault| fault.within(index, Some(key)))
    }
}
