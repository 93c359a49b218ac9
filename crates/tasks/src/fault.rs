//! A value that breaks the schema: the path to it, and from that its place in the text.

use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::node::Key;
use crate::unknown_name;

/// Boxed, to keep every `Result` of the schema's code small.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    /// From the value out to the root.
    path: Vec<Step>,
    /// Whether the innermost key is at fault, rather than its value.
    is_in_key: bool,
}

#[derive(Debug)]
struct Step {
    index: usize,
    /// Absent in a list.
    key: Option<String>,
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(Details { message: message.to_string(), path: Vec::new(), is_in_key: false }))
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(unknown_name("key", field, expected))
    }
}

impl Fault {
    /// As seen from the list or table that holds the value.
    #[cold]
    pub(crate) fn within(mut self, index: usize, key: Option<&str>) -> Self {
        self.0.path.push(Step { index, key: key.map(String::from) });
        self
    }

    /// As seen from the table whose key it is about.
    #[cold]
    pub(crate) fn at_key(mut self, index: usize, key: &str) -> Self {
        self.0.is_in_key = true;
        self.within(index, Some(key))
    }

    /// Such as `scene.objects[2].box`; nothing for the root.
    pub(crate) fn path(&self) -> Option<String> {
        let mut path = String::new();
        for Step { index, key } in self.0.path.iter().rev() {
            let _ = match key {
                Some(key) if path.is_empty() => write!(path, "{key:.80}"),
                Some(key) => write!(path, ".{key:.80}"),
                None => write!(path, "[{index}]"),
            };
        }
        Some(path).filter(|path| !path.is_empty())
    }

    /// Reads the same text up to the fault and fails there, so that the parser's error has the line.
    pub(crate) fn locate(&self) -> Locate<'_> {
        Locate { path: &self.0.path, is_in_key: self.0.is_in_key }
    }
}

pub(crate) struct Locate<'a> {
    path: &'a [Step],
    is_in_key: bool,
}

impl Locate<'_> {
    /// How many siblings to skip, and what to read then.
    fn descend<E: de::Error>(self) -> Result<(usize, Self), E> {
        let (step, path) = self.path.split_last().ok_or_else(|| E::custom("found"))?;
        Ok((step.index, Self { path, ..self }))
    }
}

impl<'de> DeserializeSeed<'de> for Locate<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// Every scalar is refused by default.
impl<'de> Visitor<'de> for Locate<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list or a table")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (skipped, inner) = self.descend()?;
        for _ in 0..skipped {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(inner).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (skipped, inner) = self.descend()?;
        for _ in 0..skipped {
            map.next_entry::<Key, IgnoredAny>()?;
        }
        if inner.is_in_key && inner.path.is_empty() {
            return map.next_key_seed(inner).map(drop);
        }
        map.next_key::<Key>()?;
        map.next_value_seed(inner)
    }
}
