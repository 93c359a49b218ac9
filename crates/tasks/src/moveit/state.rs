//! The robot's state in a planning scene or a motion request.

use std::collections::BTreeMap;

use nalgebra::Isometry3;

use super::geometry::Transform;
use super::objects::{AttachedObject, Objects};
use crate::numbers::Finite;
use crate::table::distinct;

message!(JointState { name: Vec<String>, position: Vec<Finite>, velocity: Vec<Finite> } unread { header, effort });
message!(MultiDofState { transforms: Vec<Transform> } unread { header, joint_names, twist, wrench });
message!(StateMessage {
    joint_state: JointState,
    multi_dof_joint_state: MultiDofState,
    attached_collision_objects: Vec<AttachedObject>,
} unread { is_diff });

/// Where a MoveIt message says that the robot is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RobotState {
    /// By joint name, for joints that are planned and others alike.
    pub positions: BTreeMap<String, f64>,
    /// The root link in the planning frame, if a virtual joint places it.
    pub root: Option<Isometry3<f64>>,
}

impl StateMessage {
    /// What the robot holds goes into `objects`.
    pub(super) fn read(&self, objects: &mut Objects) -> Result<RobotState, String> {
        let JointState { name, position, .. } = &self.joint_state;
        if name.len() != position.len() {
            return Err(format!("`joint_state` has {} names and {} positions", name.len(), position.len()));
        }
        distinct("joint", name)?;
        let root = match &self.multi_dof_joint_state.transforms[..] {
            [] => None,
            [root] => Some(root.isometry()),
            _ => return Err("`multi_dof_joint_state` may place the root link, and nothing else".into()),
        };
        self.attached_collision_objects.iter().try_for_each(|attached| objects.attach(attached))?;
        let positions = name.iter().cloned().zip(position.iter().map(|&value| value.into())).collect();
        Ok(RobotState { positions, root })
    }
}
