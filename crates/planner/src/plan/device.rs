//! Planning on a GPU: the ends that it is sent to, and the certifying of what it proposes.

use std::borrow::Cow;

use gpu::Quad;

use super::goals::{Candidate, Checked};
use super::{Job, Plan};
use crate::optimise::Optimiser;
use crate::optimise::device::proposed_spline;
use crate::{Cell, Failure, Request, Robot, State, Trajectory};

/// A move that takes fewer seconds than this is too small for `f32`.
const LEAST_FLOOR: f64 = 1e-2;
/// The kernels know nothing of torque. Where it slows a motion by more than this factor, the CPU does better.
const MOST_SLOWING: f64 = 1.05;

/// A request with one goal, from rest to rest, and the best certified motion so far.
pub(crate) struct Ways<'a> {
    cell: &'a Cell,
    request: &'a Request,
    robot: Cow<'a, Robot>,
    start: Vec<f64>,
    goal: Checked,
    /// The quickest first.
    ends: Vec<Candidate>,
    notes: Vec<String>,
    /// With its least duration, which is not its own if the request has a `duration`.
    best: Option<(f64, Trajectory)>,
}

impl<'a> Ways<'a> {
    /// A joint goal is its own end. A pose goal has none until [`Self::end_at`].
    pub(crate) fn new(cell: &'a Cell, request: &'a Request) -> Result<Self, Failure> {
        let robot = cell.robot_for(request)?;
        let mut job = Job::new(cell, &robot, request, true)?;
        let mut goals = job.check_goals(request)?;
        let ends = if goals[0].target().is_none() { job.candidates(&mut goals) } else { Vec::new() };
        let Job { start, notes, .. } = job;
        let mut ways =
            Self { cell, request, robot, start, goal: goals.swap_remove(0), ends, notes, best: None };
        ways.rank_ends();
        Ok(ways)
    }

    /// `relax` is whether the solutions are too near something to keep the margins.
    pub(crate) fn end_at(&mut self, solutions: Vec<Vec<f64>>, relax: bool) {
        let end = |joints: Vec<f64>| {
            let floor = curves::timing::least_time(&self.start, &joints, self.robot.limits.rate_limits());
            Candidate { goal: 0, joints, floor, relax }
        };
        self.ends = solutions.into_iter().map(end).collect();
        self.rank_ends();
    }

    fn rank_ends(&mut self) {
        self.ends.sort_by(|a, b| a.floor.total_cmp(&b.floor));
        if self.ends.first().is_some_and(|end| end.floor < LEAST_FLOOR) {
            self.ends.clear();
        }
    }

    pub(crate) fn end_count(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is a motion within a factor of the least time without obstacles.
    pub(crate) fn is_within(&self, factor: f64) -> bool {
        self.best.as_ref().is_some_and(|&(seconds, _)| seconds <= factor * self.ends[0].floor)
    }

    /// Appends the problem of the straight line to one of the ends.
    pub(crate) fn lay_out(&self, end: usize, table: &mut Vec<Quad>) {
        let route = [self.start.clone(), self.ends[end].joints.clone()];
        let states = route.clone().map(State::at_rest);
        Optimiser::along(&self.robot, &mut self.cell.checker(), &route, states.each_ref(), None)
            .lay_out([&route[0], &route[1]], table);
    }

    /// Keeps the first proposal that is quicker than the best so far and is certified. Each has its end.
    pub(crate) fn certify<'b>(&mut self, proposals: impl Iterator<Item = (usize, &'b [f32])>) {
        let Ok(mut job) = Job::new(self.cell, &self.robot, self.request, true) else { return };
        let to_beat = self.best.as_ref().map_or(f64::INFINITY, |&(seconds, _)| seconds);
        let certified = |(end, output): (usize, &[f32])| {
            let mut end = self.ends[end].clone();
            let mut spline = proposed_spline(&self.robot, [&self.start, &end.joints], output)?;
            let [by_rates, by_torque] = job.time_scales(&spline).ok()?;
            spline.scale_time(by_rates.max(by_torque)).ok()?;
            (by_torque <= MOST_SLOWING * by_rates && spline.duration() < to_beat).then_some(())?;
            let leg = job.leg(&self.goal, &mut end, "goal").ok()?;
            let quickest = job.certify_slowing(spline, &leg.ends());
            let quickest = quickest
                .map_err(|refusal| tracing::debug!(reason = refusal.reason(&job.checker), "refused"))
                .ok()?;
            Some((quickest.duration(), job.fit_duration(quickest, self.request, &leg.ends()).ok()?))
        };
        let found = proposals.filter_map(certified).next();
        self.best = found.or(self.best.take());
    }

    /// The best motion, if it [`Self::is_within`] `factor`.
    pub(crate) fn into_plan(self, factor: f64) -> Option<Plan> {
        self.is_within(factor).then_some(())?;
        let (_, motion) = self.best?;
        Some(Plan { motion, goal_index: 0, rejected_goals: Vec::new(), cut_short: false, notes: self.notes })
    }
}
