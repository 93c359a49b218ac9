//! Which solids must keep apart, and how far.

use std::f64::consts::PI;
use std::iter::successors;

use parry3d_f64::math::Pose;

use super::{Body, Planned, World};
use crate::dice::Dice;

#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub bodies: [usize; 2],
    pub margin: f64,
}

impl Body {
    pub fn is_in_scene(&self) -> bool {
        self.is_object && self.parent.is_none()
    }
}

impl Planned {
    /// The range, or one turn if there is none.
    pub fn span(&self) -> [f64; 2] {
        match self.range.map(f64::is_finite) {
            [true, true] => self.range,
            [true, false] => [self.range[0], self.range[0] + 2.0 * PI],
            [false, true] => [self.range[1] - 2.0 * PI, self.range[1]],
            [false, false] => [-PI, PI],
        }
    }
}

impl World {
    pub fn pairs(&self) -> Vec<Pair> {
        (0..self.bodies.len()).flat_map(|body| self.pairs_of(body)).collect()
    }

    /// A body's pairs with those before it.
    pub fn pairs_of(&self, later: usize) -> impl Iterator<Item = Pair> {
        let checked = (0..later).filter(move |&earlier| self.is_checked(earlier, later));
        checked.map(move |earlier| Pair { bodies: [earlier, later], margin: self.margin([earlier, later]) })
    }

    fn is_checked(&self, earlier: usize, later: usize) -> bool {
        let (a, b) = (&self.bodies[earlier], &self.bodies[later]);
        if a.solid.is_empty() || b.solid.is_empty() || self.mover(earlier) == self.mover(later) {
            return false;
        }
        if b.is_object {
            return !a.touch.contains(&b.name) && !b.touch.contains(&a.name);
        }
        let mut above = successors(b.parent, |&body| self.bodies[body].parent);
        let is_jointed = above.find(|&body| !self.bodies[body].solid.is_empty()) == Some(earlier)
            && self.joints_carrying(later) == self.joints_carrying(earlier) + 1
            && a.robot == b.robot;
        !is_jointed && !self.ignored.iter().any(|pair| pair.contains(&a.name) && pair.contains(&b.name))
    }

    fn margin(&self, bodies: [usize; 2]) -> f64 {
        let [a, b] = bodies.map(|body| &self.bodies[body]);
        let kept = |body: &Body| body.margin.unwrap_or(self.robots[body.robot].margin);
        match if a.is_in_scene() { (b, a) } else { (a, b) } {
            (moving, object) if object.is_in_scene() => {
                object.margin.map_or(kept(moving), |margin| margin.max(moving.margin.unwrap_or(0.0)))
            }
            _ if a.robot == b.robot => self.robots[a.robot].self_margin,
            _ => kept(a).max(kept(b)),
        }
    }

    pub fn names(&self, pair: &Pair) -> [&str; 2] {
        pair.bodies.map(|body| self.bodies[body].name.as_str())
    }

    /// Between the surfaces: exact under `cap`, and otherwise a lower bound.
    pub fn gap(&self, pair: &Pair, poses: &[Pose], cap: f64) -> f64 {
        let [a, b] = pair.bodies;
        self.bodies[a].solid.distance(&self.bodies[b].solid, &poses[a].inv_mul(&poses[b]), cap)
    }

    /// As [`Self::gap`], but 0 if one is inside the other.
    pub fn distance(&self, pair: &Pair, poses: &[Pose], cap: f64) -> f64 {
        let ([a, b], gap) = (pair.bodies, self.gap(pair, poses, cap));
        let encloses = |a: usize, b: usize| {
            self.bodies[a].solid.encloses(&self.bodies[b].solid, &poses[a].inv_mul(&poses[b]))
        };
        if encloses(a, b) || encloses(b, a) { 0.0 } else { gap }
    }

    pub fn random_state(&self, dice: &mut Dice) -> Vec<f64> {
        self.planned.iter().map(Planned::span).map(|[lower, upper]| dice.between(lower, upper)).collect()
    }

    /// The bodies' poses in some random states, which are always the same.
    pub fn survey(&self) -> Vec<Vec<Pose>> {
        let mut dice = Dice::new(0, 0);
        (0..64).map(|_| self.poses(&self.random_state(&mut dice))).collect()
    }

    /// In what share of a [`Self::survey`] a pair is within `near`.
    pub fn share_near(&self, pair: &Pair, survey: &[Vec<Pose>], near: f64) -> f64 {
        survey.iter().filter(|poses| self.distance(pair, poses, near) < near).count() as f64
            / survey.len() as f64
    }
}
