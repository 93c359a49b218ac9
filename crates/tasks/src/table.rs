//! Strict reading of a table. Serde's derived readers would take a list for a table, and cannot
//! suggest a key.

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use crate::unknown_name;

/// A value that is written as a table with fixed keys.
pub(crate) trait Table: Sized {
    /// A struct with a field for each key.
    type Keys: DeserializeOwned;
    /// Completes "expected ...".
    const EXPECTED: &str;
    /// Why a key that is not among [`Self::Keys`] is wrong here, if it is no misspelling.
    fn misplaced(_key: &str) -> Option<String> {
        None
    }

    /// Applies the rules that tie keys together.
    fn from_keys(keys: Self::Keys) -> Result<Self, String>;

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        let keys = Self::Keys::deserialize(Checked { inner: map, known: &[], misplaced: Self::misplaced })?;
        Self::from_keys(keys).map_err(de::Error::custom)
    }
}

/// Implements `Deserialize` and `JsonSchema` for a [`Table`].
macro_rules! deserialize_as_table {
    ($type:ty) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($crate::table::TableVisitor(std::marker::PhantomData))
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).trim_end_matches("Spec").into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut schema = <Self as $crate::table::Table>::Keys::json_schema(generator);
                schema.insert("additionalProperties".into(), false.into());
                schema
            }
        }
    };
}
pub(crate) use deserialize_as_table;

/// Defines an enum whose values are written as names. `$kind` is what a message calls one.
macro_rules! named_options {
    ($(#[$doc:meta])* $type:ident, $kind:literal { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        $crate::schema::describe!([] $type, |_| { "enum": [$($name),*] });

        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(name: String) -> Result<Self, String> {
                match name.as_str() {
                    $($name => Ok(Self::$variant),)*
                    _ => Err($crate::unknown_name($kind, &name, [$($name),*])),
                }
            }
        }
    };
}
pub(crate) use named_options;

pub(crate) struct TableVisitor<T>(pub(crate) PhantomData<T>);

impl<'de, T: Table> Visitor<'de> for TableVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(T::EXPECTED)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_map(map)
    }
}

/// The value of whichever of several exclusive keys is given.
pub(crate) fn at_most_one<T, const N: usize>(choices: [(&str, Option<T>); N]) -> Result<Option<T>, String> {
    let mut given = choices.into_iter().filter_map(|(key, value)| Some((key, value?)));
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => Err(format!("give `{first}` or `{second}`, not both")),
        (only, _) => Ok(only.map(|(_, value)| value)),
    }
}

/// The value of a `key` that lists pairs of names. An array would let TOML drop a third in silence.
pub(crate) fn pairs<P: From<[String; 2]>>(
    key: &str,
    lists: Option<Vec<Vec<String>>>,
) -> Result<Vec<P>, String> {
    let pair = |names: Vec<String>| match <[String; 2]>::try_from(names) {
        Ok(pair) => Ok(pair.into()),
        Err(names) => Err(format!("`{key}` has {names:?}, which is not two names")),
    };
    lists.into_iter().flatten().map(pair).collect()
}

/// Refuses a name that comes twice.
pub(crate) fn distinct<'a>(kind: &str, names: impl IntoIterator<Item = &'a String>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    match names.into_iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(format!("{kind} `{name}` is named twice")),
        None => Ok(()),
    }
}

/// A map, or the reader of one of its keys, that lets only known keys through.
struct Checked<T> {
    inner: T,
    known: &'static [&'static str],
    misplaced: fn(&str) -> Option<String>,
}

impl<'de, A: MapAccess<'de>> Deserializer<'de> for Checked<A> {
    type Error = A::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        visitor.visit_map(Self { known, ..self })
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Checked<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        self.inner.next_key_seed(Checked { inner: seed, known: self.known, misplaced: self.misplaced })
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.inner.next_value_seed(seed)
    }
}

impl<'de, K: DeserializeSeed<'de>> DeserializeSeed<'de> for Checked<K> {
    type Value = K::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<K::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de, K: DeserializeSeed<'de>> Visitor<'de> for Checked<K> {
    type Value = K::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<K::Value, E> {
        if self.known.contains(&key) {
            self.inner.deserialize(StrDeserializer::new(key))
        } else {
            Err(E::custom((self.misplaced)(key).unwrap_or_else(|| unknown_name("key", key, self.known))))
        }
    }
}
