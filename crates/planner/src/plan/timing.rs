//! From a route to a certified trajectory.

use curves::BSpline;
use curves::timing::stop_at_corners;
use hyperframes::Violation;
use rand::Rng;

use super::Job;
use super::leg::Leg;
use super::passage::{FIRST_EXIT, Joining, OTHER_EXITS};
use super::route::Route;
use crate::Trajectory;
use crate::certificate::{End, Ends, Refusal};
use crate::optimise::Optimiser;

/// How often the optimizer is sent back to work on what the certifier objected to.
const MOST_REPAIRS: usize = 5;
/// A straight move that is within this factor of the least possible time is not worth optimising.
const STRAIGHT_ENOUGH: f64 = 1.005;
/// A motion with lines that takes this many times its floor is worth another route.
const FAR_OFF: f64 = 1.6;
/// Torque is put in the optimizer's cost if it would slow the motion by this factor more than the rates do.
const TORQUE_BINDS: f64 = 1.015;
/// The share of the limits that the optimizer first aims for, where time cannot be scaled afterwards.
const UNSCALED_AIM: f64 = 0.985;

/// The parts that are there, one after another.
fn join(before: Option<&BSpline>, free: BSpline, after: Option<&BSpline>) -> Result<BSpline, Refusal> {
    let spline = before.map_or(Ok(free.clone()), |before| before.then(&free));
    spline
        .and_then(|spline| after.map_or(Ok(spline.clone()), |after| spline.then(after)))
        .map_err(Refusal::from)
}

impl<'a> Job<'a> {
    /// The best trajectory that a route leads to, if it is quicker than `to_beat`.
    pub(super) fn time_route(
        &mut self,
        route: &Route,
        leg: &Leg,
        to_beat: f64,
    ) -> Result<Option<Trajectory>, Refusal> {
        let mut best = None;
        self.was_held_back =
            leg.terms.moving_start.is_some() || leg.terms.tool.is_some_and(|tool| tool.speed.is_some());
        if route.len() == 2 {
            best = self.time_with_stops(route, leg).ok();
        }
        let to_beat = best.as_ref().map_or(to_beat, |straight| straight.duration().min(to_beat));
        if (to_beat > leg.floor * STRAIGHT_ENOUGH || !leg.is_plain()) && !self.deadline.has_passed() {
            best = self.blend(route, leg, to_beat).or(best);
        }
        // With lines, the floor is only an estimate, and another route pays only if this one is far off it.
        self.was_held_back |=
            !leg.is_plain() && best.as_ref().is_some_and(|best| best.duration() < FAR_OFF * leg.floor);
        if best.is_none() && to_beat.is_infinite() {
            // A route that was found is never lost: it is proven as it is, and run with a stop at each corner.
            leg.stops().map_err(Refusal::Other)?;
            let [start, goal] = leg.runouts();
            let path = self
                .prove_route(route, &Ends { start, goal: End::Joints(goal), terms: &Default::default() })?;
            best = Some(self.time_with_stops(path.waypoints(), leg)?);
        }
        Ok(best)
    }

    /// Optimises a route. How fast a line is best left depends on where the way goes from there, so
    /// for each line a few speeds are tried.
    fn blend(&mut self, route: &Route, leg: &Leg, mut to_beat: f64) -> Option<Trajectory> {
        let (mut exits, mut best) = ([FIRST_EXIT; 2], None);
        let mut improves = |job: &mut Self, exits: [f64; 2]| {
            let ends = [job.joining(&leg.passages[0], exits[0])?, job.joining(&leg.passages[1], exits[1])?];
            let mut optimiser = job.optimiser(route, &ends)?;
            let trajectory = job.optimise(&mut optimiser, leg, &ends, to_beat)?;
            to_beat = trajectory.duration();
            best = Some(trajectory);
            Some(())
        };
        improves(self, exits);
        for end in (0..2).filter(|&end| leg.passages[end].track.is_some()) {
            for exit in OTHER_EXITS {
                let mut other = exits;
                other[end] = exit;
                if !self.deadline.has_passed() && improves(self, other).is_some() {
                    exits = other;
                    break;
                }
            }
        }
        best
    }

