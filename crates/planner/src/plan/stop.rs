//! Braking: `goal = "stop"`, and the way out of a moving start.

use curves::BSpline;
use curves::timing::{RateLimits, brake};
use rand::RngExt;

use super::Job;
use super::passage::{Joining, Passage, compose};
use crate::certificate::{End, Ends, Refusal, certify};
use crate::terms::Terms;
use crate::{State, Trajectory};

/// A way to stop. Shares are of the acceleration limits: the lower are for when torque binds, or when
/// there is more room farther on.
#[derive(Clone, Copy)]
enum Way {
    /// Every joint has this haste: see [`brake`].
    Brake { share: f64, haste: f64 },
    /// On the running trajectory's path, in this multiple of the quickest stop's time.
    AlongPath { stretch: f64 },
    /// Some joints stop as soon as they can, chosen at random.
    Swerve { share: f64 },
    /// Keeps to the running trajectory for this many of its pieces, and then brakes gently.
    Later { pieces: usize },
}

/// What is tried if the quickest straight stop is not safe, about in the order of the time they take.
const WAYS: [Way; 23] = [
    Way::Brake { share: 0.75, haste: 0.0 },
    Way::Brake { share: 0.5, haste: 0.0 },
    Way::Brake { share: 1.0, haste: 1.0 },
    Way::AlongPath { stretch: 1.15 },
    Way::AlongPath { stretch: 1.5 },
    Way::Brake { share: 0.6, haste: 1.0 },
    Way::Swerve { share: 1.0 },
    Way::Swerve { share: 1.0 },
    Way::Swerve { share: 1.0 },
    Way::Swerve { share: 0.75 },
    Way::Swerve { share: 0.75 },
    Way::Swerve { share: 0.5 },
    Way::AlongPath { stretch: 2.0 },
    Way::AlongPath { stretch: 3.0 },
    Way::Brake { share: 0.3, haste: 0.0 },
    Way::Brake { share: 0.3, haste: 1.0 },
    Way::Brake { share: 0.15, haste: 0.0 },
    Way::Brake { share: 0.15, haste: 1.0 },
    Way::Later { pieces: 1 },
    Way::Later { pieces: 2 },
    Way::Later { pieces: 4 },
    Way::Later { pieces: 8 },
    Way::Later { pieces: 16 },
];

