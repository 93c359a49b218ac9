//! Inverse kinematics as problems for the optimizers.

use std::f64::consts::TAU;

use hyperframes::{Checker, Penalty};
use lanes::{Block, Lanes, Real, Simd};
use problem::{Bounds, LeastSquares, LockstepLeastSquares, LockstepObjective};

use super::residuals::Kinematics;
use super::target::Target;
use crate::Robot;

/// The box that a solver keeps to. A joint with a whole turn of range has none, since any angle has
/// a copy in range.
#[derive(Clone, Debug)]
pub(super) struct SolverBox {
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl SolverBox {
    pub(super) fn new(robot: &Robot) -> Self {
        let (mut lower, mut upper) = (robot.limits.lower.clone(), robot.limits.upper.clone());
        for joint in 0..robot.dof() {
            if robot.periodic[joint] && upper[joint] - lower[joint] >= TAU - 1e-4 {
                (lower[joint], upper[joint]) = (f64::NEG_INFINITY, f64::INFINITY);
            }
        }
        Self { lower, upper }
    }

    pub(super) fn bounds(&self) -> Bounds<'_> {
        Bounds { lower: &self.lower, upper: &self.upper }
    }
}

/// The pose residuals, for one seed if `T` is `f64` and for sixteen if it is [`Block`].
pub(super) struct Reach<'a, T> {
    pub(super) robot: &'a Robot,
    pub(super) target: &'a Target,
    pub(super) bounds: Bounds<'a>,
    pub(super) scratch: &'a mut Kinematics<T>,
}

impl LeastSquares for Reach<'_, f64> {
    fn dimension(&self) -> usize {
        self.robot.dof()
    }

    fn residual_count(&self) -> usize {
        self.target.rows()
    }

    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        self.target.residuals::<f64>((), self.robot.tree(), self.scratch, x, residuals, jacobian);
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(self.bounds)
    }
}

impl LockstepLeastSquares for Reach<'_, Block> {
    fn dimension(&self) -> usize {
        self.robot.dof()
    }

    fn residual_count(&self) -> usize {
        self.target.rows()
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&mut self, simd: S, x: &[Block], residuals: &mut [Block], jacobian: &mut [Block]) {
        simd.vectorize(
            #[inline(always)]
            || {
                self.target.residuals::<Lanes<S>>(
                    simd,
                    self.robot.tree(),
                    self.scratch,
                    x,
                    residuals,
                    jacobian,
                )
            },
        );
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(self.bounds)
    }
}

/// The pose error plus the collision penalty, in m²: it moves solutions out of collision while they hold the pose.
pub(super) struct Escape<'a, 'cell> {
    reach: Reach<'a, Block>,
    checker: &'a mut Checker<'cell>,
    penalty: Penalty,
    /// The lanes that are worth a collision query.
    lanes: u32,
    residuals: Vec<Block>,
    jacobian: Vec<Block>,
}

/// How much more a metre of pose error costs than a metre of one sphere's depth.
pub(super) const POSE_WEIGHT: f64 = 10.0;

/// Adds the weighted squares of the residuals to a cost, and their gradient to its own.
#[inline(always)]
pub(super) fn add_pose_cost<R: Real>(
    mut cost: R,
    residuals: &[R::Stored],
    jacobian: &[R::Stored],
    gradient: &mut [R::Stored],
) -> R {
    let token = cost.token();
    for (residual, row) in residuals.iter().zip(jacobian.chunks_exact(gradient.len())) {
        let residual = R::load(token, residual);
        let weighted = residual * R::splat(token, POSE_WEIGHT);
        cost = weighted.mul_add(residual, cost);
        for (sum, slope) in gradient.iter_mut().zip(row) {
            *sum = (weighted + weighted).mul_add(R::load(token, slope), R::load(token, sum)).store();
        }
    }
    cost
}

impl<'a, 'cell> Escape<'a, 'cell> {
    pub(super) fn new(reach: Reach<'a, Block>, checker: &'a mut Checker<'cell>, lanes: u32) -> Self {
        let residuals = vec![Block::default(); reach.target.rows()];
        let jacobian = vec![Block::default(); residuals.len() * reach.robot.dof()];
        let penalty = Penalty::new(reach.robot.model.cover_excess());
        Self { reach, checker, penalty, lanes, residuals, jacobian }
    }
}

impl LockstepObjective for Escape<'_, '_> {
    fn dimension(&self) -> usize {
        self.reach.robot.dof()
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&mut self, simd: S, x: &[Block], gradient: &mut [Block]) -> Block {
        self.checker.joints_mut().copy_from_slice(x);
        let depth = self.penalty.evaluate(self.checker, self.lanes, &Default::default(), gradient);
        self.reach.evaluate(simd, x, &mut self.residuals, &mut self.jacobian);
        add_pose_cost(Lanes::load(simd, &depth), &self.residuals, &self.jacobian, gradient).store()
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(self.reach.bounds)
    }
}
