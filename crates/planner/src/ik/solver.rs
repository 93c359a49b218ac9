//! Sixteen seeds at a time: LM onto the pose, then L-BFGS out of collision.

use hyperframes::{Checker, Wanted};
use lanes::{Block, LANES, set_lanes};
use lm_lbfgs::{Damping, Lm, LockstepLbfgs, LockstepLm, LockstepLmSettings};
use rand::{Rng, RngExt};
use rand_pcg::Pcg64Mcg;

use super::problems::{Escape, Reach, SolverBox};
use super::residuals::Kinematics;
use super::target::{Miss, Target};
use crate::Robot;
use crate::evidence::found_at;
use crate::failure::describe_at;

/// The residual, in metres, below which `f32` stops making progress on a robot of ordinary size.
const LANE_PRECISION: f64 = 2e-5;
/// LM's iterations from a seed, and from one that has only been moved a little off its pose.
pub(super) const ITERATIONS: u64 = 24;
pub(super) const RETURN_ITERATIONS: u64 = 6;
/// For a batch of different goals, where some lanes never converge and the rest should not wait for them.
const BRIEF_ITERATIONS: u64 = 11;
pub(super) const ESCAPE_ITERATIONS: u64 = 16;

/// LM's, in `f32`.
pub(super) fn damping() -> Damping {
    Damping { initial: 0.02, ..LockstepLmSettings::default().damping }
}

impl Target {
    /// The cost at which LM has reached it in `f32`.
    pub(crate) fn narrow_threshold(&self, robot: &Robot) -> f64 {
        let residual =
            (self.safe_residual() / 2.0).clamp(LANE_PRECISION, 5e-5).max(1e-6 * robot.model.span());
        residual * residual / 2.0
    }
}

/// Chooses each joint's turn to be near `near`, and removes what rounding left beyond a limit.
pub(super) fn settle(robot: &Robot, near: &[f64], q: &mut [f64]) {
    let limits = &robot.limits;
    for (joint, value) in q.iter_mut().enumerate() {
        *value =
            robot.nearest_turn(joint, *value, near[joint]).clamp(limits.lower[joint], limits.upper[joint]);
    }
}

/// What came nearest to a solution, for the reason of a failure.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nearest {
    /// The least cost of a seed that missed the pose, and its joints.
    missed: Option<(f32, Vec<f64>)>,
    /// Joints that reach the pose in collision.
    colliding: Option<Vec<f64>>,
}

impl Nearest {
    /// Whether the pose was reached at all.
    pub(crate) fn was_reached(&self) -> bool {
        self.colliding.is_some()
    }

    pub(crate) fn reason(&self, robot: &Robot, checker: &mut Checker, target: &Target) -> String {
        match (&self.colliding, &self.missed) {
            (Some(q), _) => match checker.contacts(q).first() {
                Some(&contact) => {
                    format!(
                        "every solution that was found collides; in one, {}",
                        describe_at(checker, contact, q)
                    )
                }
                None => "every solution that was found collides".into(),
            },
            (None, Some((_, q))) => {
                found_at(q, format!("it is out of reach: the nearest attempt was {}", target.miss(robot, q)))
            }
            (None, None) => "a brief search found no way to reach it".into(),
        }
    }
}

/// How hard one round works.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// It ends once this many seeds have reached the pose.
    pub(crate) wanted: usize,
    /// Whether solutions that collide are moved along the pose, and within its tolerances, until they do not.
    pub(crate) escape: bool,
}

