//! A fixed graph of states, searched by A* with landmarks (Goldberg and Harrelson, 2005).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, dispatch};

use crate::Nearby;
use crate::edges::distance;

/// A* multiplies its estimates by this. It then visits far fewer nodes, and shortcuts take up the slack.
const GREED: f32 = 1.5;
/// Stands for the cost to a landmark that cannot be reached.
const UNREACHED: f32 = 1e9;
/// The costs to the landmarks are only a guide, so their search ends after this many visits for each node.
const MOST_VISITS: usize = 64;
/// At most this many landmarks are favourites. The rest are spread out.
const MOST_FAVOURITES: usize = 4;

/// States, and the straight edges between them that were free when it was made. It is read-only.
///
/// Only its [`main_part`] is used.
#[derive(Clone, Debug)]
pub struct Roadmap {
    dimension: usize,
    states: Vec<f32>,
    /// Where each node's arcs begin, and then their count.
    offsets: Vec<u32>,
    /// A neighbour, and the cost of the way there.
    arcs: Vec<(u32, f32)>,
    /// Each node's least cost to sixteen landmarks.
    landmarks: Vec<Block>,
    /// The nodes that routes use.
    pub(crate) nearby: Nearby,
}

/// A node that A* has reached.
struct Visit {
    node: u32,
    /// Among the visits.
    parent: u32,
    cost: f32,
    estimate: f32,
    is_closed: bool,
}

impl Roadmap {
    /// `weights` measure nearness, and there is one for each coordinate of `states`. Each edge has two nodes,
    /// and a toll that is added to its Euclidean length. Routes to the first few `favourites` are the quickest
    /// to find.
    pub fn new(weights: &[f32], states: Vec<f32>, edges: &[([u32; 2], f32)], favourites: &[u32]) -> Self {
        let (dimension, count) = (weights.len(), states.len() / weights.len());
        let state = |node: u32| &states[node as usize * dimension..][..dimension];
        let mut offsets = vec![0; count + 1];
        edges.iter().flat_map(|(ends, _)| ends).for_each(|&node| offsets[node as usize] += 1);
        (1..=count).for_each(|node| offsets[node] += offsets[node - 1]);
        let mut arcs = vec![(0, 0.0); 2 * edges.len()];
        for &([first, second], toll) in edges {
            let cost = distance(state(first), state(second)) + toll;
            for (from, to) in [(first, second), (second, first)] {
                offsets[from as usize] -= 1;
                arcs[offsets[from as usize] as usize] = (to, cost);
            }
        }
        let is_main = main_part(count, edges.iter().map(|edge| edge.0), favourites);
        let main: Vec<u32> = (0..count as u32).filter(|&node| is_main[node as usize]).collect();
        let favourites = favourites.iter().filter(|&&node| is_main[node as usize]).take(MOST_FAVOURITES);
        let chosen = spread_out(&main, favourites.copied().collect(), state);
        let nearby = Nearby::new(weights, main, state);
        let mut roadmap = Self { dimension, states, offsets, arcs, landmarks: Vec::new(), nearby };
        roadmap.landmarks = dispatch!(simd => roadmap.costs_to(simd, &chosen));
        roadmap
    }

    /// A node's coordinates.
    #[inline]
    pub fn state(&self, node: u32) -> &[f32] {
        &self.states[node as usize * self.dimension..][..self.dimension]
    }

    #[inline]
    fn arcs(&self, node: u32) -> &[(u32, f32)] {
        &self.arcs[self.offsets[node as usize] as usize..self.offsets[node as usize + 1] as usize]
    }

    /// Bellman-Ford, with a landmark in each lane.
    #[inline(always)]
    fn costs_to<S: Simd>(&self, simd: S, landmarks: &[u32]) -> Vec<Block> {
        let mut costs = vec![Block::splat(UNREACHED); self.offsets.len() - 1];
        landmarks.iter().enumerate().for_each(|(lane, &node)| costs[node as usize][lane] = 0.0);
        let mut queue: VecDeque<u32> = landmarks.iter().copied().collect();
        let mut is_queued = vec![false; costs.len()];
        for _ in 0..MOST_VISITS * costs.len() {
            let Some(node) = queue.pop_front() else { break };
            is_queued[node as usize] = false;
            let own = Lanes::load(simd, &costs[node as usize]);
            for &(next, cost) in self.arcs(node) {
                let (known, through) =
                    (Lanes::load(simd, &costs[next as usize]), own + Lanes::broadcast(simd, cost));
                if Lanes::bits(through.less(known)) != 0 {
                    costs[next as usize] = through.min(known).store();
                    if !std::mem::replace(&mut is_queued[next as usize], true) {
                        queue.push_back(next);
                    }
                }
            }
        }
        costs
    }

