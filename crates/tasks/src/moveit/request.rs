//! A MoveIt `MotionPlanRequest`.

use std::f64::consts::PI;
use std::path::Path;

use nalgebra::Vector3;

use super::geometry::{Header, Point, Pose, Primitive, Quaternion, Unsupported};
use super::objects::Objects;
use super::state::{RobotState, StateMessage};
use crate::format::Document;
use crate::numbers::{Finite, NonNegative};
use crate::source::Part;
use crate::table::distinct;
use crate::{Error, PoseGoalSpec, ReachSpec, SceneSpec, ShapeSpec, State};

/// A start this slow, in radians or metres a second, is the noise of a robot at rest.
const AT_REST: f64 = 1e-3;
/// A goal aims at the middle of its region, within these or less. In metres and radians.
const LOOSEST: (f64, f64) = (1e-4, 1e-3);

message!(Request {
    start_state: StateMessage,
    goal_constraints: Vec<Constraints>,
    path_constraints: Constraints,
    trajectory_constraints: TrajectoryConstraints,
    group_name: String,
    max_velocity_scaling_factor: NonNegative,
    max_acceleration_scaling_factor: NonNegative,
    max_cartesian_speed: NonNegative,
} unread {
    workspace_parameters, reference_trajectories, pipeline_id, planner_id, num_planning_attempts,
    allowed_planning_time, cartesian_speed_limited_link, cartesian_speed_end_effector_link, smoothness_level,
});
message!(TrajectoryConstraints { constraints: Unsupported });
message!(Constraints {
    joint_constraints: Vec<JointConstraint>,
    position_constraints: Vec<PositionConstraint>,
    orientation_constraints: Vec<OrientationConstraint>,
    visibility_constraints: Unsupported,
} unread { name });
message!(JointConstraint { joint_name: String, position: Option<Finite> } unread { tolerance_above, tolerance_below, weight });
message!(PositionConstraint {
    header: Header,
    link_name: String,
    target_point_offset: Point,
    constraint_region: Region,
} unread { weight });
message!(Region { primitives: Vec<Primitive>, primitive_poses: Vec<Pose> } unread { meshes, mesh_poses });
message!(OrientationConstraint {
    header: Header,
    link_name: String,
    orientation: Quaternion,
    absolute_x_axis_tolerance: NonNegative,
    absolute_y_axis_tolerance: NonNegative,
    absolute_z_axis_tolerance: NonNegative,
} unread { parameterization, weight });

/// The file that a task's `request` names.
#[derive(Clone, Debug, PartialEq)]
pub struct MotionRequest {
    /// It may leave joints to the planning scene's state.
    pub start: RobotState,
    /// What the robot holds at the start, with any warnings about that.
    pub held: SceneSpec,
    /// Any one of these will do. There is at least one.
    pub goals: Vec<ReachSpec>,
    /// The SRDF group to plan.
    pub group: Option<String>,
    /// The shares of the velocity and the acceleration limits to use, where they are given.
    pub scaling: [Option<f64>; 2],
}

impl MotionRequest {
    /// Reads a request from a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut request = Document::read(path, false, |document| {
            document.get().and_then(|request: Request| request.read().map_err(|why| document.error(why)))
        })?;
        request.held.anchor(path);
        Ok(request)
    }
}

impl Request {
    fn read(self) -> Result<MotionRequest, String> {
        let is_moving =
            self.start_state.joint_state.velocity.iter().any(|&rate| f64::from(rate).abs() > AT_REST);
        let lacking = [
            ("`path_constraints`", self.path_constraints.count() > 0),
            ("`trajectory_constraints`", !self.trajectory_constraints.constraints.is_empty()),
            ("`max_cartesian_speed`", f64::from(self.max_cartesian_speed) > 0.0),
            ("a `start_state` with a velocity", is_moving),
        ];
        if let Some((what, _)) = lacking.into_iter().find(|&(_, is_given)| is_given) {
            return Err(format!("{what} is not supported"));
        }
        let factors = [self.max_velocity_scaling_factor, self.max_acceleration_scaling_factor].map(f64::from);
        if let Some(factor) = factors.into_iter().find(|&factor| factor > 1.0) {
            return Err(format!("a scaling factor must be at most 1, not {factor}"));
        }
        if self.goal_constraints.is_empty() {
            return Err("the request has no `goal_constraints`".into());
        }
        let goal = |(index, constraints): (usize, &Constraints)| {
            constraints.goal().map_err(|why| format!("goal_constraints[{index}]: {why}"))
        };
        let mut objects = Objects::default();
        let start = self.start_state.read(&mut objects)?;
        let mut held =
            SceneSpec { objects: objects.by_id.into_values().flatten().collect(), ..SceneSpec::default() };
        held.context.warnings = objects.warnings;
        Ok(MotionRequest {
            start,
            held,
            goals: self.goal_constraints.iter().enumerate().map(goal).collect::<Result<_, _>>()?,
            group: Some(self.group_name).filter(|name| !name.is_empty()),
            scaling: factors.map(|factor| (factor > 0.0).then_some(factor)),
        })
    }
}

