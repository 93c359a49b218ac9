//! What the columns of a table mean, by their titles.

use std::collections::HashMap;

use crate::error::excerpt;
use crate::{Error, Motion, Point, Points, Recording, Table};

/// The words for a joint's position, velocity and acceleration, and for what does not shape the motion.
pub(crate) const QUANTITIES: [&[&str]; 4] = [
    &["position", "pos", "q"],
    &["velocity", "vel", "qd", "dq"],
    &["acceleration", "acc", "accel", "qdd", "ddq"],
    &["jerk", "effort", "torque"],
];
const TIME: [&str; 7] = ["time", "t", "timefromstart", "timestamp", "seconds", "sec", "times"];
const COUNTERS: [&str; 5] = ["waypoint", "index", "row", "point", "sample"];
/// Those that need no conversion.
const UNITS: [&str; 12] =
    ["s", "sec", "seconds", "rad", "m", "rad/s", "m/s", "rad/s^2", "m/s^2", "rad/s²", "m/s²", "nm"];

/// A name without its letter case, spaces, punctuation and any word for "position", by which a title
/// finds its joint.
pub fn loose_name(name: &str) -> String {
    without_position(name)
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn without_position(title: &str) -> &str {
    split_quantity(title).filter(|&(_, order)| order == 0).map_or(title, |(joint, _)| joint)
}

/// A title without its unit, as in `time (s)` or `elbow [rad]`.
fn without_unit(title: &str) -> Result<&str, Error> {
    match title.strip_suffix([')', ']']).and_then(|title| title.rsplit_once(['(', '['])) {
        Some((name, unit)) if UNITS.contains(&unit.trim().to_lowercase().as_str()) => Ok(name.trim_end()),
        Some((_, unit)) if unit.contains(char::is_alphabetic) => Err(Error::Other(format!(
            "column `{}`: units are not converted; give seconds, radians and metres",
            excerpt(title)
        ))),
        _ => Ok(title),
    }
}

/// The joint and the quantity of a title such as `elbow.velocity` or `vel_elbow`.
fn split_quantity(title: &str) -> Option<(&str, usize)> {
    const PARTS: [char; 6] = ['.', '_', ' ', '/', ':', '-'];
    let order =
        |word: &str| QUANTITIES.iter().position(|words| words.contains(&word.to_lowercase().as_str()));
    let suffixed = title.rsplit_once(PARTS).and_then(|(joint, word)| Some((joint, order(word)?)));
    suffixed.or_else(|| title.split_once(PARTS).and_then(|(word, joint)| Some((joint, order(word)?))))
}

/// Which column holds what.
struct Layout<'a> {
    time: Option<usize>,
    /// Each joint's name, and its column for each quantity.
    joints: Vec<(&'a str, [Option<usize>; 4])>,
}

impl<'a> Layout<'a> {
    fn of(table: &'a Table) -> Result<Self, Error> {
        let titles = table.header().ok_or_else(|| Error::Line {
            line: table.lines()[0],
            fault: "the numbers need a header above them, to name each joint and any `time`".into(),
        })?;
        let (mut layout, mut known) = (Self { time: None, joints: Vec::new() }, HashMap::new());
        for (index, title) in titles.iter().enumerate() {
            let is_time = without_unit(title).is_ok_and(|title| TIME.contains(&loose_name(title).as_str()));
            if !table.is_measure(index) && !is_time && split_quantity(title).is_none() {
                continue;
            }
            let slot = if is_time {
                &mut layout.time
            } else if title.is_empty() {
                return Err(Error::Other(format!("column {} has numbers but no title", index + 1)));
            } else {
                let title = without_unit(title)?;
                // `q_1` or `wrist_pos` may be the joint's own name.
                let is_part = |&(_, order): &(&str, usize)| order > 0 || title.contains('.');
                let (name, order) = split_quantity(title).filter(is_part).unwrap_or((title, 0));
                let joint =
                    *known.entry(without_position(name).to_lowercase()).or_insert(layout.joints.len());
                layout.joints.resize((joint + 1).max(layout.joints.len()), (name, [None; 4]));
                &mut layout.joints[joint].1[order]
            };
            if let Some(first) = slot.replace(index) {
                let (first, second, title) = (first + 1, index + 1, excerpt(title));
                return Err(Error::Other(format!("columns {first} and {second} both mean `{title}`")));
            }
        }
        Ok(layout)
    }

    /// Every joint's column for a quantity, or none if it is a rate that no joint has.
    fn columns(&self, table: &'a Table, order: usize) -> Result<Vec<&'a [f64]>, Error> {
        if order > 0 && self.joints.iter().all(|(_, columns)| columns[order].is_none()) {
            return Ok(Vec::new());
        }
        let column = |(name, columns): &(&str, [Option<usize>; 4])| match columns[order] {
            Some(index) => table.column(index),
            None => Err(Error::Other(format!(
                "`{}` is taken for a joint, but has no {} column, as others do",
                excerpt(name),
                QUANTITIES[order][0]
            ))),
        };
        self.joints.iter().map(column).collect()
    }
}

/// Each joint's title, and the index of its column.
type Titled<'a> = Vec<(&'a str, usize)>;

impl Table {
    /// The times if there are any, and the columns of positions. Rates, counts of the rows and remarks are
    /// left out, and nothing is asked of the times' order.
    pub fn joint_columns(&self) -> Result<(Option<&[f64]>, Titled<'_>), Error> {
        let layout = Layout::of(self)?;
        let positions = layout.joints.iter().filter_map(|&(name, columns)| Some((name, columns[0]?)));
        Ok((layout.time.map(|time| self.column(time)).transpose()?, positions.collect()))
    }

    /// Whether a column has numbers that do more than count the rows. `index` is less than [`Self::width`].
    pub fn is_measure(&self, index: usize) -> bool {
        let title = self.header().map_or("", |titles| &titles[index]);
        let counts =
            || self.column(index).is_ok_and(|all| all.windows(2).all(|pair| pair[1] - pair[0] == 1.0));
        // Pandas gives no title to its count of the rows.
        self.has_numbers(index)
            && !COUNTERS.contains(&loose_name(title).as_str())
            && !(title.is_empty() && counts())
    }
}

/// Timed points if there is a time column, and otherwise a path.
pub(crate) fn recording(table: &Table) -> Result<Recording, Error> {
    let layout = Layout::of(table)?;
    let fields = [layout.columns(table, 0)?, layout.columns(table, 1)?, layout.columns(table, 2)?];
    let values =
        |row: usize, order: usize| fields[order].iter().map(|column| column[row]).collect::<Vec<_>>();
    let motion = match layout.time {
        _ if layout.joints.is_empty() => return Err(Error::Other("there is no column for a joint".into())),
        None if fields[1..].iter().any(|columns| !columns.is_empty()) => {
            return Err(Error::Other("there are columns of rates, but none called `time`".into()));
        }
        None => Motion::Path((0..table.lines().len()).map(|row| values(row, 0)).collect()),
        Some(time) => {
            let point = |(row, &time)| Point::from_fields(time, [0, 1, 2].map(|order| values(row, order)));
            let points = table.column(time)?.iter().enumerate().map(point).collect();
            Motion::Points(Points::new(layout.joints.len(), points).map_err(|error| match error {
                Error::Point { index, fault } => Error::Line { line: table.lines()[index], fault },
                other => other,
            })?)
        }
    };
    let joint_names = Some(layout.joints.iter().map(|&(name, _)| name.to_owned()).collect());
    Ok(Recording { name: None, joint_names, motion, front: Vec::new(), is_message: false })
}
