//! The greatest value of a polynomial on [0, 1].

use crate::{MAX_DEGREE, Terms};

/// Subdivision stops this near the peak, relative to how far the polynomial strays from its start.
const TOLERANCE: f64 = 1e-14;
/// The gap shrinks fourfold with each halving, so this is deeper than the tolerance ever needs.
const MAX_DEPTH: u32 = 32;

pub(crate) struct Peak {
    pub bound: f64,
    /// Where the polynomial comes nearest to `bound`.
    pub at: f64,
}

/// The peak of the polynomial with `terms` power-basis `coefficients` (the rest being zero), if it
/// exceeds `floor`. The caller's coefficients must allow for the rounding of one evaluation.
#[inline(always)]
pub(crate) fn peak_above(coefficients: &Terms, terms: usize, floor: f64) -> Option<Peak> {
    // Twice the sum of the positive terms, in a form that passes on a NaN or an infinity.
    let rise: f64 = coefficients[1..terms.max(1)].iter().map(|term| term + term.abs()).sum();
    let ceiling = coefficients[0] + 0.5 * rise;
    let peak = if !ceiling.is_finite() {
        Peak { bound: f64::INFINITY, at: 0.0 }
    } else if ceiling <= floor {
        return None;
    } else if terms <= 4 {
        cubic_peak(coefficients, terms)
    } else {
        // A count that is known at compile time keeps the halving in registers.
        match terms {
            5 => subdivided_peak::<5>(coefficients, floor),
            6 => subdivided_peak::<6>(coefficients, floor),
            7 => subdivided_peak::<7>(coefficients, floor),
            8 => subdivided_peak::<8>(coefficients, floor),
            _ => subdivided_peak::<{ MAX_DEGREE + 1 }>(coefficients, floor),
        }
    };
    (peak.bound > floor).then_some(peak)
}

/// Compares the two ends and the one local maximum. An error in its place changes its value only
/// to second order.
#[inline(always)]
fn cubic_peak(coefficients: &Terms, terms: usize) -> Peak {
    let [c0, c1, c2, c3, ..] = *coefficients;
    let mut peak = Peak { bound: c0, at: 0.0 };
    let mut consider = |at: f64| {
        let bound = c0 + at * (c1 + at * (c2 + at * c3));
        if bound > peak.bound {
            peak = Peak { bound, at };
        }
    };
    consider(1.0);
    // The slope can turn negative only if one of its Bernstein coefficients is.
    if terms > 2 && (c1 + c2).min(c1 + 2.0 * c2 + 3.0 * c3) < 0.0 {
        // Scaling keeps the discriminant from overflowing or vanishing.
        let scale = c1.abs().max(c2.abs()).max(c3.abs());
        let [c1, c2, c3] = [c1, c2, c3].map(|term| term / scale);
        let root = (c2 * c2 - 3.0 * c1 * c3).sqrt();
        // Of the two forms of the same zero, take the one that does not cancel.
        let at = if c2 <= 0.0 { c1 / (root - c2) } else { -(c2 + root) / (3.0 * c3) };
        if 0.0 < at && at < 1.0 {
            consider(at);
        }
    }
    peak
}

/// Branch and bound on Bernstein coefficients, which enclose the polynomial and meet it at the ends.
fn subdivided_peak<const TERMS: usize>(coefficients: &Terms, floor: f64) -> Peak {
    let (start, degree) = (coefficients[0], TERMS - 1);
    // The constant term is left out, so that rounding scales with the change and not the value.
    let (mut hull, mut binomial) = ([0.0; TERMS], 1.0);
    for power in 1..=degree {
        binomial = binomial * (degree + 1 - power) as f64 / power as f64;
        hull[power] = coefficients[power] / binomial;
    }
    for pass in 1..=degree {
        for index in (pass..=degree).rev() {
            hull[index] += hull[index - 1];
        }
    }
    let scale = hull.iter().fold(0.0, |scale, value| value.abs().max(scale));
    if !scale.is_finite() {
        return Peak { bound: f64::INFINITY, at: 0.0 };
    }
    let (best, at) = if hull[degree] > 0.0 { (hull[degree], 1.0) } else { (0.0, 0.0) };
    let mut search = Search { scale, floor: floor - start, best, at };
    let bound = start + search.bound(hull, 0.0, 0);
    Peak { bound, at: search.at }
}

struct Search {
    /// The largest Bernstein coefficient, in magnitude.
    scale: f64,
    /// Values below this are of no interest.
    floor: f64,
    /// The highest value met so far, and where.
    best: f64,
    at: f64,
}

impl Search {
    /// An upper bound on the part that starts at `from`, after `depth` halvings.
    fn bound<const TERMS: usize>(&mut self, hull: [f64; TERMS], from: f64, depth: u32) -> f64 {
        let degree = TERMS - 1;
        let top = hull.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if top <= self.best.max(self.floor) + TOLERANCE * self.scale || depth == MAX_DEPTH {
            // Each halving rounds a coefficient `degree` times.
            return top + f64::from(depth) * degree as f64 * 0.5 * f64::EPSILON * self.scale;
        }
        let (mut left, mut right) = (hull, hull);
        for (pass, corner) in left.iter_mut().enumerate().skip(1) {
            for index in 0..TERMS - pass {
                right[index] = 0.5 * right[index] + 0.5 * right[index + 1];
            }
            *corner = right[0];
        }
        let middle = from + 1.0 / (2u64 << depth) as f64;
        if right[0] > self.best {
            (self.best, self.at) = (right[0], middle);
        }
        // Starting with the more promising half lets most of the other go unsearched.
        let mut halves = [(left, from), (right, middle)];
        if right[1] > right[0] {
            halves.reverse();
        }
        halves
            .into_iter()
            .map(|(hull, from)| self.bound(hull, from, depth + 1))
            .fold(f64::NEG_INFINITY, f64::max)
    }
}
