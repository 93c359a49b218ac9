//! Where a task ends.

use nalgebra::{UnitQuaternion, UnitVector3, Vector3};
use serde::Deserialize;
use serde::de::{self, Unexpected};

use crate::State;
use crate::forms::deserialize_by_form;
use crate::numbers::{Finite, Numbers, Positive};
use crate::pose::keys_with_pose;
use crate::schema::describe;
use crate::table::{Table, at_most_one, deserialize_as_table, pairs};

/// One way to finish a task.
#[derive(Clone, Debug, PartialEq)]
pub struct GoalSpec {
    /// The place.
    pub reach: ReachSpec,
    /// The last part of the way, as a straight line in the tool's frame.
    pub approach: Option<Vector3<f64>>,
    /// In a program: the first part of the next move.
    pub retreat: Option<Vector3<f64>>,
    /// The pairs that may touch on those two lines.
    pub touch: Vec<[String; 2]>,
    /// Seconds that are added when choosing among goals.
    pub cost: f64,
}

impl GoalSpec {
    /// Whether it is a place and nothing more.
    pub(crate) fn is_plain(&self) -> bool {
        *self == self.reach.clone().into()
    }
}

impl From<ReachSpec> for GoalSpec {
    fn from(reach: ReachSpec) -> Self {
        Self { reach, approach: None, retreat: None, touch: Vec::new(), cost: 0.0 }
    }
}

/// Where a goal is.
#[derive(Clone, Debug, PartialEq)]
pub enum ReachSpec {
    /// These joint values.
    Joints(State),
    /// All of these poses at once. There is at least one.
    Poses(Vec<PoseGoalSpec>),
    /// Anywhere that the robot can safely come to rest.
    Stop,
}

/// Where a link should be.
#[derive(Clone, Debug, Default, PartialEq)]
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
    /// Arrive along this straight line: a vector in the tool's frame.
    approach: Option<Numbers<3>>,
    /// In a step: leave this goal along this straight line.
    retreat: Option<Numbers<3>>,
    /// Pairs of links and objects that may touch on the approach, and on the next retreat.
    touch: Option<Vec<Vec<String>>>,
    /// Seconds that are added when choosing among goals.
    cost: Option<Finite>,
});

impl Table for GoalSpec {
    type Keys = GoalKeys;
    const EXPECTED: &str = "a table with `joints`, `position` or `all`";

    fn from_keys(mut keys: GoalKeys) -> Result<Self, String> {
        let [approach, retreat] =
            [keys.approach.take(), keys.retreat.take()].map(|line| line.map(|line| line.0.into()));
        let (touch, cost) = (pairs("touch", keys.touch.take())?, keys.cost.map_or(0.0, f64::from));
        let joints = keys.joints.take().map(|joints| Ok(ReachSpec::Joints(joints)));
        let all = keys.all.take().map(all_at_once);
        let pose = keys.first_pose_key().map_or(("position", None), |key| {
            (key, Some(keys.into_pose_goal().map(|pose| ReachSpec::Poses(vec![pose]))))
        });
        let reach = at_most_one([("joints", joints), ("all", all), pose])?
            .ok_or("give `joints`, `position` or `all`")??;
        Ok(Self { reach, approach, retreat, touch, cost })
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

fn all_at_once(goals: Vec<GoalSpec>) -> Result<ReachSpec, String> {
    let mut all = Vec::new();
    for goal in goals {
        if !goal.is_plain() {
            return Err("`approach`, `retreat`, `touch` and `cost` go beside `all`, not in it".into());
        }
        match goal.reach {
            ReachSpec::Poses(poses) => all.extend(poses),
            _ => return Err("`all` takes poses, not `joints`".into()),
        }
    }
    if all.is_empty() { Err("`all` is empty".into()) } else { Ok(ReachSpec::Poses(all)) }
}

/// The value of `goal`: one goal, or a list to choose from.
pub(crate) struct Goals {
    pub(crate) goals: Vec<GoalSpec>,
    pub(crate) is_list: bool,
}

const GOALS: &str = "a table with `joints`, `position` or `all`, a list of them, or \"stop\"";

deserialize_by_form!(Goals, GOALS, {
    text(text) => match text {
        "stop" => Ok(Goals { goals: vec![ReachSpec::Stop.into()], is_list: false }),
        _ => Err(de::Error::invalid_type(Unexpected::Str(text), &GOALS)),
    },
    table(goal) => Ok(Goals { goals: vec![GoalSpec::deserialize(goal)?], is_list: false }),
    list(goals) => match Vec::deserialize(goals)? {
        goals if goals.is_empty() => Err(de::Error::custom("the list is empty")),
        goals => Ok(Goals { goals, is_list: true }),
    },
});

describe!([] Goals, |generator| {
    "anyOf": [generator.subschema_for::<GoalSpec>(), generator.subschema_for::<Vec<GoalSpec>>(), { "const": "stop" }]
});
