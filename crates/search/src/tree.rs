//! A tree of states, with nearest neighbours by brute force across lanes.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, dispatch};

pub(crate) struct Tree {
    dimension: usize,
    states: Vec<f32>,
    parents: Vec<u32>,
    /// The states times their density, sixteen to a run of `dimension` blocks.
    scaled: Vec<Block>,
    /// A factor on each node's squared distance, which grows as growing from it fails.
    handicaps: Vec<Block>,
}

impl Tree {
    pub(crate) fn new(root: &[f32], density: &[f32]) -> Self {
        let dimension = root.len();
        let mut tree = Self {
            dimension,
            states: Vec::with_capacity(4 * LANES * dimension),
            parents: Vec::with_capacity(4 * LANES),
            scaled: Vec::with_capacity(4 * dimension),
            handicaps: Vec::with_capacity(4),
        };
        tree.add(root, 0, density);
        tree
    }

    pub(crate) fn len(&self) -> usize {
        self.parents.len()
    }

    pub(crate) fn state(&self, node: usize) -> &[f32] {
        &self.states[node * self.dimension..][..self.dimension]
    }

    pub(crate) fn add(&mut self, state: &[f32], parent: usize, density: &[f32]) -> usize {
        let node = self.len();
        if node.is_multiple_of(LANES) {
            self.scaled.resize(self.scaled.len() + self.dimension, Block::splat(1e15));
            self.handicaps.push(Block::splat(1.0));
        }
        let run = &mut self.scaled[node / LANES * self.dimension..];
        for ((block, value), density) in run.iter_mut().zip(state).zip(density) {
            block[node % LANES] = value * density;
        }
        self.states.extend_from_slice(state);
        self.parents.push(parent as u32);
        node
    }

    pub(crate) fn handicap(&mut self, node: usize) -> &mut f32 {
        &mut self.handicaps[node / LANES][node % LANES]
    }

    /// The nodes from `node` back to the root.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.parents[node] as usize))
    }

    pub(crate) fn nearest(&self, state: &[f32], density: &[f32]) -> usize {
        dispatch!(simd => self.nearest_on(simd, state, density))
    }

    #[inline(always)]
    fn nearest_on<S: Simd>(&self, simd: S, state: &[f32], density: &[f32]) -> usize {
        let mut least = Lanes::broadcast(simd, f32::MAX);
        let (mut run, mut best_run) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
        for (blocks, handicaps) in self.scaled.chunks_exact(self.dimension).zip(&self.handicaps) {
            let mut squared = Lanes::splat(simd, 0.0);
            for ((block, &value), &density) in blocks.iter().zip(state).zip(density) {
                let offset = Lanes::broadcast(simd, value)
                    .mul_add(Lanes::broadcast(simd, -density), Lanes::load(simd, block));
                squared = offset.mul_add(offset, squared);
            }
            let squared = squared * Lanes::load(simd, handicaps);
            best_run = Lanes::select(squared.less(least), run, best_run);
            least = least.min(squared);
            run += Lanes::splat(simd, 1.0);
        }
        let lane =
            Lanes::bits(Lanes::broadcast(simd, least.least()).less(least)).trailing_ones() as usize % LANES;
        (best_run.store()[lane] as usize * LANES + lane).min(self.len() - 1)
    }
}