impl Constraints {
    fn count(&self) -> usize {
        self.joint_constraints.len()
            + self.position_constraints.len()
            + self.orientation_constraints.len()
            + self.visibility_constraints.len()
    }

    fn goal(&self) -> Result<ReachSpec, String> {
        let (joints, positions) = (&self.joint_constraints, &self.position_constraints);
        if !joints.is_empty() && joints.len() == self.count() {
            distinct("joint", joints.iter().map(|joint| &joint.joint_name))?;
            let value = |JointConstraint { joint_name, position, .. }: &JointConstraint| {
                let position = position.ok_or_else(|| format!("joint `{joint_name}` has no `position`"))?;
                Ok::<_, String>((joint_name.clone(), position.into()))
            };
            return Ok(ReachSpec::Joints(State::Partial(
                joints.iter().map(value).collect::<Result<_, _>>()?,
            )));
        }
        if positions.is_empty() || !joints.is_empty() || !self.visibility_constraints.is_empty() {
            return Err("give joint constraints alone, or position constraints with any orientations".into());
        }
        distinct("link", positions.iter().map(|position| &position.link_name))?;
        distinct("link", self.orientation_constraints.iter().map(|turn| &turn.link_name))?;
        let mut turns: std::collections::BTreeMap<_, _> =
            self.orientation_constraints.iter().map(|turn| (&turn.link_name, turn)).collect();
        let poses = positions.iter().map(|position| position.goal(turns.remove(&position.link_name)));
        let poses = poses.collect::<Result<_, _>>()?;
        match turns.keys().next() {
            Some(link) => {
                Err(format!("link `{link}` has an orientation constraint, but no position constraint"))
            }
            None => Ok(ReachSpec::Poses(poses)),
        }
    }
}

impl PositionConstraint {
    /// A goal that meets both constraints: the middle of the region's first primitive.
    fn goal(&self, turn: Option<&OrientationConstraint>) -> Result<PoseGoalSpec, String> {
        let Region { primitives, primitive_poses, .. } = &self.constraint_region;
        let (Some(region), Some(pose)) = (primitives.first(), primitive_poses.first()) else {
            return Err("`constraint_region` needs a primitive and its pose".into());
        };
        let room = match region.shape()? {
            ShapeSpec::Box([x, y, z]) => x.min(y).min(z) / 2.0,
            ShapeSpec::Sphere(radius) => radius,
            ShapeSpec::Cylinder { radius, length } if region.kind()? != "cone" => radius.min(length / 2.0),
            _ => return Err("`constraint_region` must be a box, a sphere or a cylinder".into()),
        };
        let offset = self.target_point_offset.vector();
        let has_offset = offset != Vector3::zeros();
        // With an offset, an error of angle takes up half of the room.
        let room = if has_offset { room / 2.0 } else { room };
        let mut goal = PoseGoalSpec {
            link: Some(self.link_name.clone()),
            frame: Some(self.header.frame().into()),
            position: pose.position.vector(),
            orientation: None,
            free_axis: None,
            position_tolerance: tighter(room, LOOSEST.0),
            angle_tolerance: None,
        };
        let Some(turn) = turn else {
            return if has_offset {
                Err("`target_point_offset` needs an orientation".into())
            } else {
                Ok(goal)
            };
        };
        if turn.header.frame() != self.header.frame() {
            return Err(format!(
                "the position and orientation of `{}` are in different frames",
                self.link_name
            ));
        }
        let orientation =
            turn.orientation.rotation().ok_or("an orientation constraint has no `orientation`")?;
        let [x, y, z] =
            [turn.absolute_x_axis_tolerance, turn.absolute_y_axis_tolerance, turn.absolute_z_axis_tolerance]
                .map(f64::from);
        // Half, since each of three Euler angles may be a little more than the whole turn.
        let mut angle = x.min(y).min(z) / 2.0;
        goal.orientation = Some(orientation);
        if has_offset {
            goal.position -= orientation * offset;
            angle = angle.min(room / offset.norm());
        } else if x.min(y).min(z) >= PI {
            goal.orientation = None;
        } else if z >= PI || x >= PI {
            goal.free_axis = Some(if z >= PI { Vector3::z_axis() } else { Vector3::x_axis() });
        }
        goal.angle_tolerance = tighter(angle, LOOSEST.1);
        Ok(goal)
    }
}

/// A tolerance of 0 is one that was left out.
fn tighter(given: f64, loosest: f64) -> Option<f64> {
    (given > 0.0).then(|| given.min(loosest))
}
