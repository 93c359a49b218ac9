//! Making a path shorter without losing its freedom.

use rand::{Rng, RngExt};

use crate::edges::{interpolate, weighted_distance};
use crate::{Path, Space, Validity};

/// Changes are much cheaper to think of than to check, so each check gets the best of this many.
const PROPOSALS: usize = 4;
/// The share of proposals that cut a corner off. The rest move it.
const CUT_SHARE: f32 = 0.1;
/// A change that moves the path by this many samples is taken to fail half of the time.
const EVEN_ODDS_STEPS: f32 = 6.0;
/// A change must promise this share of the path's length to be checked.
const LEAST_PROMISE: f32 = 0.002;

/// New states in place of one corner.
struct Change {
    corner: usize,
    /// One state if the corner moves, two if it is cut off.
    states: Vec<f32>,
    /// The length that it saves, times the odds that it is free.
    promise: f32,
}

impl Change {
    fn propose(&mut self, path: &Path, space: &Space, weights: &[f32], random: &mut impl Rng) {
        self.corner = random.random_range(1..path.count() - 1);
        let [before, at, after] =
            [self.corner - 1, self.corner, self.corner + 1].map(|index| path.state(index));
        let distance = |from: &[f32], to: &[f32]| weighted_distance(weights, from, to);
        let (first, second) = (distance(before, at), distance(at, after));
        let (saved, moved) = if random.random::<f32>() < CUT_SHARE {
            self.states.resize(2 * at.len(), 0.0);
            let ((one, two), shares) = (self.states.split_at_mut(at.len()), random.random::<[f32; 2]>());
            interpolate(at, before, shares[0], one);
            interpolate(at, after, shares[1], two);
            let saved = first * shares[0] + second * shares[1] - distance(one, two);
            (saved, 0.7 * space.steps(one, at).min(space.steps(two, at)))
        } else {
            // Straightening some coordinates more than others often works where straightening all does not.
            self.states.resize(at.len(), 0.0);
            interpolate(before, after, first / (first + second).max(f32::MIN_POSITIVE), &mut self.states);
            let shift = 0.6 * random.random::<f32>().max(0.5) - 0.5;
            for (straight, at) in self.states.chunks_mut(8).zip(at.chunks(8)) {
                for ((value, at), byte) in straight.iter_mut().zip(at).zip(random.next_u64().to_le_bytes()) {
                    *value = at + (f32::from(byte) / 255.0 + shift).clamp(0.0, 1.0) * (*value - at);
                }
            }
            let saved = first + second - distance(before, &self.states) - distance(&self.states, after);
            (saved, space.steps(&self.states, at))
        };
        self.promise = saved / (1.0 + (moved / EVEN_ODDS_STEPS).powi(2));
    }

    fn is_free(&mut self, path: &Path, space: &Space, validity: &mut impl Validity) -> bool {
        let (before, after) = (path.state(self.corner - 1), path.state(self.corner + 1));
        let (one, two) = self.states.split_at_mut(before.len());
        if two.is_empty() {
            space.project(validity, one);
            validity.steer(path.state(self.corner), one);
            return space.corner_is_free(validity, [before, one, after]);
        }
        space.edge_is_free(validity, one, two)
            && validity.confirm(before, one)
            && validity.confirm(two, after)
    }
}

/// Shortens a path by [`Path::length`] under `weights`, checking up to `attempts` changes to its corners.
pub fn shorten(
    path: &mut Path,
    space: &Space,
    weights: &[f32],
    attempts: usize,
    validity: &mut impl Validity,
    random: &mut impl Rng,
) {
    skip_states(path, space, validity);
    move_corners(path, space, weights, attempts, validity, random);
    skip_states(path, space, validity);
}

/// [`shorten`] without its attempts to leave states out.
pub fn move_corners(
    path: &mut Path,
    space: &Space,
    weights: &[f32],
    attempts: usize,
    validity: &mut impl Validity,
    random: &mut impl Rng,
) {
    if path.count() < 3 {
        return;
    }
    let [mut best, mut other] = [0, 1].map(|_| Change { corner: 0, states: Vec::new(), promise: 0.0 });
    let least_promise = LEAST_PROMISE * path.length(weights);
    for _ in 0..attempts {
        best.promise = 0.0;
        for _ in 0..PROPOSALS {
            other.propose(path, space, weights, random);
            if other.promise > best.promise {
                std::mem::swap(&mut best, &mut other);
            }
        }
        if best.promise > least_promise && best.is_free(path, space, validity) {
            path.replace_between(best.corner - 1, best.corner + 1, &best.states);
        }
    }
}

/// Joins each state to the last one that it can see.
fn skip_states(path: &mut Path, space: &Space, validity: &mut impl Validity) {
    let mut first = 0;
    while first + 2 < path.count() {
        // The search has already tried the edge from the start to the goal.
        let farthest = path.count() - usize::from(first == 0);
        let seen = (first + 2..farthest)
            .rev()
            .find(|&last| space.edge_is_free(validity, path.state(first), path.state(last)));
        if let Some(last) = seen {
            path.replace_between(first, last, &[]);
        }
        first += 1;
    }
}
