//! Least-squares problems of the Moré-Garbow-Hillstrom collection.

use std::f64::consts::TAU;

use crate::case::{Case, Number};

pub(crate) fn cases() -> Vec<Case> {
    let rising: Vec<f64> = (1..=10).map(f64::from).collect();
    let falling: Vec<f64> = rising.iter().map(|j| 1.0 - j / 10.0).collect();
    vec![
        Case::squares("rosenbrock", &[-1.2, 1.0], 0.0, rosenbrock),
        Case::squares("powell-badly-scaled", &[0.0, 1.0], 0.0, |x| {
            vec![1e4 * x[0] * x[1] - 1.0, (-x[0]).exp() + (-x[1]).exp() - 1.0001]
        }),
        Case::squares("brown-badly-scaled", &[1.0, 1.0], 0.0, |x| {
            vec![x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.0]
        }),
        Case::squares("beale", &[1.0, 1.0], 0.0, |x| {
            (1..).zip([1.5, 2.25, 2.625]).map(|(i, y)| y - x[0] * (1.0 - x[1].powi(i))).collect()
        }),
        Case::squares("jennrich-sampson", &[0.3, 0.4], 124.362_182_4, |x| {
            series(10, |i| 2.0 + 2.0 * i - (i * x[0]).exp() - (i * x[1]).exp())
        }),
        Case::squares("helical-valley", &[-1.0, 0.0, 0.0], 0.0, helical_valley),
        Case::squares("bard", &[1.0; 3], 8.214_877e-3, bard),
        Case::squares("box-3d", &[0.0, 10.0, 20.0], 0.0, |x| {
            series(10, |i| {
                (-0.1 * i * x[0]).exp() - (-0.1 * i * x[1]).exp() - x[2] * ((-0.1 * i).exp() - (-i).exp())
            })
        }),
        Case::squares("powell-singular", &[3.0, -1.0, 0.0, 1.0], 0.0, |x| {
            vec![
                x[0] + 10.0 * x[1],
                5f64.sqrt() * (x[2] - x[3]),
                (x[1] - 2.0 * x[2]).powi(2),
                10f64.sqrt() * (x[0] - x[3]).powi(2),
            ]
        }),
        Case::squares("wood", &[-3.0, -1.0, -3.0, -1.0], 0.0, wood),
        Case::squares("kowalik-osborne", &[0.25, 0.39, 0.415, 0.39], 3.075_056e-4, kowalik_osborne),
        Case::squares("brown-dennis", &[25.0, 5.0, -5.0, -1.0], 85_822.201_63, |x| {
            series(20, |i| {
                let t = i / 5.0;
                (x[0] + t * x[1] - t.exp()).powi(2) + (x[2] + x[3] * t.sin() - t.cos()).powi(2)
            })
        }),
        Case::squares("extended-rosenbrock", &[-1.2, 1.0].repeat(10), 0.0, rosenbrock),
        Case::squares("penalty-1", &rising, 7.087_651e-5, |x| {
            let squares: Number = x.iter().map(|x| x * x).sum();
            x.iter().map(|x| 1e-5f64.sqrt() * (x - 1.0)).chain([squares - 0.25]).collect()
        }),
        Case::squares("variably-dimensioned", &falling, 0.0, |x| {
            let sum: Number = (1..).zip(x).map(|(j, x)| f64::from(j) * (x - 1.0)).sum();
            x.iter().map(|x| x - 1.0).chain([sum, sum * sum]).collect()
        }),
        Case::squares("broyden-tridiagonal", &[-1.0; 10], 0.0, |x| {
            let padded = [&[Number::ZERO], x, &[Number::ZERO]].concat();
            padded.windows(3).map(|x| (3.0 - 2.0 * x[1]) * x[1] - x[0] - 2.0 * x[2] + 1.0).collect()
        }),
    ]
}

/// The residuals for 1 to `count`.
fn series(count: u32, residual: impl Fn(f64) -> Number) -> Vec<Number> {
    (1..=count).map(f64::from).map(residual).collect()
}

pub(crate) fn rosenbrock(x: &[Number]) -> Vec<Number> {
    x.chunks_exact(2).flat_map(|x| [10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]).collect()
}

fn helical_valley(x: &[Number]) -> Vec<Number> {
    // The complex arctangent would round the imaginary step away.
    let ratio = x[1] / x[0];
    let angle = Number::new(ratio.re.atan(), ratio.im / (1.0 + ratio.re * ratio.re));
    let turns = angle / TAU + if x[0].re < 0.0 { 0.5 } else { 0.0 };
    vec![10.0 * (x[2] - 10.0 * turns), 10.0 * ((x[0] * x[0] + x[1] * x[1]).sqrt() - 1.0), x[2]]
}

fn bard(x: &[Number]) -> Vec<Number> {
    let observed = [0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39];
    series(15, |u| observed[u as usize - 1] - x[0] - u / ((16.0 - u) * x[1] + u.min(16.0 - u) * x[2]))
}

fn wood(x: &[Number]) -> Vec<Number> {
    vec![
        10.0 * (x[1] - x[0] * x[0]),
        1.0 - x[0],
        90f64.sqrt() * (x[3] - x[2] * x[2]),
        1.0 - x[2],
        10f64.sqrt() * (x[1] + x[3] - 2.0),
        (x[1] - x[3]) / 10f64.sqrt(),
    ]
}

fn kowalik_osborne(x: &[Number]) -> Vec<Number> {
    let inputs = [4.0, 2.0, 1.0, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625];
    let observed = [0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246];
    inputs.iter().zip(observed).map(|(u, y)| y - x[0] * u * (u + x[1]) / (u * (u + x[2]) + x[3])).collect()
}
