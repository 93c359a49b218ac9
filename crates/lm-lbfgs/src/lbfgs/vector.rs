//! Vectors in whole, aligned blocks, and the sums over them, whose order is fixed.

use std::ops::{Deref, DerefMut};

use lanes::{Real, Simd, WIDE_LANES, Wide, WideBlock};

pub(super) type Chunk = [f64; WIDE_LANES];

/// Numbers that a problem sees as a slice, and kernels as chunks padded with zeros.
#[derive(Clone, Debug, Default)]
pub(super) struct Vector {
    storage: Vec<f64>,
    /// Where a cache line begins: a load across two takes twice as long.
    start: usize,
    length: usize,
}

impl Vector {
    /// Becomes `length` zeros.
    pub fn reset(&mut self, length: usize) {
        self.storage.clear();
        self.storage.resize(length.next_multiple_of(WIDE_LANES) + WIDE_LANES, 0.0);
        self.start = self.storage.as_ptr().align_offset(align_of::<WideBlock>()) % WIDE_LANES;
        self.length = length;
    }

    #[inline(always)]
    pub fn chunks(&self) -> &[Chunk] {
        &self.storage[self.start..].as_chunks().0[..self.length.div_ceil(WIDE_LANES)]
    }

    #[inline(always)]
    pub fn chunks_mut(&mut self) -> &mut [Chunk] {
        &mut self.storage[self.start..].as_chunks_mut().0[..self.length.div_ceil(WIDE_LANES)]
    }
}

impl Deref for Vector {
    type Target = [f64];
    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..][..self.length]
    }
}

impl DerefMut for Vector {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..][..self.length]
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &Vector, b: &Vector) -> f64 {
    let mut sum = Wide::splat(simd, 0.0);
    for (a, b) in a.chunks().iter().zip(b.chunks()) {
        sum += Wide::from_array(simd, a) * Wide::from_array(simd, b);
    }
    sum.sum()
}

/// Adds `factor * term` to `vector`, and returns its scalar product with `next`, in one pass.
#[inline(always)]
pub(super) fn add_then_dot<S: Simd>(
    simd: S,
    vector: &mut Vector,
    factor: f64,
    term: &Vector,
    next: &Vector,
) -> f64 {
    let factor = Wide::broadcast(simd, factor);
    let mut sum = Wide::splat(simd, 0.0);
    for ((chunk, term), next) in vector.chunks_mut().iter_mut().zip(term.chunks()).zip(next.chunks()) {
        let value = Wide::from_array(simd, term).mul_add(factor, Wide::from_array(simd, chunk));
        *chunk = value.store().0;
        // Not fused: each pass then waits only for an addition.
        sum += value * Wide::from_array(simd, next);
    }
    sum.sum()
}

/// Multiplies each number of `vector` by `factor` and by its own weight.
#[inline(always)]
pub(super) fn weigh<S: Simd>(simd: S, vector: &mut Vector, factor: f64, weights: &Vector) {
    let factor = Wide::broadcast(simd, factor);
    for (chunk, weight) in vector.chunks_mut().iter_mut().zip(weights.chunks()) {
        *chunk = (Wide::from_array(simd, chunk) * factor * Wide::from_array(simd, weight)).store().0;
    }
}
