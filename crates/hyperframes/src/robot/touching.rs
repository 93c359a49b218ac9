//! Which links are built to touch.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::iter::successors;

use kin::Tree;
use rand::{RngExt, SeedableRng};

use super::{CoveredLink, RobotModel};
use crate::{Checker, Pair, Scene};

/// How many random states are tried, and in how many of them a pair may be apart.
#[derive(Clone, Copy)]
struct Trial {
    states: usize,
    misses: usize,
}

/// The housings about one joint may part in a few states. Touching in one state, even the zero state,
/// shows nothing: a pillar may stand just there.
const NEIGHBOURS: Trial = Trial { states: 100, misses: 10 };
const OTHERS: Trial = Trial { states: 1000, misses: 0 };

/// For each link, the nearest one towards the root that has solids.
pub(super) fn carriers(tree: &Tree, links: &[CoveredLink]) -> Vec<Option<usize>> {
    let frames = tree.options().frames;
    let joints = tree.model().joints.iter().map(|joint| (&joint.child, &joint.parent));
    let parents: HashMap<_, _> =
        joints.chain(frames.iter().map(|frame| (&frame.name, &frame.link))).collect();
    let solid = links.iter().zip(0..).filter(|(link, _)| !link.cover.solids.is_empty());
    let solid: HashMap<_, _> = solid.map(|(link, index)| (&link.name, index)).collect();
    let carrier = |link: &CoveredLink| {
        successors(parents.get(&link.name), |&name| parents.get(name))
            .find_map(|name| solid.get(name).copied())
    };
    links.iter().map(carrier).collect()
}

impl RobotModel {
    /// Those of some checked pairs of links that are to be left out.
    pub(super) fn touching_by_design(
        &self,
        pairs: impl Iterator<Item = (usize, usize)>,
    ) -> Vec<(usize, usize)> {
        let (neighbours, mut others): (Vec<_>, Vec<_>) = pairs
            .filter(|&(a, b)| self.are_built_together(a, b))
            .partition(|&(a, b)| self.are_neighbours(a, b));
        if neighbours.is_empty() && others.is_empty() {
            return Vec::new();
        }
        let scene = Scene::new();
        let mut checker = Checker::new(self, &scene);
        // The spheres rule out most pairs at once.
        if let Some(first) = self.random_states().next().filter(|_| !others.is_empty()) {
            let contacts = checker.contacts(&first);
            others.retain(|&(a, b)| contacts.iter().any(|near| near.pair == Pair::Links(a, b)));
        }
        let mut passing = |pairs: Vec<_>, trial: Trial| {
            let mut pairs: Vec<_> = pairs.into_iter().map(|pair| (pair, 0)).collect();
            for state in self.random_states().take(trial.states) {
                if pairs.is_empty() {
                    break;
                }
                checker.place_exactly(&state);
                pairs.retain_mut(|(pair, misses)| {
                    *misses += usize::from(!checker.are_within(*pair, 0.0));
                    *misses <= trial.misses
                });
            }
            pairs.into_iter().map(|(pair, _)| pair)
        };
        passing(neighbours, NEIGHBOURS).chain(passing(others, OTHERS)).collect()
    }

    /// Whether two links are of one robot, or of two of which one carries the other.
    fn are_built_together(&self, a: usize, b: usize) -> bool {
        let rides_on = |rider: usize, other: usize| {
            successors(Some(rider), |&link| self.basis.carriers[link])
                .any(|link| self.links[link].robot() == self.links[other].robot())
        };
        rides_on(a, b) || rides_on(b, a)
    }

    /// The same states each time. A joint with no end is taken over one turn.
    fn random_states(&self) -> impl Iterator<Item = Vec<f64>> {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        std::iter::repeat_with(move || {
            let range =
                |joint| self.basis.ranges.get(joint).copied().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
            // Farther out, a range's width could overflow, and links that are nowhere would seem to touch.
            let usable = |end: f64| {
                if end.is_finite() { end.min(self.largest_value).max(-self.largest_value) } else { end }
            };
            let sample = |(low, high): (f64, f64)| {
                let (low, high) = (usable(low), usable(high));
                let low = if low.is_finite() { low } else { high.min(TAU / 2.0) - TAU };
                low + random.random::<f64>() * if high.is_finite() { high - low } else { TAU }
            };
            (0..self.tree.dof()).map(range).map(sample).collect()
        })
    }
}