    /// A lower bound on the cost between two nodes.
    pub(crate) fn estimate(&self, from: u32, to: u32) -> f32 {
        dispatch!(simd => self.estimate_on(simd, from, to))
    }

    #[inline(always)]
    fn estimate_on<S: Simd>(&self, simd: S, from: u32, to: u32) -> f32 {
        let apart = Lanes::load(simd, &self.landmarks[from as usize])
            - Lanes::load(simd, &self.landmarks[to as usize]);
        apart.abs().greatest().max(distance(self.state(from), self.state(to)))
    }

    /// The nodes of a cheap way between two, without the `barred` edges.
    pub(crate) fn way(&self, from: u32, to: u32, barred: &[[u32; 2]]) -> Option<Vec<u32>> {
        // Toward a landmark the estimates are exact, and A* goes straight there.
        let is_reversed = self.landmarks[from as usize].contains(&0.0);
        let (from, to) = if is_reversed { (to, from) } else { (from, to) };
        let mut way = dispatch!(simd => self.way_back(simd, from, to, barred))?;
        if !is_reversed {
            way.reverse();
        }
        Some(way)
    }

    #[inline(always)]
    fn way_back<S: Simd>(&self, simd: S, from: u32, to: u32, barred: &[[u32; 2]]) -> Option<Vec<u32>> {
        // For each node, one more than its place among the visits.
        let mut slots = vec![0_u32; self.offsets.len() - 1];
        let (mut visits, mut open) = (Vec::with_capacity(512), BinaryHeap::with_capacity(512));
        visits.push(Visit { node: from, parent: 0, cost: 0.0, estimate: 0.0, is_closed: false });
        slots[from as usize] = 1;
        // Costs are not negative, so their bits are in their order.
        open.push(Reverse(0_u64));
        while let Some(Reverse(key)) = open.pop() {
            let index = key as u32;
            if std::mem::replace(&mut visits[index as usize].is_closed, true) {
                continue;
            }
            let Visit { node, cost, .. } = visits[index as usize];
            if node == to {
                let parent = |&index: &u32| (index > 0).then(|| visits[index as usize].parent);
                let lineage = std::iter::successors(Some(index), parent);
                return Some(lineage.map(|index| visits[index as usize].node).collect());
            }
            for &(next, step) in self.arcs(node) {
                if barred.iter().any(|&edge| edge == [node, next] || edge == [next, node]) {
                    continue;
                }
                let slot = &mut slots[next as usize];
                if *slot == 0 {
                    let estimate = GREED * self.estimate_on(simd, next, to);
                    visits.push(Visit {
                        node: next,
                        parent: index,
                        cost: f32::MAX,
                        estimate,
                        is_closed: false,
                    });
                    *slot = visits.len() as u32;
                }
                let visit = &mut visits[*slot as usize - 1];
                if !visit.is_closed && cost + step < visit.cost {
                    (visit.parent, visit.cost) = (index, cost + step);
                    let key = u64::from((visit.cost + visit.estimate).to_bits()) << 32;
                    open.push(Reverse(key | u64::from(*slot - 1)));
                }
            }
        }
        None
    }
}

/// For each of `count` nodes, whether it is in the connected part with the most favourites, or else the most nodes.
pub fn main_part(count: usize, edges: impl Iterator<Item = [u32; 2]>, favourites: &[u32]) -> Vec<bool> {
    let mut parents: Vec<u32> = (0..count as u32).collect();
    let root = |parents: &mut [u32], mut node: u32| {
        while parents[node as usize] != node {
            parents[node as usize] = parents[parents[node as usize] as usize];
            node = parents[node as usize];
        }
        node
    };
    for ends in edges {
        let [first, second] = ends.map(|node| root(&mut parents, node));
        parents[first.max(second) as usize] = first.min(second);
    }
    let roots: Vec<_> = (0..count as u32).map(|node| root(&mut parents, node) as usize).collect();
    let mut sizes = vec![(0, 0); count];
    roots.iter().for_each(|&root| sizes[root].1 += 1);
    favourites.iter().for_each(|&node| sizes[roots[node as usize]].0 += 1);
    let main = (0..count).max_by_key(|&root| sizes[root]);
    roots.into_iter().map(|root| Some(root) == main).collect()
}

/// Adds to `chosen` the node that is farthest from them, until there is one for each lane.
fn spread_out<'a>(nodes: &[u32], mut chosen: Vec<u32>, state: impl Fn(u32) -> &'a [f32]) -> Vec<u32> {
    let mut gaps: Vec<_> = nodes.iter().map(|&node| (f32::MAX, node)).collect();
    for lane in 0..LANES {
        if lane == chosen.len() {
            chosen.extend(gaps.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|farthest| farthest.1));
        }
        gaps.iter_mut().for_each(|(gap, node)| *gap = gap.min(distance(state(*node), state(chosen[lane]))));
    }
    chosen
}