    /// A trajectory without search: the straight line, bent out of collision by MPPI.
    pub(super) fn time_by_sampling(&mut self, leg: &Leg, to_beat: f64) -> Option<Trajectory> {
        let ends = [self.joining(&leg.passages[0], FIRST_EXIT)?, self.joining(&leg.passages[1], FIRST_EXIT)?];
        let mut optimiser = self.optimiser(&leg.runouts().map(<[f64]>::to_vec).to_vec(), &ends)?;
        optimiser.scout(&mut self.checker, self.random.next_u64())?;
        self.optimise(&mut optimiser, leg, &ends, to_beat)
    }

    /// None if there is no distance to go.
    pub(super) fn optimiser(&mut self, route: &Route, ends: &[Joining; 2]) -> Option<Optimiser<'a>> {
        let ends = ends.each_ref().map(|end| &end.junction);
        let mut route =
            [std::slice::from_ref(&ends[0].position), &route[..], std::slice::from_ref(&ends[1].position)]
                .concat();
        route.dedup();
        (route.len() > 1)
            .then(|| Optimiser::along(self.robot, &mut self.checker, &route, ends, self.terms.tool))
    }

    /// Optimises and certifies, giving up on a trajectory that is no quicker than `to_beat`.
    fn optimise(
        &mut self,
        optimiser: &mut Optimiser,
        leg: &Leg,
        ends: &[Joining; 2],
        to_beat: f64,
    ) -> Option<Trajectory> {
        let [before, after] = ends.each_ref().map(|end| end.way.as_ref());
        let [lead, tail] = [before, after].map(|part| part.map_or(0.0, BSpline::duration));
        let is_scalable = leg.terms.moving_start.is_none();
        optimiser.run(
            &mut self.checker,
            to_beat - lead - tail,
            if is_scalable { 1.0 } else { UNSCALED_AIM },
        )?;
        let mut minds_torque = !self.robot.limits.has_effort();
        for _ in 0..=MOST_REPAIRS {
            let free = optimiser.spline()?;
            let seconds = free.duration();
            let mut spline = join(before, free, after).ok()?;
            let [by_rates, sampled] = self.time_scales(&spline).ok()?;
            if !minds_torque && sampled > if is_scalable { by_rates * TORQUE_BINDS } else { 1.0 } {
                (minds_torque, self.was_held_back) = (true, true);
                optimiser.respect_torque(&mut self.checker)?;
                continue;
            }
            let scale = if is_scalable { by_rates.max(sampled) } else { 1.0 };
            spline.scale_time(scale).ok().filter(|()| spline.duration() < to_beat)?;
            match self.certify_slowing(spline, &leg.ends()) {
                Ok(trajectory) => {
                    return Some(trajectory).filter(|trajectory| trajectory.duration() < to_beat);
                }
                Err(_) if self.deadline.has_passed() => break,
                Err(refusal) if refusal.is_too_fast() && !is_scalable => {
                    optimiser
                        .tighten(&mut self.checker, (0.997 / by_rates.max(sampled)).clamp(0.95, 0.997))?;
                }
                Err(refusal) => {
                    let at = match &refusal {
                        Refusal::Collision(Violation::TooNear { at, .. }) => *at,
                        Refusal::Breaks(fault) if fault.condition == "keep" => fault.at?,
                        _ => break,
                    };
                    tracing::debug!(reason = refusal.reason(&self.checker), "repair");
                    optimiser.repair(&mut self.checker, ((at / scale - lead) / seconds).clamp(0.0, 1.0))?;
                }
            }
        }
        tracing::debug!("optimisation failed");
        None
    }

    fn time_with_stops(&mut self, waypoints: &[Vec<f64>], leg: &Leg) -> Result<Trajectory, Refusal> {
        let free = stop_at_corners(self.robot.dof(), &waypoints.concat(), self.robot.limits.rate_limits())?;
        // Only here can time be stretched if the start is moving, so it is done generously.
        let free = self.onto_limits(free, if leg.terms.moving_start.is_some() { 1.02 } else { 1.0 })?;
        let [before, after] = leg.stops().map_err(Refusal::Other)?;
        self.certify_slowing(join(before, free, after)?, &leg.ends())
    }
}
