//! The goals that a motion from elsewhere may end at.

use crate::certificate::End;
use crate::failure::invalid;
use crate::ik::{Target, goal_name};
use crate::limits::check_values;
use crate::request::is_stop;
use crate::{Failure, Goal, Reach, Robot};

/// How nearly a joint goal must be met.
const TOLERANCE: f64 = 1e-6;

/// Where one goal is.
pub(super) enum Place {
    Joints(Vec<f64>),
    Poses(Target),
}

impl Place {
    /// Admits goals as `plan` does. A stop has no place: any will do.
    pub(super) fn of(robot: &Robot, goals: &[Goal], notes: &mut Vec<String>) -> Result<Vec<Self>, Failure> {
        if is_stop(goals) {
            return Ok(Vec::new());
        }
        let admit = |(index, goal): (usize, &Goal)| {
            let name = goal_name(index, goals.len());
            match &goal.reach {
                Reach::Stop => Err(invalid("a stop cannot be one of a list of goals")),
                Reach::Poses(poses) => {
                    Target::new(robot, poses).map(Self::Poses).map_err(|fault| invalid(fault).within(name))
                }
                Reach::Joints(joints) => {
                    check_values(robot.tree(), &name, joints)?;
                    // One goal that is out of range does not spoil a list: it is only never met.
                    match robot.limits.admit(robot.tree(), &name, joints, notes) {
                        Err(_) if goals.len() > 1 => Ok(Self::Joints(joints.clone())),
                        admitted => admitted.map(Self::Joints),
                    }
                }
            }
        };
        goals.iter().enumerate().map(admit).collect()
    }

    /// Whether the robot is here at `q`. Joints that turn without end take the turn that is nearest to it.
    pub(super) fn meets(&mut self, robot: &Robot, q: &[f64]) -> bool {
        match self {
            Self::Poses(target) => target.miss(robot, q).is_within_tolerance(),
            Self::Joints(joints) => {
                robot.turn_endless_toward(joints, q);
                joints.iter().zip(q).all(|(wanted, value)| (wanted - value).abs() <= TOLERANCE)
            }
        }
    }

    pub(super) fn end(&self) -> End<'_> {
        match self {
            Self::Joints(joints) => End::Joints(joints),
            Self::Poses(target) => End::Poses(target),
        }
    }
}
