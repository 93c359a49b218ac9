//! What a library is built for.

use super::{FrameError, FrameOptions};
use crate::{RobotModel, Scene};

/// A robot in a scene.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// With what it holds.
    pub robot: &'a RobotModel,
    /// The obstacles.
    pub scene: &'a Scene,
    /// The least and greatest value of each planned joint; finite.
    pub ranges: &'a [(f64, f64)],
}

/// Where motions are likely to start and end. Each state has a value for every planned joint. One that
/// collides or is out of range is passed over.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// The start and the goal of each example task.
    pub motions: Vec<[Vec<f64>; 2]>,
    /// Other likely ends, each for one of [`RobotModel::limbs`]. Random states make up for too few.
    pub ends: Vec<(usize, Vec<f64>)>,
}

impl Site<'_> {
    pub(super) fn check(&self, examples: &Examples, options: &FrameOptions) -> Result<(), FrameError> {
        let dof = self.robot.tree.dof();
        options.check(dof)?;
        let is_range = |&(lower, upper): &(f64, f64)| -1e4 <= lower && lower <= upper && upper <= 1e4;
        let mut states = examples.motions.iter().flatten().chain(examples.ends.iter().map(|end| &end.1));
        Err(FrameError::Options(match options.fixed_joint {
            _ if dof == 0 || self.ranges.len() != dof || !self.ranges.iter().all(is_range) => {
                format!("each of the {dof} planned joints needs a range within ±10000, not {:?}", self.ranges)
            }
            _ if states.any(|state| state.len() != dof) => format!("each example needs {dof} joint values"),
            Some((joint, value)) if !(self.ranges[joint].0..=self.ranges[joint].1).contains(&value) => {
                let (name, (lower, upper)) = (&self.robot.tree.joints()[joint].name, self.ranges[joint]);
                format!("joint `{name}` must be fixed between {lower} and {upper}, not at {value}")
            }
            _ => return Ok(()),
        }))
    }
}
