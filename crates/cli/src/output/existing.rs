//! What is already at an output's path.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Judged by the keys of the file's first JSON table.
pub enum Existing {
    Nothing,
    /// Results, which no run can take as its input.
    Results,
    /// A task, a robot or a scene. A task that is refused does not tell which files it names.
    Input,
    Other,
}

impl Existing {
    pub fn at(path: &Path) -> io::Result<Self> {
        let mut start = Vec::new();
        match File::open(path) {
            Ok(file) => file.take(tasks::MAX_BYTES as u64).read_to_end(&mut start)?,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Nothing),
            Err(error) => return Err(error),
        };
        let table = &start[start.iter().position(|&byte| byte == b'{').unwrap_or(0)..];
        let keys =
            BTreeMap::<String, IgnoredAny>::deserialize(&mut serde_json::Deserializer::from_slice(table));
        let has = |key| keys.as_ref().is_ok_and(|keys| keys.contains_key(key));
        Ok(if ["goal", "urdf", "model", "objects"].into_iter().any(has) {
            Self::Input
        } else if has("status") {
            Self::Results
        } else {
            Self::Other
        })
    }
}
