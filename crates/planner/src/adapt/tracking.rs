//! The squared input of a PD controller that makes the robot track a motion.
//!
//! The robot y obeys τ(y, ẏ, ÿ) = u, where u = Kp (ξ − y) + Kd (ξ̇ − ẏ). Implicit Euler steps solve that with
//! inverse dynamics alone, and one pass backward through the same steps gives the exact gradient.

use kin::TorqueDerivatives;
use nalgebra::{DMatrix, DVector, Dyn, LU};

use super::effort::state_stencils;
use super::sum::{Sum, breaks};
use crate::Robot;
use crate::stencil::Stencil;

/// Each joint's loop is critically damped at this many radians a second, for the most inertia that it meets.
const BANDWIDTH: f64 = 40.0;
/// No joint's gains are less than this share of the greatest, so that a light wrist still follows.
const LEAST_GAIN: f64 = 0.01;
const STEPS_PER_PIECE: usize = 2;
const MOST_NEWTON_STEPS: usize = 12;
/// In radians or metres.
const CONVERGED: f64 = 1e-10;

/// What the backward pass needs of one step.
struct Solved {
    input: DVector<f64>,
    /// The transposed derivatives of the step's balance, τ − u: by its own position (factored), and by the
    /// velocity and the acceleration that come of it.
    own: LU<f64, Dyn, Dyn>,
    by_rates: [DMatrix<f64>; 2],
}

pub(super) struct Tracking<'a> {
    robot: &'a Robot,
    /// The motion's state at the end of each step, and the step's rate in 1/s. The first has a rate of zero:
    /// the robot has settled under gravity before it starts.
    steps: Vec<([Stencil; 3], f64)>,
    /// Kp and Kd.
    gains: [DVector<f64>; 2],
    derivatives: TorqueDerivatives<f64>,
    /// The cost of a unit of ∫Σu²dt.
    pub(super) weight: f64,
}

impl<'a> Tracking<'a> {
    /// Tunes the controller along the control points `points`.
    pub(super) fn new(robot: &'a Robot, knots: &[f64], points: &[f64], duration: f64) -> Self {
        let (dof, mut derivatives) = (robot.dof(), TorqueDerivatives::new(robot.tree()));
        let mut steps = vec![(state_stencils(knots, 0.0, duration), 0.0)];
        for pair in breaks(knots).windows(2) {
            let width = (pair[1] - pair[0]) / STEPS_PER_PIECE as f64;
            let step = |step| {
                (state_stencils(knots, pair[0] + step as f64 * width, duration), 1.0 / (width * duration))
            };
            steps.extend((1..=STEPS_PER_PIECE).map(step));
        }
        let (mut inertias, rest) = (DVector::<f64>::zeros(dof), vec![0.0; dof]);
        for q in points.chunks_exact(dof) {
            robot.tree().torque_derivatives::<f64>((), [q, &rest, &rest], &mut derivatives);
            inertias = inertias
                .sup(&DVector::from_iterator(dof, derivatives.by_state[2].iter().step_by(dof + 1).copied()));
        }
        inertias = inertias.sup(&DVector::repeat(dof, LEAST_GAIN * inertias.max()));
        let gains = [&inertias * BANDWIDTH.powi(2), inertias * 2.0 * BANDWIDTH];
        Self { robot, steps, gains, derivatives, weight: 1.0 }
    }

    /// Advances the robot's position and velocity to where the controller brings them. None if that diverges.
    fn step(&mut self, state: &mut [DVector<f64>; 2], aim: [DVector<f64>; 2], rate: f64) -> Option<Solved> {
        let (robot, dof, [stiffness, damping]) = (self.robot, self.robot.dof(), &self.gains);
        let mut position = if rate > 0.0 { &state[0] + &state[1] / rate } else { aim[0].clone() };
        for _ in 0..MOST_NEWTON_STEPS {
            let velocity = (&position - &state[0]) * rate;
            let acceleration = (&velocity - &state[1]) * rate;
            let now = [position.as_slice(), velocity.as_slice(), acceleration.as_slice()];
            robot.tree().torque_derivatives::<f64>((), now, &mut self.derivatives);
            // Dry friction has no slope to follow, and is left out.
            let viscous = DVector::from_fn(dof, |joint, _| robot.drag(joint).0);
            let input = stiffness.component_mul(&(&aim[0] - &position))
                + damping.component_mul(&(&aim[1] - &velocity));
            let torque =
                DVector::from_column_slice(&self.derivatives.torque) + viscous.component_mul(&velocity);
            let [mut by_position, mut by_velocity, mass] =
                self.derivatives.by_state.each_ref().map(|rows| DMatrix::from_column_slice(dof, dof, rows));
            by_position += DMatrix::from_diagonal(stiffness);
            by_velocity += DMatrix::from_diagonal(&(damping + viscous));
            let own = by_position + (&by_velocity + &mass * rate) * rate;
            let change = own.transpose().lu().solve(&(torque - &input))?;
            if change.amax() < CONVERGED {
                *state = [position, velocity];
                return Some(Solved { input, own: own.lu(), by_rates: [by_velocity, mass] });
            }
            position -= change;
        }
        None
    }

    pub(super) fn add_to(&mut self, sum: &mut Sum, points: &[f64]) {
        if self.try_add_to(sum, points).is_none() {
            sum.cost = f64::INFINITY;
        }
    }

    fn try_add_to(&mut self, sum: &mut Sum, points: &[f64]) -> Option<()> {
        let dof = sum.dof;
        let (mut state, mut solved) = ([DVector::zeros(dof), DVector::zeros(dof)], Vec::new());
        for index in 0..self.steps.len() {
            let (stencils, rate) = self.steps[index];
            let aim = [0, 1]
                .map(|order| DVector::from_fn(dof, |joint, _| stencils[order].read(points, dof, joint)));
            solved.push(self.step(&mut state, aim, rate)?);
        }
        // The slopes of the later steps' costs by this step's position and velocity.
        let mut later = [DVector::zeros(dof), DVector::zeros(dof)];
        for ((stencils, rate), Solved { input, own, by_rates }) in self.steps.iter().zip(solved).rev() {
            let (weight, rate) = (if *rate > 0.0 { self.weight / rate } else { 0.0 }, *rate);
            sum.cost += weight * input.norm_squared();
            let by_input = input * (2.0 * weight);
            let [by_position, by_velocity] =
                [0, 1].map(|order| &later[order] - self.gains[order].component_mul(&by_input));
            let multiplier = own.solve(&(by_position + &by_velocity * rate))?;
            for (stencil, gains) in stencils.iter().zip(&self.gains) {
                (0..dof).for_each(|joint| {
                    sum.pull(stencil, joint, gains[joint] * (by_input[joint] + multiplier[joint]))
                });
            }
            let inertial = &by_rates[1] * &multiplier * rate;
            later = [(&by_rates[0] * &multiplier + &inertial - by_velocity) * rate, inertial];
        }
        Some(())
    }
}
