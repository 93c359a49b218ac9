//! The cost of a shape, with the metric that its gradient is taken under.
//!
//! A primitive's weights and the control points of its rollout are affine in each other, and a functional
//! gradient step is the same in any such coordinates. In control points the metric is banded, and the end
//! conditions just fix three rows at each end.

use curves::BSpline;
use hyperframes::Checker;
use lanes::dispatch;
use problem::Objective;

use super::change::Change;
use super::effort::Efforts;
use super::obstacles::Obstacles;
use super::sum::{Sum, breaks, trapezoids};
use super::tracking::Tracking;
use crate::Robot;
use crate::stencil::{DEGREE, Stencil};

/// The share of the rate and effort limits that is aimed for. Their costs let a little more through.
pub(super) const AIM: f64 = 0.98;
/// The cost of being a radian out of range throughout.
const RANGE_WEIGHT: f64 = 1e3;

/// The variables are the control points that the ends leave free, row by row.
pub(super) struct Cost<'a> {
    robot: &'a Robot,
    /// From 0 to 1.
    knots: Vec<f64>,
    pub(super) duration: f64,
    points: Vec<f64>,
    /// Derivatives 1 to 3, at the places where they may peak, with their shares of the duration.
    rates: [Vec<(Stencil, f64)>; 3],
    /// The cost of needing twice a rate limit throughout.
    pub(super) rate_weight: f64,
    pub(super) change: Change,
    pub(super) obstacles: Option<Obstacles<'a>>,
    pub(super) efforts: Option<Efforts<'a>>,
    pub(super) tracking: Option<Tracking<'a>>,
    sum: Sum,
    is_factored: bool,
    work: Vec<f64>,
}

impl<'a> Cost<'a> {
    /// Only the change from `taught`, which runs over phases from 0 to 1, and the joints' ranges.
    pub(super) fn new(robot: &'a Robot, taught: &BSpline, others: &[BSpline], duration: f64) -> Self {
        Self {
            robot,
            knots: taught.knots().to_vec(),
            duration,
            points: taught.control_points().to_vec(),
            rates: Default::default(),
            rate_weight: 0.0,
            change: Change::new(taught, others, duration),
            obstacles: None,
            efforts: None,
            tracking: None,
            sum: Sum::new(taught.rows().len(), robot.dof()),
            is_factored: false,
            work: Vec::new(),
        }
    }

    fn free(&self) -> std::ops::Range<usize> {
        DEGREE * self.sum.dof..self.points.len() - DEGREE * self.sum.dof
    }

    /// The variables of a shape on the same knots.
    pub(super) fn variables(&self, shape: &BSpline) -> Vec<f64> {
        shape.control_points()[self.free()].to_vec()
    }

    /// The shape at `x`, over phases from 0 to 1, without any last trace of being out of range.
    pub(super) fn shape(&self, x: &[f64]) -> Result<BSpline, curves::Error> {
        let (dof, free) = (self.sum.dof, self.free());
        let mut points = [&self.points[..free.start], x, &self.points[free.end..]].concat();
        points.chunks_exact_mut(dof).for_each(|row| self.robot.limits.bounds().clip(row));
        BSpline::new(DEGREE, self.knots.clone(), dof, points)
    }

    /// Puts the rate limits in the cost.
    pub(super) fn mind_rates(&mut self, weight: f64) {
        let knots = &self.knots;
        let middles = || breaks(knots).windows(2).map(|pair| ((pair[0] + pair[1]) / 2.0, pair[1] - pair[0]));
        let at = |order: usize| move |(phase, share)| (Stencil::new(knots, phase, order), share);
        if self.rate_weight == 0.0 {
            self.rates = [
                trapezoids(knots).chain(middles()).map(at(1)).collect(),
                trapezoids(knots).map(at(2)).collect(),
                middles().map(at(3)).collect(),
            ];
        }
        self.rate_weight = weight;
    }

