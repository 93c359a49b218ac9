//! What a MoveIt planning scene or motion request means for the robot, and the frames that they name.

use std::collections::{BTreeMap, HashSet};

use nalgebra::Isometry3;
use tasks::{
    ByJoint, GoalSpec, MotionRequest, ReachSpec, RobotState, SceneContext, State, Task, unknown_name,
};

use super::LoadedRobot;
use super::documents::Documents;
use crate::Failure;

/// Poses and joint values that differ by less are the same, in metres and radians.
const AGREEMENT: f64 = 1e-4;

/// Changes to the robot. Tasks that agree on them share one prepared robot.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Adjustments {
    pub(super) group: Option<String>,
    /// Where the joints are that are neither planned nor `locked`.
    pub(super) held: BTreeMap<String, f64>,
    /// Of the velocity and the acceleration limits.
    pub(super) scaling: [Option<f64>; 2],
    pub(super) allowed_pairs: Vec<(String, String)>,
    /// The least margin to the scene, in metres.
    pub(super) padding: f64,
}

/// Takes the goals of a request into the task, and its start unless the task has one.
/// It returns the changes to the robot, and the state that the two messages give together.
pub(super) fn absorb(
    task: &mut Task,
    robots: &[Documents],
    scene: &SceneContext,
    request: Option<&MotionRequest>,
    notes: &mut Vec<String>,
) -> Result<(Adjustments, RobotState), Failure> {
    let mut state = scene.state.clone();
    let mut adjustments = Adjustments {
        allowed_pairs: scene.allowed_pairs.clone(),
        padding: scene.padding,
        ..Adjustments::default()
    };
    if scene.padding > 0.0 {
        notes.push(format!(
            "`link_padding` is kept as a margin of at least {} m on every link",
            scene.padding
        ));
    }
    if let Some(request) = request {
        state.positions.extend(request.start.positions.clone());
        state.root = request.start.root.or(state.root);
        task.goals = request.goals.iter().cloned().map(GoalSpec::from).collect();
        task.goal_is_list = request.goals.len() > 1;
        adjustments.scaling = request.scaling;
        adjustments.group = request.group.clone();
        if let Some(group) =
            adjustments.group.take_if(|group| !robots.iter().any(|robot| robot.follows_group(group)))
        {
            notes.push(format!("the robot's own planned joints are used, not the request's group `{group}`"));
        }
    }
    if state.positions.is_empty() {
        return Ok((adjustments, state));
    }
    let (mut start, mut unknown) = (BTreeMap::new(), state.positions.clone());
    for robot in robots {
        let planned: HashSet<_> = robot.planned_joints(adjustments.group.as_deref())?.into_iter().collect();
        for joint in robot.model.joints.iter().filter(|joint| joint.kind.has_axis()) {
            let given = unknown.remove_entry(&robot.qualify(&joint.name));
            // As in MoveIt, a mimic joint follows its source whatever the message says.
            let Some((name, given)) = given.filter(|_| joint.is_free()) else { continue };
            if planned.contains(&joint.name) {
                start.insert(name, given);
                continue;
            }
            let (lower, upper) = joint.limits.range();
            let (value, why) = match robot.spec.locked.get(&joint.name) {
                Some(&locked) => (locked, "where it is `locked`"),
                None => (
                    *adjustments.held.entry(name.clone()).or_insert(given.max(lower).min(upper)),
                    "its limit",
                ),
            };
            if (value - given).abs() > AGREEMENT {
                notes.push(format!("joint `{name}` is given as {given}, but stays at {value}, {why}"));
            }
        }
    }
    if !unknown.is_empty() {
        let names: Vec<_> = unknown.into_keys().collect();
        notes.push(format!(
            "the robot has no moving joint `{}`; such values are not used",
            names.join("`, `")
        ));
    }
    if task.start.is_none() && !start.is_empty() {
        task.start = Some(State::Values(ByJoint::Table(start)));
    }
    Ok((adjustments, state))
}

/// Where the frames that messages name are in the world.
pub(super) struct Frames<'a> {
    pub(super) scene: &'a SceneContext,
    pub(super) robot: Option<&'a LoadedRobot>,
}

impl Frames<'_> {
    /// An empty name stands for the planning frame. That is the world, unless it is a link.
    pub(super) fn pose(&self, name: &str) -> Result<Isometry3<f64>, String> {
        let planning_frame = self.scene.planning_frame.as_deref().unwrap_or_default();
        let planning_pose = || self.link(planning_frame).unwrap_or(Ok(Isometry3::identity()));
        if let Some(pose) = self.link(name) {
            pose
        } else if name.is_empty() || name == planning_frame {
            planning_pose()
        } else if let Some(pose) = self.scene.fixed_frames.get(name) {
            Ok(planning_pose()? * pose)
        } else if name == "world" {
            Ok(Isometry3::identity())
        } else {
            let links = self.robot.iter().flat_map(|loaded| loaded.robot.tree().frame_names());
            let fixed = self.scene.fixed_frames.keys().map(String::as_str).filter(|name| !name.is_empty());
            Err(unknown_name("frame", name, fixed.chain(links).chain(["world"])))
        }
    }

    fn link(&self, name: &str) -> Option<Result<Isometry3<f64>, String>> {
        let tree = self.robot?.robot.tree();
        Some(match tree.frame(name)?.body {
            0 => tree.link_pose(&vec![0.0; tree.dof()], name).map_err(|error| error.to_string()),
            _ => Err(format!("frame `{name}` moves with the robot; give the pose in a fixed frame")),
        })
    }

    /// Refuses a state whose virtual joint puts the robot where its `base` does not.
    pub(super) fn check_root(&self, state: &RobotState) -> Result<(), String> {
        let Some(given) = state.root else { return Ok(()) };
        let Some(root) = self.robot.and_then(|loaded| loaded.provenance.model.root()) else { return Ok(()) };
        let given = self.pose("")? * given;
        let apart = self.pose(&root.name)?.inverse() * given;
        if apart.translation.vector.norm().max(apart.rotation.angle()) <= AGREEMENT {
            return Ok(());
        }
        let (position, turn) = (given.translation.vector.as_slice(), given.rotation.coords.as_slice());
        Err(format!(
            "the virtual joint puts `{}` elsewhere than the robot's `base` does: under [robot], \
             write `base = {{ position = {position:?}, quat_xyzw = {turn:?} }}`",
            root.name
        ))
    }

    /// Moves the pose goals into the world frame.
    pub(super) fn place_goals(&self, goals: &mut [GoalSpec]) -> Result<(), String> {
        for goal in goals {
            let ReachSpec::Poses(poses) = &mut goal.reach else { continue };
            for pose in poses {
                let Some(frame) = pose.frame.take() else { continue };
                let frame = self.pose(&frame)?;
                pose.position = frame.transform_point(&pose.position.into()).coords;
                pose.orientation = pose.orientation.map(|orientation| frame.rotation * orientation);
            }
        }
        Ok(())
    }
}
