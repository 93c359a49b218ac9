//! The `follow` job: the tool runs along a path at constant speed, within a tolerance.
//!
//! Inverse kinematics gives a few branches, diffusion and SQP improve each, and the best that the
//! certifier accepts is the result.

mod check;
mod course;
mod diffuse;
mod gauge;
mod guess;
mod model;
mod open;
mod path;
mod polish;
mod request;
mod search;
mod shape;
#[cfg(test)]
mod tests;
mod words;

use std::sync::Arc;

use crate::admit::admit_clear;
use crate::certificate::ROOM_TO_JOIN;
use crate::deadline::Deadline;
use crate::limits::check_values;
use crate::{Cell, Failure, Plan, Request, Robot, evidence};
pub(crate) use course::Course;
pub use course::TrackKind;
use gauge::Gauge;
pub use open::FollowProblem;
pub use request::{Aim, FollowRequest, Followed, Iterate, Rounding, WarmStart};

/// What a motion along a path is proven under.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Process {
    pub(crate) course: Arc<Course>,
    /// When progress is 0 and 1, in seconds.
    pub(crate) window: [f64; 2],
    /// The joint values at progress 0, if they are pinned.
    pub(crate) entry: Option<Vec<f64>>,
    /// Otherwise it begins and ends at speed.
    pub(crate) has_ramps: bool,
}

/// A request that has been checked.
#[derive(Clone)]
struct Job<'a> {
    cell: &'a Cell,
    robot: &'a Robot,
    request: &'a FollowRequest,
    course: Arc<Course>,
    entry: Option<Vec<f64>>,
    /// The time on the path, if a speed is asked for.
    fixed_seconds: Option<f64>,
    deadline: Deadline,
}

impl<'a> Job<'a> {
    fn new(cell: &'a Cell, request: &'a FollowRequest, notes: &mut Vec<String>) -> Result<Self, Failure> {
        let (robot, invalid) = (&*cell.robot, |reason: &str| Failure::Invalid(format!("follow: {reason}")));
        let deadline = Deadline::after(request.timeout);
        robot.check_can_avoid(&cell.scene)?;
        robot.limits.require_rates(robot.tree())?;
        let course = Course::new(robot, request).map_err(|reason| invalid(&reason))?;
        evidence::note(|evidence| evidence.path = Some(course.path()));
        if let Some(speed) = request.speed.filter(|speed| !(1e-6..=1e3).contains(speed)) {
            return Err(invalid(&format!("speed must be from 1e-6 to 1000 m/s, not {speed}")));
        }
        let has_moves = request.from_start || request.to_start;
        if has_moves && !request.ramps {
            return Err(invalid("`from_start` and `to_start` join the path at rest, so they need `ramps`"));
        }
        if request
            .warm
            .as_ref()
            .is_some_and(|warm| warm.0.dof != robot.dof() || warm.0.has_ramps() != request.ramps)
        {
            return Err(invalid("the warm start has other joints, or other `ramps`"));
        }
        let entry = match &request.start {
            None if has_moves || request.pin_start => {
                return Err(invalid("`pin_start`, `from_start` and `to_start` need a `start`"));
            }
            Some(start) if request.pin_start => {
                Some(robot.limits.admit(robot.tree(), "start", start, notes)?)
            }
            Some(start) => check_values(robot.tree(), "start", start).map(|()| None)?,
            None => None,
        };
        if let Some(entry) = &entry {
            let (mut gauge, mut checker) = (Gauge::new(robot.tree(), &course), cell.checker());
            gauge.place(entry);
            let (share, track) = gauge.worst(0.0);
            if share > 1.0 {
                let reason = format!("start: at point 0, {}", course.miss(track, share));
                return Err(Failure::Invalid(evidence::found_at(entry, reason)));
            }
            admit_clear(&mut checker, entry, false).map_err(|failure| failure.within("start"))?;
        }
        let fixed_seconds = request.speed.map(|speed| course.length / speed);
        Ok(Self { cell, robot, request, course: Arc::new(course), entry, fixed_seconds, deadline })
    }

    /// Adds the planned moves from `start` and back to it.
    fn join(&self, followed: &mut Followed) -> Result<(), Failure> {
        let Some(start) = &self.request.start else { return Ok(()) };
        for (key, is_asked, is_before) in
            [("from_start", self.request.from_start, true), ("to_start", self.request.to_start, false)]
        {
            if !is_asked {
                continue;
            }
            let end = followed.motion.spline().evaluate(if is_before { f64::MIN } else { f64::MAX }, 0);
            let (from, to) = if is_before { (start.clone(), end) } else { (end, start.clone()) };
            let request =
                Request { seed: self.request.seed, timeout: self.request.timeout, ..Request::new(from, to) };
            let plan_at = |speed_scale| {
                let request = Request { speed_scale, ..request.clone() };
                self.cell.plan_part(&request, None, Some(usize::from(is_before)))
            };
            let join = |mut plan: Plan| {
                plan.motion.terms.speed_scale = None;
                let mut parts = [&followed.motion, &plan.motion];
                parts.rotate_left(usize::from(is_before));
                let apart = "the move meets the path a whole turn away; give endless joints a range";
                let mut joined = parts[0].then(parts[1]).ok_or_else(|| Failure::NoSolution(apart.into()))?;
                let times = [parts[0].duration(), joined.duration()];
                joined.prove_joined(self.cell, [(self.cell, parts[1], times)]).map(|()| (plan, joined))
            };
            // Only the move back is late.
            let retry = |failure| if is_before { Err(failure) } else { join(plan_at(Some(ROOM_TO_JOIN))?) };
            let (plan, joined) = plan_at(None)
                .and_then(|plan| join(plan).or_else(retry))
                .map_err(|failure| failure.within(key))?;
            if is_before {
                followed.process_window = followed.process_window.map(|time| time + plan.motion.duration());
            }
            let process = std::mem::replace(&mut followed.motion, joined).terms.process;
            // An export proves the path again, on the joined motion's clock.
            followed.motion.terms.process =
                process.map(|process| Process { window: followed.process_window, ..process });
            followed.cut_short |= plan.cut_short;
            followed.notes.extend(plan.notes);
        }
        Ok(())
    }
}

impl Cell {
    /// Runs a link along a path at constant speed: as fast as the limits allow, or at the request's
    /// speed with little joint motion. The tolerance and the cones are proven for every instant.
    ///
    /// The search is local, so a quicker motion may exist, as may one where none is found.
    pub fn follow(&self, request: &FollowRequest) -> Result<Followed, Failure> {
        let _span = tracing::info_span!("follow").entered();
        let mut notes = Vec::new();
        let job = Job::new(self, request, &mut notes)?;
        let mut followed = job.solve().map_err(|reason| job.deadline.excuse(Failure::NoSolution(reason)))?;
        followed.cut_short = job.deadline.cut_short();
        followed.notes.splice(..0, notes);
        job.join(&mut followed)?;
        Ok(followed)
    }
}
