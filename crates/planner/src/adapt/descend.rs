//! Following the functional gradient until the certifier is content.

use curves::BSpline;
use fgrad::{Descent, DescentSettings, Step};
use hyperframes::Violation;

use super::change::refined;
use super::cost::{Cost, Posed};
use super::effort::energy;
use super::obstacles::Obstacles;
use super::pace::Footing;
use super::{Job, Minimize};
use crate::Trajectory;
use crate::certificate::{End, Ends, Refusal, certify};

/// The weights of obstacles: low while the shape slides clear, then high, and higher against the pull of effort.
const SHAPING: f64 = 0.01;
pub(super) const SETTLING: f64 = 0.1;
pub(super) const RESISTING: f64 = 1.0;
/// The weights of the rate and effort limits, each of which is tried while those are exceeded.
const LIMIT_WEIGHTS: [f64; 5] = [1.0, 10.0, 100.0, 1e3, 1e4];
/// How often the gradient is sent back to work on what the certifier objected to: at one place, and in all.
const MOST_REPAIRS: (usize, usize) = (5, 100);
/// Collisions that are within these seconds of each other are at one place.
const ONE_PLACE: f64 = 3.0;
/// A sample that is this many cushions deep after a repair is trapped.
const TRAPPED: f64 = 4.0;
/// What all of the rollout's effort is worth, against a change of one radian throughout.
const EFFORT_WEIGHT: f64 = 1.0;
/// Factors on time for an effort that peaks between the samples that timed it.
const RESERVES: [f64; 3] = [1.005, 1.03, 1.2];

/// A shape on its way to being certified.
pub(super) struct Draft<'a> {
    pub(super) cost: Cost<'a>,
    pub(super) x: Vec<f64>,
    /// Those of `LIMIT_WEIGHTS` that have been tried.
    tightenings: usize,
    pub(super) max_change: f64,
}

impl<'a> Draft<'a> {
    pub(super) fn new(cost: Cost<'a>, guess: &BSpline) -> Self {
        Self { x: cost.variables(guess), cost, tightenings: 0, max_change: settings().max_change }
    }

    pub(super) fn shape(&self) -> Result<BSpline, Refusal> {
        Ok(self.cost.shape(&self.x)?)
    }

    pub(super) fn weigh_obstacles(&mut self, weight: f64) {
        self.cost.obstacles.iter_mut().for_each(|obstacles| obstacles.weight = weight);
    }

    /// Lays the obstacles' samples along the shape as it is now.
    pub(super) fn spread(&mut self) -> Result<(), Refusal> {
        let shape = self.shape()?;
        self.cost.obstacles.iter_mut().for_each(|obstacles| obstacles.spread(&shape));
        Ok(())
    }
}

/// A shape over phases from 0 to 1, in seconds.
pub(super) fn timed(shape: &BSpline, duration: f64) -> Result<BSpline, Refusal> {
    let mut motion = shape.clone();
    motion.scale_time(duration)?;
    Ok(motion)
}

/// The metric is near the cost's Hessian, so a whole step is the natural one.
pub(super) fn settings() -> DescentSettings {
    DescentSettings {
        step: Step::Searched { longest: 1.0 },
        max_change: 0.3,
        max_trials: 6,
        progress_tolerance: 0.02,
        ..DescentSettings::default()
    }
}

