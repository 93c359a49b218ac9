//! RRT-Connect (Kuffner and LaValle, 2000), with one batch of lanes as its unit of growth.

use lanes::{Block, LANES, set_lanes};
use rand::{Rng, RngExt};

use crate::edges::{ALL_LANES, interpolate, place};
use crate::tree::Tree;
use crate::{Path, Space, Validity, tune};

/// Two trees that grow toward each other. It can be run again to go on with more work.
pub struct Connect<'a> {
    space: &'a Space,
    /// From the start, and from the goal.
    trees: [Tree; 2],
    target: Vec<f32>,
    reached: Vec<f32>,
    spent: usize,
    effort: [usize; 2],
}

impl<'a> Connect<'a> {
    /// Both ends are taken to be free, and have the space's dimension, which is at least 1.
    pub fn new(space: &'a Space, start: &[f32], goal: &[f32]) -> Self {
        let trees = [start, goal].map(|root| Tree::new(root, &space.density));
        Self { space, trees, target: start.to_vec(), reached: start.to_vec(), spent: 0, effort: [0; 2] }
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
            let side = usize::from(self.trees[1].len() <= self.trees[0].len());
            let Some(new) = self.explore(side, validity, random) else { continue };
            self.target.copy_from_slice(self.trees[side].state(new));
            let mut node = self.trees[1 - side].nearest(&self.target, &self.space.density);
            if tune!("DIRECT", 1) > 0.0 {
                self.spent += 1;
                if self.space.edge_is_free(validity, self.trees[1 - side].state(node), &self.target) {
                    return Some(self.path(if side == 0 { [new, node] } else { [node, new] }));
                }
                continue;
            }
            while let Some((next, whole)) = self.extend(1 - side, node, validity) {
                node = next;
                if self.trees[1 - side].state(node) == self.target {
                    return Some(self.path(if side == 0 { [new, node] } else { [node, new] }));
                }
                if !whole {
                    break;
                }
            }
        }
        None
    }

    fn explore(&mut self, side: usize, validity: &mut impl Validity, random: &mut impl Rng) -> Option<usize> {
        let Space { lower, upper, density } = self.space;
        for ((target, lower), upper) in self.target.iter_mut().zip(lower).zip(upper) {
            *target = lower + random.random::<f32>() * (upper - lower);
        }
        let node = self.trees[side].nearest(&self.target, density);
        if random.random::<f32>() < tune!("SUBSET", 0) as f32 {
            let keep = tune!("KEEP", 0.5) as f32;
            for (target, &value) in self.target.iter_mut().zip(self.trees[side].state(node)) {
                if random.random::<f32>() < keep {
                    *target = value;
                }
            }
        }
        if let Some((new, _)) = self.extend(side, node, validity) {
            return Some(new);
        }
        self.trees[side].failures[node] += 1;
        if tune!("FAN", 1) == 0.0 || !self.fan(side, node, validity, random) {
            return None;
        }
        self.extend(side, node, validity).map(|(new, _)| new)
    }

    /// Probes sixteen directions from a blocked node at once, and aims along the free one that leads
    /// most toward the target.
    fn fan(&mut self, side: usize, node: usize, validity: &mut impl Validity, random: &mut impl Rng) -> bool {
        let Space { lower, upper, density } = self.space;
        let from = self.trees[side].state(node);
        let mut lengths = Block::splat(1e-12);
        let mut progress = Block::default();
        let power = tune!("FANPOW", 0.5) as f32;
        for (joint, block) in validity.states().iter_mut().enumerate() {
            let bits = [random.next_u64(), random.next_u64()].map(u64::to_le_bytes);
            let scale = density[joint].powf(power);
            let toward = (self.target[joint] - from[joint]) * density[joint];
            for lane in 0..LANES {
                let step = (f32::from(bits[lane / 8][lane % 8]) - 127.5) * scale;
                block[lane] = step / density[joint];
                lengths[lane] += step * step;
                progress[lane] += step * toward;
            }
        }
        let probe = tune!("PROBE", 2.5) as f32;
        let scales = Block::from_fn(|lane| probe / lengths[lane].sqrt());
        for (joint, block) in validity.states().iter_mut().enumerate() {
            *block = Block::from_fn(|lane| {
                (from[joint] + block[lane] * scales[lane]).max(lower[joint]).min(upper[joint])
            });
        }
        self.spent += 1;
        let gain = |lane: &usize| progress[*lane] * scales[*lane];
        let Some(lane) =
            set_lanes(validity.each_free() & ALL_LANES).max_by(|a, b| gain(a).total_cmp(&gain(b)))
        else {
            return false;
        };
        for (joint, block) in validity.states().iter().enumerate() {
            let far = from[joint] + (block[lane] - from[joint]) * (LANES as f32 / probe);
            self.target[joint] = far.clamp(lower[joint], upper[joint]);
        }
        true
    }

    /// Walks from a node toward the target for up to one batch. Returns the new node, if the walk got
    /// anywhere, and whether it met nothing.
    fn extend(&mut self, side: usize, node: usize, validity: &mut impl Validity) -> Option<(usize, bool)> {
        let tree = &mut self.trees[side];
        let from = tree.state(node);
        let steps = self.space.steps(from, &self.target) as usize + 1;
        let (count, stride) = (steps.min(LANES), 1.0 / steps as f32);
        place(validity, from, &self.target, stride, stride);
        self.spent += 1;
        let free = validity.free_prefix(count);
        if free < count && free < tune!("LEAST", 2) as usize {
            return None;
        }
        if free == steps {
            self.reached.copy_from_slice(&self.target);
        } else {
            // A node right at an obstacle has few ways out, so stop short of it.
            let walked = if free == count { free as f32 } else { free as f32 * tune!("BACK", 0.7) as f32 };
            interpolate(from, &self.target, walked * stride, &mut self.reached);
        }
        validity
            .confirm(from, &self.reached)
            .then(|| (tree.add(&self.reached, node, &self.space.density), free == count))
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
