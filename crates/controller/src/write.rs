//! CSV and ROS `JointTrajectory` YAML. Every number reads back as exactly what was written.

use std::fmt::Write;

use crate::Points;
use crate::columns::QUANTITIES;
use crate::points::{FIELDS, nanoseconds};

impl Points {
    /// A `trajectory_msgs/JointTrajectory` in ROS 2's spelling, to start at once. Times are rounded to
    /// nanoseconds. There is one name for each joint.
    pub fn to_yaml(&self, names: &[impl AsRef<str>]) -> String {
        // JSON's quoting is also YAML's.
        let names: Vec<_> =
            names.iter().map(|name| serde_json::Value::from(name.as_ref()).to_string()).collect();
        let mut text = format!(
            "header:\n  stamp: {{sec: 0, nanosec: 0}}\n  frame_id: ''\njoint_names: [{}]\npoints:\n",
            names.join(", ")
        );
        for point in self.as_slice() {
            for ((values, field), lead) in point.fields().into_iter().zip(FIELDS).zip(['-', ' ', ' ']) {
                let values: Vec<_> = values.iter().map(|&value| yaml_number(value)).collect();
                let _ = writeln!(text, "{lead} {field}: [{}]", values.join(", "));
            }
            let time = nanoseconds(point.time);
            let (sec, nanosec) = (time / 1_000_000_000, time % 1_000_000_000);
            let _ = writeln!(text, "  time_from_start: {{sec: {sec}, nanosec: {nanosec}}}");
        }
        text
    }

    /// The columns `time`, each `NAME`, each `NAME.velocity` and each `NAME.acceleration`, of the fields
    /// that every point has. There is one name for each joint.
    pub fn to_csv(&self, names: &[impl AsRef<str>]) -> String {
        let points = self.as_slice();
        let count =
            (0..3).take_while(|&order| points.iter().all(|point| !point.fields()[order].is_empty())).count();
        let titles = (0..count).flat_map(|order| {
            names.iter().map(move |name| match order {
                0 => position_title(name.as_ref()),
                _ => format!("{}.{}", name.as_ref(), QUANTITIES[order][0]),
            })
        });
        csv("time", titles, points.iter().map(|point| (point.time, point.fields()[..count].concat())))
    }
}

/// Joint values with no timing: a column called `label` that counts from 0, and one for each name.
pub fn rows_to_csv(label: &str, names: &[impl AsRef<str>], rows: &[Vec<f64>]) -> String {
    let titles = names.iter().map(|name| position_title(name.as_ref()));
    csv(label, titles, rows.iter().enumerate().map(|(index, row)| (index as f64, row.clone())))
}

/// The name alone, unless its end would be read as a unit in brackets.
fn position_title(name: &str) -> String {
    if name.ends_with([')', ']']) { format!("{name}.{}", QUANTITIES[0][0]) } else { name.into() }
}

/// Whether the start of a file looks like a CSV file that was written here.
pub fn is_written_csv(start: &str) -> bool {
    let header = start.lines().next().unwrap_or_default();
    header.starts_with("waypoint,")
        || header.starts_with("solution,")
        || (header.starts_with("time,") && header.trim_end_matches('"').ends_with(".acceleration"))
}

fn csv(
    first: &str,
    titles: impl Iterator<Item = String>,
    rows: impl Iterator<Item = (f64, Vec<f64>)>,
) -> String {
    let mut header = csv::Writer::from_writer(Vec::new());
    header
        .write_record([first.to_owned()].into_iter().chain(titles.map(as_text)))
        .expect("memory can be written");
    let mut text =
        String::from_utf8(header.into_inner().expect("memory can be written")).expect("it was text");
    for (key, values) in rows {
        let _ = write!(text, "{key}");
        for value in values {
            // Adding 0 turns -0 into 0.
            let _ = write!(text, ",{:?}", value + 0.0);
        }
        text.push('\n');
    }
    text
}

/// Puts an apostrophe before what a spreadsheet would take for a formula, a number, a truth or a date.
fn as_text(title: String) -> String {
    const CONVERTED: &str = "true false jan feb mar apr may jun jul aug sep sept oct nov dec";
    let word = title.trim_end_matches(|letter: char| letter.is_ascii_digit() || "-/ ".contains(letter));
    let is_safe = title.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && !CONVERTED.split(' ').any(|converted| converted.eq_ignore_ascii_case(word));
    // A spreadsheet that expects semicolons or tabs begins a new cell at each, whatever the quotes.
    let title =
        [";", "\t", "\r", "\n"].iter().fold(title, |title, part| title.replace(part, &format!("{part}'")));
    if is_safe { title } else { format!("'{title}") }
}

/// ROS's tools read YAML 1.1, in which `1e-7` is text: a number needs a point, and its exponent a sign.
fn yaml_number(value: f64) -> String {
    let text = format!("{:?}", value + 0.0);
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    let point = if digits.contains('.') { "" } else { ".0" };
    format!("{digits}{point}e{}{exponent}", if exponent.starts_with('-') { "" } else { "+" })
}
