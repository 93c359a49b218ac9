//! Sequential convex programming on a shape.
//!
//! The tube about the path is thin and curved, so a useful step leaves it, and the next comes back.
//! Steps are therefore not judged by a merit function: the damping follows the curvature that the
//! last step met, and the radius keeps the linearisation's error to a few tolerances. The certifier
//! judges the result.

use hyperframes::Checker;

use super::Job;
use super::shape::Shape;
use crate::joints::dot;
use crate::quadratic::{PRICE, Program};
use crate::stencil::SPAN;

/// The most that a control point moves in a step, without and with obstacles to avoid.
const RADII: [f64; 2] = [0.4, 0.1];
/// The linearisation's error that the radius aims for, in tolerances.
const DRIFT: f64 = 15.0;
/// Constraints count as met when none is broken by more than this share.
const MET: f64 = 0.008;
/// A peak between nodes that leaves less than this share of the reserve gets a node of its own.
const PEAK: f64 = 0.4;
/// The relative cost to which a step is solved at best, and a gain that counts as none.
const PRECISION: f64 = 1e-3;
const SLIGHT_GAIN: f64 = 2e-3;
/// The cost's curvature that is assumed at first, and at least, by the mean square of a step.
const FIRST_DAMPING: f64 = 0.3;
const LEAST_DAMPING: f64 = 0.01;
const MOST_SETTLING_STEPS: usize = 16;

/// A shape, and the state of its optimisation.
pub(super) struct Polisher<'a, 'cell> {
    job: &'a Job<'a>,
    pub(super) shape: Shape,
    /// Present if collisions are to be avoided.
    checker: Option<Checker<'cell>>,
    program: Program,
    damping: f64,
    radius: f64,
    last_step: Vec<f64>,
}

impl<'a, 'cell> Polisher<'a, 'cell> {
    pub(super) fn new(job: &'a Job, mut shape: Shape, checker: Option<Checker<'cell>>) -> Self {
        shape.tidy(job.robot, job.entry.as_deref());
        let radius = RADII[usize::from(checker.is_some())];
        let mut polisher = Self {
            job,
            shape,
            checker,
            program: Program::default(),
            damping: FIRST_DAMPING,
            radius,
            last_step: Vec::new(),
        };
        polisher.linearise();
        polisher
    }

    fn linearise(&mut self) {
        // The old one goes first, to halve the memory.
        self.program = Program::default();
        self.program = self.job.linearise(&self.shape);
        self.job.add_efforts(&self.shape, &mut self.program);
    }

    /// The most by which a node breaks a track or a limit, as a share of it.
    fn violation(&self) -> f64 {
        let balls = self
            .program
            .balls
            .iter()
            .map(|ball| ball.map(|row| row.value))
            .map(|offset| dot(&offset, &offset).sqrt() - 1.0);
        let bounds =
            self.program.bounds.iter().filter(|(_, price)| *price == PRICE).map(|(row, _)| row.value);
        balls.chain(bounds).fold(0.0, f64::max)
    }

    /// Takes one step, and returns how much it lowered the cost.
    fn step(&mut self, precision: f64) -> f64 {
        let (job, shape) = (self.job, &mut self.shape);
        job.add_region(shape, self.radius, &mut self.program);
        if job.fixed_seconds.is_some() {
            Job::add_motion(shape, &mut self.program);
        }
        if let Some(checker) = &mut self.checker {
            Job::add_clearance(shape, checker, &mut self.program);
        }
        let (rows, before) = (shape.rows().min(40) as f64, job.cost(shape));
        let solution = self.program.solve(
            shape.points.len(),
            SPAN * shape.dof,
            self.damping / rows,
            job.fixed_seconds.is_some(),
            precision,
        );
        shape
            .points
            .iter_mut()
            .zip(&solution.step)
            .for_each(|(value, step)| *value += step.clamp(-RADII[0], RADII[0]));
        shape.seconds *= (1.0 + solution.time).clamp(0.5, 10.0);
        shape.tidy(job.robot, job.entry.as_deref());
        self.linearise();

        let (mut loss, mut drift) = (0.0, 1e-9_f64);
        for (ball, (multiplier, expected)) in self.program.balls.iter().zip(&solution.balls) {
            let error = [0, 1, 2].map(|axis| ball[axis].value - expected[axis]);
            loss += multiplier * dot(expected, &error);
            drift = drift.max(dot(&error, &error).sqrt());
        }
        let curvature = 2.0 * loss * rows / (dot(&solution.step, &solution.step) + 1e-18);
        self.damping = curvature.max(self.damping / 2.0).min(4.0 * self.damping).max(LEAST_DAMPING);
        let size = solution.step.iter().fold(0.0, |size: f64, step| size.max(step.abs()));
        // A step that undoes the last was too long, whatever its drift.
        let [last, step] = [&self.last_step, &solution.step];
        let turns_back = dot(last, step) < -0.5 * (dot(last, last) * dot(step, step)).sqrt();
        let most = if turns_back { 0.5 * size } else { 2.0 * self.radius };
        self.radius =
            (size * (DRIFT / drift).sqrt()).min(most).clamp(0.01, RADII[usize::from(self.checker.is_some())]);
        self.last_step = solution.step;
        let gain = before - job.cost(&self.shape);
        let violation = self.violation();
        job.record(&mut self.shape, "SQP", Some(violation));
        tracing::debug!(seconds = self.shape.seconds, gain, violation, size, damping = self.damping, "step");
        gain
    }

    /// Steps until the cost stops falling, at most `steps` times.
    pub(super) fn improve(&mut self, steps: usize) {
        let _span = tracing::info_span!("improve").entered();
        let (mut gain, mut idle) = (1.0_f64, 0);
        for _ in 0..steps {
            if idle == 2 || self.job.deadline.has_passed() {
                break;
            }
            gain = self.step((0.2 * gain.abs()).clamp(PRECISION, 0.02));
            idle = if gain.abs() < SLIGHT_GAIN { idle + 1 } else { 0 };
        }
    }

    /// Takes ever shorter steps, with a node at each peak of the error, until the constraints are met.
    pub(super) fn settle(&mut self) {
        let _span = tracing::info_span!("settle").entered();
        let mut damping = self.damping.max(1.0);
        for _ in 0..MOST_SETTLING_STEPS {
            let violation = self.violation();
            if violation < 0.3 {
                let peaks = self.job.peaks(&self.shape, PEAK);
                if peaks.is_empty() && violation < MET {
                    break;
                }
                self.shape.nodes.extend(peaks);
                self.shape.nodes.sort_by(f64::total_cmp);
                self.shape.nodes.dedup();
                self.linearise();
            }
            damping = (4.0 * damping).min(1e4);
            self.damping = damping;
            self.step(PRECISION);
        }
    }
}
