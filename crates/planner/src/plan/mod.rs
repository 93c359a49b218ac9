//! The `plan` job: from a start to the quickest of some goals.

mod attempts;
mod detour;
#[cfg(feature = "gpu")]
pub(crate) mod device;
mod goals;
mod leg;
mod library;
mod open;
mod pace;
mod passage;
mod poses;
mod route;
mod schedule;
mod stop;
mod timing;
mod validity;

use std::borrow::Cow;

use curves::BSpline;
use hyperframes::Checker;
use hyperframes::frames::FrameLibrary;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::Serialize;

use crate::certificate::{End, Ends};
use crate::deadline::Deadline;
use crate::ik::goal_name;
use crate::request::is_stop;
use crate::terms::Terms;
use crate::{Cell, Failure, ProvenPath, Request, Robot, Seeding, State, Trajectory};
use attempts::{Found, Setback};
pub(crate) use goals::Candidate;
use leg::Leg;
pub use open::TrajectoryProblem;
use validity::Strictness;

/// How many more routes may be tried once there is a result: for one goal, and for a list.
const RETRIES: [usize; 2] = [2, 4];
/// The usual IK gives at least this many distinct ends for most goals.
const FEW_ENDS: usize = 8;

/// A certified motion to one of a request's goals: a [`Trajectory`], or a [`ProvenPath`] without timing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan<M = Trajectory> {
    /// The motion, with its certificate.
    pub motion: M,
    /// The goal that it reaches.
    pub goal_index: usize,
    /// Why each of the other goals was not chosen.
    pub rejected_goals: Vec<RejectedGoal>,
    /// Whether the timeout ended the work, so that another run may give another result.
    pub cut_short: bool,
    /// What the caller should know, such as a start that was moved onto its limit.
    pub notes: Vec<String>,
}

/// A goal of a list that the plan does not go to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RejectedGoal {
    /// Its place in the list.
    pub index: usize,
    /// It is out of reach, collides, or would take longer.
    pub reason: String,
}

impl Cell {
    /// Plans a near time-optimal trajectory that ends at rest, and certifies it.
    pub fn plan(&self, request: &Request) -> Result<Plan, Failure> {
        self.plan_to(request, None)
    }

    /// As [`Self::plan`], but to one of [`Self::ends`] if that is given.
    pub(crate) fn plan_to(&self, request: &Request, end: Option<&Candidate>) -> Result<Plan, Failure> {
        self.plan_part(request, end, None)
    }

    /// As [`Self::plan_to`]. An `inner_end` (0 or 1) lies within a longer motion, so it relaxes no margin.
    pub(crate) fn plan_part(
        &self,
        request: &Request,
        end: Option<&Candidate>,
        inner_end: Option<usize>,
    ) -> Result<Plan, Failure> {
        let _span = tracing::info_span!("plan").entered();
        let robot = self.robot_for(request)?;
        let mut job = Job { inner_end, ..Job::new(self, &robot, request, true)? };
        if is_stop(&request.goals) {
            return job.plan_stop(request);
        }
        let mut goals = job.check_goals(request)?;
        let attempt = |job: &mut Job, leg: &Leg, budget: usize, to_beat: f64| {
            let sampled =
                (request.seeding == Seeding::Mppi).then(|| job.time_by_sampling(leg, to_beat)).flatten();
            let trajectory = sampled
                .map_or_else(|| job.search_and_time(leg, budget, to_beat), |sampled| Ok(Some(sampled)))?;
            Ok(trajectory.map(|trajectory| (trajectory.duration(), trajectory)))
        };
        let (mut plan, mut candidate) = match end {
            Some(end) => job.choose(&goals, vec![end.clone()], RETRIES[0], attempt),
            None => job.choose_any(&mut goals, RETRIES[usize::from(request.goals.len() > 1)], attempt),
        }?;
        if request.duration.is_some() {
            let leg =
                job.leg(&goals[candidate.goal], &mut candidate, &goal_name(plan.goal_index, goals.len()))?;
            plan.motion = job.fit_duration(plan.motion, request, &leg.ends())?;
        }
        Ok(plan)
    }

    /// Up to `most` of the joint values that a request's motion could end at, the most promising first.
    /// Their ends and their lines are certified, and the rest of the way is not.
    pub(crate) fn ends(&self, request: &Request, most: usize) -> Result<Vec<Candidate>, Failure> {
        let robot = self.robot_for(request)?;
        let mut job = Job::new(self, &robot, request, true)?;
        let mut goals = job.check_goals(request)?;
        job.is_thorough = most > FEW_ENDS;
        let (mut ends, mut barred) = (Vec::new(), Vec::new());
        for mut candidate in job.candidates(&mut goals) {
            if ends.len() == most {
                break;
            }
            match job.leg(&goals[candidate.goal], &mut candidate, "goal") {
                Ok(_) => ends.push(candidate),
                Err(_) => barred.push(candidate),
            }
        }
        if ends.is_empty() {
            job.choose(&goals, barred, 0, |_, _, _, _| -> Found<()> { Ok(None) })?;
        }
        Ok(ends)
    }