/// The buffers of inverse kinematics for one robot.
pub(crate) struct Solver<'a> {
    robot: &'a Robot,
    /// Turns are chosen to be near these joint values.
    near: &'a [f64],
    solver_box: SolverBox,
    lanes: Kinematics<Block>,
    lm: LockstepLm,
    seeds: Vec<Block>,
    nudges: Pcg64Mcg,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(robot: &'a Robot, near: &'a [f64]) -> Self {
        let (solver_box, lanes) = (SolverBox::new(robot), Kinematics::new(robot.tree()));
        Self {
            robot,
            near,
            solver_box,
            lanes,
            lm: LockstepLm::default(),
            nudges: Pcg64Mcg::new(1),
            seeds: vec![Block::default(); robot.dof()],
        }
    }

    /// Seeds lane `i` at the share `spread(i)` of the way from `centre` to a random state.
    pub(crate) fn scatter(&mut self, centre: &[f64], spread: impl Fn(usize) -> f32, random: &mut impl Rng) {
        let spreads = Block::from_fn(spread);
        for (joint, (seeds, &centre)) in self.seeds.iter_mut().zip(centre).enumerate() {
            let (lower, upper) = self.robot.sampled_range(joint, centre, centre);
            let (centre, lower, width) = (centre as f32, lower as f32, (upper - lower) as f32);
            let shares: [u16; LANES] = random.random();
            *seeds = Block::from_fn(|lane| {
                centre + spreads[lane] * (lower + width * f32::from(shares[lane]) / 65_535.0 - centre)
            });
        }
    }

    /// Moves lane `i`'s seed the share `pull(i)` of the way to the joint values that solutions should be near.
    pub(crate) fn pull(&mut self, pull: impl Fn(usize) -> f32) {
        let pulls = Block::from_fn(pull);
        for (seeds, &near) in self.seeds.iter_mut().zip(self.near) {
            *seeds = Block::from_fn(|lane| seeds[lane] + pulls[lane] * (near as f32 - seeds[lane]));
        }
    }

    /// Solves from the seeds, and passes on each solution that `checker` finds free. They are accurate
    /// only to `f32`: see [`Self::polish`].
    pub(crate) fn solve(
        &mut self,
        target: &Target,
        checker: &mut Checker,
        effort: Effort,
        nearest: &mut Nearest,
        mut found: impl FnMut(Vec<f64>),
    ) {
        self.lanes.aim(target, 0);
        if effort.escape && target.has_room() {
            (1..LANES).for_each(|lane| self.lanes.aim(&target.nudged(&mut self.nudges), lane));
        }
        let reached = self.reach(target, effort.wanted, ITERATIONS);
        if reached == 0 {
            return self.note_miss(target, checker, nearest, found);
        }
        let free = self.free(checker, reached);
        set_lanes(free).for_each(|lane| found(self.lane(lane)));
        let colliding = reached & !free;
        if let (None, Some(lane)) = (&nearest.colliding, set_lanes(colliding).next()) {
            nearest.colliding = Some(self.lane(lane));
        }
        if effort.escape && colliding != 0 && target.leaves_freedom(self.robot) {
            let reach = Reach {
                robot: self.robot,
                target,
                bounds: self.solver_box.bounds(),
                scratch: &mut self.lanes,
            };
            if LockstepLbfgs::default()
                .minimize(&mut Escape::new(reach, checker, colliding), &mut self.seeds, ESCAPE_ITERATIONS)
                .is_ok()
            {
                let reached = self.reach(target, LANES, RETURN_ITERATIONS) & colliding;
                set_lanes(self.free(checker, reached)).for_each(|lane| found(self.lane(lane)));
            }
        }
    }

    /// Like [`Self::solve`], but briefly and with a target in each lane. There are from one to sixteen,
    /// all [`Target::is_like`] each other. Passes on each solution with its lane.
    pub(crate) fn solve_each(
        &mut self,
        goals: &mut [(&Target, &mut Nearest)],
        checker: &mut Checker,
        mut found: impl FnMut(usize, Vec<f64>),
    ) {
        goals.iter().enumerate().for_each(|(lane, (target, _))| self.lanes.aim(target, lane));
        let reached = self.reach(goals[0].0, LANES, BRIEF_ITERATIONS) & ((1 << goals.len()) - 1);
        let free = self.free(checker, reached);
        for (lane, (_, nearest)) in goals.iter_mut().enumerate() {
            if free & 1 << lane != 0 {
                found(lane, self.lane(lane));
            } else if reached & 1 << lane != 0 {
                nearest.colliding.get_or_insert_with(|| self.lane(lane));
            }
        }
    }

    /// Runs LM on the seeds, and returns the lanes that reach the pose.
    fn reach(&mut self, target: &Target, wanted: usize, iterations: u64) -> u32 {
        self.lm.settings.cost_threshold = target.narrow_threshold(self.robot);
        self.lm.settings.wanted = wanted;
        self.lm.settings.damping = damping();

        let mut reach =
            Reach { robot: self.robot, target, bounds: self.solver_box.bounds(), scratch: &mut self.lanes };
        self.lm.minimize(&mut reach, &mut self.seeds, iterations).map_or(0, |_| self.lm.converged())
    }

    /// No seed converged. The best may still be within a wide tolerance.
    fn note_miss(
        &mut self,
        target: &Target,
        checker: &mut Checker,
        nearest: &mut Nearest,
        mut found: impl FnMut(Vec<f64>),
    ) {
        let costs = self.lm.costs();
        let lane = (0..LANES).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
        let mut q = self.lane(lane);
        if Self::polish(self.robot, target, &mut q).is_within_tolerance() {
            self.seeds.iter_mut().zip(&q).for_each(|(seeds, &value)| seeds[lane] = value as f32);
            if self.free(checker, 1 << lane) == 0 {
                nearest.colliding = Some(q);
            } else {
                found(q);
            }
        } else if nearest.missed.as_ref().is_none_or(|(least, _)| costs[lane] < *least) {
            nearest.missed = Some((costs[lane], q));
        }
    }

    fn free(&self, checker: &mut Checker, lanes: u32) -> u32 {
        checker.joints_mut().copy_from_slice(&self.seeds);
        checker.free_lanes(lanes, Wanted::Each)
    }

    fn lane(&self, lane: usize) -> Vec<f64> {
        let mut q: Vec<f64> = self.seeds.iter().map(|seeds| seeds[lane].into()).collect();
        settle(self.robot, self.near, &mut q);
        q
    }

    /// Measures a solution in `f64`, after refining it there if it is not yet within tolerance.
    pub(crate) fn polish(robot: &Robot, target: &Target, q: &mut [f64]) -> Miss {
        let miss = target.miss(robot, q);
        if miss.is_within_tolerance() {
            return miss;
        }
        let mut lm = Lm::default();
        lm.settings.cost_threshold = (target.safe_residual() / 4.0).powi(2) / 2.0;
        (lm.settings.gradient_tolerance, lm.settings.step_tolerance) = (0.0, 0.0);
        let bounds = robot.limits.bounds();
        let mut reach =
            Reach { robot, target, bounds, scratch: &mut Kinematics::aimed_at(robot.tree(), target) };
        lm.minimize(&mut reach, q, 30).map_or(miss, |_| target.miss(robot, q))
    }
}
