//! Fitting one sphere around its share of a body.

use lanes::{LANES, Lanes, Ordered, Real, Simd, dispatch};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::balls::{Ball, Balls, store};
use super::fence::{Fence, Stretch};
use super::propose::random_vector;
use crate::{Point, Sphere};

/// The length of the random walk of the centre.
const TRIES: usize = 60;

/// A sphere near `start` that holds all of `share` and sticks out little, and how far it passes the
/// fence; none if there is nothing to hold.
pub(super) fn fit(fence: &Fence, start: Sphere, share: &[Point]) -> Option<(Sphere, f64)> {
    // Every lane must be a real point.
    let padding = std::iter::repeat_n(share.first()?, share.len().next_multiple_of(LANES) - share.len());
    let mut points = Vec::new();
    for (index, &point) in share.iter().chain(padding).enumerate() {
        store(&mut points, index, Ball::new(point, 0.0));
    }
    let mut random = Pcg32::seed_from_u64(0);
    let mut stretch = Stretch::new(fence);
    let (centre, excess) = dispatch!(simd => {
        stretch.focus(simd, Ball::new(start.centre, start.radius), 2.0);
        let (mut centre, mut least) = (start.centre, excess(simd, &stretch, &points, start.centre));
        let mut step = 0.2;
        for _ in 0..TRIES {
            let trial = random_vector(&mut random).mul_add(step, centre);
            let excess = excess(simd, &stretch, &points, trial);
            if excess < least {
                (centre, least, step) = (trial, excess, f64::min(step * 1.5, 0.3));
            } else {
                step *= 0.94;
            }
        }
        (centre, least)
    });
    Some((around(centre, share)?, excess))
}

/// The least sphere about `centre` that holds all of `share`; none if there is nothing to hold.
pub(super) fn around(centre: Point, share: &[Point]) -> Option<Sphere> {
    let farthest = share.iter().map(|&point| (point - centre).norm_squared()).reduce(f64::max)?;
    Some(Sphere { centre, radius: farthest.sqrt() })
}

#[inline(always)]
fn excess<S: Simd>(simd: S, stretch: &Stretch, points: &[Balls], centre: Point) -> f64 {
    let mut farthest = Lanes::splat(simd, 0.0);
    for points in points {
        farthest = farthest.max(points.offsets(simd, centre.narrow()).norm_squared());
    }
    f64::from(farthest.greatest()).sqrt() - stretch.room(simd, centre).0
}