    /// Plans straight segments in joint space, and proves them clear. It needs no rate limits.
    pub fn plan_path(&self, request: &Request) -> Result<Plan<ProvenPath>, Failure> {
        let _span = tracing::info_span!("plan").entered();
        if let Some(key) = request.key_that_needs_timing() {
            return Err(Failure::Invalid(format!("`{key}` needs a timed trajectory, and not a path only")));
        }
        let mut job = Job::new(self, &self.robot, request, false)?;
        let mut goals = job.check_goals(request)?;
        let retries = if goals.len() > 1 { RETRIES[1] } else { 0 };
        let (plan, _) = job.choose_any(&mut goals, retries, |job, leg, budget, _| {
            let path = job.along_route(leg, budget, |job, route| job.prove_route(route, &leg.ends()))?;
            Ok(Some((path.length(), path)))
        })?;
        Ok(plan)
    }

    /// The robot with the limits that a request's timing must keep.
    pub(crate) fn robot_for(&self, request: &Request) -> Result<Cow<'_, Robot>, Failure> {
        self.robot.limits.require_rates(self.robot.tree())?;
        let Some(share) = request.speed_scale else { return Ok(Cow::Borrowed(&self.robot)) };
        if !(1e-4..=1.0).contains(&share) {
            return Err(Failure::Invalid(format!("speed_scale must be between 0.0001 and 1, not {share}")));
        }
        let mut robot = Robot::clone(&self.robot);
        robot.limits.scale_rates(share);
        Ok(Cow::Owned(robot))
    }
}

/// The state of one request.
struct Job<'a> {
    robot: &'a Robot,
    checker: Checker<'a>,
    frames: Option<&'a FrameLibrary>,
    /// The ends that the library has been asked the way to.
    asked: Vec<Vec<f64>>,
    start: Vec<f64>,
    /// Those that hold for every goal.
    terms: Terms,
    running: Option<(BSpline, f64)>,
    /// The end that relaxes no margin, if there is one.
    inner_end: Option<usize>,
    /// Whether the cost is time, and not length.
    timed: bool,
    random: Pcg64Mcg,
    deadline: Deadline,
    strictness: Strictness,
    /// Whether more than the joints' rates held the last motion back. Its distance from the floor then
    /// says nothing about its route.
    was_held_back: bool,
    /// Whether IK looks for many more solutions, since the first ones led nowhere.
    is_thorough: bool,
    /// Batches that searches have judged since this was last read.
    searched: usize,
    notes: Vec<String>,
}

impl<'a> Job<'a> {
    fn new(cell: &'a Cell, robot: &'a Robot, request: &Request, timed: bool) -> Result<Self, Failure> {
        robot.check_can_avoid(&cell.scene)?;
        let (checker, mut notes) = (cell.checker(), Vec::new());
        let start = robot.limits.admit(robot.tree(), "start", &request.start, &mut notes)?;
        if let Some(seconds) = request.duration.filter(|seconds| !(0.0..=1e6).contains(seconds)) {
            return Err(Failure::Invalid(format!("duration must be between 0 and 1e6 s, not {seconds}")));
        }
        Ok(Self {
            terms: Terms::of(robot, &checker, request, &start).map_err(Failure::Invalid)?,
            running: request.running.clone().filter(|(running, _)| running.dimension() == robot.dof()),
            random: Pcg64Mcg::seed_from_u64(request.seed),
            deadline: Deadline::after(request.timeout),
            strictness: Strictness::default(),
            was_held_back: false,
            is_thorough: false,
            searched: 0,
            frames: cell.frames.as_deref(),
            asked: Vec::new(),
            robot,
            checker,
            start,
            inner_end: None,
            timed,
            notes,
        })
    }

    fn search_and_time(
        &mut self,
        leg: &Leg,
        budget: usize,
        to_beat: f64,
    ) -> Result<Option<Trajectory>, Setback> {
        self.along_route(leg, budget, |job, route| job.time_route(route, leg, to_beat))
    }

    fn plan_stop(mut self, request: &Request) -> Result<Plan, Failure> {
        Terms::approach(self.robot, &self.checker, &request.goals[0]).map_err(Failure::Invalid)?;
        let terms = Terms { lines: Default::default(), ..self.terms.clone() };
        let state = terms.moving_start.clone().unwrap_or_else(|| State::at_rest(self.start.clone()));
        self.admit(&terms, 0, ("start", &state.position), true)?;
        // Only where it finds no stop that keeps the margins does it settle for one that ends nearer.
        let stop = self.stop(&state, false).or_else(|_| self.stop(&state, true));
        let stop = stop.map_err(|refusal| {
            Failure::NoSolution(format!("the robot cannot brake in time: {}", refusal.reason(&self.checker)))
        })?;
        let last = stop.spline().evaluate(f64::MAX, 0);
        let motion = self.fit_duration(
            stop,
            request,
            &Ends { start: &state.position, goal: End::Joints(&last), terms: &terms },
        )?;
        Ok(Plan { motion, goal_index: 0, rejected_goals: Vec::new(), cut_short: false, notes: self.notes })
    }

    fn fit_duration(
        &mut self,
        quickest: Trajectory,
        request: &Request,
        ends: &Ends,
    ) -> Result<Trajectory, Failure> {
        let Some(seconds) = request.duration else { return Ok(quickest) };
        self.last_for(&quickest, seconds, ends).map_err(|refusal| refusal.failure(&self.checker))
    }
}
