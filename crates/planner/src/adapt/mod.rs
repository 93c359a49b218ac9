//! The `adapt` job: a taught motion, replayed in a new situation.

mod change;
mod cost;
mod descend;
mod effort;
mod ends;
mod gap;
mod obstacles;
mod open;
mod pace;
mod request;
mod reroute;
mod steady;
mod sum;
mod taught;
mod tracking;

use hyperframes::Checker;

use crate::certificate::Refusal;
use crate::deadline::Deadline;
use crate::ik::Target;
use crate::joints::differ;
use crate::{Cell, Failure, Robot, Trajectory};
use ends::Replay;
use gap::Gap;
pub use open::AdaptProblem;
use pace::Footing;
pub use request::{AdaptRequest, Adapted, Demonstration, Minimize};
use taught::Taught;

/// How many of the replays that trap the gradient are given to the planner.
const MOST_REROUTES: usize = 2;

impl Cell {
    /// Moves a taught motion to new ends and around obstacles, keeping its shape, and certifies it.
    pub fn adapt(&self, request: &AdaptRequest) -> Result<Adapted, Failure> {
        let _span = tracing::info_span!("adapt").entered();
        let mut job = Job::new(self, request)?;
        let Found { footing, mut motion, rerouted, .. } =
            job.choose().map_err(|failure| job.deadline.excuse(failure))?;
        if request.minimize != Minimize::Change && !job.deadline.has_passed() {
            job.admit(&footing.replay)?;
            match job.economise(&footing, &motion) {
                Some(lighter) => motion = lighter,
                None => job.notes.push("no motion that takes less effort could be certified".into()),
            }
        }
        job.report(&footing, motion, rerouted).map_err(|refusal| refusal.failure(&job.checker))
    }
}

/// The state of one request.
struct Job<'a> {
    cell: &'a Cell,
    robot: &'a Robot,
    request: &'a AdaptRequest,
    checker: Checker<'a>,
    taught: Vec<Taught>,
    /// Of a pose goal.
    target: Option<Target>,

    deadline: Deadline,
    iterations: usize,
    notes: Vec<String>,
}

/// A certified motion, with what it was made from.
struct Found {
    footing: Footing,
    motion: Trajectory,
    rerouted: bool,
    /// How far it is from its demonstration as that was taught: the shift of the ends, plus the mean gap.
    misfit: f64,
}

impl Found {
    fn new(footing: Footing, motion: Trajectory, rerouted: bool) -> Self {
        let misfit = footing.replay.shift + Gap::between(motion.spline(), &footing.rollout).mean;
        Self { footing, motion, rerouted, misfit }
    }
}

impl<'a> Job<'a> {
    fn new(cell: &'a Cell, request: &'a AdaptRequest) -> Result<Self, Failure> {
        let (robot, deadline) = (&*cell.robot, Deadline::after(request.timeout));
        robot.check_can_avoid(&cell.scene)?;
        robot.limits.require_rates(robot.tree())?;
        if let Some(seconds) = request.duration.filter(|seconds| !taught::DURATIONS.contains(seconds)) {
            return Err(Failure::Invalid(format!("duration must be between 1e-6 and 1e6 s, not {seconds}")));
        }
        if request.minimize != Minimize::Change && !robot.tree().has_inertia() {
            return Err(Failure::Invalid(
                "minimize: effort cannot be lowered, since the robot has no inertias".into(),
            ));
        }
        let target = ends::target(robot, request.goal.as_ref())
            .map_err(|fault| Failure::Invalid(fault).within("goal"))?;
        let (taught, checker) = (taught::learn(robot, request)?, cell.checker());
        Ok(Self { cell, robot, request, checker, taught, target, deadline, iterations: 0, notes: Vec::new() })
    }

    /// The result with the least misfit. A replay whose shift alone is more than that is not tried.
    fn choose(&mut self) -> Result<Found, Failure> {
        let (mut best, mut failure, mut trapped) = (None::<Found>, None, Vec::new());
        let may_win = |job: &mut Self, best: &Option<Found>, replay: &Replay| {
            best.as_ref().is_none_or(|best| replay.shift < best.misfit && !job.deadline.has_passed())
        };
        let keep = |best: &mut Option<Found>, found: Found| {
            *best = best.take().filter(|best| best.misfit <= found.misfit).or(Some(found));
        };
        for replay in self.replays()? {
            if !may_win(self, &best, &replay) {
                break;
            }
            match self.footing(&replay).map(|footing| (self.clear(&footing), footing)) {
                Ok((Ok(motion), footing)) => keep(&mut best, Found::new(footing, motion, false)),
                Ok((Err(_), footing)) => trapped.push(footing),
                Err(unusable) => failure = failure.or(Some(unusable)),
            }
        }
        for footing in trapped.into_iter().take(MOST_REROUTES) {
            if may_win(self, &best, &footing.replay) {
                match self.go_around(footing) {
                    Ok(found) => keep(&mut best, found),
                    Err(stuck) => failure = Some(stuck),
                }
            }
        }
        best.ok_or_else(|| failure.unwrap_or_else(|| Failure::NoSolution("no end was found".into())))
    }

    fn go_around(&mut self, mut footing: Footing) -> Result<Found, Failure> {
        let [start, goal] = footing.replay.ends.clone();
        let whole = match (self.plan(&start, goal), &self.request.goal) {
            // The planner may reach another solution of the pose.
            (Err(_), Some(pose)) if self.target.is_some() => {
                let whole = self.plan(&start, pose.clone())?;
                let ends = [start, whole.spline().evaluate(f64::MAX, 0)];
                footing = self.footing(&self.replay(footing.replay.demonstration, ends))?;
                whole
            }
            (whole, _) => whole?,
        };
        self.admit(&footing.replay)?;
        let motion = self.reroute(&footing, &whole).map_err(|refusal| refusal.failure(&self.checker))?;
        let end = motion.spline().evaluate(f64::MAX, 0);
        if differ(&end, &footing.replay.ends[1], 1.0) {
            // The only way that was found turns an endless joint by whole turns less or more.
            footing.replay.ends[1] = end;
            footing = self.footing(&footing.replay)?;
        }
        Ok(Found::new(footing, motion, true))
    }

    fn report(&self, footing: &Footing, motion: Trajectory, rerouted: bool) -> Result<Adapted, Refusal> {
        let (index, seconds, mut notes) =
            (footing.replay.demonstration, motion.duration(), self.notes.clone());
        let (rollout, taught) =
            (descend::timed(&footing.rollout, seconds)?, self.taught[index].primitive.duration());
        notes.extend(self.taught[index].smoothed.map(|tolerance| {
            format!(
                "the demonstration shakes faster than the limits allow, and was smoothed by up to {tolerance}; \
                 a longer duration keeps more of it"
            )
        }));
        if self.request.duration.is_none() && seconds > taught {
            notes.push(format!("the limits need {seconds:.3} s, and the demonstration took {taught:.3} s"));
        }
        Ok(Adapted {
            demonstration_index: index,
            iterations: self.iterations,
            energy_before: effort::energy(self.robot, &rollout),
            energy_after: effort::energy(self.robot, motion.spline()),
            deviation: Gap::between(motion.spline(), &rollout).greatest,
            cut_short: self.deadline.cut_short(),
            motion,
            rollout,
            rerouted,
            notes,
        })
    }
}
