//! RRT-Connect (Kuffner and LaValle, 2000), with one batch of lanes as its unit of growth.
//!
//! It departs from the textbook in four ways. A blocked walk keeps its free part. A blocked node probes
//! sixteen directions at once, and is chosen less often. Targets begin near the straight line and
//! spread from there, which keeps easy paths short. And coordinates that move little are changed little.

use lanes::{Block, LANES, set_lanes};
use rand::{Rng, RngExt};

use crate::edges::{interpolate, place};
use crate::tree::Tree;
use crate::{Path, Space, Validity};

/// How far targets lie from the straight line at first, as a share of the way to a uniform sample,
/// and how much that grows with each batch.
const FIRST_SPREAD: f32 = 0.15;
const SPREAD_PER_BATCH: f32 = 0.007;
/// The goal's tree may have this many times the nodes of the start's, since goals tend to be the more enclosed.
const GOAL_SHARE: usize = 3;
/// A probe that gets somewhere is followed by more, away from the root: one for each this many batches that
/// have been spent, up to the most. That leads out of deep pockets, and costs easy searches nothing.
const BATCHES_PER_FOLLOW_UP: usize = 40;
const MOST_FOLLOW_UPS: usize = 6;
/// What each failure multiplies a node's squared distance by.
const HANDICAP: f32 = 1.05;
/// How many samples away a blocked node probes.
const PROBE_STEPS: f32 = 4.0;
/// A blocked walk must pass this many free samples to count, and keeps this share of them: a node right
/// at an obstacle has few ways out.
const LEAST_STEPS: usize = 3;
const KEPT_SHARE: f32 = 0.85;

/// Two trees that grow toward each other. It can be run again to go on with more work.
pub struct Connect<'a> {
    space: &'a Space,
    /// From the start, and from the goal.
    trees: [Tree; 2],
    target: Vec<f32>,
    reached: Vec<f32>,
    spent: usize,
    /// For each coordinate, the share of the way to a target that a walk aims to go.
    aims: Vec<f32>,
}

impl<'a> Connect<'a> {
    /// Both ends are taken to be free, and have the space's dimension, which is at least 1.
    pub fn new(space: &'a Space, start: &[f32], goal: &[f32]) -> Self {
        let trees = [start, goal].map(|root| Tree::new(root, &space.density));
        let densest = space.density.iter().copied().fold(0.0, f32::max);
        let aims = space.density.iter().map(|density| (density / densest).powf(0.75)).collect();
        Self { space, trees, target: start.to_vec(), reached: start.to_vec(), spent: 0, aims }
    }

    /// How many batches of states have been judged.
    pub fn spent(&self) -> usize {
        self.spent
    }

    /// The two states, one reached from the start and one from the goal, that are nearest each other,
    /// among the newest thousand.
    pub fn nearest_miss(&self) -> [&[f32]; 2] {
        let [forward, backward] = &self.trees;
        let nodes = (0..backward.len()).rev().take(1000).chain([0]).map(|node| backward.state(node));
        let pairs = nodes.map(|state| [forward.state(forward.nearest(state, &self.space.density)), state]);
        let steps = |[from, to]: &[&[f32]; 2]| self.space.steps(from, to);
        pairs.min_by(|a, b| steps(a).total_cmp(&steps(b))).unwrap_or([forward.state(0), backward.state(0)])
    }

    /// Grows the trees until they meet, or about `batches` more batches have been judged.
    pub fn run(
        &mut self,
        validity: &mut impl Validity,
        random: &mut impl Rng,
        batches: usize,
    ) -> Option<Path> {
        let budget = self.spent + batches;
        if self.spent == 0 {
            self.spent += 1;
            if self.space.edge_is_free(validity, self.trees[0].state(0), self.trees[1].state(0)) {
                return Some(self.path([0, 0]));
            }
        }
        while self.spent < budget {
            let side = usize::from(self.trees[1].len() <= GOAL_SHARE * self.trees[0].len());
            let Some(new) = self.explore(side, validity, random) else { continue };
            if let Some(met) = self.approach(1 - side, new, validity) {
                return Some(self.path(if side == 0 { [new, met] } else { [met, new] }));
            }
        }
        None
    }

