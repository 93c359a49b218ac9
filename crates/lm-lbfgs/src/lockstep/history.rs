//! Each lane's latest steps and changes of gradient, and the two loops that apply them.

use lanes::{Block, Lanes, Ordered, Real, Simd};

use crate::elementwise::{dot, replace};

/// A step, and what it did to the gradient.
#[derive(Clone, Debug, Default)]
pub(super) struct Pair {
    pub step: Vec<Block>,
    pub change: Vec<Block>,
    /// 1 / (step · change); 0 in a lane that has no such pair.
    inverse_curvature: Block,
    /// What the first loop took out, for the second to put back.
    weight: Block,
}

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The first inverse Hessian.
    pub scale: Block,
    /// The candidate, then the pairs, newest first. Lanes learn at different times, so it is no ring.
    pairs: Vec<Pair>,
    /// The lanes that have a pair.
    taught: u32,
}

impl History {
    pub fn reset(&mut self, capacity: usize, dimension: usize) {
        self.pairs.resize_with(capacity + 1, Pair::default);
        for pair in &mut self.pairs {
            for buffer in [&mut pair.step, &mut pair.change] {
                buffer.clear();
                buffer.resize(dimension, Block::default());
            }
            pair.inverse_curvature = Block::default();
        }
        self.taught = 0;
    }

    /// Where the next pair is written, before it is known to be worth keeping.
    #[inline(always)]
    pub fn candidate(&mut self) -> &mut Pair {
        &mut self.pairs[0]
    }

    /// Keeps the candidate in those of `lanes` where its curvature is above `least`, and returns them.
    #[inline(always)]
    pub fn keep_candidate<S: Simd>(&mut self, lanes: u32, least: Lanes<S>) -> u32 {
        let (simd, candidate) = (least.token(), self.candidate());
        let curvature: Lanes<S> = dot(simd, &candidate.step, &candidate.change);
        let scale = curvature / dot(simd, &candidate.change, &candidate.change);
        let inverse = Lanes::splat(simd, 1.0) / curvature;
        candidate.inverse_curvature = inverse.store();
        let is_finite = (scale + inverse).less(Lanes::splat(simd, f64::INFINITY));
        let kept = lanes & Lanes::bits(least.less(curvature)) & Lanes::bits(is_finite);
        let mask = Lanes::mask(simd, kept);
        replace(mask, &mut self.scale, scale);
        for age in (1..self.pairs.len()).rev() {
            let (newer, older) = self.pairs.split_at_mut(age);
            let (from, to) = (&newer[age - 1], &mut older[0]);
            for (from, to) in [(&from.step, &mut to.step), (&from.change, &mut to.change)] {
                for (from, to) in from.iter().zip(to) {
                    replace(mask, to, Lanes::load(simd, from));
                }
            }
            replace(mask, &mut to.inverse_curvature, Lanes::load(simd, &from.inverse_curvature));
        }
        self.taught |= kept;
        kept
    }

    /// Forgets the pairs of `lanes`, and returns those of them that had any.
    #[inline(always)]
    pub fn forget<S: Simd>(&mut self, simd: S, lanes: u32) -> u32 {
        for pair in &mut self.pairs {
            replace(Lanes::mask(simd, lanes), &mut pair.inverse_curvature, Lanes::splat(simd, 0.0));
        }
        let forgot = self.taught & lanes;
        self.taught &= !lanes;
        forgot
    }

    /// Multiplies `vector` by the inverse Hessian of the `free` variables.
    #[inline(always)]
    pub fn apply<S: Simd>(&mut self, simd: S, vector: &mut [Block], free: &[Block]) {
        let one = Lanes::splat(simd, 1.0);
        weigh(vector, one, free);
        for pair in &mut self.pairs[1..] {
            let weight = Lanes::load(simd, &pair.inverse_curvature) * dot(simd, &pair.step, vector);
            pair.weight = weight.store();
            add(vector, -weight, &pair.change);
        }
        weigh(vector, Lanes::load(simd, &self.scale), free);
        for pair in self.pairs[1..].iter().rev() {
            let known = Lanes::load(simd, &pair.inverse_curvature) * dot(simd, &pair.change, vector);
            add(vector, Lanes::load(simd, &pair.weight) - known, &pair.step);
        }
        weigh(vector, one, free);
    }
}

#[inline(always)]
fn add<S: Simd>(vector: &mut [Block], factor: Lanes<S>, term: &[Block]) {
    for (value, term) in vector.iter_mut().zip(term) {
        *value =
            Lanes::load(factor.token(), term).mul_add(factor, Lanes::load(factor.token(), value)).store();
    }
}

#[inline(always)]
fn weigh<S: Simd>(vector: &mut [Block], factor: Lanes<S>, weights: &[Block]) {
    for (value, weight) in vector.iter_mut().zip(weights) {
        *value = (factor * Lanes::load(factor.token(), weight) * Lanes::load(factor.token(), value)).store();
    }
}
