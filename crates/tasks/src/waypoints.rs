//! The `waypoints` of a `pareto` task.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::numbers::Finite;
use crate::schema::describe;
use crate::state::StateVisitor;
use crate::table::Table;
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

impl<'de> Deserialize<'de> for Waypoints {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WaypointsVisitor)
    }
}

struct WaypointsVisitor;

impl<'de> Visitor<'de> for WaypointsVisitor {
    type Value = Waypoints;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of waypoints, or the name of a CSV file")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<Waypoints, E> {
        Ok(Waypoints::File(path.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Waypoints, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Waypoints::Rows)
    }
}

describe!([] WaypointSpec, |generator| {
    "anyOf": [generator.subschema_for::<Vec<Finite>>(), { "type": "string" }, generator.subschema_for::<GoalSpec>()]
});

impl<'de> Deserialize<'de> for WaypointSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WaypointVisitor)
    }
}

struct WaypointVisitor;

impl<'de> Visitor<'de> for WaypointVisitor {
    type Value = WaypointSpec;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .write_str("a row of joint values, an SRDF state's name, or a table with `joints` or `position`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<WaypointSpec, E> {
        StateVisitor.visit_str(name).map(WaypointSpec::Joints)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<WaypointSpec, A::Error> {
        StateVisitor.visit_seq(list).map(WaypointSpec::Joints)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<WaypointSpec, A::Error> {
        let goal = GoalSpec::from_map(map)?;
        let is_plain = goal == goal.reach.clone().into();
        match goal.reach {
            ReachSpec::Joints(state) if is_plain => Ok(WaypointSpec::Joints(state)),
            ReachSpec::Poses(mut poses) if is_plain && poses.len() == 1 => {
                Ok(WaypointSpec::Pose(poses.remove(0)))
            }
            _ => {
                Err(de::Error::custom("a waypoint takes no `all`, `approach`, `retreat`, `touch` or `cost`"))
            }
        }
    }
}
