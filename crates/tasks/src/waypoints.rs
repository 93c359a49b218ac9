//! The `waypoints` of a `pareto` task.

use std::path::PathBuf;

use serde::{Deserialize, de};

use crate::forms::deserialize_by_form;
use crate::numbers::Finite;
use crate::schema::describe;
use crate::{GoalSpec, PoseGoalSpec, ReachSpec, State};

/// The value of `waypoints`.
#[derive(Clone, Debug, PartialEq)]
pub enum Waypoints {
    /// Written in the task, or read already.
    Rows(Vec<WaypointSpec>),
    /// A CSV file of joint values, or of poses.
    File(PathBuf),
}

/// A place to pass through.
#[derive(Clone, Debug, PartialEq)]
pub enum WaypointSpec {
    /// These joint values.
    Joints(State),
    /// A link at this pose.
    Pose(PoseGoalSpec),
}

describe!([] Waypoints, |generator| {
    "anyOf": [generator.subschema_for::<Vec<WaypointSpec>>(), { "type": "string" }]
});

deserialize_by_form!(Waypoints, "a list of waypoints, or the name of a CSV file", {
    text(path) => Ok(Waypoints::File(path.into())),
    list(rows) => Vec::deserialize(rows).map(Waypoints::Rows),
});

describe!([] WaypointSpec, |generator| {
    "anyOf": [generator.subschema_for::<Vec<Finite>>(), { "type": "string" }, generator.subschema_for::<GoalSpec>()]
});

deserialize_by_form!(WaypointSpec, "a row of joint values, an SRDF state's name, or a table with `joints` or `position`", {
    text(name) => Ok(WaypointSpec::Joints(State::Named(name.into()))),
    list(row) => State::deserialize(row).map(WaypointSpec::Joints),
    table(goal) => waypoint(GoalSpec::deserialize(goal)?).map_err(de::Error::custom),
});

fn waypoint(goal: GoalSpec) -> Result<WaypointSpec, &'static str> {
    let is_plain = goal.is_plain();
    match goal.reach {
        ReachSpec::Joints(state) if is_plain => Ok(WaypointSpec::Joints(state)),
        ReachSpec::Poses(mut poses) if is_plain && poses.len() == 1 => {
            Ok(WaypointSpec::Pose(poses.remove(0)))
        }
        _ => Err("a waypoint takes no `all`, `approach`, `retreat`, `touch` or `cost`"),
    }
}
