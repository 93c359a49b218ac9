//! What is already at an output's path.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use planner::controller::{Motion, Recording, is_written_csv};
use planner::files::ExportFormat;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::exports::Export;

/// Top-level keys of tasks, robots and scenes, and of the MoveIt files that they name.
const INPUT_KEYS: [&str; 11] = [
    "goal",
    "robot",
    "scene",
    "urdf",
    "xacro",
    "model",
    "objects",
    "world",
    "robot_state",
    "goal_constraints",
    "joint_limits",
];

type Keys = BTreeMap<String, IgnoredAny>;

/// Judged by a CSV file's header, by the keys of the first JSON table, or by parsing a YAML file.
pub enum Existing {
    Nothing,
    /// Results, an export or a report, which no task can name as an input.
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
        if super::page::is_page(path) {
            return Ok(if report::is_report(&start) { Self::Results } else { Self::Other });
        }
        let (text, format) = (String::from_utf8_lossy(&start), Export::format_of(path, None));
        let keys = if format == Some(ExportFormat::Yaml) {
            if holds_trajectory(path) {
                return Ok(Self::Results);
            }
            serde_saphyr::from_str::<Keys>(text.trim_start_matches('\u{feff}')).ok()
        } else {
            let table = &start[start.iter().position(|&byte| byte == b'{').unwrap_or(0)..];
            Keys::deserialize(&mut serde_json::Deserializer::from_slice(table)).ok()
        };
        let has = |key| keys.as_ref().is_some_and(|keys| keys.contains_key(key));
        let is_results = match format {
            None => has("status"),
            Some(ExportFormat::Csv(_)) => is_written_csv(&text),
            Some(ExportFormat::Yaml) => false,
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

/// Whether a file reads as a timed motion, from any planner. Any table of numbers would pass for a path.
pub fn holds_trajectory(path: &Path) -> bool {
    Recording::read(path).is_ok_and(|recording| !matches!(recording.motion, Motion::Path(_)))
}
