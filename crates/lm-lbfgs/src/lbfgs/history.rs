//! The latest steps and changes of gradient, and the two loops that apply them.

use lanes::Simd;

use super::vector::{Vector, add_then_dot, dot};

/// A step, and what it did to the gradient.
#[derive(Clone, Debug, Default)]
pub(super) struct Pair {
    pub step: Vector,
    pub change: Vector,
    /// 1 / (step · change).
    inverse_curvature: f64,
    /// What the first loop took out, for the second to put back.
    weight: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// Where the next pair is written, before it is known to be worth keeping.
    pub candidate: Pair,
    pairs: Vec<Pair>,
    /// Indices into `pairs`, newest first.
    order: Vec<usize>,
}

impl History {
    pub fn reset(&mut self, capacity: usize, dimension: usize) {
        self.pairs.resize_with(capacity, Pair::default);
        for pair in self.pairs.iter_mut().chain([&mut self.candidate]) {
            pair.step.reset(dimension);
            pair.change.reset(dimension);
        }
        self.order.clear();
        self.order.reserve(capacity);
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn forget(&mut self) {
        self.order.clear();
    }

    /// Keeps the candidate, whose `curvature` is step · change, in place of the oldest pair.
    pub fn keep_candidate(&mut self, curvature: f64) {
        let unused = Some(self.order.len()).filter(|&count| count < self.pairs.len());
        if let Some(slot) = unused.or_else(|| self.order.pop()) {
            self.candidate.inverse_curvature = curvature.recip();
            std::mem::swap(&mut self.pairs[slot], &mut self.candidate);
            self.order.insert(0, slot);
        }
    }

    /// The first loop: takes out of `vector` what the pairs account for.
    #[inline(always)]
    pub fn remove_known<S: Simd>(&mut self, simd: S, vector: &mut Vector) {
        let Some(&newest) = self.order.first() else { return };
        let mut product = dot(simd, vector, &self.pairs[newest].step);
        for (age, &slot) in self.order.iter().enumerate() {
            let weight = self.pairs[slot].inverse_curvature * product;
            self.pairs[slot].weight = weight;
            let older = *self.order.get(age + 1).unwrap_or(&slot);
            product = add_then_dot(simd, vector, -weight, &self.pairs[slot].change, &self.pairs[older].step);
        }
    }

    /// The second loop: adds the pairs' own steps.
    #[inline(always)]
    pub fn restore_known<S: Simd>(&self, simd: S, vector: &mut Vector) {
        let Some(&oldest) = self.order.last() else { return };
        let mut product = dot(simd, vector, &self.pairs[oldest].change);
        for (age, &slot) in self.order.iter().enumerate().rev() {
            let (pair, newer) = (&self.pairs[slot], &self.pairs[self.order[age.saturating_sub(1)]]);
            let factor = pair.weight - pair.inverse_curvature * product;
            product = add_then_dot(simd, vector, factor, &pair.step, &newer.change);
        }
    }
}
