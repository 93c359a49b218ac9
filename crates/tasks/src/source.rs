//! Parts of a task that are written in place or kept in a file of their own.

use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor,
};

use crate::schema::describe;

/// A robot or a scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Source<T> {
    /// A file that has not been read yet, so that a batch can read it once.
    File(PathBuf),
    /// Written in the task.
    Inline(T),
}

/// A value that can have a file of its own.
pub(crate) trait Part: DeserializeOwned {
    /// Completes "expected ...".
    const EXPECTED: &str;

    /// Takes its paths as relative to `file`, which names them.
    fn anchor(&mut self, file: &Path);
}

/// Takes `path` as relative to `file`, which names it.
pub(crate) fn anchor(path: &mut PathBuf, file: &Path) {
    if let Some(folder) = file.parent() {
        *path = folder.join(&path);
    }
}

pub(crate) fn anchor_source<T: Part>(source: &mut Source<T>, file: &Path) {
    match source {
        Source::File(path) => anchor(path, file),
        Source::Inline(part) => part.anchor(file),
    }
}

describe!([T: JsonSchema] Source<T>, |generator| { "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] });

impl<'de, T: Part> Deserialize<'de> for Source<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SourceVisitor(PhantomData))
    }
}

struct SourceVisitor<T>(PhantomData<T>);

impl<'de, T: Part> Visitor<'de> for SourceVisitor<T> {
    type Value = Source<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a file name, or {}", T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<Self::Value, E> {
        if path.is_empty() {
            Err(E::invalid_value(Unexpected::Str(path), &self))
        } else {
            Ok(Source::File(path.into()))
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Source::Inline)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(list)).map(Source::Inline)
    }
}
