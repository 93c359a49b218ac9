//! Grouping spheres under few, small bounding spheres.

use crate::sphere::enclose;
use crate::{Point, Sphere};

/// Steps of [`enclose`] that are enough to compare two groupings.
const STEPS: u32 = 24;
/// Passes over all neighbouring pairs of groups, at most.
const PASSES: usize = 4;
/// How many of its nearest groups each group trades spheres with.
const NEIGHBOURS: usize = 4;

/// Splits spheres into the fewest groups of at most `most` (at least 1), with small bounding spheres.
pub fn cluster(spheres: &[Sphere], most: usize) -> Vec<Vec<Sphere>> {
    let most = most.max(1);
    let mut groups = Vec::new();
    divide(spheres.to_vec(), most, &mut groups);
    for _ in 0..PASSES {
        if most == 1 || !trade(&mut groups, most) {
            break;
        }
    }
    groups
}

/// The squared radius, in proportion to how often a bounding sphere is hit.
fn cost(group: &[Sphere]) -> f64 {
    enclose(group, STEPS).radius.powi(2)
}

fn divide(spheres: Vec<Sphere>, most: usize, groups: &mut Vec<Vec<Sphere>>) {
    if spheres.len() > most {
        for half in halve(spheres, most, None).1 {
            divide(half, most, groups);
        }
    } else if !spheres.is_empty() {
        groups.push(spheres);
    }
}

/// The cheapest split found that needs no extra group, and its cost. Spheres are ordered along each
/// axis, and by how much better they fit the first of two `bounds` than the second.
fn halve(mut spheres: Vec<Sphere>, most: usize, bounds: Option<[Point; 2]>) -> (f64, [Vec<Sphere>; 2]) {
    let (count, groups) = (spheres.len(), spheres.len().div_ceil(most));
    let (fewest, greatest) = (count - groups.div_ceil(2) * most, groups / 2 * most);
    let mut best: Option<(f64, [Vec<Sphere>; 2])> = None;
    for order in 0..if bounds.is_some() { 6 } else { 3 } {
        let key = |sphere: &Sphere| match (order, bounds) {
            (3, Some([first, second])) => sphere.reach_from(first) - sphere.reach_from(second),
            (4, Some([first, _])) => sphere.reach_from(first),
            (5, Some([_, second])) => -sphere.reach_from(second),
            _ => sphere.centre.to_array()[order],
        };
        spheres.sort_by(|a, b| key(a).total_cmp(&key(b)));
        for cut in (fewest..=greatest).step_by((greatest - fewest) / 4 + 1) {
            let (first, second) = spheres.split_at(cut);
            let total = cost(first) + cost(second);
            if best.as_ref().is_none_or(|(least, _)| total < *least) {
                best = Some((total, [first.to_vec(), second.to_vec()]));
            }
        }
    }
    best.expect("some cut is always tried")
}

/// Splits each pair of neighbouring groups afresh, and tells whether any got better.
fn trade(groups: &mut [Vec<Sphere>], most: usize) -> bool {
    let mut bounds: Vec<Sphere> = groups.iter().map(|group| enclose(group, STEPS)).collect();
    let mut improved = false;
    for first in 0..groups.len() {
        let distance = |other: &usize| (bounds[*other].centre - bounds[first].centre).norm_squared();
        let mut others: Vec<usize> = (0..groups.len()).filter(|&other| other != first).collect();
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        for &second in others.iter().take(NEIGHBOURS) {
            let pair = [first, second];
            let both = [groups[first].as_slice(), &groups[second]].concat();
            let (total, halves) = halve(both, most, Some(pair.map(|group| bounds[group].centre)));
            if total < 0.99 * pair.iter().map(|&group| bounds[group].radius.powi(2)).sum::<f64>() {
                for (group, half) in pair.into_iter().zip(halves) {
                    bounds[group] = enclose(&half, STEPS);
                    groups[group] = half;
                }
                improved = true;
            }
        }
    }
    improved
}