impl Job<'_> {
    fn braking(&self, state: &State, share: f64, haste: &[f64]) -> Result<BSpline, Refusal> {
        let limits = self.robot.limits.rate_limits();
        let acceleration: Vec<_> = limits.acceleration.iter().map(|limit| limit * share).collect();
        // The brake ramps at the jerk limit however gentle it is, so a velocity near its limit stays within it.
        brake(state.orders(), RateLimits { acceleration: &acceleration, ..limits }, haste)
            .map_err(Refusal::from)
    }

    /// The running trajectory's path, with its clock slowed to a halt over `seconds`.
    fn halting(&self, seconds: f64) -> Option<BSpline> {
        let (running, at) = self.running.as_ref()?;
        let limits = RateLimits {
            velocity: &[f64::INFINITY],
            acceleration: &[1.25 / seconds],
            jerk: &[6.25 / (seconds * seconds)],
        };
        let clock = brake([&[*at], &[1.0], &[0.0]], limits, &[0.0]).ok()?;
        compose(running, &clock, clock.duration(), 8).ok()
    }

    fn braking_later(&self, pieces: usize) -> Option<BSpline> {
        let (running, at) = self.running.as_ref()?;
        let later =
            running.knots().chunk_by(|a, b| a == b).map(|run| run[0]).filter(|knot| knot > at).take(pieces);
        let kept = part(running, &[*at].into_iter().chain(later).collect::<Vec<_>>()).ok()?;
        kept.then(&self.braking(&State::on(&kept, f64::MAX), 0.4, &vec![0.0; self.robot.dof()]).ok()?).ok()
    }

    /// A certified stop from `state`. With `relax`, it may end nearer to something than the margin.
    /// Otherwise, why the quickest stop is not one.
    pub(super) fn stop(&mut self, state: &State, relax: bool) -> Result<Trajectory, Refusal> {
        let _span = tracing::info_span!("stop").entered();
        let dof = self.robot.dof();
        let quickest = self.braking(state, 1.0, &vec![0.0; dof])?;
        let seconds = quickest.duration();
        let refusal = match self.certify_stop(state, quickest, relax) {
            Err(refusal) if state.is_moving() => refusal,
            outcome => return outcome,
        };
        for way in WAYS {
            let spline = match way {
                Way::Brake { share, haste } => self.braking(state, share, &vec![haste; dof]).ok(),
                Way::AlongPath { stretch } => self.halting(stretch * seconds),
                Way::Later { pieces } => self.braking_later(pieces),
                Way::Swerve { share } => {
                    let haste: Vec<_> = (0..dof).map(|_| f64::from(self.random.random::<bool>())).collect();
                    self.braking(state, share, &haste).ok()
                }
            };
            if let Some(stop) = spline.and_then(|spline| self.certify_stop(state, spline, relax).ok()) {
                return Ok(stop);
            }
        }
        Err(refusal)
    }

    fn certify_stop(&mut self, state: &State, spline: BSpline, relax: bool) -> Result<Trajectory, Refusal> {
        let last = spline.evaluate(spline.duration(), 0);
        let terms = Terms { lines: Default::default(), ..self.terms.clone() };
        if relax {
            terms.admit_ends(&mut self.checker, [&state.position, &last]);
        }
        certify(
            self.robot,
            &mut self.checker,
            &Ends { start: &state.position, goal: End::Joints(&last), terms: &terms },
            spline,
        )
    }

    /// The passage from a moving start.
    pub(super) fn way_out(&mut self, state: &State) -> Result<Passage, Refusal> {
        let stopping = self.stop(state, false).map(|stop| stop.spline().clone());
        let stopping = stopping
            .map_err(|refusal| format!("the robot cannot brake in time: {}", refusal.reason(&self.checker)));
        let rest = stopping.as_ref().ok().map(|stop| stop.evaluate(stop.duration(), 0));
        let runout = rest
            .filter(|rest| self.checker.admit_end(rest, false).is_ok())
            .unwrap_or_else(|| state.position.clone());
        let flying = self.easing(state)?;
        let junction =
            flying.as_ref().map_or_else(|| state.clone(), |flying| State::on(flying, flying.duration()));
        Ok(Passage {
            flying: Joining { way: flying, junction },
            track: None,
            runout,
            stopping: stopping.map(Some),
        })
    }

    /// Where a velocity is at its limit, or about to be, only full jerk keeps it within. The optimizer
    /// cannot be that exact, so the first moments of a brake go before it.
    fn easing(&self, state: &State) -> Result<Option<BSpline>, Refusal> {
        let limits = &self.robot.limits;
        let is_pressing = |state: &State| {
            (0..self.robot.dof()).any(|joint| {
                let (velocity, acceleration) = (state.velocity[joint], state.acceleration[joint]);
                let ramp = (limits.acceleration[joint] / limits.jerk[joint]).max(0.02);
                velocity * acceleration >= 0.0
                    && velocity.abs() + acceleration.abs() * ramp > 0.995 * limits.velocity[joint]
            })
        };
        if !is_pressing(state) {
            return Ok(None);
        }
        let hard = self.braking(state, 1.0, &vec![1.0; self.robot.dof()])?;
        let times = &hard.knots()[3..hard.knots().len() - 3];
        let count = times
            .iter()
            .position(|&time| time > 0.0 && !is_pressing(&State::on(&hard, time)))
            .map_or(times.len(), |last| last + 1);
        part(&hard, &times[..count]).map(Some).map_err(Refusal::from)
    }
}

/// A cubic between the first and the last of `times`, which include all of its knots there, moved to begin at 0.
fn part(spline: &BSpline, times: &[f64]) -> Result<BSpline, curves::Error> {
    let elapsed: Vec<_> = times.iter().map(|time| time - times[0]).collect();
    BSpline::along_states(&elapsed, |index| [0, 1, 2].map(|order| spline.evaluate(times[index], order)))
}
