//! Points all over a body's surface, for the search to cover.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, set_lanes};

use super::SLACK;
use super::balls::{Ball, BallTree, Balls};
use super::body::Body;
use crate::Point;

/// The distance between samples along an edge, in tolerances, unless there would be too many.
const SPACING: f64 = 0.5;
const MOST_SAMPLES: f64 = 200_000.0;
/// How many times farther apart they are within a face, where spheres meet at shallower angles.
const FACE_SPACING: f64 = 1.5;

/// Points on the surface, about evenly spaced, with its vertices and edges preferred.
pub(super) fn sample(body: &Body) -> BallTree {
    let area: f64 = body.faces.iter().map(|&[a, b, c]| 0.5 * (b - a).cross(c - a).norm()).sum();
    let spacing = (area / MOST_SAMPLES).sqrt().clamp(SPACING, 1.0);
    let cell = |point: Point| ((point - body.bounds.low) * spacing.recip()).to_array().map(|at| at as usize);
    let [width, depth, height] = cell(body.bounds.high).map(|last| last + 2);
    let mut taken = vec![0_u64; (width * depth * height).div_ceil(64)];
    let mut samples = Vec::new();
    let mut add = |point: Point| {
        let [x, y, z] = cell(point);
        let index = (z * depth + y) * width + x;
        if taken[index / 64] & 1 << (index % 64) == 0 {
            taken[index / 64] |= 1 << (index % 64);
            samples.push(Ball::new(point, 0.0));
        }
    };
    body.faces.as_flattened().iter().copied().for_each(&mut add);
    for &[a, b, c] in &body.faces {
        [(a, b), (b, c), (c, a)]
            .into_iter()
            .for_each(|(from, to)| between(from, to, spacing).for_each(&mut add));
    }
    for &(mut corners) in &body.faces {
        // Rows run parallel to the longest edge, so that a sliver gets none.
        let length = |first: usize| (corners[first] - corners[(first + 1) % 3]).norm();
        let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
        corners.rotate_left(longest);
        let [a, b, c] = corners;
        let rows = (b - a).cross(c - a).norm() / ((b - a).norm() * spacing * FACE_SPACING);
        for share in shares(rows) {
            between(a + (c - a) * share, b + (c - b) * share, spacing * FACE_SPACING).for_each(&mut add);
        }
    }
    BallTree::new(samples)
}

/// The fractions that cut a length into equal parts of at most 1.
fn shares(length: f64) -> impl Iterator<Item = f64> {
    let parts = (length as u32).saturating_add(1);
    (1..parts).map(move |part| f64::from(part) / f64::from(parts))
}

fn between(from: Point, to: Point, spacing: f64) -> impl Iterator<Item = Point> {
    shares((to - from).norm() / spacing).map(move |share| (to - from).mul_add(share, from))
}

/// From each block of samples that the balls miss by more than the slack, the one farthest out, with about how far.
#[inline(always)]
pub(super) fn missed<S: Simd>(simd: S, samples: &BallTree, balls: &[Ball]) -> Vec<(f32, Ball)> {
    let mut gaps = vec![Block::splat(f32::MAX); samples.blocks.len()];
    if let Some(last) = gaps.last_mut() {
        last[(samples.count - 1) % LANES + 1..].fill(0.0);
    }
    for &(mut ball) in balls {
        // The power of a point, over the diameter, is its distance from the ball when that is small.
        let (scale, shift) =
            (Lanes::broadcast(simd, 0.5 / ball.radius), Lanes::broadcast(simd, -0.5 * ball.radius));
        samples.visit(
            simd,
            &mut ball,
            #[inline(always)]
            |ball: &mut Ball, index, block: &Balls| {
                let gap = block.offsets(simd, ball.centre).norm_squared().mul_add(scale, shift);
                gaps[index] = gap.min(Lanes::load(simd, &gaps[index])).store();
            },
        );
    }
    let mut missed = Vec::new();
    for (gaps, block) in gaps.iter().zip(&samples.blocks) {
        let outside =
            set_lanes(Lanes::bits(Lanes::broadcast(simd, SLACK as f32).less(Lanes::load(simd, gaps))));
        let worst = outside.max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
        missed.extend(worst.map(|lane| (gaps[lane], block.get(lane))));
    }
    missed
}
