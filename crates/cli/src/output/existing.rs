//! What is already at an output's path.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use planner::controller::is_written_csv;
use planner::files::ExportFormat;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::exports::Export;

/// Top-level keys of tasks, robots and scenes, and of the MoveIt files that they name.
const INPUT_KEYS: [&str; 10] = [
    "goal",
    "robot",
    "scene",
    "urdf",
    "xacro",
    "model",
    "objects",
    "world",
    "goal_constraints",
    "joint_limits",
];

/// Judged by a CSV file's header, or by the keys of a YAML file or of the first JSON table.
pub enum Existing {
    Nothing,
    /// Results or an export, which no task can name as an input.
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
        let (text, format) = (String::from_utf8_lossy(&start), Export::format_of(path, None));
        let lines =
            text.trim_start_matches('\u{feff}').lines().filter(|_| format == Some(ExportFormat::Yaml));
        let yaml_keys: Vec<_> = lines.filter_map(|line| Some(line.split_once(':')?.0)).collect();
        let has = |key| yaml_keys.contains(&key) || keys.as_ref().is_ok_and(|keys| keys.contains_key(key));
        let is_results = match format {
            None => has("status"),
            Some(ExportFormat::Csv(_)) => is_written_csv(&text),
            Some(ExportFormat::Yaml) => has("joint_names") && has("points"),
        };
        Ok(if INPUT_KEYS.into_iter().any(has) {
            Self::Input
        } else if is_results {
            Self::Results
        } else {
            Self::Other
        })
    }
}
