//! One limb, as a search sees it.

use lanes::{Block, LANES, Lanes, Pose, Real, Vec3, dispatch};
use search::{Validity, Wanted};

use super::WorldBox;
use super::planes::Planes;
use crate::Checker;
use crate::boxes::{self, NOTHING};
use crate::focus::Focus;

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
    pub(super) fn workspace_box(&mut self, beyond: f32) -> WorldBox {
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

    fn each_free(&mut self) -> u32 {
        self.free(LANES, Wanted::Each)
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
