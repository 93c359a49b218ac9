//! The `plan` job: from a start to the quickest of some goals.

mod goals;
mod open;
mod poses;
mod route;
mod schedule;
mod timing;
mod validity;

use hyperframes::Checker;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::Serialize;

use crate::certificate::{Ends, Refusal};
use crate::failure::describe;
use crate::ik::goal_name;
use crate::request::Deadline;
use crate::{Cell, Failure, ProvenPath, Request, Robot, Trajectory};
use goals::{Candidate, Checked};
pub use open::TrajectoryProblem;
use route::{Route, Stuck};
use schedule::Schedule;
use validity::Strictness;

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
pub struct RejectedGoal {
    /// Its place in the list.
    pub index: usize,
    /// It is out of reach, collides, or would take longer.
    pub reason: String,
}

impl Cell {
    /// Plans a near time-optimal trajectory from rest to rest, and certifies it.
    pub fn plan(&self, request: &Request) -> Result<Plan, Failure> {
        let _span = tracing::info_span!("plan").entered();
        self.robot.limits.require_rates(self.robot.tree())?;
        Job::new(self, request, true)?.run(
            request,
            if request.goals.len() > 1 { 4 } else { 2 },
            |job, route, ends, candidate, to_beat| {
                let trajectory = job.time_route(route, ends, candidate.floor, to_beat)?;
                Ok(trajectory.map(|trajectory| (trajectory.duration(), trajectory)))
            },
        )
    }

    /// Plans straight segments in joint space, and proves them clear. It needs no rate limits.
    pub fn plan_path(&self, request: &Request) -> Result<Plan<ProvenPath>, Failure> {
        let _span = tracing::info_span!("plan").entered();
        let retries = if request.goals.len() > 1 { 3 } else { 0 };
        Job::new(self, request, false)?.run(request, retries, |job, route, ends, _, _| {
            job.prove_route(route, ends).map(|path| Some((path.length(), path)))
        })
    }
}

/// The state of one request.
struct Job<'a> {
    robot: &'a Robot,
    checker: Checker<'a>,
    start: Vec<f64>,
    /// Whether the cost is time, and not length.
    timed: bool,
    random: Pcg64Mcg,
    deadline: Deadline,
    strictness: Strictness,
    /// Batches that searches have judged since this was last read.
    searched: usize,
    notes: Vec<String>,
}

/// What became of a goal's candidates.
enum Outcome {
    /// With the least cost without obstacles.
    Untried(f64),
    Failed(Failure),
    Stuck(Stuck),
    /// A motion was found that costs at least this.
    Reached(f64),
}

impl<'a> Job<'a> {
    fn new(cell: &'a Cell, request: &Request, timed: bool) -> Result<Self, Failure> {
        let (robot, mut notes) = (&*cell.robot, Vec::new());
        let start = robot.limits.admit(robot.tree(), "start", &request.start, &mut notes)?;
        let (random, deadline) = (Pcg64Mcg::seed_from_u64(request.seed), Deadline::after(request.timeout));
        Ok(Self {
            robot,
            checker: cell.checker(),
            start,
            timed,
            random,
            deadline,
            strictness: Strictness::default(),
            searched: 0,
            notes,
        })
    }

