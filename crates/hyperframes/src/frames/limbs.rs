//! The parts of a robot that move on their own, and each as the search sees it.

use lanes::{Block, LANES, Lanes, Pose, Real, Vec3, dispatch};
use search::{Space, Validity};

use super::frame::Planes;
use crate::boxes::{self, NOTHING};
use crate::robot::{BodyCover, BodyPair};
use crate::{Checker, RobotModel, Wanted};

/// How far the robot moves between samples of an edge, and the least lever that a joint is given so that
/// wrists do not wander, both in units of the cover's excess.
pub(super) const SAMPLE_STEP: f64 = 16.0;
const LEAST_LEVER: f64 = 50.0;
/// The library samples edges this many times as finely as a search from scratch. It has few to check, and
/// each that fails its proof costs more than the route did.
pub(super) const FINENESS: f32 = 2.5;

/// What a query looks at. A branch is named by its first body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Focus {
    All,
    /// One branch against the scene, itself and the links that cannot move.
    Branch(usize),
    /// Each branch against the others.
    Between,
    /// One branch, or all, against the scene.
    Scene(Option<usize>),
}

impl Focus {
    #[inline(always)]
    pub(crate) fn has_scene(self, body: &BodyCover) -> bool {
        match self {
            Self::All | Self::Scene(None) => true,
            Self::Branch(branch) | Self::Scene(Some(branch)) => body.branch == branch,
            Self::Between => false,
        }
    }

    #[inline(always)]
    pub(crate) fn has_pair(self, robot: &RobotModel, pair: &BodyPair) -> bool {
        let branches = || [robot.bodies[pair.mover].branch, robot.bodies[pair.other].branch];
        match self {
            Self::All => true,
            Self::Branch(branch) => branches().iter().all(|&own| own == branch || own == 0),
            Self::Between => branches()[0] != branches()[1] && !branches().contains(&0),
            Self::Scene(_) => false,
        }
    }
}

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

/// One limb in its cell, without the other limbs.
pub(super) struct LimbSpace<'a, 'cell> {
    pub(super) checker: &'a mut Checker<'cell>,
    pub(super) joints: &'a [usize],
    pub(super) focus: Focus,
    /// The hyperplanes that guide the search, if any do.
    pub(super) planes: Option<Planes<'a>>,
    /// How many batches of states have been judged.
    pub(super) spent: usize,
    states: Vec<Block>,
}

impl<'a, 'cell> LimbSpace<'a, 'cell> {
    pub(super) fn new(checker: &'a mut Checker<'cell>, joints: &'a [usize]) -> Self {
        let focus = checker.robot.branch_of(joints).map_or(Focus::All, Focus::Branch);
        // What an earlier query left in the other joints might not be placeable.
        checker.joints_mut().fill(Block::default());
        Self { checker, joints, focus, planes: None, spent: 0, states: vec![Block::default(); joints.len()] }
    }

    /// Hands the states to the checker.
    pub(super) fn load(&mut self) {
        let all = self.checker.joints_mut();
        self.joints.iter().zip(&self.states).for_each(|(&joint, values)| all[joint] = *values);
    }

    pub(super) fn is_free(&mut self, state: &[f32]) -> bool {
        search::place(self, state, state, 0.0, 0.0);
        self.all_free(1)
    }

    /// A box of the world around the limb in its sixteen states, grown by `beyond` metres.
    pub(super) fn workspace_box(&mut self, beyond: f32) -> [[f32; 3]; 2] {
        self.load();
        let (robot, focus, joints) = (self.checker.robot, self.focus, &*self.checker.joints_mut());
        let (mut poses, mut corners) = (vec![Pose::default(); robot.bodies.len()], NOTHING);
        dispatch!(simd => {
            robot.tree.forward::<Lanes<_>>(simd, joints, &mut poses);
            for (body, pose) in robot.bodies.iter().zip(&poses).skip(1).filter(|(body, _)| focus.has_scene(body)) {
                let centres = Pose::load(simd, pose).apply(Vec3::broadcast(simd, &body.ball.centre));
                let radii = Lanes::splat(simd, f64::from(body.ball.radius + beyond));
                corners = boxes::union(corners, boxes::around(centres, radii));
            }
        });
        [corners.0, corners.1].map(Vec3::to_array)
    }
}

impl Validity for LimbSpace<'_, '_> {
    fn states(&mut self) -> &mut [Block] {
        &mut self.states
    }

    fn free(&mut self, count: usize, wanted: Wanted) -> u32 {
        self.load();
        self.spent += 1;
        self.checker.free_lanes_in(self.focus, (1 << count) - 1, wanted)
    }

    fn looks_blocked(&mut self, from: &[f32], to: &[f32]) -> bool {
        self.planes.as_mut().is_some_and(|planes| planes.block(from, to))
    }

    fn steer(&mut self, near: &[f32], state: &mut [f32]) {
        if let Some(planes) = &mut self.planes {
            planes.project(near, state);
        }
    }
}
