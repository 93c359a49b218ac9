//! The cover of a capsule, in closed form.

use lanes::Pose;

use super::MOST_SPHERES;
use super::body::padded;
use crate::{Point, Sphere};

/// The fewest equal spheres along the axis that keep the tolerance, and as small as so many can be.
pub(super) fn cover(radius: f64, length: f64, pose: &Pose<f64>, tolerance: f64) -> Vec<Sphere> {
    let half = (0.5 * length).max(1e-12);
    // Spheres that stick out by e hold the caps from e short of the ends, and meet on the surface if
    // (half - e)² = gaps² ((radius + e)² - radius²).
    let excess = |gaps: usize| {
        let square = (gaps * gaps) as f64;
        let linear = square * radius + half;
        half * half / (linear + (linear * linear + (square - 1.0) * half * half).max(0.0).sqrt())
    };
    let gaps = (0..MOST_SPHERES).find(|&gaps| excess(gaps) <= tolerance).unwrap_or(MOST_SPHERES - 1);
    let excess = excess(gaps);
    let sphere = |index: usize| {
        let along = (half - excess) * (2.0 * index as f64 - gaps as f64) / gaps.max(1) as f64;
        padded(Sphere { centre: pose.apply(Point::new(0.0, 0.0, along)), radius: radius + excess })
    };
    (0..=gaps).map(sphere).collect()
}