    /// Grows only the start's tree, until `arrived` gives something for a new state or about `batches` have
    /// been judged. Returns the path to that state.
    pub(crate) fn run_until<V: Validity, T>(
        &mut self,
        validity: &mut V,
        random: &mut impl Rng,
        batches: usize,
        mut arrived: impl FnMut(&mut V, &[f32]) -> Option<T>,
    ) -> Option<(Path, T)> {
        while self.spent < batches {
            let Some(new) = self.explore(0, validity, random) else { continue };
            self.spent += 1;
            let tree = &self.trees[0];
            if let Some(found) = arrived(validity, tree.state(new)) {
                let mut states: Vec<_> = tree.lineage(new).map(|node| tree.state(node)).collect();
                states.reverse();
                return Some((Path::through(&states), found));
            }
        }
        None
    }

    /// Adds a node to one tree, toward a random target.
    fn explore(&mut self, side: usize, validity: &mut impl Validity, random: &mut impl Rng) -> Option<usize> {
        let Space { lower, upper, density } = self.space;
        let spread = (FIRST_SPREAD + SPREAD_PER_BATCH * self.spent as f32).min(1.0);
        interpolate(self.trees[0].state(0), self.trees[1].state(0), random.random(), &mut self.target);
        for ((target, lower), upper) in self.target.iter_mut().zip(lower).zip(upper) {
            *target += spread * (lower + random.random::<f32>() * (upper - lower) - *target);
        }
        let node = self.trees[side].nearest(&self.target, density);
        if *self.trees[side].handicap(node) == 1.0 {
            for ((target, from), aim) in
                self.target.iter_mut().zip(self.trees[side].state(node)).zip(&self.aims)
            {
                *target = from + (*target - from) * aim;
            }
            self.space.project(validity, &mut self.target);
            validity.steer(self.trees[side].state(node), &mut self.target);
            if let Some((new, _)) = self.walk(side, node, validity) {
                return Some(new);
            }
        }
        let handicap = self.trees[side].handicap(node);
        *handicap = (*handicap * HANDICAP).min(1e6);
        let mut new = self.probe(side, node, validity, random)?;
        for _ in 0..(self.spent / BATCHES_PER_FOLLOW_UP).min(MOST_FOLLOW_UPS) {
            interpolate(self.trees[side].state(0), self.trees[side].state(new), 3.0, &mut self.target);
            let Some(next) = self.probe(side, new, validity, random) else { break };
            new = next;
        }
        Some(new)
    }

    /// Looks for a node of one tree from which a node of the other is in sight.
    fn approach(&mut self, side: usize, other: usize, validity: &mut impl Validity) -> Option<usize> {
        let mut node = self.trees[side].nearest(self.trees[1 - side].state(other), &self.space.density);
        if !validity.is_thin() {
            self.spent += 1;
            let edge = (self.trees[side].state(node), self.trees[1 - side].state(other));
            return self.space.edge_is_free(validity, edge.0, edge.1).then_some(node);
        }
        // A long straight edge would leave the thin region, so the tree walks there in projected steps.
        loop {
            let (from, to) = (self.trees[side].state(node), self.trees[1 - side].state(other));
            let steps = self.space.steps(from, to);
            self.target.copy_from_slice(to);
            if steps > LANES as f32 / 2.0 {
                interpolate(from, to, LANES as f32 / 2.0 / steps, &mut self.target);
                self.space.project(validity, &mut self.target);
            }
            let (next, unblocked) = self.walk(side, node, validity)?;
            let left = self.space.steps(self.trees[side].state(next), self.trees[1 - side].state(other));
            if left == 0.0 {
                return Some(node);
            }
            node = (unblocked && left < steps - 1.0).then_some(next)?;
        }
    }

