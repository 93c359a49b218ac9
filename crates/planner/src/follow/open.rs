//! The `follow` job's problem, open to any optimizer.

use curves::Band;
use problem::{Bounds, Constrained, Entry, Objective};

use super::shape::{NODES_PER_PIECE, Shape, subdivide};
use super::{FollowRequest, Followed, Job};
use crate::ik::seed_in_range;
use crate::joints::dot;
use crate::limits::check_variables;
use crate::stencil::SPAN;
use crate::{Cell, Failure};

/// The share of a track's room that nodes keep to. Unlike in the job, no node is added where the error peaks.
const NODE_SHARE: f64 = 0.9;
/// The cost of a constraint's squared excess, against the logarithm of the duration.
const PENALTY: f64 = 10.0;
/// How far the logarithm of the duration may be from the first guess's.
const LOG_TIME_RANGE: f64 = 5.0;
/// The standard deviation of the noise in that logarithm.
const LOG_TIME_NOISE: f64 = 0.1;

/// The least time along a path, on the branch that `follow` would improve first.
///
/// The variables are the control points of a cubic B-spline in progress, row by row, and then the logarithm of
/// its duration in seconds. As in the job's first pass, efforts and obstacles are left to the certifier.
pub struct FollowProblem<'a> {
    job: Job<'a>,
    /// At the point that was last given.
    shape: Shape,
    first_guess: Vec<f64>,
    ranges: [Vec<f64>; 2],
    inequality_count: usize,
    /// The factor of the noise's inverse covariance, at the first guess until a solver moves it.
    metric: Band,
}

impl Cell {
    /// Follows a path by inverse kinematics, and fits a first guess to the most promising branch.
    ///
    /// The request is for the time on the path alone: it has no `ramps`, `speed`, `pin_start` or `warm`.
    pub fn follow_problem<'a>(&'a self, request: &'a FollowRequest) -> Result<FollowProblem<'a>, Failure> {
        let keys = [
            ("ramps", request.ramps),
            ("speed", request.speed.is_some()),
            ("pin_start", request.pin_start),
            ("warm", request.warm.is_some()),
        ];
        if let Some((key, _)) = keys.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Failure::Invalid(format!("the follow problem does not take `{key}`")));
        }
        let job = Job::new(self, request, &mut Vec::new())?;
        let branches = job.branches(&mut self.checker(), &seed_in_range(job.robot, request.start.as_deref()));
        let mut shape = branches.and_then(|branches| job.shape(&branches[0])).map_err(Failure::NoSolution)?;
        shape.nodes = subdivide(shape.breaks(), 2 * NODES_PER_PIECE);
        // The error peaks at corners. Vertices that outnumber the nodes stand for a smooth curve.
        if job.course.progress.len() <= shape.nodes.len() {
            shape.nodes.extend(&job.course.progress);
            shape.nodes.sort_by(f64::total_cmp);
            shape.nodes.dedup();
        }
        let (log_time, limits, program) = (shape.seconds.ln(), &job.robot.limits, job.linearise(&shape));
        let mut metric = Band::zeros(shape.points.len(), SPAN * shape.dof);
        job.factor_metric(&shape, &mut metric);
        Ok(FollowProblem {
            first_guess: [&shape.points[..], &[log_time]].concat(),
            ranges: [(&limits.lower, -LOG_TIME_RANGE), (&limits.upper, LOG_TIME_RANGE)]
                .map(|(limits, reach)| [limits.repeat(shape.rows()), vec![log_time + reach]].concat()),
            inequality_count: program.balls.len() + program.bounds.len(),
            job,
            shape,
            metric,
        })
    }
}

