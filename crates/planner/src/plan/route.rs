//! Finding a route of straight segments, and proving it.

use hyperframes::{Motion, Penalty, Segment, Violation};
use lanes::Block;
use search::{Connect, Space};

use super::Job;
use super::validity::{FreeSpace, Strictness, narrow, widen};
use crate::certificate::{Ends, PathProof, ProvenPath, Refusal};
use crate::failure::describe_at;
use crate::joints::{blend, distance};

/// Batches that a search judges between looks at the clock.
const CLOCK_INTERVAL: usize = 256;
/// How often a segment that fails its proof may be bent away from what it grazes.
const MOST_BENDS: u32 = 4;
/// Batches for the search that replaces a segment which bending could not save.
const REPAIR_BUDGET: usize = 2_000;

/// Waypoints whose segments are free at samples.
pub(super) type Route = Vec<Vec<f64>>;

/// A search that ran out of work: the two states at which its trees came nearest.
pub(super) struct Stuck([Vec<f64>; 2]);

impl Job<'_> {
    /// Searches and shortens, adding the batches that it judges to `self.searched`.
    pub(super) fn find_route(
        &mut self,
        [from, to]: [&[f64]; 2],
        budget: usize,
        strictness: Strictness,
    ) -> Result<Route, Stuck> {
        let _span = tracing::info_span!("search").entered();
        let (robot, space, weights) = (self.robot, self.space([from, to]), self.weights());
        let mut validity = FreeSpace::new(robot, &mut self.checker, strictness, self.terms.tool);
        let mut connect = Connect::new(&space, &narrow(from), &narrow(to));
        let mut found = connect.run(&mut validity, &mut self.random, CLOCK_INTERVAL.min(budget));
        while found.is_none() && connect.spent() < budget && !self.deadline.has_passed() {
            found = connect.run(&mut validity, &mut self.random, CLOCK_INTERVAL);
        }
        self.searched += connect.spent();
        let mut path = found.ok_or_else(|| Stuck(connect.nearest_miss().map(widen)))?;
        let _span = tracing::info_span!("shorten").entered();
        // A path that was hard to find, or has many joints, needs more polish.
        let attempts =
            if self.timed { 16 } else { 8.max(robot.dof().pow(2) / 5) } + (connect.spent() / 10).min(200);
        search::shorten(&mut path, &space, &weights, attempts, &mut validity, &mut self.random);
        Ok(self.fasten(path.states().map(widen).collect(), [from, to]))
    }

    /// The joint values that are worth sampling between two ends.
    pub(super) fn space(&self, [from, to]: [&[f64]; 2]) -> Space {
        let robot = self.robot;
        let ranges = (0..robot.dof()).map(|joint| robot.sampled_range(joint, from[joint], to[joint]));
        robot.model.search_space(&robot.levers, ranges)
    }

    /// What a unit of each joint adds to a route's length.
    pub(super) fn weights(&self) -> Vec<f32> {
        let weight = |velocity: &f64| if self.timed { (1.0 / velocity) as f32 } else { 1.0 };
        self.robot.limits.velocity.iter().map(weight).collect()
    }

    /// Undoes what `f32` did to a route's ends and ranges.
    pub(super) fn fasten(&self, mut route: Route, [from, to]: [&[f64]; 2]) -> Route {
        route.iter_mut().for_each(|waypoint| self.clamp(waypoint));
        let last = route.len() - 1;
        route[0].copy_from_slice(from);
        route[last].copy_from_slice(to);
        route
    }

    fn clamp(&self, q: &mut [f64]) {
        self.robot.limits.bounds().clip(q);
    }

    /// Says how near a search came, and what was in the way.
    pub(super) fn explain(&mut self, Stuck([from, to]): &Stuck) -> String {
        let apart = distance(from, to);
        let mut clearance = hyperframes::Clearance::within(hyperframes::Clearance::FARTHEST, 0.0);
        let nearest = match self.checker.prove(&Segment(from, to), &mut clearance) {
            Err(Violation::TooNear { at, proximity }) => Some((at, proximity)),
            _ => clearance
                .pair
                .map(|pair| (0.0, hyperframes::Proximity { pair, distance: clearance.distance })),
        };
        let obstacle = nearest.map_or(String::new(), |(at, near)| {
            format!(", and between them {}", describe_at(&self.checker, near, &blend(from, to, at)))
        });
        format!(
            "the searches from the start and the goal came within {apart:.3} of each other in joint space{obstacle}"
        )
    }

    /// Proves a route, mending what its samples missed.
    pub(super) fn prove_route(&mut self, route: &Route, ends: &Ends) -> Result<ProvenPath, Refusal> {
        let _span = tracing::info_span!("prove").entered();
        let mut proof = PathProof::ending_at(self.robot, &route[route.len() - 1]);
        for waypoint in route.iter().rev().skip(1) {
            let Err(violation) = self.prepend(&mut proof, waypoint, MOST_BENDS) else { continue };
            let strictness = Strictness { proven_edges: true, ..self.strictness };
            let detour = self
                .find_route([waypoint, proof.head()], REPAIR_BUDGET, strictness)
                .map_err(|_| Refusal::Collision(violation))?;
            let mut earlier = detour.iter().rev().skip(1);
            earlier
                .try_for_each(|waypoint| self.prepend(&mut proof, waypoint, MOST_BENDS))
                .map_err(Refusal::Collision)?;
        }
        proof.finish(self.robot, &mut self.checker, ends)
    }

    fn prepend(&mut self, proof: &mut PathProof, waypoint: &[f64], bends: u32) -> Result<(), Violation> {
        match proof.prepend(&mut self.checker, waypoint) {
            Err(violation @ Violation::TooNear { at, .. }) if bends > 0 => {
                let mut bend = waypoint.to_vec();
                Segment(waypoint, proof.head()).position(at, &mut bend);
                self.push_clear(&mut bend).ok_or(violation)?;
                self.prepend(proof, &bend, bends - 1)?;
                self.prepend(proof, waypoint, bends - 1)
            }
            outcome => outcome,
        }
    }

    /// Moves a configuration away from what it is near, by Newton steps on its depth. None if it stays too near.
    fn push_clear(&mut self, q: &mut [f64]) -> Option<()> {
        let mut penalty = Penalty::new(2.0 * self.robot.model.cover_excess());
        let mut gradient = vec![Block::default(); q.len()];
        for step in 0..4 {
            self.checker
                .joints_mut()
                .iter_mut()
                .zip(&*q)
                .for_each(|(block, &value)| *block = Block::splat(value as f32));
            if step > 0 && self.checker.free_lanes(1, hyperframes::Wanted::All) != 0 {
                return Some(());
            }
            let cost = penalty.evaluate(&mut self.checker, 1, &Default::default(), &mut gradient)[0];
            let steepness: f32 = gradient.iter().map(|slope| slope[0] * slope[0]).sum();
            // Squeezed between two things, the gradient vanishes and the step would be wild.
            let length = (2.0 * cost / steepness.sqrt()).min(0.2) / steepness.sqrt();
            if !length.is_finite() {
                return None;
            }
            q.iter_mut().zip(&gradient).for_each(|(value, slope)| *value -= f64::from(length * slope[0]));
            self.clamp(q);
        }
        None
    }
}
