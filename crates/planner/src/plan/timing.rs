//! From a route to a certified trajectory.

use curves::BSpline;
use curves::timing::stop_at_corners;
use hyperframes::Violation;

use super::Job;
use super::route::Route;
use crate::Trajectory;
use crate::certificate::{Ends, Refusal, certify, time_scale, torque_time_scale};
use crate::optimise::Optimiser;

/// How often the optimizer is sent back to work on a place where the proof failed.
const MOST_REPAIRS: usize = 4;
/// A straight move that is within this share of the least possible time is not worth optimising.
const STRAIGHT_ENOUGH: f64 = 1.005;

impl Job<'_> {
    /// The best trajectory that a route leads to, if it is quicker than `to_beat`. `floor` is the least
    /// time without obstacles.
    pub(super) fn time_route(
        &mut self,
        route: &Route,
        ends: &Ends,
        floor: f64,
        to_beat: f64,
    ) -> Result<Option<Trajectory>, Refusal> {
        let mut best = None;
        if route.len() == 2 {
            best = self.time_with_stops(route, ends).ok();
        }
        let to_beat = best.as_ref().map_or(to_beat, |straight| straight.duration().min(to_beat));
        if to_beat > floor * STRAIGHT_ENOUGH && !self.deadline.has_passed() {
            let mut optimiser = Optimiser::along(
                self.robot,
                &mut self.checker,
                route,
                [
                    &crate::State::at_rest(route[0].clone()),
                    &crate::State::at_rest(route[route.len() - 1].clone()),
                ],
                None,
            );
            best = self.optimise(&mut optimiser, ends, to_beat).or(best);
        }
        if best.is_none() && to_beat.is_infinite() {
            // A route that was found is never lost: it is proven as it is, and run with a stop at each corner.
            let path = self.prove_route(route, ends)?;
            best = Some(self.time_with_stops(path.waypoints(), ends)?);
        }
        Ok(best)
    }

    /// Optimises and certifies, giving up on a trajectory that is no quicker than `to_beat`.
    pub(super) fn optimise(
        &mut self,
        optimiser: &mut Optimiser,
        ends: &Ends,
        to_beat: f64,
    ) -> Option<Trajectory> {
        optimiser.run(&mut self.checker, to_beat)?;
        for _ in 0..=MOST_REPAIRS {
            let spline =
                self.onto_limits(optimiser.spline()?).ok().filter(|spline| spline.duration() < to_beat)?;
            let duration = spline.duration();
            match self.certify_slowing(spline, ends) {
                Ok(trajectory) => {
                    return Some(trajectory).filter(|trajectory| trajectory.duration() < to_beat);
                }
                Err(Refusal::Collision(Violation::TooNear { at, proximity }))
                    if !self.deadline.has_passed() =>
                {
                    tracing::debug!(at = at / duration, pair = ?self.checker.names(proximity.pair), proximity.distance, "repair");
                    optimiser.repair(&mut self.checker, at / duration)?;
                }
                Err(_) => break,
            }
        }
        tracing::debug!("optimisation failed");
        None
    }

    fn time_with_stops(&mut self, waypoints: &[Vec<f64>], ends: &Ends) -> Result<Trajectory, Refusal> {
        let spline = stop_at_corners(self.robot.dof(), &waypoints.concat(), self.robot.limits.rate_limits())
            .map_err(untimable)?;
        let spline = self.onto_limits(spline)?;
        self.certify_slowing(spline, ends)
    }

    /// Scales time until the nearest limit is just met.
    pub(super) fn onto_limits(&mut self, mut spline: BSpline) -> Result<BSpline, Refusal> {
        if spline.duration() > 0.0 {
            spline.scale_time(time_scale(self.robot, &spline)).map_err(untimable)?;
            self.slow_for_torque(&mut spline, 2, 1.003)?;
        }
        Ok(spline)
    }

    /// Slows a spline whose sampled torques are too great, with `reserve` for what lies between samples.
    fn slow_for_torque(
        &mut self,
        spline: &mut BSpline,
        samples_per_piece: usize,
        reserve: f64,
    ) -> Result<(), Refusal> {
        if !self.robot.limits.has_effort() {
            return Ok(());
        }
        let scale = torque_time_scale(self.robot, spline, samples_per_piece).map_err(|overload| {
            self.strictness.gravity = true;
            Refusal::Effort(overload)
        })?;
        if scale > 1.0 { spline.scale_time(scale * reserve).map_err(untimable) } else { Ok(()) }
    }

    /// Certifies a spline, slowing it further if torque peaks between the samples that timed it.
    pub(super) fn certify_slowing(
        &mut self,
        mut spline: BSpline,
        ends: &Ends,
    ) -> Result<Trajectory, Refusal> {
        for reserve in [1.002, 1.02, 1.2] {
            match certify(self.robot, &mut self.checker, ends, spline.clone()) {
                Err(Refusal::Effort(_)) if spline.duration() > 0.0 => {
                    self.slow_for_torque(&mut spline, 32, 1.0)?;
                    spline.scale_time(reserve).map_err(untimable)?;
                }
                outcome => return outcome,
            }
        }
        certify(self.robot, &mut self.checker, ends, spline)
    }
}

fn untimable(error: curves::Error) -> Refusal {
    Refusal::Other(format!("the motion cannot be timed: {error}"))
}