impl<'a> Job<'a> {
    /// From `guess`, toward `taught`, which is the footing's shape on the same knots.
    pub(super) fn draft(&mut self, footing: &Footing, taught: &BSpline, guess: &BSpline) -> Draft<'a> {
        let mut cost = Cost::new(self.robot, taught, &footing.others, footing.duration);
        cost.obstacles = Some(Obstacles::new(self.robot, &mut self.checker, footing.replay.ends()));
        Draft::new(cost, guess)
    }

    pub(super) fn descend(&mut self, draft: &mut Draft, most_iterations: u64) -> Result<(), Refusal> {
        let _span = tracing::info_span!("descend").entered();
        draft.spread()?;
        let mut descent = Descent::new(DescentSettings { max_change: draft.max_change, ..settings() });
        let outcome =
            descent.minimize(&mut Posed(&mut draft.cost, &mut self.checker), &mut draft.x, most_iterations);
        let outcome =
            outcome.map_err(|error| Refusal::Other(format!("the gradient cannot be followed: {error}")))?;
        tracing::debug!(outcome.iterations, outcome.evaluations, outcome.cost, "round");
        self.iterations += outcome.iterations as usize;
        Ok(())
    }

    /// Bends a draft to keep its duration. Returns its shape, and the factor on time that it still needs.
    pub(super) fn fit_limits(&mut self, draft: &mut Draft) -> Result<(BSpline, f64), Refusal> {
        loop {
            let shape = draft.shape()?;
            let [by_rates, by_effort] = self.time_scales(&timed(&shape, draft.cost.duration)?);
            let scale = by_rates.max(by_effort);
            let weight =
                LIMIT_WEIGHTS.get(draft.tightenings).filter(|_| scale > 1.0 && !self.deadline.has_passed());
            let Some(&weight) = weight else { return Ok((shape, scale)) };
            draft.tightenings += 1;
            draft.cost.mind_rates(weight);
            if by_effort > 1.0 || draft.cost.efforts.is_some() {
                draft.cost.efforts().limit_weight = weight;
            }
            self.descend(draft, 15)?;
        }
    }

    /// Certifies a shape at a duration or, unless the request has set that, at one that its limits allow.
    /// The time of a collision is given on the footing's clock.
    pub(super) fn certify(
        &mut self,
        footing: &Footing,
        shape: &BSpline,
        duration: f64,
    ) -> Result<Trajectory, Refusal> {
        let ([start, goal], terms) = (footing.replay.ends(), &Default::default());
        let ends = Ends { start, goal: self.target.as_ref().map_or(End::Joints(goal), End::Poses), terms };
        let mut reserves = RESERVES.into_iter().filter(|_| self.request.duration.is_none());
        let mut seconds = self.request.duration.unwrap_or(duration);
        loop {
            let refusal = match certify(self.robot, &mut self.checker, &ends, timed(shape, seconds)?) {
                Err(Refusal::Collision(Violation::TooNear { at, proximity })) => {
                    return Err(Refusal::Collision(Violation::TooNear {
                        at: at * footing.duration / seconds,
                        proximity,
                    }));
                }
                Err(refusal) if refusal.is_too_fast() => refusal,
                outcome => return outcome,
            };
            let [by_rates, by_effort] = self.time_scales(&timed(shape, seconds)?);
            let scale = reserves.next().map(|reserve| reserve * by_rates.max(by_effort).max(1.0));
            seconds *= scale.filter(|scale| scale.is_finite()).ok_or(refusal)?;
        }
    }

    /// Brings a draft within its limits and certifies it, with repairs where the proof fails.
    pub(super) fn settle(&mut self, footing: &Footing, draft: &mut Draft) -> Result<Trajectory, Refusal> {
        let mut repairs = 0;
        loop {
            let depths = draft.cost.obstacles.iter().flat_map(Obstacles::depths);
            let is_deep = depths.fold(0.0, |most: f64, (_, depth)| most.max(depth)) > TRAPPED;
            // No time is spent on the limits of a shape that is still deep in an obstacle.
            let shape = if is_deep { draft.shape()? } else { self.fit_limits(draft)?.0 };
            let refusal = match self.certify(footing, &shape, footing.duration) {
                Err(refusal) => refusal,
                Ok(slowed) if is_deep && slowed.duration() > footing.duration => {
                    let shape = self.fit_limits(draft)?.0;
                    return self.certify(footing, &shape, footing.duration).or(Ok(slowed));
                }
                certified => return certified,
            };
            let (Refusal::Collision(Violation::TooNear { at, .. }), Some(obstacles)) =
                (&refusal, &mut draft.cost.obstacles)
            else {
                return Err(refusal);
            };
            let earlier = obstacles.watch(at / footing.duration, ONE_PLACE / footing.duration);
            let is_spent = earlier >= MOST_REPAIRS.0 || repairs == MOST_REPAIRS.1;
            if is_spent || (is_deep && repairs > 0) || self.deadline.has_passed() {
                return Err(refusal);
            }
            repairs += 1;
            self.descend(draft, 15)?;
        }
    }

    /// The footing itself if that can be certified, and otherwise what the gradient makes of it.
    pub(super) fn clear(&mut self, footing: &Footing) -> Result<Trajectory, Refusal> {
        let refusal = match self.certify(footing, &footing.shape, footing.duration) {
            Err(refusal) if !self.deadline.has_passed() => refusal,
            outcome => return outcome,
        };
        tracing::debug!(reason = refusal.reason(&self.checker), "rollout");
        let shape = refined(&footing.shape, footing.duration)?;
        let mut draft = self.draft(footing, &shape, &shape);
        draft.weigh_obstacles(SHAPING);
        self.descend(&mut draft, 30)?;
        draft.weigh_obstacles(SETTLING);
        self.descend(&mut draft, 20)?;
        self.settle(footing, &mut draft)
    }

    /// Puts the effort that the request names in a draft's cost. None if there is none to lower.
    pub(super) fn mind_effort(&self, draft: &mut Draft) -> Option<()> {
        let (cost, weight) = (&mut draft.cost, EFFORT_WEIGHT);
        match self.request.minimize {
            Minimize::Change => return None,
            Minimize::Tracking => cost.mind_tracking(&draft.x, weight)?,
            Minimize::Energy => {
                let now = energy(self.robot, &timed(&cost.shape(&draft.x).ok()?, cost.duration).ok()?)?;
                cost.efforts().energy_weight =
                    Some(weight * cost.duration / now).filter(|weight| weight.is_normal())?;
            }
        }
        cost.change.is_broad = true;
        cost.mind_rates(LIMIT_WEIGHTS[1]);
        cost.efforts().limit_weight = LIMIT_WEIGHTS[1];
        draft.tightenings = 2;
        Some(())
    }

    /// A certified motion of the same duration that takes less effort, if one is found.
    pub(super) fn economise(&mut self, footing: &Footing, motion: &Trajectory) -> Option<Trajectory> {
        let (taught, guess) =
            super::reroute::on_common_knots(&footing.shape, &[(0.0..1.0, motion.spline())]).ok()?;
        let footing = Footing { duration: motion.duration(), ..footing.clone() };
        let mut draft = self.draft(&footing, &taught, &guess);
        self.mind_effort(&mut draft)?;
        draft.weigh_obstacles(RESISTING);
        self.descend(&mut draft, 30).ok()?;
        let lighter = self.settle(&footing, &mut draft).ok()?;
        let is_lighter = self.request.minimize == Minimize::Tracking
            || energy(self.robot, lighter.spline()) < energy(self.robot, motion.spline());
        (is_lighter && lighter.duration() == motion.duration()).then_some(lighter)
    }
}
