//! Which of a robot's links are checked against each other.

use std::f64::consts::TAU;

use super::{Chain, RobotModel};
use crate::{Checker, Scene};

/// A pair stays checked if it cannot be proven apart on arcs of about this share of a turn.
const FINEST_ARC: f64 = 1e-3;

/// Two bodies with links that must be kept apart.
#[derive(Clone, Debug)]
pub(crate) struct BodyPair {
    /// The later body of the tree. It is placed in the frame of the other.
    pub(crate) mover: usize,
    pub(crate) other: usize,
    /// Each group of the mover, with the groups of the other that it is checked against.
    pub(crate) groups: Vec<(usize, Vec<usize>)>,
    /// The solids that have a mesh between them, so that one could lie wholly inside the other.
    pub(crate) nestable: Vec<(usize, usize)>,
    /// The widest that its links keep from each other, in metres.
    pub(crate) margin: f64,
    pub(crate) chain: Chain,
}

impl RobotModel {
    /// The pairs of links, held objects included, that are checked against each other.
    pub fn checked_pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let links = self.pairs.iter().flat_map(|pair| self.link_pairs(pair.mover, pair.other));
        links.map(|(a, b)| (self.link_name(a), self.link_name(b)))
    }

    /// The chain of a checked pair of bodies.
    pub(crate) fn chain_between(&self, mover: usize, other: usize) -> &Chain {
        let pair = self.pairs.iter().find(|pair| (pair.mover, pair.other) == (mover, other));
        &pair.expect("only checked pairs are walked").chain
    }

    /// Lists the pairs to check. Only a pair of links that `is_new` can join those already left out.
    pub(super) fn pair_up(&mut self, is_new: impl Fn(&Self, usize, usize) -> bool) {
        self.pairs = self.body_pairs();
        let checked = self.pairs.iter().flat_map(|pair| self.link_pairs(pair.mover, pair.other));
        let new = checked.filter(|&(a, b)| {
            self.links[a].held.is_none() && self.links[b].held.is_none() && is_new(self, a, b)
        });
        let (apart, rest): (Vec<_>, Vec<_>) = new.partition(|&(a, b)| self.turns_clear(a, b));
        let touching = self.touching_by_design(rest.into_iter());
        if !apart.is_empty() || !touching.is_empty() {
            self.always_apart.extend(apart);
            self.always_touching.extend(touching);
            self.pairs = self.body_pairs();
        }
    }

    /// Whether one link only turns about an axis of another's body, and is proven to keep its margin
    /// from it through a whole turn. Such links are often so near that each state would need the solids.
    fn turns_clear(&self, later: usize, earlier: usize) -> bool {
        let (link, body) = (&self.links[later], &self.tree.bodies()[self.links[later].frame.body]);
        let turn = TAU / body.multiplier.get();
        if !self.are_neighbours(later, earlier) || body.prismatic || !turn.is_finite() {
            return false;
        }
        let lever = link
            .spheres_on_body()
            .map(|ball| ball.centre.x.hypot(ball.centre.y) + ball.radius)
            .fold(0.0, f64::max);
        let margin = link.margins.to_link(self.links[earlier].margins);
        let (scene, mut q) = (Scene::new(), vec![0.0; self.tree.dof()]);
        let mut checker = Checker::new(self, &scene);
        // Each arc is its middle and half its width, in turns.
        let mut arcs = vec![(0.5, 0.5)];
        while let Some((middle, half)) = arcs.pop() {
            q[body.joint] = middle * turn;
            checker.place_exactly(&q);
            if checker.are_within((later, earlier), margin + lever * TAU * half) {
                if half < FINEST_ARC {
                    return false;
                }
                arcs.extend([middle - half / 2.0, middle + half / 2.0].map(|middle| (middle, half / 2.0)));
            }
        }
        true
    }

    /// Whether the body of one link hangs from that of another by one moving joint.
    pub(super) fn are_neighbours(&self, later: usize, earlier: usize) -> bool {
        self.tree.bodies()[self.links[later].frame.body].parent == self.links[earlier].frame.body
    }

    /// The links of two bodies that are checked against each other.
    fn link_pairs(&self, mover: usize, other: usize) -> impl Iterator<Item = (usize, usize)> {
        let (movers, others) = (&self.bodies[mover].links, &self.bodies[other].links);

        let is_checked = move |&(a, b): &(usize, usize)| {
            let (first, second) = (&self.links[a], &self.links[b]);
            if first.held.is_some() || second.held.is_some() {
                return !first.may_touch(second) && !second.may_touch(first);
            }
            let is_jointed = self.basis.carriers[a] == Some(b)
                && self.are_neighbours(a, b)
                && first.robot() == second.robot();
            !is_jointed
                && !self.basis.ignored.contains(&(a, b))
                && !self.always_touching.contains(&(a, b))
                && !self.always_apart.contains(&(a, b))
        };
        movers.iter().flat_map(move |&a| others.iter().map(move |&b| (a, b))).filter(is_checked)
    }

    fn body_pairs(&self) -> Vec<BodyPair> {
        let all = (1..self.bodies.len()).rev().flat_map(|mover| (0..mover).map(move |other| (mover, other)));
        all.filter_map(|(mover, other)| self.body_pair(mover, other)).collect()
    }

    fn body_pair(&self, mover: usize, other: usize) -> Option<BodyPair> {
        let links: Vec<_> = self.link_pairs(mover, other).collect();
        let (mut groups, mut nestable, mut margin) = (Vec::new(), Vec::new(), 0.0_f64);
        let is_mesh = |solid: usize| self.solids[solid].solid.mesh.is_some();
        for with_one in links.chunk_by(|a, b| a.0 == b.0) {
            let link = &self.links[with_one[0].0];
            let others = with_one.iter().map(|&(_, other)| &self.links[other]);
            let against: Vec<_> = others.clone().flat_map(|other| other.groups.clone()).collect();
            groups.extend(link.groups.clone().map(|group| (group, against.clone())));
            for other in others {
                margin = margin.max(link.margins.to_link(other.margins));
                let solids = link.solids.clone().flat_map(|a| other.solids.clone().map(move |b| (a, b)));
                nestable.extend(solids.filter(|&(a, b)| is_mesh(a) || is_mesh(b)));
            }
        }
        (!links.is_empty()).then(|| BodyPair {
            mover,
            other,
            groups,
            nestable,
            margin,
            chain: self.chain(mover, other),
        })
    }
}
