//! The cell, as the search sees it.

use hyperframes::{Checker, Clearance, Segment, Wanted};
use kin::DynamicsScratch;
use lanes::{Block, LANES, WIDE_LANES, WideBlock};
use search::Validity;

use crate::Robot;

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
    pub(super) robot: &'a Robot,
    pub(super) checker: &'a mut Checker<'cell>,
    pub(super) strictness: Strictness,
}

impl FreeSpace<'_, '_> {
    fn free(&mut self, count: usize, wanted: Wanted) -> u32 {
        let free = self.checker.free_lanes((1 << count) - 1, wanted);
        if self.strictness.gravity && free != 0 { free & self.bearable() } else { free }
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

    fn free_prefix(&mut self, count: usize) -> usize {
        self.free(count, Wanted::Prefix).trailing_ones() as usize
    }

    fn all_free(&mut self, count: usize) -> bool {
        self.free(count, Wanted::All).trailing_ones() as usize == count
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
