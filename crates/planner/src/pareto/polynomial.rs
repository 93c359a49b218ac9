//! Polynomials from 0 to 1, one in each lane, by rising power.

use lanes::{Ordered, Real, Simd, Wide, WideBlock};

use crate::integrals::GAUSS;

/// The steps between the samples that a peak is looked for at.
const STEPS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Polynomial<S: Simd, const TERMS: usize>([Wide<S>; TERMS]);

impl<S: Simd, const TERMS: usize> Polynomial<S, TERMS> {
    #[inline(always)]
    pub(super) fn load(simd: S, stored: &[WideBlock; TERMS]) -> Self {
        let mut terms = [Wide::splat(simd, 0.0); TERMS];
        for (term, block) in terms.iter_mut().zip(stored) {
            *term = Wide::load(simd, block);
        }
        Self(terms)
    }

    #[inline(always)]
    pub(super) fn store(&self, stored: &mut [WideBlock; TERMS]) {
        for (block, term) in stored.iter_mut().zip(&self.0) {
            *block = term.store();
        }
    }

    #[inline(always)]
    fn number(&self, value: f64) -> Wide<S> {
        Wide::splat(self.0[0].token(), value)
    }

    /// The part that begins at `from` and is `width` long, stretched to run from 0 to 1.
    #[inline(always)]
    pub(super) fn part(mut self, from: f64, width: f64) -> Self {
        let (from, mut scale) = (self.number(from), 1.0);
        for power in 0..TERMS {
            for index in (power..TERMS - 1).rev() {
                self.0[index] = self.0[index + 1].mul_add(from, self.0[index]);
            }
            (self.0[power], scale) = (self.0[power] * self.number(scale), scale * width);
        }
        self
    }

    /// `FEWER` is one less than `TERMS`.
    #[inline(always)]
    pub(super) fn derivative<const FEWER: usize>(&self) -> Polynomial<S, FEWER> {
        let mut terms = [self.0[0]; FEWER];
        for (power, term) in (1..).zip(&mut terms) {
            *term = self.0[power] * self.number(power as f64);
        }
        Polynomial(terms)
    }

    #[inline(always)]
    pub(super) fn at(&self, place: f64) -> Wide<S> {
        self.expansion(self.number(place))[0]
    }

    /// The value, the slope and half the curvature.
    #[inline(always)]
    pub(super) fn expansion(&self, place: Wide<S>) -> [Wide<S>; 3] {
        let [mut value, mut slope, mut bend] = [self.0[TERMS - 1], self.number(0.0), self.number(0.0)];
        for power in (0..TERMS - 1).rev() {
            bend = bend.mul_add(place, slope);
            slope = slope.mul_add(place, value);
            value = value.mul_add(place, self.0[power]);
        }
        [value, slope, bend]
    }

    /// The greatest magnitude, by a Newton step from the best of some samples. It is never too high.
    #[inline(always)]
    pub(super) fn peak(&self) -> Wide<S> {
        let (mut best, mut place) = (self.0[0].abs(), self.number(0.0));
        for step in 1..=STEPS {
            let share = step as f64 / STEPS as f64;
            let size = self.at(share).abs();
            place = Wide::select(best.less(size), self.number(share), place);
            best = best.max(size);
        }
        let [_, slope, bend] = self.expansion(place);
        let place = (place - slope / (bend + bend)).max(self.number(0.0)).min(self.number(1.0));
        let size = self.expansion(place)[0].abs();
        Wide::select(best.less(size), size, best)
    }

    #[inline(always)]
    pub(super) fn mean_square(&self) -> Wide<S> {
        let mut sum = self.number(0.0);
        for (place, weight) in GAUSS {
            let value = self.at(place);
            sum = (value * value).mul_add(self.number(weight), sum);
        }
        sum
    }

    /// A bound on how far it goes outside a range, from its Bernstein coefficients. It is never too low.
    #[inline(always)]
    pub(super) fn overshoot(mut self, [lower, upper]: [f64; 2]) -> Wide<S> {
        let mut binomial = 1.0;
        for power in 1..TERMS {
            binomial *= (TERMS - power) as f64 / power as f64;
            self.0[power] = self.0[power] * self.number(1.0 / binomial);
        }
        let (mut least, mut most) = (self.0[0], self.0[0]);
        for pass in 1..TERMS {
            for index in (pass..TERMS).rev() {
                self.0[index] += self.0[index - 1];
            }
            (least, most) = (least.min(self.0[pass]), most.max(self.0[pass]));
        }
        (most - self.number(upper)).max(self.number(lower) - least)
    }
}
