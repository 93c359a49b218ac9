//! The costs that come of inverse dynamics: ∫Στ²dt, and efforts beyond their limits.

use curves::BSpline;
use kin::TorqueDerivatives;
use lanes::{WIDE_LANES, WideBlock};

use super::sum::{Sum, breaks, trapezoids};
use crate::Robot;
use crate::integrals::integrals;
use crate::stencil::Stencil;

/// Position, velocity and acceleration at one instant.
pub(super) fn state_stencils(knots: &[f64], phase: f64, duration: f64) -> [Stencil; 3] {
    [0, 1, 2].map(|order| {
        let Stencil { first, weights } = Stencil::new(knots, phase, order);
        Stencil { first, weights: weights.map(|weight| weight / duration.powi(order as i32)) }
    })
}

/// ∫Στ²dt of a motion. None for a robot without inertias.
pub(super) fn energy(robot: &Robot, motion: &BSpline) -> Option<f64> {
    robot.tree().has_inertia().then(|| integrals(robot, motion)[0])
}

pub(super) struct Efforts<'a> {
    robot: &'a Robot,
    /// At the knots, where accelerations peak, and between them, with their weights in Simpson's rule.
    nodes: Vec<([Stencil; 3], f64)>,
    states: [Vec<WideBlock>; 3],
    derivatives: TorqueDerivatives<WideBlock>,
    /// The cost of a unit of the mean of Στ².
    pub(super) energy_weight: f64,
    /// The cost of needing twice a limit throughout.
    pub(super) limit_weight: f64,
}

impl<'a> Efforts<'a> {
    pub(super) fn new(robot: &'a Robot, knots: &[f64], duration: f64) -> Self {
        let middles =
            breaks(knots).windows(2).map(|pair| ((pair[0] + pair[1]) / 2.0, 2.0 * (pair[1] - pair[0])));
        let nodes = trapezoids(knots).chain(middles);
        Self {
            robot,
            nodes: nodes
                .map(|(phase, weight)| (state_stencils(knots, phase, duration), weight / 3.0))
                .collect(),
            states: std::array::from_fn(|_| vec![WideBlock::default(); robot.dof()]),
            derivatives: TorqueDerivatives::new(robot.tree()),
            energy_weight: 0.0,
            limit_weight: 0.0,
        }
    }

    /// An effort is free below the share `allowed` of its limit. With `is_metric_only`, energy adds its
    /// metric and nothing else, for a cost that is nearly the same.
    #[inline(always)]
    pub(super) fn add_to(&mut self, sum: &mut Sum, points: &[f64], allowed: f64, is_metric_only: bool) {
        let (robot, dof) = (self.robot, sum.dof);
        for nodes in self.nodes.chunks(WIDE_LANES) {
            for (lane, (stencils, _)) in nodes.iter().enumerate() {
                for (state, stencil) in self.states.iter_mut().zip(stencils) {
                    (0..dof).for_each(|joint| state[joint][lane] = stencil.read(points, dof, joint));
                }
            }
            let [q, v, a] = &self.states;
            robot.tree().wide_torque_derivatives([q, v, a], &mut self.derivatives);
            for (lane, (stencils, weight)) in nodes.iter().enumerate() {
                for (joint, limit) in robot.limits.effort.iter().enumerate() {
                    let torque = self.derivatives.torque[joint][lane] + robot.friction(joint, v[joint][lane]);
                    let excess = torque - torque.clamp(-allowed * limit, allowed * limit);
                    if self.energy_weight == 0.0 && excess == 0.0 {
                        continue;
                    }
                    let by_state =
                        self.derivatives.by_state.each_ref().map(|rows| &rows[joint * dof..][..dof]);
                    for (point, slopes) in sum.slopes.chunks_exact_mut(dof).enumerate() {
                        let [p, v, a] = stencils.each_ref().map(|stencil| stencil.weights[point]);
                        for (by, slope) in slopes.iter_mut().enumerate() {
                            *slope = p * by_state[0][by][lane]
                                + v * by_state[1][by][lane]
                                + a * by_state[2][by][lane];
                        }
                        slopes[joint] += v * robot.drag(joint).0;
                    }
                    if self.energy_weight > 0.0 {
                        let residual = if is_metric_only { 0.0 } else { torque };
                        sum.coupled_square(stencils[0].first, residual, weight * self.energy_weight);
                    }
                    if excess != 0.0 {
                        sum.coupled_square(
                            stencils[0].first,
                            excess,
                            weight * self.limit_weight / (limit * limit),
                        );
                    }
                }
            }
        }
    }
}