impl FollowProblem<'_> {
    /// A spline through the solutions of inverse kinematics, as quick as its rate limits allow.
    pub fn first_guess(&self) -> Vec<f64> {
        self.first_guess.clone()
    }

    /// The logarithm of the duration, plus penalties on rates, the tolerance and the cones. It has a
    /// preconditioner, and a noise shape that keeps near the path.
    pub fn objective(&mut self) -> impl Objective {
        Posed { problem: self, is_penalised: true }
    }

    /// The same, with inequalities in place of the penalties.
    pub fn constrained(&mut self) -> impl Constrained {
        Posed { problem: self, is_penalised: false }
    }

    /// Scales the motion at `x` in time onto its limits, and certifies it. The result has no history.
    pub fn certify(&mut self, x: &[f64]) -> Result<Followed, Failure> {
        check_variables(x, self.first_guess.len())?;
        self.place(x);
        self.shape.seconds = self.shape.least_seconds(self.job.robot);
        self.job.certify(self.shape.clone()).map_err(|miss| Failure::NoSolution(miss.reason))
    }

    fn place(&mut self, x: &[f64]) {
        let (points, log_time) = x.split_at(x.len() - 1);
        self.shape.points.copy_from_slice(points);
        self.shape.seconds = log_time[0].exp();
    }

    /// Overwrites the inequalities' values, and appends their slopes: first the tracks', then the rates'.
    fn inequalities(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        self.place(x);
        let program = self.job.linearise(&self.shape);
        for (row, ball) in program.balls.iter().enumerate() {
            let offset = ball.map(|part| part.value / NODE_SHARE);
            values[row] = (dot(&offset, &offset) - 1.0) / 2.0;
            for (part, length) in ball.iter().zip(offset) {
                let entry = |(column, slope)| Entry { row, column, value: slope * length / NODE_SHARE };
                jacobian.extend(program.entries(part).map(entry));
            }
        }
        for (row, (rate, _)) in (program.balls.len()..).zip(&program.bounds) {
            values[row] = rate.value;
            // The job's slope by time is that of a rate on its limit.
            let by_time = (x.len() - 1, rate.by_time * (rate.value + 1.0));
            let entries = program.entries(rate).chain([by_time]);
            jacobian.extend(entries.map(|(column, value)| Entry { row, column, value }));
        }
    }
}

struct Posed<'p, 'a> {
    problem: &'p mut FollowProblem<'a>,
    is_penalised: bool,
}

impl Objective for Posed<'_, '_> {
    fn dimension(&self) -> usize {
        self.problem.first_guess.len()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let mut cost = x[x.len() - 1];
        gradient.fill(0.0);
        gradient[x.len() - 1] = 1.0;
        if self.is_penalised {
            let (mut values, mut jacobian) = (vec![0.0; self.inequality_count()], Vec::new());
            self.problem.inequalities(x, &mut values, &mut jacobian);
            cost += PENALTY * values.iter().map(|value| value.max(0.0).powi(2)).sum::<f64>();
            for Entry { row, column, value } in jacobian {
                gradient[column] += 2.0 * PENALTY * values[row].max(0.0) * value;
            }
        }
        cost
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(Bounds { lower: &self.problem.ranges[0], upper: &self.problem.ranges[1] })
    }

    /// By the noise's covariance.
    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        let FollowProblem { job, shape, metric, .. } = &mut *self.problem;
        job.factor_metric(shape, metric);
        metric.forward(&mut vector[..shape.points.len()]);
        vector[shape.points.len()] *= LOG_TIME_NOISE;
        self.shape_noise(vector);
        true
    }

    fn centre_noise(&mut self, mean: &[f64]) {
        self.problem.place(mean);
        self.problem.job.factor_metric(&self.problem.shape, &mut self.problem.metric);
    }

    fn shape_noise(&mut self, noise: &mut [f64]) {
        let (points, log_time) = noise.split_at_mut(noise.len() - 1);
        self.problem.metric.backward(points);
        log_time[0] *= LOG_TIME_NOISE;
    }
}

impl Constrained for Posed<'_, '_> {
    fn equality_count(&self) -> usize {
        0
    }

    fn inequality_count(&self) -> usize {
        self.problem.inequality_count
    }

    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        self.problem.inequalities(x, values, jacobian);
    }
}
