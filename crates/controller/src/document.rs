//! Results and ROS `JointTrajectory` messages, in JSON or YAML.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use curves::BSpline;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::{MessageFormatter, UserMessageFormatter};

use crate::error::excerpt;
use crate::points::seconds;
use crate::recording::{decode, without_mark};
use crate::{Error, MAX_BYTES, MAX_POINTS, Motion, Point, Points, Recording, read_text};

/// A message has five levels, and a few more when it is wrapped in others.
const MAX_DEPTH: usize = 32;

/// Other keys are ignored, since results and messages have many that do not shape the motion.
#[derive(Deserialize)]
#[serde(expecting = "a result or a JointTrajectory, as a table")]
struct Document {
    name: Option<String>,
    status: Option<String>,
    joint_names: Option<Vec<String>>,
    spline: Option<Spline>,
    front: Option<Vec<Member>>,
    waypoints: Option<Vec<Vec<f64>>>,
    points: Option<Vec<RosPoint>>,
    /// In MoveIt's `RobotTrajectory`, and in the goal of a `FollowJointTrajectory` action.
    #[serde(alias = "trajectory")]
    joint_trajectory: Option<Box<Document>>,
    multi_dof_joint_trajectory: Option<MultiDof>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spline {
    /// Some programs write every number with a point.
    degree: f64,
    knots: Vec<f64>,
    control_points: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
struct Member {
    spline: Spline,
    waypoint_times: Vec<f64>,
}

impl Spline {
    fn curve(self, joints: Option<usize>) -> Result<BSpline, Error> {
        if !(self.degree >= 0.0 && self.degree.fract() == 0.0) {
            return Err(Error::Other("spline.degree must be a whole number".into()));
        }
        let joints = width("spline.control_points", &self.control_points, joints)?;
        Ok(BSpline::new(self.degree as usize, self.knots, joints, self.control_points.concat())?)
    }
}

/// A misspelt field would change the degree of the curve, so it is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RosPoint {
    positions: Vec<f64>,
    velocities: Option<Vec<f64>>,
    accelerations: Option<Vec<f64>>,
    #[serde(rename = "effort")]
    _effort: Option<IgnoredAny>,
    time_from_start: Option<RosDuration>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of `sec` and `nanosec`")]
struct RosDuration {
    #[serde(default, alias = "secs")]
    sec: i32,
    #[serde(default, alias = "nsecs", alias = "nsec")]
    nanosec: u32,
}

#[derive(Deserialize)]
struct MultiDof {
    points: Option<Vec<IgnoredAny>>,
}

impl Document {
    fn recording(self) -> Result<Recording, Error> {
        let other = |fault: &str| Err(Error::Other(fault.into()));
        if self.multi_dof_joint_trajectory.and_then(|motion| motion.points).is_some_and(|all| !all.is_empty())
        {
            return other("multi_dof_joint_trajectory: floating and planar joints are not supported");
        }
        let (joints, is_message) = (self.joint_names.as_ref().map(Vec::len), self.points.is_some());
        let motion = match (self.spline, self.waypoints, self.points, self.joint_trajectory) {
            (Some(spline), None, None, None) => Motion::Spline(spline.curve(joints)?),
            (None, Some(rows), None, None) => {
                width("waypoints", &rows, joints).map(|_| Motion::Path(rows))?
            }
            (None, None, Some(points), None) => match joints {
                Some(joints) => message(joints, points)?,
                None => return other("there are `points` but no `joint_names`"),
            },
            (None, None, None, Some(inner)) => return inner.recording(),
            (None, None, None, None) => {
                return match self.status.filter(|status| status != "ok") {
                    Some(status) => Err(Error::Unsolved(excerpt(&status))),
                    None => other("holds no trajectory: expected `spline`, `waypoints` or `points`"),
                };
            }
            _ => {
                return other(
                    "holds more than one of `spline`, `waypoints`, `points` and `joint_trajectory`",
                );
            }
        };
        let member = |(index, Member { spline, waypoint_times })| match spline.curve(joints) {
            Ok(spline) => Ok((spline, waypoint_times)),
            Err(error) => Err(Error::Other(format!("front[{index}]: {error}"))),
        };
        let front = self.front.into_iter().flatten().enumerate().map(member).collect::<Result<_, _>>()?;
        Ok(Recording { name: self.name, joint_names: self.joint_names, motion, front, is_message })
    }
}

/// The number of joints, which every row must have.
fn width(key: &str, rows: &[Vec<f64>], joints: Option<usize>) -> Result<usize, Error> {
    let joints = joints.or(rows.first().map(Vec::len)).filter(|&joints| joints > 0 && !rows.is_empty());
    let joints = joints.ok_or_else(|| Error::Other(format!("{key}: there are no joint values")))?;
    match rows.iter().position(|row| row.len() != joints) {
        _ if rows.len() > MAX_POINTS => Err(Error::TooManyPoints),
        Some(row) => Err(Error::Other(format!(
            "{key}[{row}]: there are {} values for {joints} joints",
            rows[row].len()
        ))),
        None => Ok(joints),
    }
}

fn message(joints: usize, points: Vec<RosPoint>) -> Result<Motion, Error> {
    let convert = |point: RosPoint| Point {
        time: point.time_from_start.map_or(0.0, |RosDuration { sec, nanosec }| {
            seconds(i64::from(sec) * 1_000_000_000 + i64::from(nanosec))
        }),
        positions: point.positions,
        velocities: point.velocities.unwrap_or_default(),
        accelerations: point.accelerations.unwrap_or_default(),
    };
    let points: Vec<_> = points.into_iter().map(convert).collect();
    // A planner's output has all its times at 0 until it is timed.
    if points.len() > 1 && points.iter().all(|point| point.time == 0.0) {
        let rows: Vec<_> = points.into_iter().map(|point| point.positions).collect();
        return width("points", &rows, Some(joints)).map(|_| Motion::Path(rows));
    }
    Points::new(joints, points).map(Motion::Points)
}

pub(crate) fn from_yaml(text: &str) -> Result<Recording, Error> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_BYTES,
            max_events: MAX_BYTES,
            max_total_scalar_bytes: MAX_BYTES,
            // PyYAML writes a list that many points share as one anchor with many aliases.
            enforce_alias_anchor_ratio: false,
        },
        // Dropping a tag such as `!degrees` would change what the number means.
        reject_unsupported_tags: true,
        with_snippet: false,
    };
    // `ros2 topic echo` ends each message with a line of dashes.
    let text = text.trim_end().strip_suffix("\n---").unwrap_or(text);
    let document: Document = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let fault = UserMessageFormatter.format_message(&error).into_owned();
        match error.location() {
            Some(location) => Error::Line { line: location.line() as usize, fault },
            None => Error::Other(fault),
        }
    })?;
    document.recording()
}

