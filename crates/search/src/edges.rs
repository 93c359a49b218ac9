//! The space that is searched, and sampling along its edges.

use lanes::{Block, LANES};

use crate::Validity;

/// A box of states, and how finely to sample it.
#[derive(Clone, Debug)]
pub struct Space {
    /// The least value of each coordinate; finite.
    pub lower: Vec<f32>,
    /// The greatest.
    pub upper: Vec<f32>,
    /// Samples per unit of each coordinate. They also weigh the distance between states, which is
    /// Euclidean and counted in samples.
    pub density: Vec<f32>,
}

impl Space {
    pub(crate) fn dimension(&self) -> usize {
        self.density.len()
    }

    pub(crate) fn steps(&self, from: &[f32], to: &[f32]) -> f32 {
        weighted_distance(&self.density, from, to)
    }

    /// Whether the samples of an edge are free, its end included and its start not.
    pub fn edge_is_free(&self, validity: &mut impl Validity, from: &[f32], to: &[f32]) -> bool {
        let samples = (self.steps(from, to) as usize + 1).max(2);
        let batches = samples.div_ceil(LANES);
        let count = samples.div_ceil(batches);
        // Each batch spans the whole edge, so that the first one finds most collisions.
        (0..batches).all(|batch| {
            place(
                validity,
                from,
                to,
                (batches - batch) as f32 / (count * batches) as f32,
                1.0 / count as f32,
            );
            validity.all_free(count)
        }) && validity.confirm(from, to)
    }

    /// Whether the samples of the two edges at a corner are free, the corner included and their far ends not.
    pub(crate) fn corner_is_free(
        &self,
        validity: &mut impl Validity,
        [before, at, after]: [&[f32]; 3],
    ) -> bool {
        let (back, ahead) = (self.steps(at, before).floor() + 1.0, self.steps(at, after).floor() + 1.0);
        let samples = (back + ahead) as usize - 1;
        let batches = samples.div_ceil(LANES);
        (0..batches).all(|batch| {
            let steps = Block::from_fn(|lane| (lane * batches + batch) as f32 + 1.0 - back);
            let to_before = Block::from_fn(|lane| (-steps[lane]).max(0.0) / back);
            let to_after = Block::from_fn(|lane| (steps[lane].max(0.0) / ahead).min(1.0));
            for (((state, before), at), after) in validity.states().iter_mut().zip(before).zip(at).zip(after)
            {
                *state = Block::from_fn(|lane| {
                    at + to_before[lane] * (before - at) + to_after[lane] * (after - at)
                });
            }
            validity.all_free((samples - batch).div_ceil(batches))
        }) && validity.confirm(before, at)
            && validity.confirm(at, after)
    }

    /// [`Validity::project`] for one state, which stays in the box.
    pub(crate) fn project(&self, validity: &mut impl Validity, state: &mut [f32]) {
        if validity.is_thin() {
            validity
                .states()
                .iter_mut()
                .zip(&*state)
                .for_each(|(block, &value)| *block = Block::splat(value));
            validity.project();
            for (coordinate, block) in validity.states().iter().enumerate() {
                state[coordinate] = block[0].max(self.lower[coordinate]).min(self.upper[coordinate]);
            }
        }
    }
}

#[inline]
pub(crate) fn distance(from: &[f32], to: &[f32]) -> f32 {
    from.iter().zip(to).map(|(a, b)| (b - a).powi(2)).sum::<f32>().sqrt()
}

/// The Euclidean distance, with each coordinate multiplied by its weight.
#[inline]
pub fn weighted_distance(weights: &[f32], from: &[f32], to: &[f32]) -> f32 {
    from.iter().zip(to).zip(weights).map(|((a, b), weight)| ((b - a) * weight).powi(2)).sum::<f32>().sqrt()
}

/// Puts lane `i` at the fraction `first + i * stride` of an edge, or at its end if that is beyond.
pub fn place(validity: &mut impl Validity, from: &[f32], to: &[f32], first: f32, stride: f32) {
    let fractions = Block::from_fn(|lane| (first + stride * lane as f32).min(1.0));
    for ((state, &from), &to) in validity.states().iter_mut().zip(from).zip(to) {
        *state = Block::from_fn(|lane| from + fractions[lane] * (to - from));
    }
}

/// Writes the state at a fraction of an edge.
#[inline]
pub fn interpolate(from: &[f32], to: &[f32], fraction: f32, out: &mut [f32]) {
    for ((out, from), to) in out.iter_mut().zip(from).zip(to) {
        *out = from + fraction * (to - from);
    }
}