    /// Tries sixteen directions from a blocked node at once, and walks along the free one that leads most
    /// toward the target.
    fn probe(
        &mut self,
        side: usize,
        node: usize,
        validity: &mut impl Validity,
        random: &mut impl Rng,
    ) -> Option<usize> {
        let Space { lower, upper, density } = self.space;
        let from = self.trees[side].state(node);
        // Each is in samples: the probes' squared lengths, and their products with the way to the target.
        let (mut lengths, mut progress) = (Block::splat(1e-12), Block::default());
        for (coordinate, offsets) in validity.states().iter_mut().enumerate() {
            let bytes = random.random::<u128>().to_le_bytes();
            let toward = (self.target[coordinate] - from[coordinate]) * density[coordinate];
            *offsets = Block::from_fn(|lane| f32::from(bytes[lane]) - 127.5);
            let steps = Block::from_fn(|lane| offsets[lane] * density[coordinate]);
            lengths = Block::from_fn(|lane| lengths[lane] + steps[lane] * steps[lane]);
            progress = Block::from_fn(|lane| progress[lane] + steps[lane] * toward);
        }
        let scales = Block::from_fn(|lane| PROBE_STEPS / lengths[lane].sqrt());
        for (coordinate, block) in validity.states().iter_mut().enumerate() {
            let (from, lower, upper) = (from[coordinate], lower[coordinate], upper[coordinate]);
            *block = Block::from_fn(|lane| within(from + block[lane] * scales[lane], lower, upper));
        }
        validity.project();
        self.spent += 1;
        let gain = |lane: &usize| progress[*lane] * scales[*lane];
        let lane = set_lanes(validity.each_free()).max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
        for (coordinate, block) in validity.states().iter().enumerate() {
            let far = from[coordinate] + (block[lane] - from[coordinate]) * (LANES as f32 / PROBE_STEPS);
            self.target[coordinate] = within(far, lower[coordinate], upper[coordinate]);
        }
        self.walk(side, node, validity).map(|(new, _)| new)
    }

    /// Walks from a node toward the target for up to one batch. Returns the new node, if the walk got
    /// anywhere, and whether it met nothing.
    fn walk(&mut self, side: usize, node: usize, validity: &mut impl Validity) -> Option<(usize, bool)> {
        let tree = &mut self.trees[side];
        let from = tree.state(node);
        let steps = self.space.steps(from, &self.target) as usize + 1;
        let (count, stride) = (steps.min(LANES), 1.0 / steps as f32);
        place(validity, from, &self.target, stride, stride);
        self.spent += 1;
        let free = validity.free_prefix(count);
        if free < count.min(LEAST_STEPS) {
            return None;
        }
        if free == steps {
            self.reached.copy_from_slice(&self.target);
        } else {
            let walked = free as f32 * if free == count { 1.0 } else { KEPT_SHARE };
            interpolate(from, &self.target, walked * stride, &mut self.reached);
        }
        let confirmed = validity.confirm(from, &self.reached);
        confirmed.then(|| (tree.add(&self.reached, node, &self.space.density), free == count))
    }

    fn path(&self, ends: [usize; 2]) -> Path {
        let states =
            |side: usize| self.trees[side].lineage(ends[side]).map(move |node| self.trees[side].state(node));
        let mut path: Vec<_> = states(0).collect();
        path.reverse();
        path.extend(states(1));
        Path { dimension: self.space.dimension(), coordinates: path.concat() }
    }
}

/// `clamp` without its check for NaN, which would keep loops over lanes from being vectorised.
fn within(value: f32, lower: f32, upper: f32) -> f32 {
    if value < lower {
        lower
    } else if value > upper {
        upper
    } else {
        value
    }
}