    pub(super) fn efforts(&mut self) -> &mut Efforts<'a> {
        self.efforts.get_or_insert_with(|| Efforts::new(self.robot, &self.knots, self.duration))
    }

    /// Puts the tracking input in the cost: `weight` times its share of what it is at `x`.
    /// None if the controller cannot follow.
    pub(super) fn mind_tracking(&mut self, x: &[f64], weight: f64) -> Option<()> {
        let shape = self.shape(x).ok()?;
        let mut tracking = Tracking::new(self.robot, &self.knots, shape.control_points(), self.duration);
        self.sum.clear();
        tracking.add_to(&mut self.sum, shape.control_points());
        tracking.weight = Some(weight / self.sum.cost).filter(|weight| weight.is_normal())?;
        self.efforts().energy_weight = tracking.weight * self.duration;
        self.tracking = Some(tracking);
        Some(())
    }

    #[inline(always)]
    fn add_limits(&mut self) {
        let (limits, dof) = (&self.robot.limits, self.sum.dof);
        for index in self.free() {
            let (point, joint) = (self.points[index], index % dof);
            let excess = point - point.clamp(limits.lower[joint], limits.upper[joint]);
            if excess != 0.0 {
                self.sum.square_of_one(index, excess, RANGE_WEIGHT * self.change.shares[index / dof]);
            }
        }
        for ((stencils, (_, limits)), order) in self.rates.iter().zip(limits.rates()).zip(1..) {
            for (joint, limit) in limits.iter().enumerate().filter(|(_, limit)| limit.is_finite()) {
                let limit = limit * self.duration.powi(order);
                for (stencil, share) in stencils {
                    let rate = stencil.read(&self.points, dof, joint);
                    if rate.abs() > AIM * limit {
                        let excess = rate - (AIM * limit).copysign(rate);
                        self.sum.square(stencil, joint, excess, self.rate_weight * share / (limit * limit));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, checker: &mut Checker, x: &[f64], gradient: &mut [f64]) -> f64 {
        let free = self.free();
        self.points[free.clone()].copy_from_slice(x);
        self.sum.clear();
        self.is_factored = false;
        self.change.add_to(&mut self.sum, &self.points);
        self.add_limits();
        if let Some(obstacles) = &mut self.obstacles {
            obstacles.add_to(&mut self.sum, checker, &self.points);
        }
        if let Some(efforts) = &mut self.efforts {
            efforts.add_to(&mut self.sum, &self.points, AIM, self.tracking.is_some());
        }
        if let Some(tracking) = &mut self.tracking {
            tracking.add_to(&mut self.sum, &self.points);
        }
        gradient.copy_from_slice(&self.sum.gradient[free]);
        self.sum.cost
    }

    #[inline(always)]
    fn solve(&mut self, vector: &mut [f64]) {
        let (free, metric) = (self.free(), &mut self.sum.metric);
        if !std::mem::replace(&mut self.is_factored, true) {
            (0..free.start).chain(free.end..self.points.len()).for_each(|fixed| metric.row(fixed)[0] = 0.0);
            metric.factor();
        }
        self.work.resize(self.points.len(), 0.0);
        self.work[free.clone()].copy_from_slice(vector);
        metric.forward(&mut self.work);
        metric.backward(&mut self.work);
        vector.copy_from_slice(&self.work[free]);
    }
}

/// A [`Cost`] with the checker that it needs.
pub(super) struct Posed<'a, 'robot, 'cell>(
    pub(super) &'a mut Cost<'robot>,
    pub(super) &'a mut Checker<'cell>,
);

impl Objective for Posed<'_, '_, '_> {
    fn dimension(&self) -> usize {
        self.0.free().len()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        dispatch!(_simd => self.0.evaluate(self.1, x, gradient))
    }

    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        dispatch!(_simd => self.0.solve(vector));
        true
    }

    /// A few half waves for each joint, so that samples are smooth detours.
    fn shape_noise(&mut self, noise: &mut [f64]) {
        let (dof, heights) = (self.0.sum.dof, noise.to_vec());
        for (index, out) in noise.iter_mut().enumerate() {
            let angle = std::f64::consts::PI * self.0.knots[index / dof + DEGREE + 2];
            let waves = heights[index % dof..].iter().step_by(dof).zip([1.0, 2.0, 3.0, 4.0]);
            *out = waves.map(|(height, count)| height * angle.sin() * (count * angle).sin() / count).sum();
        }
    }
}
