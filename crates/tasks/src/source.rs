//! Parts of a task that are written in place or kept in a file of their own.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned, Unexpected};

use crate::forms::{ByForm, deserialize_by_form};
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

deserialize_by_form!(Source<T: Part>, format_args!("a file name, or {}", T::EXPECTED), {
    text(path) => match path {
        "" => Err(de::Error::invalid_value(Unexpected::Str(path), &ByForm::<Source<T>>(PhantomData))),
        _ => Ok(Source::File(path.into())),
    },
    table(part) => T::deserialize(part).map(Source::Inline),
    list(parts) => T::deserialize(parts).map(Source::Inline),
});
