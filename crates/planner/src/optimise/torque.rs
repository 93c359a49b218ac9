//! The cost of torques beyond their limits, with the robot's dynamics frozen along one trajectory.
//!
//! On a fixed path, torque is gravity + (M a + c) / T², where a is the acceleration for a duration
//! of 1. Freezing gravity, M and c leaves a residual that is linear in the control points.

use std::ops::Range;

use curves::BSpline;
use kin::DynamicsScratch;
use lanes::{Simd, WIDE_LANES, WideBlock};

use super::metric::Variables;
use super::residuals::Residuals;
use crate::Robot;
use crate::stencil::DEGREE;
use crate::stencil::Stencil;

/// One joint's effort at one knot, in shares of its limit.
#[derive(Clone, Debug)]
struct Effort {
    /// What does not fall when time is stretched.
    standing: f64,
    /// What the velocities add, for a duration of 1.
    moving: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Torques {
    /// The acceleration at each knot, where it peaks, with the range of `efforts` that may bind there.
    knots: Vec<(Stencil, Range<usize>)>,
    efforts: Vec<Effort>,
    /// For each effort, what a unit of each joint's acceleration adds.
    inertias: Vec<f64>,
    acceleration: Vec<f64>,
    /// The cost of a share of 2 at one knot.
    pub(super) weight: f64,
}

impl Torques {
    /// Freezes the dynamics along `spline`, whose knots are `knots` times its duration.
    pub(super) fn freeze(&mut self, robot: &Robot, knots: &[f64], spline: &BSpline) {
        let (dof, duration, tree) = (robot.dof(), spline.duration(), robot.tree());
        self.acceleration.resize(dof, 0.0);
        self.knots.clear();
        self.efforts.clear();
        self.inertias.clear();
        let (zeros, mut scratch) = (vec![WideBlock::default(); dof], DynamicsScratch::new(tree));
        let (mut states, mut unit) = ([zeros.clone(), zeros.clone()], zeros.clone());
        // The cases are gravity alone, the velocities, and a unit acceleration of each joint.
        let mut cases = vec![zeros.clone(); dof + 2];
        for run in knots[DEGREE + 1..knots.len() - DEGREE - 1].chunks(WIDE_LANES) {
            for (lane, at) in run.iter().enumerate() {
                for (order, state) in states.iter_mut().enumerate() {
                    spline.evaluate_into(at * duration, order, &mut self.acceleration);
                    state.iter_mut().zip(&self.acceleration).for_each(|(block, &value)| block[lane] = value);
                }
            }
            let [q, v] = &states;
            for (case, torques) in cases.iter_mut().enumerate() {
                unit.iter_mut()
                    .zip(2..)
                    .for_each(|(block, own)| *block = WideBlock::splat(f64::from(own == case)));
                tree.wide_torques([q, if case == 1 { v } else { &zeros }, &unit], &mut scratch, torques);
            }
            for (lane, &at) in run.iter().enumerate() {
                let first = self.efforts.len();
                for (joint, limit) in robot.limits.effort.iter().enumerate() {
                    let gravity = cases[0][joint][lane];
                    let added = |case: &Vec<WideBlock>| (case[joint][lane] - gravity) / limit;
                    let standing = (gravity + robot.friction(joint, v[joint][lane])) / limit;
                    let most: f64 = cases[2..]
                        .iter()
                        .zip(&robot.limits.acceleration)
                        .map(|(case, most)| added(case).abs() * most)
                        .sum();
                    if standing.abs() + added(&cases[1]).abs() + most > 0.9 {
                        self.efforts
                            .push(Effort { standing, moving: added(&cases[1]) * duration * duration });
                        self.inertias.extend(cases[2..].iter().map(added));
                    }
                }
                self.knots.push((Stencil::new(knots, at, 2), first..self.efforts.len()));
            }
        }
    }

    /// Adds the residuals at `x`. An effort costs nothing below the share `allowed` of its limit.
    #[inline(always)]
    pub(super) fn evaluate<S: Simd>(
        &mut self,
        simd: S,
        x: &Variables,
        allowed: f64,
        residuals: &mut Residuals,
    ) {
        if self.efforts.is_empty() {
            return;
        }
        let (scale, pace) = (self.weight.sqrt(), (-2.0 * x.log_time).exp());
        for (sample, efforts) in &self.knots {
            sample.read_groups(simd, x, &mut self.acceleration, |out, value| *out = value);
            for index in efforts.clone() {
                let (Effort { standing, moving }, dof) = (&self.efforts[index], self.acceleration.len());
                let inertia = &self.inertias[index * dof..][..dof];
                let motion =
                    pace * (moving + inertia.iter().zip(&self.acceleration).map(|(m, a)| m * a).sum::<f64>());
                let (excess, slope) = (
                    (standing + motion).abs() - allowed.max(standing.abs()),
                    scale.copysign(standing + motion),
                );
                if excess > 0.0 {
                    residuals.push(scale * excess, -2.0 * motion * slope, 0.0);
                    residuals.depends(*sample, |joint| slope * pace * inertia[joint]);
                }
            }
        }
    }
}
