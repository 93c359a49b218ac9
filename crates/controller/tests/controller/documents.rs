//! JSON and YAML.

use controller::Error;

use super::*;

pub const ROS_1: &str = "header: {seq: 1, stamp: {secs: 0, nsecs: 0}, frame_id: ''}
joint_names:
  - a
points:
  -
    positions: [1]
    velocities: []
    accelerations: []
    effort: []
    time_from_start: {secs: 0, nsecs: 0}
  -
    positions: [1e-7]
    time_from_start:
      secs: 1
      nsecs: 500000001
---
";

pub const RESULT: &str = r#"{"status": "ok", "joint_names": ["a"], "certificate": {},
"spline": {"degree": 1, "knots": [0, 0, 1, 1], "control_points": [[0], [1]]}}"#;

#[test]
fn both_spellings_are_read_and_ros_2_is_written() {
    let read = points(Format::Yaml, ROS_1);
    assert_eq!(read, points(Format::Csv, "time,a\n0,1\n1.500000001,1e-7"));
    let text = read.to_yaml(&["no"]);
    for part in ["[\"no\"]", "[1.0e-7]", "{sec: 1, nanosec: 500000001}"] {
        assert!(text.contains(part), "{text}");
    }
    assert_eq!(points(Format::Yaml, &text), read);
    let wrapped = format!("\u{feff}joint_trajectory:\r\n  {}", text.replace('\n', "\r\n  "));
    assert_eq!(points(Format::Yaml, &wrapped), read);
}

#[test]
fn points_without_times_are_a_path() {
    let text = "joint_names: [a]\npoints: [{positions: [0]}, {positions: [1]}]";
    assert_eq!(
        Recording::parse(Format::Yaml, text).unwrap().motion,
        Motion::Path(vec![vec![0.0], vec![1.0]])
    );
}

#[test]
fn what_a_controller_would_reject_is_refused() {
    for (from, to, reason) in [
        ("velocities: []", "velocity: [0]", "line 7"),
        ("velocities: []", "velocities: [0, 0]", "points[0]: there are 2 velocities for 1 joints"),
        ("accelerations: []", "accelerations: [0]", "no velocities"),
        ("[1e-7]", "[.nan]", "finite"),
        ("[1e-7]", "[!degrees 90]", "line 12"),
        ("{secs: 0, nsecs: 0}\n", "{secs: 2}\n", "points[1]: times must increase"),
        ("joint_names", "names", "no `joint_names`"),
        ("---\n", "multi_dof_joint_trajectory: {points: [{}]}", "not supported"),
        ("---\n", "---\npoints: []", "document"),
    ] {
        assert_refused(Format::Yaml, &ROS_1.replace(from, to), reason);
    }
    assert_refused(Format::Yaml, &format!("header: {}", "[".repeat(100_000)), "line 1");
}

#[test]
fn results_are_read() {
    assert!(Recording::parse(Format::Json, &RESULT.replace(": 1,", ": 1.0,")).is_ok());
    assert_refused(Format::Json, &RESULT.replace(": 1,", ": 1.5,"), "whole number");
    assert!(matches!(Recording::parse(Format::Json, RESULT).unwrap().motion, Motion::Spline(_)));
    assert_refused(Format::Json, &RESULT.replace("[[0], [1]]", "[[0, 1], []]"), "control_points[0]");
    assert_refused(Format::Json, &RESULT.replace("[0, 0, 1, 1]", "[0, 1, 0, 1]"), "knots");
    assert_refused(Format::Json, &RESULT.replace("1,", "one,"), "line 2");
    assert_eq!(
        Recording::parse(Format::Json, r#"{"status": "invalid"}"#),
        Err(Error::Unsolved("invalid".into()))
    );
}
