//! The cell, as the search sees it.

use hyperframes::{Checker, Clearance, Segment, Wanted};
use kin::DynamicsScratch;
use lanes::{Block, LANES, WIDE_LANES, WideBlock};
use search::Validity;

use crate::Robot;
use crate::tool::{ToolLanes, ToolLimits};

/// The share of a cone that a route's samples keep within, and that projection aims for.
const CONE_SHARE: f32 = 0.97;
const CONE_AIM: f32 = 0.4;

/// The share of an effort limit that gravity may take on a route; the rest is left for moving.
const GRAVITY_SHARE: f64 = 0.99;

/// What a route must satisfy beyond free samples. Each is slower, so is asked for only after a refusal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strictness {
    /// Every edge is proven clear.
    pub(super) proven_edges: bool,
    /// The robot can hold itself still at every sample.
    pub(super) gravity: bool,
}

pub(super) struct FreeSpace<'a, 'cell> {
    robot: &'a Robot,
    checker: &'a mut Checker<'cell>,
    strictness: Strictness,
    /// Where the tool must keep a cone: its chord, and the tool.
    cone: Option<(f32, ToolLimits, ToolLanes)>,
}

impl<'a, 'cell> FreeSpace<'a, 'cell> {
    pub(super) fn new(
        robot: &'a Robot,
        checker: &'a mut Checker<'cell>,
        strictness: Strictness,
        tool: Option<ToolLimits>,
    ) -> Self {
        let cone = tool.and_then(|tool| Some((tool.cone?.chord as f32, tool, ToolLanes::new(robot.tree()))));
        Self { robot, checker, strictness, cone }
    }

    /// The lanes in which the robot can hold itself still.
    fn bearable(&mut self) -> u32 {
        let (tree, joints) = (self.robot.tree(), &*self.checker.joints_mut());
        let rest = vec![WideBlock::default(); joints.len()];
        let (mut torques, mut scratch, mut lanes) = (rest.clone(), DynamicsScratch::new(tree), 0);
        for first in (0..LANES).step_by(WIDE_LANES) {
            let q: Vec<_> =
                joints.iter().map(|block| WideBlock::from_fn(|lane| block[first + lane].into())).collect();
            tree.wide_torques([&q, &rest, &rest], &mut scratch, &mut torques);
            for lane in 0..WIDE_LANES {
                let mut efforts = torques.iter().zip(&self.robot.limits.effort);
                lanes |= u32::from(efforts.all(|(torque, limit)| torque[lane].abs() < GRAVITY_SHARE * limit))
                    << (first + lane);
            }
        }
        lanes
    }
}

impl Validity for FreeSpace<'_, '_> {
    fn states(&mut self) -> &mut [Block] {
        self.checker.joints_mut()
    }

    fn each_free(&mut self) -> u32 {
        self.free(LANES, Wanted::Each)
    }

    fn free(&mut self, count: usize, wanted: Wanted) -> u32 {
        let mut lanes = (1 << count) - 1;
        if let Some((chord, tool, placed)) = &mut self.cone {
            placed.place(self.robot.tree(), tool, self.checker.joints_mut());
            lanes &= placed
                .chords
                .iter()
                .rev()
                .fold(0, |inside, &own| inside << 1 | u32::from(own < CONE_SHARE * *chord));
        }
        let free = self.checker.free_lanes(lanes, wanted);
        if self.strictness.gravity && free != 0 { free & self.bearable() } else { free }
    }

    fn is_thin(&self) -> bool {
        self.cone.is_some()
    }

    /// Newton steps on the chord, in the metric of the joints' levers so that the wrist does most.
    fn project(&mut self) {
        let Some((chord, tool, placed)) = &mut self.cone else { return };
        let (limits, joints) = (&self.robot.limits, self.checker.joints_mut());
        let ease = |joint: usize| (1.0 / (self.robot.levers[joint] + 0.1)) as f32;
        for _ in 0..6 {
            placed.place(self.robot.tree(), tool, joints);
            if placed.chords.iter().all(|&own| own < 1.5 * CONE_AIM * *chord) {
                break;
            }
            let mut steepness = Block::splat(1e-3);
            for (joint, slopes) in placed.chord_slopes.iter().enumerate() {
                steepness =
                    Block::from_fn(|lane| steepness[lane] + ease(joint) * slopes[lane] * slopes[lane]);
            }
            let steps = Block::from_fn(|lane| {
                (placed.chords[lane] - CONE_AIM * *chord).clamp(0.0, 1.0) / steepness[lane]
            });
            for (joint, (values, slopes)) in joints.iter_mut().zip(&placed.chord_slopes).enumerate() {
                let (lower, upper, ease) =
                    (limits.lower[joint] as f32, limits.upper[joint] as f32, ease(joint));
                *values = Block::from_fn(|lane| {
                    (values[lane] - (steps[lane] * ease * slopes[lane]).clamp(-1.0, 1.0))
                        .max(lower)
                        .min(upper)
                });
            }
        }
    }

    fn confirm(&mut self, from: &[f32], to: &[f32]) -> bool {
        !self.strictness.proven_edges
            || self
                .checker
                .prove(&Segment(&widen(from), &widen(to)), &mut Clearance::within(0.0, 0.0))
                .is_ok()
    }
}

pub(super) fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

pub(super) fn narrow(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}
