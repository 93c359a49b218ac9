//! A motion from a file of any of the formats.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use curves::BSpline;

use crate::{Error, MAX_BYTES, Points, Table, columns, document};

/// A motion, in the form in which a planner gave it.
#[derive(Clone, Debug, PartialEq)]
pub enum Motion {
    /// Joint values against seconds.
    Spline(BSpline),
    /// Timed states, which a controller joins: see [`Points::replay`].
    Points(Points),
    /// The corners of straight segments, with no timing.
    Path(Vec<Vec<f64>>),
}

/// The syntax of a trajectory file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.csv`, `.tsv` or `.txt`
    Csv,
    /// `.yaml` or `.yml`
    Yaml,
    /// `.json` or `.jsonl`
    Json,
}

impl Format {
    /// By the file's extension, in any case.
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv" | "tsv" | "txt") => Ok(Self::Csv),
            Some("yaml" | "yml") => Ok(Self::Yaml),
            Some("json" | "jsonl") => Ok(Self::Json),
            _ => Err(Error::Other("the name must end in .json, .jsonl, .yaml or .csv".into())),
        }
    }
}

/// What a trajectory file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// The task's name, in a result.
    pub name: Option<String>,
    /// One for each of the motion's joints. Only a result may leave them out.
    pub joint_names: Option<Vec<String>>,
    /// With at least one point and one joint.
    pub motion: Motion,
    /// In a result of `pareto`: each member's spline, and the times of its waypoints.
    pub front: Vec<(BSpline, Vec<f64>)>,
    /// Whether it is a ROS message, whose first point is approached from wherever the robot is.
    pub is_message: bool,
}

impl Recording {
    /// Reads the one motion in a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(Format::of(path)?, &read_text(path)?)
    }

    /// Reads the one motion in a text.
    pub fn parse(format: Format, text: &str) -> Result<Self, Error> {
        match format {
            Format::Csv => columns::recording(&Table::parse(text)?),
            Format::Yaml => document::from_yaml(without_mark(text)),
            Format::Json => document::from_json(without_mark(text), 1),
        }
    }
}

/// A whole UTF-8 file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Error> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > MAX_BYTES as u64 {
        return Err(Error::TooLarge);
    }
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    decode(bytes)
}

pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    String::from_utf8(bytes).map_err(|_| Error::Other("not UTF-8 text; save it as UTF-8".into()))
}

/// Without a byte order mark.
pub(crate) fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
