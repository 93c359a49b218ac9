//! The squared residuals that couple joints: each is a function of the spline at one or two samples.

use lanes::{Real, Simd, WIDE_LANES, Wide, WideBlock};

use super::metric::{Metric, Variables};
use super::rates::{combine, spread};
use crate::stencil::Stencil;

/// The most residuals that couple the joints in the metric. The rest only stiffen each joint.
const MOST_COUPLED: usize = 20;

impl Stencil {
    /// Passes each joint and its value to `write`.
    #[inline(always)]
    pub(super) fn read_groups<S: Simd, T>(
        &self,
        simd: S,
        x: &Variables,
        out: &mut [T],
        write: impl Fn(&mut T, f64),
    ) {
        let rows = x.blocks.len() / out.len().div_ceil(WIDE_LANES);
        for (group, out) in out.chunks_mut(WIDE_LANES).enumerate() {
            let values = combine(simd, &x.blocks[group * rows + self.first..], &self.weights).store();
            out.iter_mut().zip(values.iter()).for_each(|(out, &value)| write(out, value));
        }
    }
}

/// A value whose square is part of the cost.
#[derive(Clone, Debug)]
pub(super) struct Residual {
    pub(super) value: f64,
    /// Its derivative by log T.
    pub(super) by_time: f64,
    /// Stiffness against any motion of the robot, per m², which its gradient does not show.
    pub(super) drag: f64,
    /// Its entries in `samples`.
    pub(super) parts: std::ops::Range<usize>,
}

/// The residuals that are not zero at the last evaluation.
#[derive(Clone, Debug, Default)]
pub(super) struct Residuals {
    pub(super) list: Vec<Residual>,
    pub(super) samples: Vec<Stencil>,
    /// For each of `samples`, the derivative by the joints there: a block for each group.
    pub(super) slopes: Vec<WideBlock>,
    dof: usize,
    rows: usize,
    /// How many couple the joints in the metric.
    pub(super) most_coupled: usize,
}

impl Residuals {
    pub(super) fn new(dof: usize, rows: usize) -> Self {
        Self { dof, rows, most_coupled: MOST_COUPLED, ..Self::default() }
    }

    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.samples.clear();
        self.slopes.clear();
    }

    /// Begins a residual. Follow with [`Self::depends`].
    #[inline(always)]
    pub(super) fn push(&mut self, value: f64, by_time: f64, drag: f64) {
        self.list.push(Residual { value, by_time, drag, parts: self.samples.len()..self.samples.len() });
    }

    /// Gives the last residual's derivative by each joint at a sample.
    #[inline(always)]
    pub(super) fn depends(&mut self, sample: Stencil, slope: impl Fn(usize) -> f64) {
        for first in (0..self.dof).step_by(WIDE_LANES) {
            self.slopes.push(WideBlock::from_fn(|lane| {
                if first + lane < self.dof { slope(first + lane) } else { 0.0 }
            }));
        }
        self.samples.push(sample);
        if let Some(residual) = self.list.last_mut() {
            residual.parts.end += 1;
        }
    }

    /// Adds a multiple of one residual's gradient.
    #[inline(always)]
    pub(super) fn add_gradient<S: Simd>(
        &self,
        simd: S,
        residual: &Residual,
        factor: f64,
        out: &mut Variables,
    ) {
        let groups = self.dof.div_ceil(WIDE_LANES);
        for part in residual.parts.clone() {
            let Stencil { first, weights } = &self.samples[part];
            for (group, slope) in self.slopes[part * groups..][..groups].iter().enumerate() {
                let slope = Wide::load(simd, slope) * Wide::broadcast(simd, factor);
                spread(&mut out.blocks[group * self.rows + first..], weights, slope);
            }
        }
        out.log_time += factor * residual.by_time;
    }

    /// Returns the cost, and adds its gradient.
    #[inline(always)]
    pub(super) fn total<S: Simd>(&self, simd: S, gradient: &mut Variables) -> f64 {
        let mut cost = 0.0;
        for residual in &self.list {
            self.add_gradient(simd, residual, 2.0 * residual.value, gradient);
            cost += residual.value * residual.value;
        }
        cost
    }

    /// Adds the Gauss-Newton Hessian. `squared_levers` turn drag into stiffness, by group.
    #[inline(always)]
    pub(super) fn stiffen<S: Simd>(&mut self, simd: S, squared_levers: &[WideBlock], metric: &mut Metric) {
        if self.list.len() > self.most_coupled {
            self.list.select_nth_unstable_by(self.most_coupled, |a, b| b.value.total_cmp(&a.value));
        }
        for (rank, residual) in self.list.iter().enumerate() {
            let coupled = rank < self.most_coupled;
            if coupled {
                self.add_gradient(simd, residual, std::f64::consts::SQRT_2, metric.add_contact());
            } else {
                metric.border.log_time += 2.0 * residual.by_time * residual.by_time;
            }
            for part in residual.parts.clone() {
                let Stencil { first, weights } = &self.samples[part];
                let slopes = &self.slopes[part * squared_levers.len()..];
                for (group, (slope, squared_levers)) in slopes.iter().zip(squared_levers).enumerate() {
                    let slope =
                        Wide::load(simd, slope) * Wide::broadcast(simd, if coupled { 0.0 } else { 1.0 });
                    let drag = Wide::load(simd, squared_levers) * Wide::broadcast(simd, residual.drag);
                    metric.add_band(group * self.rows + first, weights, (slope + slope).mul_add(slope, drag));
                }
            }
        }
    }
}
