//! The parts of a robot that move on their own, and their shares of joint space.

use search::Space;

use crate::RobotModel;

/// How far the robot moves between samples of an edge, and the least lever that a joint is given so that
/// wrists do not wander, both in units of the cover's excess.
pub(super) const SAMPLE_STEP: f64 = 16.0;
const LEAST_LEVER: f64 = 50.0;
/// The library samples edges this many times as finely as a search from scratch. It has few to check, and
/// each that fails its proof costs more than the route did.
pub(super) const FINENESS: f32 = 2.5;

impl RobotModel {
    /// The planned joints of each limb. Arms that share no joint are a limb each; any other robot is one limb.
    pub fn limbs(&self) -> Vec<Vec<usize>> {
        let mut branches = vec![None; self.tree.dof()];
        for (body, cover) in self.tree.bodies().iter().zip(&self.bodies).skip(1) {
            if branches[body.joint].replace(cover.branch).is_some_and(|other| other != cover.branch) {
                return vec![(0..self.tree.dof()).collect()];
            }
        }
        let mut joints: Vec<_> = (0..self.tree.dof()).collect();
        joints.sort_by_key(|&joint| branches[joint]);
        let mut limbs: Vec<_> = joints.chunk_by(|&a, &b| branches[a] == branches[b]).map(Vec::from).collect();
        limbs.sort();
        limbs
    }

    /// The box of joint values that a search samples, and how finely. `levers` are from [`Self::levers`].
    pub fn search_space(&self, levers: &[f64], ranges: impl Iterator<Item = (f64, f64)>) -> Space {
        let (lower, upper) = ranges.map(|(lower, upper)| (lower as f32, upper as f32)).unzip();
        let density =
            |lever: &f64| (lever.max(LEAST_LEVER * self.excess) / (SAMPLE_STEP * self.excess)) as f32;
        Space { lower, upper, density: levers.iter().map(density).collect() }
    }

    /// The branch that some joints move, unless they are all the joints.
    pub(super) fn branch_of(&self, joints: &[usize]) -> Option<usize> {
        let body = self.tree.bodies().iter().skip(1).position(|body| body.joint == joints[0])?;
        (joints.len() < self.tree.dof()).then_some(self.bodies[body + 1].branch)
    }
}

/// Some of a vector's values.
pub(super) fn pick<T: Copy>(values: &[T], joints: &[usize]) -> Vec<T> {
    joints.iter().map(|&joint| values[joint]).collect()
}

/// A limb's part of a space, with `fineness` times as many samples.
pub(super) fn part_of(space: &Space, joints: &[usize], fineness: f32) -> Space {
    let density = joints.iter().map(|&joint| space.density[joint] * fineness).collect();
    Space { lower: pick(&space.lower, joints), upper: pick(&space.upper, joints), density }
}
