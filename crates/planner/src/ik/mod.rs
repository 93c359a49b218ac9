//! The `ik` job: collision-free joint values that put links at poses.

#[cfg(feature = "gpu")]
pub(crate) mod device;
mod open;
mod problems;
mod request;
mod residuals;
mod solver;
mod target;

use hyperframes::Checker;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::deadline::Deadline;
use crate::joints::{differ, squared_distance};
use crate::limits::check_values;
use crate::{Cell, Failure, Goal, Reach, Robot};
pub use open::IkProblem;
pub use request::{IkRequest, IkSolutions};
pub(crate) use solver::{Effort, Nearest, Solver};
pub(crate) use target::Target;

/// The most solutions that may be asked for.
const MOST_SOLUTIONS: usize = 1000;
/// The most goals in a list.
pub(crate) const MOST_GOALS: usize = 100_000;
/// Rounds of sixteen seeds that may pass without a new solution.
pub(crate) const PATIENCE: usize = 128;
/// Solutions that differ by less than this in every joint count as one.
pub(crate) const SAME_SOLUTION: f64 = 0.02;

/// What to call a goal in a message.
pub(crate) fn goal_name(index: usize, count: usize) -> std::borrow::Cow<'static, str> {
    if count == 1 { "goal".into() } else { format!("goal[{index}]").into() }
}

pub(crate) fn check_goal_count(count: usize) -> Result<(), Failure> {
    if (1..=MOST_GOALS).contains(&count) {
        return Ok(());
    }
    Err(Failure::Invalid(format!("there must be from 1 to {MOST_GOALS} goals, not {count}")))
}

/// The state of one `ik` request.
struct Search<'a> {
    robot: &'a Robot,
    solver: Solver<'a>,
    checker: Checker<'a>,
    near: &'a [f64],
    targets: Vec<(Target, Nearest)>,
    wanted: usize,
    random: Pcg64Mcg,
    deadline: Deadline,
    /// With its distance from `near`, and its goal.
    solutions: Vec<(f64, usize, Vec<f64>)>,
}

impl Search<'_> {
    fn run(&mut self, keep_margins: bool) {
        self.checker.set_ignore_margins(!keep_margins);
        let (mut round, mut idle) = (0, 0);
        let mut proposals = Vec::new();
        while self.solutions.len() < self.wanted && idle < PATIENCE.div_ceil(self.targets.len()).max(2) {
            for (goal, (target, nearest)) in self.targets.iter_mut().enumerate() {
                if (round, goal) != (0, 0) && self.deadline.has_passed() {
                    break;
                }
                // The first round leans toward the seed, which has lane 0 to itself.
                let spread = |lane: usize| if round == 0 { (lane as f32 / 8.0).min(1.0) } else { 1.0 };
                self.solver.scatter(self.near, spread, &mut self.random);
                let effort = Effort { wanted: (2 + 2 * round + self.wanted).min(12), escape: round > 0 };
                self.solver.solve(target, &mut self.checker, effort, nearest, |q| {
                    proposals.push((squared_distance(&q, self.near), goal, q))
                });
            }
            let before = self.solutions.len();
            proposals.sort_by(|a, b| a.0.total_cmp(&b.0));
            proposals.drain(..).for_each(|proposal| self.certify(proposal, keep_margins));
            idle = if self.solutions.len() > before { 0 } else { idle + 1 };
            round += 1;
            if self.deadline.cut_short() {
                break;
            }
        }
    }

    /// Keeps a proposal if it is new, and reaches its pose clear of everything in exact arithmetic.
    fn certify(&mut self, (distance, goal, mut q): (f64, usize, Vec<f64>), keep_margins: bool) {
        if self.solutions.len() < self.wanted
            && self.solutions.iter().all(|(_, _, known)| differ(known, &q, SAME_SOLUTION))
            && Solver::polish(self.robot, &self.targets[goal].0, &mut q).is_within_tolerance()
        {
            if self.checker.admit_end(&q, !keep_margins).is_ok() {
                self.solutions.push((distance, goal, q));
            }
            self.checker.forget_ends();
        }
    }
}

impl Cell {
    /// Finds joint values that reach a pose goal without collision.
    ///
    /// Solutions keep the margins. Only if there is none that does are those returned that come nearer, with a note.
    pub fn ik(&self, request: &IkRequest) -> Result<IkSolutions, Failure> {
        let _span = tracing::info_span!("ik").entered();
        let (robot, count, targets) = (&*self.robot, request.goals.len(), self.ik_targets(request)?);
        let near = seed_in_range(robot, request.start.as_deref());
        let mut search = Search {
            robot,
            solver: Solver::new(robot, &near),
            checker: self.checker(),
            near: &near,
            targets: targets.into_iter().map(|target| (target, Nearest::default())).collect(),
            wanted: request.solutions,
            random: Pcg64Mcg::seed_from_u64(request.seed),
            deadline: Deadline::after(request.timeout),
            solutions: Vec::new(),
        };
        search.checker.set_ask_solids(true);
        search.run(true);
        let relax =
            search.solutions.is_empty() && search.targets.iter().any(|(_, nearest)| nearest.was_reached());
        if relax {
            search.run(false);
        }
        let Search { solutions, mut checker, targets, deadline, .. } = search;
        if solutions.is_empty() {
            let index = targets.iter().position(|(_, nearest)| nearest.was_reached()).unwrap_or(0);
            let reason = targets[index].1.reason(robot, &mut checker, &targets[index].0);
            let reason = format!("no solution was found; {}: {reason}", goal_name(index, count));
            return Err(deadline.excuse(Failure::NoSolution(reason)));
        }
        Ok(IkSolutions::new(solutions, relax, deadline.cut_short()))
    }

    /// Checks a request, and returns the target of each goal.
    fn ik_targets(&self, request: &IkRequest) -> Result<Vec<Target>, Failure> {
        let (robot, count) = (&*self.robot, request.goals.len());
        check_goal_count(count)?;
        crate::evidence::note(|evidence| evidence.add_goals(&request.goals));
        robot.check_can_avoid(&self.scene)?;
        if !(1..=MOST_SOLUTIONS).contains(&request.solutions) {
            return Err(Failure::Invalid(format!(
                "solutions must be from 1 to {MOST_SOLUTIONS}, not {}",
                request.solutions
            )));
        }
        request.start.as_ref().map(|start| check_values(robot.tree(), "start", start)).transpose()?;
        let target = |(index, goal): (usize, &Goal)| {
            let target = match &goal.reach {
                _ if !goal.is_bare() => Err("ik takes no `approach`, `retreat`, `touch` or `cost`".into()),
                Reach::Poses(poses) => Target::new(robot, poses),
                _ => Err("ik needs a `position`".into()),
            };
            target.map_err(|fault| Failure::Invalid(format!("{}: {fault}", goal_name(index, count))))
        };
        request.goals.iter().enumerate().map(target).collect()
    }
}

/// The given seed moved into range, or else the middle of the ranges.
pub(crate) fn seed_in_range(robot: &Robot, start: Option<&[f64]>) -> Vec<f64> {
    let seed = |joint: usize| {
        let (lower, upper) = (robot.limits.lower[joint], robot.limits.upper[joint]);
        let middle = if (upper - lower).is_finite() { (lower + upper) / 2.0 } else { 0.0 };
        start.map_or(middle, |start| start[joint]).clamp(lower, upper)
    };
    (0..robot.dof()).map(seed).collect()
}
