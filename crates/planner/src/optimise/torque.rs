//! The cost of torques beyond their limits, with the robot's dynamics frozen along one trajectory.
//!
//! On a fixed path, torque is gravity + (M a + c) / T², where a is the acceleration for a duration
//! of 1. Freezing gravity, M and c leaves a residual that is linear in the control points.

use curves::BSpline;
use kin::DynamicsScratch;
use lanes::{Simd, WIDE_LANES, WideBlock};

use super::metric::Variables;
use super::residuals::{Residuals, Sample};
use crate::{Robot, State};

/// One joint's effort at one sample, in shares of its limit.
#[derive(Clone, Debug)]
struct Effort {
    /// What does not fall when time is stretched.
    standing: f64,
    /// For a duration of 1: what the velocities add, and what each joint's acceleration adds.
    moving: f64,
    inertia: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Torques {
    /// The acceleration at each knot, where it peaks, with the efforts that are near their limits there.
    knots: Vec<(Sample, Vec<Effort>)>,
    acceleration: Vec<f64>,
    /// The cost of a share of 2 at one knot.
    pub(super) weight: f64,
}

impl Torques {
    /// Freezes the dynamics along `spline`, whose knots are `knots` times its duration.
    pub(super) fn freeze(&mut self, robot: &Robot, knots: &[f64], spline: &BSpline) {
        let (dof, duration) = (robot.dof(), spline.duration());
        self.acceleration.resize(dof, 0.0);
        self.knots.clear();
        let mut scratch = DynamicsScratch::new(robot.tree());
        // The cases are gravity alone, the velocities, and a unit acceleration of each joint.
        let mut torques = vec![vec![WideBlock::default(); dof]; (dof + 2).div_ceil(WIDE_LANES)];
        for &at in knots.iter().filter(|&&knot| 0.0 < knot && knot < 1.0) {
            let state = State::on(spline, at * duration);
            let q: Vec<_> = state.position.iter().map(|&value| WideBlock::splat(value)).collect();
            for (first, torques) in (0..).step_by(WIDE_LANES).zip(&mut torques) {
                let only = |case: usize, value: f64| {
                    WideBlock::from_fn(|lane| if first + lane == case { value } else { 0.0 })
                };
                let v: Vec<_> = state.velocity.iter().map(|&value| only(1, value)).collect();
                let a: Vec<_> = (0..dof).map(|joint| only(2 + joint, 1.0)).collect();
                robot.tree().wide_torques([&q, &v, &a], &mut scratch, torques);
            }
            let effort = |joint: usize| {
                let share = |case: usize| {
                    torques[case / WIDE_LANES][joint][case % WIDE_LANES] / robot.limits.effort[joint]
                };
                let friction = robot.friction(joint, state.velocity[joint]) / robot.limits.effort[joint];
                let inertia = (0..dof).map(|other| share(2 + other) - share(0)).collect();
                Effort {
                    standing: share(0) + friction,
                    moving: (share(1) - share(0)) * duration * duration,
                    inertia,
                }
            };
            let can_bind = |effort: &Effort| {
                let most: f64 = effort
                    .inertia
                    .iter()
                    .zip(&robot.limits.acceleration)
                    .map(|(inertia, limit)| inertia.abs() * limit)
                    .sum();
                effort.standing.abs() + effort.moving.abs() / (duration * duration) + most > 0.9
            };
            self.knots.push((Sample::new(knots, at, 2), (0..dof).map(effort).filter(can_bind).collect()));
        }
    }

    pub(super) fn is_frozen(&self) -> bool {
        !self.knots.is_empty()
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
        if !self.is_frozen() {
            return;
        }
        let (scale, pace) = (self.weight.sqrt(), (-2.0 * x.log_time).exp());
        for (sample, efforts) in &self.knots {
            sample.read(simd, x, &mut self.acceleration, |out, value| *out = value);
            for Effort { standing, moving, inertia } in efforts {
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
