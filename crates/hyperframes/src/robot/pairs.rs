//! Which of a robot's links are checked against each other.

use std::collections::HashSet;
use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};

use super::{Chain, LinkSolid, RobotModel};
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
    pub(crate) chain: Chain,
}

impl RobotModel {
    pub(super) fn pair_up(&mut self, ignored: &[(String, String)], ranges: &[(f64, f64)]) {
        let index: std::collections::HashMap<&String, usize> = self.link_names.iter().zip(0..).collect();
        let mut skipped: HashSet<_> =
            ignored.iter().filter_map(|(a, b)| Some((*index.get(a)?, *index.get(b)?))).collect();
        self.pairs = self.body_pairs(&skipped);
        self.always_touching = self.find_always_touching(ranges);
        if !self.always_touching.is_empty() {
            skipped.extend(&self.always_touching);
            self.pairs = self.body_pairs(&skipped);
        }
    }

    fn body_pairs(&self, skipped: &HashSet<(usize, usize)>) -> Vec<BodyPair> {
        let checked = |a, b| !skipped.contains(&(a, b)) && !skipped.contains(&(b, a));
        let solids_on = |body| {
            let first = self.solids.partition_point(|solid: &LinkSolid| solid.body < body);
            first..self.solids.partition_point(|solid| solid.body <= body)
        };
        let is_mesh = |solid: usize| matches!(self.solids[solid].solid.shape, solids::Shape::Mesh(_));
        let mut pairs = Vec::new();
        for mover in (1..self.bodies.len()).rev() {
            for other in (0..mover).filter(|&other| other != self.tree.bodies()[mover].parent) {
                let against = |group: usize| -> Vec<usize> {
                    let others = self.bodies[other].groups.clone();
                    others
                        .filter(|&second| checked(self.groups[group].link, self.groups[second].link))
                        .collect()
                };
                let groups = self.bodies[mover].groups.clone().map(|group| (group, against(group)));
                let groups: Vec<_> = groups.filter(|(_, others)| !others.is_empty()).collect();
                if groups.is_empty() {
                    continue;
                }
                let nestable = solids_on(mover)
                    .flat_map(|a| solids_on(other).map(move |b| (a, b)))
                    .filter(|&(a, b)| {
                        (is_mesh(a) || is_mesh(b)) && checked(self.solids[a].link, self.solids[b].link)
                    })
                    .collect();
                pairs.push(BodyPair { mover, other, groups, nestable, chain: self.chain(mover, other) });
            }
        }
        pairs
    }

    fn find_always_touching(&self, ranges: &[(f64, f64)]) -> Vec<(usize, usize)> {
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
        for _ in 1..TOUCHING_SAMPLES {
            if touching.is_empty() {
                break;
            }
            checker.keep_touching(&state(), &mut touching);
        }
        touching
    }
}
