//! Where a task ends.

use std::fmt;

use nalgebra::{UnitQuaternion, UnitVector3, Vector3};
use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};

use crate::State;
use crate::numbers::{Numbers, Positive};
use crate::pose::keys_with_pose;
use crate::schema::describe;
use crate::table::{Table, at_most_one, deserialize_as_table, unsupported};

/// One way to finish a task.
#[derive(Clone, Debug, PartialEq)]
pub enum GoalSpec {
    /// These joint values.
    Joints(State),
    /// All of these poses at once. There is at least one.
    Poses(Vec<PoseGoalSpec>),
}

/// Where a link should be.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseGoalSpec {
    /// A link or named frame. By default, the robot's tool.
    pub link: Option<String>,
    /// The frame that a MoveIt request gives the pose in. By default, the world.
    pub frame: Option<String>,
    /// In metres.
    pub position: Vector3<f64>,
    /// Left out, any orientation will do.
    pub orientation: Option<UnitQuaternion<f64>>,
    /// An axis in the link's frame, about which it may turn freely. Only with an orientation.
    pub free_axis: Option<UnitVector3<f64>>,
    /// In metres.
    pub position_tolerance: Option<f64>,
    /// In radians.
    pub angle_tolerance: Option<f64>,
}

keys_with_pose!(GoalKeys {
    /// A list, a table by joint name, or the name of an SRDF state.
    joints: Option<State>,
    /// Pose goals to meet at once.
    all: Option<Vec<GoalSpec>>,
    /// A link or a named frame; by default, the robot's tool.
    link: Option<String>,
    /// An axis in the link's frame, about which it may turn freely.
    free_axis: Option<Numbers<3>>,
    /// In metres; 1e-4 by default.
    position_tolerance: Option<Positive>,
    /// In radians; 1e-3 by default.
    angle_tolerance: Option<Positive>,
});

impl Table for GoalSpec {
    type Keys = GoalKeys;
    const EXPECTED: &str = "a table with `joints`, `position` or `all`";
    const RESERVED: &[&str] = &["approach", "retreat", "touch", "cost"];

    fn from_keys(mut keys: GoalKeys) -> Result<Self, String> {
        let joints = keys.joints.take().map(|joints| Ok(Self::Joints(joints)));
        let all = keys.all.take().map(all_at_once);
        let pose = keys.first_pose_key().map_or(("position", None), |key| {
            (key, Some(keys.into_pose_goal().map(|pose| Self::Poses(vec![pose]))))
        });
        at_most_one([("joints", joints), ("all", all), pose])?.ok_or("give `joints`, `position` or `all`")?
    }
}
deserialize_as_table!(GoalSpec);

impl GoalKeys {
    fn first_pose_key(&self) -> Option<&'static str> {
        let given = [
            ("position", self.position.is_some()),
            ("quat_xyzw", self.quat_xyzw.is_some()),
            ("quat_wxyz", self.quat_wxyz.is_some()),
            ("rpy", self.rpy.is_some()),
            ("link", self.link.is_some()),
            ("free_axis", self.free_axis.is_some()),
            ("position_tolerance", self.position_tolerance.is_some()),
            ("angle_tolerance", self.angle_tolerance.is_some()),
        ];
        given.into_iter().find_map(|(key, given)| given.then_some(key))
    }

    fn into_pose_goal(self) -> Result<PoseGoalSpec, String> {
        let pose = self.pose()?;
        if self.free_axis.is_some() && pose.orientation.is_none() {
            return Err("`free_axis` needs an orientation: `quat_xyzw`, `quat_wxyz` or `rpy`".into());
        }
        Ok(PoseGoalSpec {
            link: self.link,
            frame: None,
            position: pose.position.ok_or("a pose goal needs `position`")?.into(),
            orientation: pose.orientation,
            free_axis: self.free_axis.map(|axis| direction(axis.0.into())).transpose()?,
            position_tolerance: self.position_tolerance.map(f64::from),
            angle_tolerance: self.angle_tolerance.map(f64::from),
        })
    }
}

fn direction(axis: Vector3<f64>) -> Result<UnitVector3<f64>, &'static str> {
    // Scaled first, so that the norm neither overflows nor vanishes.
    let largest = axis.amax();
    (largest > 0.0).then(|| UnitVector3::new_normalize(axis / largest)).ok_or("`free_axis` must not be zero")
}

fn all_at_once(goals: Vec<GoalSpec>) -> Result<GoalSpec, String> {
    let mut all = Vec::new();
    for goal in goals {
        match goal {
            GoalSpec::Poses(poses) => all.extend(poses),
            GoalSpec::Joints(_) => return Err("`all` takes poses, not `joints`".into()),
        }
    }
    if all.is_empty() { Err("`all` is empty".into()) } else { Ok(GoalSpec::Poses(all)) }
}

/// The value of `goal`: one goal, or a list to choose from.
pub(crate) struct Goals {
    pub(crate) goals: Vec<GoalSpec>,
    pub(crate) is_list: bool,
}

impl<'de> Deserialize<'de> for Goals {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(GoalsVisitor)
    }
}

describe!([] Goals, |generator| {
    "anyOf": [generator.subschema_for::<GoalSpec>(), generator.subschema_for::<Vec<GoalSpec>>()]
});

struct GoalsVisitor;

impl<'de> Visitor<'de> for GoalsVisitor {
    type Value = Goals;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, or a list of them", GoalSpec::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Goals, E> {
        match text {
            "stop" => Err(E::custom(unsupported("\"stop\""))),
            _ => Err(E::invalid_type(Unexpected::Str(text), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Goals, A::Error> {
        Ok(Goals { goals: vec![GoalSpec::from_map(map)?], is_list: false })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Goals, A::Error> {
        let goals = Vec::deserialize(SeqAccessDeserializer::new(list))?;
        if goals.is_empty() {
            Err(de::Error::custom("the list is empty"))
        } else {
            Ok(Goals { goals, is_list: true })
        }
    }
}
