//! Nearest neighbours among fixed states: a filter on boxes, and then sixteen states at a time.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, dispatch, set_lanes};

/// Where unused lanes lie: near nothing, yet with a finite square.
const NOWHERE: f32 = 1e15;

/// An index of states. Distances are Euclidean, with each coordinate multiplied by its weight.
#[derive(Clone, Debug)]
pub struct Nearby {
    weights: Vec<f32>,
    /// Sixteen neighbouring states to a run.
    ids: Vec<u32>,
    /// A block for each coordinate of each run, weighted.
    runs: Vec<Block>,
    /// For each coordinate of sixteen runs, their least and greatest values.
    boxes: Vec<[Block; 2]>,
}

impl Nearby {
    /// Indexes the states `ids`, which `state` looks up. There is a weight for each coordinate, and at least one.
    pub fn new<'a>(weights: &[f32], mut ids: Vec<u32>, state: impl Fn(u32) -> &'a [f32]) -> Self {
        let (dimension, weighted) = (weights.len(), |id: u32, axis: usize| state(id)[axis] * weights[axis]);
        split(&mut ids, dimension, &weighted);
        let mut runs = Vec::with_capacity(ids.len().div_ceil(LANES) * dimension);
        let mut boxes = vec![[Block::splat(NOWHERE); 2]; ids.len().div_ceil(LANES * LANES) * dimension];
        for (run, ids) in ids.chunks(LANES).enumerate() {
            for axis in 0..dimension {
                let values = Block::from_fn(|lane| ids.get(lane).map_or(NOWHERE, |&id| weighted(id, axis)));
                let [low, high] = &mut boxes[run / LANES * dimension + axis];
                (low[run % LANES], high[run % LANES]) = extent(values[..ids.len()].iter().copied());
                runs.push(values);
            }
        }
        Self { weights: weights.to_vec(), ids, runs, boxes }
    }

    /// Up to `count` of the states nearest to `state`, with their distances, nearest first.
    pub fn nearest(&self, state: &[f32], count: usize) -> Vec<(f32, u32)> {
        let mut found = Vec::with_capacity(count + 1);
        if count > 0 {
            let weighted: Vec<_> = state.iter().zip(&self.weights).map(|(a, b)| a * b).collect();
            dispatch!(simd => self.gather(simd, &weighted, count, &mut found));
        }
        found.iter_mut().for_each(|(distance, _)| *distance = distance.sqrt());
        found
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, state: &[f32], count: usize, found: &mut Vec<(f32, u32)>) {
        let (dimension, zero) = (self.weights.len(), Lanes::splat(simd, 0.0));
        let mut gaps = Vec::with_capacity(self.boxes.len() / dimension);
        let mut least = Lanes::broadcast(simd, f32::MAX);
        for boxes in self.boxes.chunks_exact(dimension) {
            let mut squared = zero;
            for ([low, high], &value) in boxes.iter().zip(state) {
                let value = Lanes::broadcast(simd, value);
                let gap = (Lanes::load(simd, low) - value).max(value - Lanes::load(simd, high)).max(zero);
                squared = gap.mul_add(gap, squared);
            }
            least = least.min(squared);
            gaps.push(squared.store());
        }
        // The nearest boxes go first, so that the bound has fallen when the turn of the many others comes.
        let mut bound = NOWHERE;
        for pass in 0..3 {
            for (group, gaps) in gaps.iter_mut().enumerate() {
                let limit = [least.least().next_up().min(bound), bound / 4.0, bound][pass];
                for lane in set_lanes(below(simd, gaps, limit)) {
                    if std::mem::replace(&mut gaps[lane], f32::MAX) < bound {
                        self.scan(simd, group * LANES + lane, state, count, &mut bound, found);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        run: usize,
        state: &[f32],
        count: usize,
        bound: &mut f32,
        found: &mut Vec<(f32, u32)>,
    ) {
        let mut squared = Lanes::splat(simd, 0.0);
        for (values, &value) in self.runs[run * self.weights.len()..].iter().zip(state) {
            let offset = Lanes::load(simd, values) - Lanes::broadcast(simd, value);
            squared = offset.mul_add(offset, squared);
        }
        let squared = squared.store();
        for lane in set_lanes(below(simd, &squared, *bound)) {
            let place = found.iter().filter(|(known, _)| *known <= squared[lane]).count();
            found.insert(place, (squared[lane], self.ids[run * LANES + lane]));
            found.truncate(count);
        }
        if found.len() == count {
            *bound = found[count - 1].0;
        }
    }
}

#[inline(always)]
fn below<S: Simd>(simd: S, values: &Block, limit: f32) -> u32 {
    Lanes::bits(Lanes::load(simd, values).less(Lanes::broadcast(simd, limit)))
}

fn extent(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// Orders states as the leaves of a k-d tree, each of one run.
fn split(ids: &mut [u32], dimension: usize, weighted: &impl Fn(u32, usize) -> f32) {
    if ids.len() <= LANES {
        return;
    }
    let width = |axis: usize| {
        let (low, high) = extent(ids.iter().step_by(ids.len() / LANES).map(|&id| weighted(id, axis)));
        (high - low, axis)
    };
    let axis = (0..dimension).map(width).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |widest| widest.1);
    let middle = ids.len().div_ceil(LANES) / 2 * LANES;
    ids.select_nth_unstable_by(middle, |&a, &b| weighted(a, axis).total_cmp(&weighted(b, axis)));
    let (first, second) = ids.split_at_mut(middle);
    split(first, dimension, weighted);
    split(second, dimension, weighted);
}