/// `first_line` is the text's place in its file.
pub(crate) fn from_json(text: &str, first_line: usize) -> Result<Recording, Error> {
    parse_json::<Document>(text, first_line)?.recording()
}

fn parse_json<'a, T: Deserialize<'a>>(text: &'a str, first_line: usize) -> Result<T, Error> {
    serde_json::from_str(text.trim_end()).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let fault = format!("column {}: {}", error.column(), error.to_string().trim_end_matches(&place));
        Error::Line { line: first_line + error.line().saturating_sub(1), fault }
    })
}

/// The motions in a results file, in order: one on each line of a `.jsonl` file that is not blank, which
/// is streamed, or those of a `.json` file's array, or its only one.
pub struct Results(Box<dyn Iterator<Item = Result<Recording, Error>> + Send>);

impl Results {
    /// Starts on the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) {
            return Ok(Self(Box::new(lines(BufReader::new(File::open(path)?)))));
        }
        let text = read_text(path)?;
        let text = without_mark(&text);
        let documents: Vec<Document> = if text.trim_start().starts_with('[') {
            parse_json(text, 1)?
        } else {
            vec![parse_json(text, 1)?]
        };
        Ok(Self(Box::new(documents.into_iter().map(Document::recording))))
    }
}

impl Iterator for Results {
    type Item = Result<Recording, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

/// A line that is too long, or a failure to read, is the last item.
fn lines(reader: impl BufRead) -> impl Iterator<Item = Result<Recording, Error>> {
    let (mut reader, mut number) = (Some(reader), 0);
    std::iter::from_fn(move || {
        loop {
            let mut line = Vec::new();
            let read = reader.as_mut()?.take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut line);
            number += 1;
            if !matches!(read, Ok(1..=MAX_BYTES)) {
                reader = None;
            }
            match read.map_err(Error::from).and_then(|_| decode(line)) {
                Ok(text) if without_mark(&text).trim().is_empty() => {}
                text => return Some(text.and_then(|text| from_json(without_mark(&text), number))),
            }
        }
    })
}
