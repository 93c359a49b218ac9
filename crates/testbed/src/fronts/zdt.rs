//! Zitzler, Deb and Thiele's problems. The first variable moves along the front, and `g`, a function
//! of the others, is 1 on it.

use std::f64::consts::PI;

use super::{Formula, FrontCase, FrontFamily, feasible, mean, padded};

pub(super) fn cases() -> Vec<FrontCase> {
    let even = [0.0, 0.25, 0.5, 1.0];
    let pieces = [0.0, 0.083, 0.2577, 0.4538, 0.6525, 0.8518];
    vec![
        case("zdt1", 30, &even, |x, f| convex(f, x[0], linear(x))),
        case("zdt2", 30, &even, |x, f| concave(f, x[0], linear(x))),
        FrontCase {
            reference: vec![0.94, 1.18],
            ..case("zdt3", 30, &pieces, |x, f| {
                let violation = convex(f, x[0], linear(x));
                f[1] -= x[0] * (10.0 * PI * x[0]).sin();
                violation
            })
        },
        FrontCase {
            lower: padded(&[0.0], -5.0, 10),
            upper: padded(&[1.0], 5.0, 10),
            ..case("zdt4", 10, &even, |x, f| {
                let ripples: f64 = x[1..].iter().map(|x| 10.0 + x * x - 10.0 * (4.0 * PI * x).cos()).sum();
                convex(f, x[0], 1.0 + ripples)
            })
        },
        case("zdt6", 10, &[0.0, 0.05, 0.0815], |x, f| {
            let first = 1.0 - (-4.0 * x[0]).exp() * (6.0 * PI * x[0]).sin().powi(6);
            concave(f, first, 1.0 + 9.0 * mean(&x[1..]).powf(0.25))
        }),
    ]
}

fn case(name: &'static str, dimension: usize, places: &[f64], formula: Formula) -> FrontCase {
    FrontCase {
        name,
        family: FrontFamily::Zdt,
        reference: vec![1.1; 2],
        landmarks: places.iter().map(|&place| padded(&[place], 0.0, dimension)).collect(),
        lower: vec![0.0; dimension],
        upper: vec![1.0; dimension],
        formula,
    }
}

fn linear(x: &[f64]) -> f64 {
    1.0 + 9.0 * mean(&x[1..])
}

fn convex(objectives: &mut [f64], first: f64, g: f64) -> f64 {
    feasible(objectives, [first, g - (first * g).sqrt()])
}

fn concave(objectives: &mut [f64], first: f64, g: f64) -> f64 {
    feasible(objectives, [first, g - first * first / g])
}
