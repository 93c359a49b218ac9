//! Making a path shorter without losing its freedom.

use rand::{Rng, RngExt};

use crate::edges::{interpolate, weighted_distance};
use crate::{Path, Space, Validity, tune};

/// Shortens a path by [`Path::length`] under `weights`, trying about `attempts` changes.
pub fn shorten(
    path: &mut Path,
    space: &Space,
    weights: &[f32],
    attempts: usize,
    validity: &mut impl Validity,
    random: &mut impl Rng,
) {
    skip_states(path, space, validity);
    let dimension = path.dimension;
    let mut detour = vec![0.0; 2 * dimension];
    let mut tried = 0;
    let mut least_gain = tune!("GAIN", 0.02) as f32;
    for _ in 0..8 * attempts {
        if path.count() < 3 || tried == attempts {
            break;
        }
        let length = path.length(weights);
        let corner = random.random_range(1..path.count() - 1);
        let (before, at, after) = (path.state(corner - 1), path.state(corner), path.state(corner + 1));
        let distance = |from: &[f32], to: &[f32]| weighted_distance(weights, from, to);
        let (first, second) = (distance(before, at), distance(at, after));
        let (one, two) = detour.split_at_mut(dimension);
        if random.random::<f32>() < tune!("CUT", 0.3) as f32 {
            interpolate(at, before, random.random(), one);
            interpolate(at, after, random.random(), two);
            if distance(one, at) + distance(at, two) - distance(one, two) < least_gain * length {
                least_gain *= tune!("DECAY", 0.95) as f32;
                continue;
            }
            tried += 1;
            if space.edge_is_free(validity, one, two)
                && validity.confirm(before, one)
                && validity.confirm(two, after)
            {
                path.replace_between(corner - 1, corner + 1, &detour);
            }
        } else {
            // Straightening only some coordinates often works where straightening all does not.
            interpolate(before, after, first / (first + second).max(f32::MIN_POSITIVE), one);
            let share = tune!("SHARE", 0.5) as f32;
            for (value, &old) in one.iter_mut().zip(at) {
                if random.random::<f32>() > share {
                    *value = old;
                }
            }
            if first + second - distance(before, one) - distance(one, after) < least_gain * length {
                least_gain *= tune!("DECAY", 0.95) as f32;
                continue;
            }
            tried += 1;
            if space.edge_is_free(validity, after, one) && space.edge_is_free(validity, before, one) {
                path.replace_between(corner - 1, corner + 1, one);
            }
        }
    }
    if tune!("SKIP2", 1) > 0.0 {
        skip_states(path, space, validity);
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