    /// Tries candidates until the schedule is content. `finish` turns a route into a motion and its
    /// cost, or into nothing if it cannot beat the cost that it is given.
    fn run<M>(
        mut self,
        request: &Request,
        retries: usize,
        finish: impl Fn(&mut Self, &Route, &Ends, &Candidate, f64) -> Result<Option<(f64, M)>, Refusal>,
    ) -> Result<Plan<M>, Failure> {
        let mut goals = self.check_goals(&request.goals)?;
        let mut candidates = self.candidates(&mut goals);
        let mut outcomes: Vec<Option<Outcome>> = goals.iter().map(|_| None).collect();
        for candidate in &candidates {
            outcomes[candidate.goal].get_or_insert(Outcome::Untried(candidate.floor));
        }
        let mut schedule = Schedule::new(candidates.iter().map(|candidate| candidate.floor), retries);
        let (start, mut best, mut first) = (self.start.clone(), None, true);
        while let Some(attempt) =
            schedule.next().filter(|_| std::mem::take(&mut first) || !self.deadline.has_passed())
        {
            let candidate = &mut candidates[attempt.candidate];
            let (goal, name) = (&goals[candidate.goal], goal_name(candidate.goal, goals.len()));
            self.checker.set_ask_solids(attempt.tight);

            let outcome = if let Err(failure) =
                self.polish(goal, candidate, &name).and_then(|()| self.admit_ends(candidate, &name))
            {
                schedule.drop_candidate(attempt.candidate);
                Outcome::Failed(failure)
            } else {
                let ends = Ends { start: &start, goal: goal.end(&candidate.joints) };
                let route = self.find_route(&start, &candidate.joints, attempt.budget, self.strictness);
                let outcome =
                    match route.map(|route| finish(&mut self, &route, &ends, candidate, schedule.best)) {
                        Err(stuck) => Outcome::Stuck(stuck),
                        Ok(Err(refusal)) => Outcome::Failed(Failure::NoSolution(format!(
                            "{name}: {}",
                            refusal.reason(&self.checker)
                        ))),
                        Ok(Ok(None)) => Outcome::Reached(schedule.best.max(candidate.floor)),
                        Ok(Ok(Some((cost, motion)))) => {
                            if cost < schedule.best {
                                best = Some((candidate.goal, motion));
                            }
                            Outcome::Reached(cost)
                        }
                    };
                let cost = if let Outcome::Reached(cost) = outcome { Some(cost) } else { None };
                schedule.record(attempt, std::mem::take(&mut self.searched), cost);
                outcome
            };
            let known = &mut outcomes[candidate.goal];
            if known.as_ref().is_none_or(|known| known.rank() <= outcome.rank()) {
                *known = Some(outcome);
            }
        }
        self.conclude(&goals, outcomes, best)
    }

    fn conclude<M>(
        mut self,
        goals: &[Checked],
        outcomes: Vec<Option<Outcome>>,
        best: Option<(usize, M)>,
    ) -> Result<Plan<M>, Failure> {
        let Some((goal_index, motion)) = best else {
            if let Some(&contact) = self.checker.contacts(&self.start).first() {
                return Err(Failure::Invalid(format!("start: {}", describe(&self.checker, contact))));
            }
            // The goal that came nearest to success speaks for the list.
            let rank = |index: &usize| {
                (outcomes[*index].as_ref().map(Outcome::rank), matches!(goals[*index], Checked::Poses(..)))
            };
            let index = (0..goals.len()).rev().max_by_key(rank).unwrap_or(0);
            let mut failure = self.fault(goals, index, outcomes[index].as_ref(), true);
            let (Failure::Invalid(reason) | Failure::NoSolution(reason)) = &mut failure;
            if goals.len() > 1 {
                *reason = format!("none of the {} goals was reached; {reason}", goals.len());
            }
            if self.deadline.cut_short {
                *reason = format!("the timeout came first; {reason}");
            }
            return Err(failure);
        };
        let others = (0..goals.len()).filter(|&index| index != goal_index);
        let reject = |index: usize| RejectedGoal {
            index,
            reason: self.fault(goals, index, outcomes[index].as_ref(), false).to_string(),
        };
        let rejected_goals = others.map(reject).collect();
        Ok(Plan { motion, goal_index, rejected_goals, cut_short: self.deadline.cut_short, notes: self.notes })
    }

    /// Why the plan does not go to a goal.
    fn fault(&mut self, goals: &[Checked], index: usize, outcome: Option<&Outcome>, fully: bool) -> Failure {
        let name = goal_name(index, goals.len());
        let (measure, unit) = if self.timed { ("takes", " s") } else { ("has a length of", "") };
        let reason = match outcome {
            None => return goals[index].fault(self.robot, &mut self.checker, &name, fully),
            // The planner chose these joints, so their collision is not the user's mistake.
            Some(Outcome::Failed(failure)) if matches!(goals[index], Checked::Poses(..)) => {
                return Failure::NoSolution(failure.to_string());
            }
            Some(Outcome::Failed(failure)) => return failure.clone(),
            Some(Outcome::Untried(floor)) => {
                format!("even without obstacles, the motion {measure} {floor:.3}{unit}")
            }
            Some(Outcome::Reached(cost)) => {
                format!("the motion that was found {measure} at least {cost:.3}{unit}")
            }
            Some(Outcome::Stuck(stuck)) => format!("no path was found: {}", self.explain(stuck)),
        };
        Failure::NoSolution(format!("{name}: {reason}"))
    }
}

impl Outcome {
    /// Higher says more about why a goal is hard.
    fn rank(&self) -> u8 {
        match self {
            Self::Untried(_) => 0,
            Self::Failed(Failure::Invalid(_)) => 1,
            Self::Stuck(_) => 2,
            Self::Failed(Failure::NoSolution(_)) => 3,
            Self::Reached(_) => 4,
        }
    }
}
