//! Deb, Thiele, Laumanns and Zitzler's problems, for three objectives. The first two variables move
//! along the front, and `g`, a function of the others, is 0 on it.

use std::f64::consts::{FRAC_PI_2, PI};

use super::{Formula, FrontCase, FrontFamily, feasible, mean, padded};

pub(super) fn cases() -> Vec<FrontCase> {
    let spread = |middle| [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [middle; 2]];
    let patches = [[0.0, 0.0], [0.2514, 0.8594], [0.8594, 0.2514], [0.8594, 0.8594]];
    let (octant, arc) = ([1.1; 3], [0.78, 0.78, 1.1]);
    vec![
        case("dtlz1", 7, [0.55; 3], spread(0.5), 0.5, |x, f| {
            let sum = 0.5 * (1.0 + ripples(x));
            feasible(f, [sum * x[0] * x[1], sum * x[0] * (1.0 - x[1]), sum * (1.0 - x[0])])
        }),
        case("dtlz2", 12, octant, spread(0.5), 0.5, |x, f| sphere(f, x[0], x[1], bowl(x))),
        case("dtlz3", 12, octant, spread(0.5), 0.5, |x, f| sphere(f, x[0], x[1], ripples(x))),
        case("dtlz4", 12, octant, spread(0.993), 0.5, |x, f| {
            sphere(f, x[0].powi(100), x[1].powi(100), bowl(x))
        }),
        case("dtlz5", 12, arc, spread(0.5), 0.5, |x, f| pinched(f, x, bowl(x))),
        case("dtlz6", 12, arc, spread(0.5), 0.0, |x, f| {
            pinched(f, x, x[2..].iter().map(|x| x.powf(0.1)).sum())
        }),
        case("dtlz7", 22, [0.95, 0.95, 6.34], patches, 0.0, |x, f| {
            let waves: f64 = x[..2].iter().map(|x| x * (1.0 + (3.0 * PI * x).sin())).sum();
            feasible(f, [x[0], x[1], 3.0 * (2.0 + 9.0 * mean(&x[2..])) - waves])
        }),
    ]
}

/// On the front, all but the first two variables are `best`.
fn case(
    name: &'static str,
    dimension: usize,
    reference: [f64; 3],
    places: [[f64; 2]; 4],
    best: f64,
    formula: Formula,
) -> FrontCase {
    FrontCase {
        name,
        family: FrontFamily::Dtlz,
        reference: reference.to_vec(),
        landmarks: places.iter().map(|place| padded(place, best, dimension)).collect(),
        lower: vec![0.0; dimension],
        upper: vec![1.0; dimension],
        formula,
    }
}

fn bowl(x: &[f64]) -> f64 {
    x[2..].iter().map(|x| (x - 0.5).powi(2)).sum()
}

fn ripples(x: &[f64]) -> f64 {
    100.0 * (bowl(x) + x[2..].iter().map(|x| 1.0 - (20.0 * PI * (x - 0.5)).cos()).sum::<f64>())
}

/// The angles are in right angles.
fn sphere(objectives: &mut [f64], latitude: f64, longitude: f64, g: f64) -> f64 {
    let ((up, out), (sin, cos)) = ((FRAC_PI_2 * latitude).sin_cos(), (FRAC_PI_2 * longitude).sin_cos());
    feasible(objectives, [out * cos, out * sin, up].map(|part| (1.0 + g) * part))
}

/// The longitudes close in on one meridian as `g` falls, so the front is a curve.
fn pinched(objectives: &mut [f64], x: &[f64], g: f64) -> f64 {
    sphere(objectives, x[0], (0.5 + g * x[1]) / (1.0 + g), g)
}
