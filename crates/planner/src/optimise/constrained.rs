//! The trajectory problem with its limits as hard constraints, for solvers such as SQP.

use lanes::{WIDE_LANES, dispatch};
use problem::{Bounds, Constrained, Entry, Objective};

use super::cost::Posed;
use super::rates::{Rate, SMOOTHING};
use crate::stencil::DEGREE;
use crate::stencil::Stencil;

/// The most that the root of the sum of a sample's squared depths may be, in units of the cover's excess.
const DEEPEST: f64 = 1.0;
/// What that unit of depth counts for beside a rate's share of its limit. Unscaled, the depths' curvature
/// dominates a merit function, and steps stay short.
const DEPTH_SCALE: f64 = 0.1;

/// The cost is log T and a little smoothing. Each rate has two inequalities, and each sample one.
pub(crate) struct Hard<'a, 'robot, 'cell>(pub(crate) Posed<'a, 'robot, 'cell>);

impl Hard<'_, '_, '_> {
    /// The variables and weights of a joint's four control points from `first`, where they are free.
    fn columns(
        &self,
        first: usize,
        weights: [f64; DEGREE + 1],
        joint: usize,
    ) -> impl Iterator<Item = (usize, f64)> + use<> {
        let (dof, rows) = (self.0.cost.robot.dof(), self.0.cost.rows);
        let free = move |(row, _): &(usize, f64)| (DEGREE..rows - DEGREE).contains(row);
        (first..).zip(weights).filter(free).map(move |(row, weight)| ((row - DEGREE) * dof + joint, weight))
    }

    /// Each rate of each joint at the last evaluation: its share of the limit, and that per unit of the rate's weights.
    fn shares(&self) -> impl Iterator<Item = (&Rate, usize, f64, f64)> {
        let rates = &self.0.cost.rates;
        let of_joint =
            move |joint| rates.of_joint(joint).map(move |(rate, share, scale)| (rate, joint, share, scale));
        (0..self.0.cost.robot.dof()).flat_map(of_joint)
    }
}

impl Objective for Hard<'_, '_, '_> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.cost.rates.weight = 0.0;
        dispatch!(simd => self.0.cost.evaluate(simd, None, x, gradient))
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        self.0.bounds()
    }
}

impl Constrained for Hard<'_, '_, '_> {
    fn equality_count(&self) -> usize {
        0
    }

    fn inequality_count(&self) -> usize {
        2 * self.shares().count() + self.0.cost.samples.all().count()
    }

    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        self.0.cost.samples.weights.depth = (DEPTH_SCALE / self.0.cost.robot.model.cover_excess()).powi(2);
        self.0.cost(x);
        let mut row = 0;
        for (rate, joint, share, scale) in self.shares() {
            for sign in [1.0, -1.0] {
                values[row] = sign * share - 1.0;
                let columns = self
                    .columns(rate.first, rate.weights, joint)
                    .map(|(column, weight)| (column, weight * scale));
                let by_time = (x.len() - 1, -share * rate.order as f64);
                jacobian.extend(columns.chain([by_time]).map(|(column, slope)| Entry {
                    row,
                    column,
                    value: sign * slope,
                }));
                row += 1;
            }
        }
        let (cost, dof) = (&self.0.cost, self.0.cost.robot.dof());
        let groups = dof.div_ceil(WIDE_LANES);
        for (row, &Stencil { first, weights }) in (row..).zip(cost.samples.all()) {
            let known = |sample: &Stencil| (sample.first, sample.weights) == (first, weights);
            let contact = cost
                .residuals
                .list
                .iter()
                .find(|residual| known(&cost.residuals.samples[residual.parts.start]));
            values[row] = contact.map_or(0.0, |contact| contact.value) - DEPTH_SCALE * DEEPEST;
            let Some(contact) = contact else { continue };
            for joint in 0..dof {
                let slope = cost.residuals.slopes[contact.parts.start * groups + joint / WIDE_LANES]
                    [joint % WIDE_LANES];
                jacobian.extend(self.columns(first, weights, joint).map(|(column, weight)| Entry {
                    row,
                    column,
                    value: weight * slope,
                }));
            }
        }
    }

    fn hessian(&mut self, x: &[f64], _multipliers: &[f64], upper: &mut Vec<Entry>) -> bool {
        self.cost(x);
        for (rate, joint, _, scale) in self.shares() {
            let stiffness = 2.0 * SMOOTHING[rate.order - 1] * rate.width * scale * scale;
            for (row, left) in self.columns(rate.first, rate.weights, joint) {
                let later =
                    self.columns(rate.first, rate.weights, joint).filter(|&(column, _)| column >= row);
                upper.extend(later.map(|(column, right)| Entry {
                    row,
                    column,
                    value: stiffness * left * right,
                }));
            }
        }
        // A velocity's share of its limit has a second derivative of 1 by log T, and the multipliers sum to 1.
        upper.push(Entry { row: x.len() - 1, column: x.len() - 1, value: 1.0 });
        true
    }
}
