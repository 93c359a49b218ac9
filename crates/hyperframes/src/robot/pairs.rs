//! Which of a robot's links are checked against each other.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};

use super::{Chain, RobotModel};
use crate::{Checker, Pair, Scene};

/// A pair is left out only if it touches in this many random states running.
const TOUCHING_SAMPLES: usize = 1000;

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

    /// `touching` are known always to touch. Only a pair with a link that `is_new` can join them.
    pub(super) fn pair_up(&mut self, touching: Vec<(usize, usize)>, is_new: impl Fn(usize) -> bool) {
        self.always_touching = touching;
        self.pairs = self.body_pairs();
        if !(0..self.links.len()).any(&is_new) {
            return;
        }
        let is_held = |link: usize| self.links[link].held.is_some();
        let found = self.find_always_touching(|a, b| (is_new(a) || is_new(b)) && !is_held(a) && !is_held(b));
        if !found.is_empty() {
            self.always_touching.extend(found);
            self.pairs = self.body_pairs();
        }
    }

    /// The links of two bodies that are checked against each other.
    fn link_pairs(&self, mover: usize, other: usize) -> impl Iterator<Item = (usize, usize)> {
        let (movers, others) = (&self.bodies[mover].links, &self.bodies[other].links);
        let are_neighbours = self.tree.bodies()[mover].parent == other;
        let is_checked = move |&(a, b): &(usize, usize)| {
            let (first, second) = (&self.links[a], &self.links[b]);
            if first.held.is_some() || second.held.is_some() {
                return !first.may_touch(second) && !second.may_touch(first);
            }
            let is_jointed =
                are_neighbours && movers.iter().any(|&link| self.links[link].robot() == second.robot());
            !is_jointed && !self.basis.ignored.contains(&(a, b)) && !self.always_touching.contains(&(a, b))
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

    fn find_always_touching(&self, is_candidate: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
        let ranges = &self.basis.ranges;
        let scene = Scene::new();
        let mut checker = Checker::new(self, &scene);
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let mut state = || -> Vec<f64> {
            let range = |joint| ranges.get(joint).copied().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
            let sample = |(low, high): (f64, f64)| {
                let low = if low.is_finite() { low } else { high.min(TAU / 2.0) - TAU };
                low + random.random::<f64>() * if high.is_finite() { high - low } else { TAU }
            };
            (0..self.tree.dof()).map(range).map(sample).collect()
        };
        let links = |pair| if let Pair::Links(a, b) = pair { Some((a, b)) } else { None };
        let mut touching: Vec<_> =
            checker.contacts(&state()).into_iter().filter_map(|near| links(near.pair)).collect();
        touching.retain(|&(a, b)| is_candidate(a, b));
        for _ in 1..TOUCHING_SAMPLES {
            if touching.is_empty() {
                break;
            }
            checker.keep_touching(&state(), &mut touching);
        }
        touching
    }
}
