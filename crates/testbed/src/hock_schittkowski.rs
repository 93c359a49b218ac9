//! Problems of the Hock-Schittkowski collection, under their numbers there.

use std::f64::consts::FRAC_PI_3;

use crate::case::Family::{Bounded, Constrained};
use crate::case::{Case, Number};

const OPEN: f64 = f64::INFINITY;

pub(crate) fn cases() -> Vec<Case> {
    [bounded(), with_equalities(), with_inequalities()].concat()
}

fn bounded() -> Vec<Case> {
    vec![
        Case::plain("hs4", Bounded, &[1.125, 0.125], 8.0 / 3.0, |x| (x[0] + 1.0).powi(3) / 3.0 + x[1])
            .within(&[1.0, 0.0], &[OPEN; 2]),
        Case::plain("hs5", Bounded, &[0.0; 2], -0.75f64.sqrt() - FRAC_PI_3, |x| {
            (x[0] + x[1]).sin() + square(x[0] - x[1]) - 1.5 * x[0] + 2.5 * x[1] + 1.0
        })
        .within(&[-1.5, -3.0], &[4.0, 3.0]),
        Case::plain("hs45", Bounded, &[2.0; 5], 1.0, |x| 2.0 - product(x) / 120.0)
            .within(&[0.0; 5], &[1.0, 2.0, 3.0, 4.0, 5.0]),
    ]
}

fn with_equalities() -> Vec<Case> {
    vec![
        Case::plain("hs6", Constrained, &[-1.2, 1.0], 0.0, |x| square(1.0 - x[0]))
            .with_zero(|x| vec![10.0 * (x[1] - square(x[0]))]),
        Case::plain("hs7", Constrained, &[2.0; 2], -3f64.sqrt(), |x| (1.0 + square(x[0])).ln() - x[1])
            .with_zero(|x| vec![square(1.0 + square(x[0])) + square(x[1]) - 4.0]),
        Case::plain("hs14", Constrained, &[2.0; 2], 9.0 - 2.875 * 7f64.sqrt(), |x| {
            square(x[0] - 2.0) + square(x[1] - 1.0)
        })
        .with_zero(|x| vec![x[0] - 2.0 * x[1] + 1.0])
        .with_at_most_zero(|x| vec![squares(x, &[0.25, 1.0]) - 1.0]),
        Case::plain("hs39", Constrained, &[2.0; 4], -1.0, |x| -x[0])
            .with_zero(|x| vec![x[1] - x[0].powi(3) - square(x[2]), square(x[0]) - x[1] - square(x[3])]),
        Case::plain("hs40", Constrained, &[0.8; 4], -0.25, |x| -product(x)).with_zero(|x| {
            vec![x[0].powi(3) + square(x[1]) - 1.0, square(x[0]) * x[3] - x[2], square(x[3]) - x[1]]
        }),
        Case::plain("hs71", Constrained, &[1.0, 5.0, 5.0, 1.0], 17.014_017_3, |x| {
            x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2]
        })
        .within(&[1.0; 4], &[5.0; 4])
        .with_zero(|x| vec![squares(x, &[1.0; 4]) - 40.0])
        .with_at_most_zero(|x| vec![25.0 - product(x)]),
    ]
}

fn with_inequalities() -> Vec<Case> {
    vec![
        Case::plain("hs10", Constrained, &[-10.0, 10.0], -1.0, |x| x[0] - x[1])
            .with_at_most_zero(|x| vec![squares(x, &[3.0, 1.0]) - 2.0 * product(x) - 1.0]),
        Case::plain("hs12", Constrained, &[0.0; 2], -30.0, |x| {
            squares(x, &[0.5, 1.0]) - product(x) - 7.0 * (x[0] + x[1])
        })
        .with_at_most_zero(|x| vec![squares(x, &[4.0, 1.0]) - 25.0]),
        Case::plain("hs21", Constrained, &[-1.0; 2], -99.96, |x| squares(x, &[0.01, 1.0]) - 100.0)
            .within(&[2.0, -50.0], &[50.0; 2])
            .with_at_most_zero(|x| vec![10.0 - 10.0 * x[0] + x[1]]),
        Case::plain("hs35", Constrained, &[0.5; 3], 1.0 / 9.0, |x| {
            9.0 - weighted(x, &[8.0, 6.0, 4.0]) + squares(x, &[2.0, 2.0, 1.0]) + 2.0 * x[0] * (x[1] + x[2])
        })
        .within(&[0.0; 3], &[OPEN; 3])
        .with_at_most_zero(|x| vec![weighted(x, &[1.0, 1.0, 2.0]) - 3.0]),
        Case::plain("hs43", Constrained, &[0.0; 4], -44.0, |x| {
            squares(x, &[1.0, 1.0, 2.0, 1.0]) + weighted(x, &[-5.0, -5.0, -21.0, 7.0])
        })
        .with_at_most_zero(|x| {
            vec![
                squares(x, &[1.0; 4]) + weighted(x, &[1.0, -1.0, 1.0, -1.0]) - 8.0,
                squares(x, &[1.0, 2.0, 1.0, 2.0]) - x[0] - x[3] - 10.0,
                squares(x, &[2.0, 1.0, 1.0]) + 2.0 * x[0] - x[1] - x[3] - 5.0,
            ]
        }),
        Case::plain("hs65", Constrained, &[-5.0, 5.0, 0.0], 0.953_528_856_7, |x| {
            square(x[0] - x[1]) + square(x[0] + x[1] - 10.0) / 9.0 + square(x[2] - 5.0)
        })
        .within(&[-4.5, -4.5, -5.0], &[4.5, 4.5, 5.0])
        .with_at_most_zero(|x| vec![squares(x, &[1.0; 3]) - 48.0]),
        Case::plain("hs100", Constrained, &[1.0, 2.0, 0.0, 4.0, 0.0, 1.0, 1.0], 680.630_057_3, |x| {
            let first =
                square(x[0] - 10.0) + 5.0 * square(x[1] - 12.0) + x[2].powi(4) + 3.0 * square(x[3] - 11.0);
            first + 10.0 * x[4].powi(6) + x[5] * (7.0 * x[5] - 4.0 * x[6] - 10.0) + x[6].powi(4) - 8.0 * x[6]
        })
        .with_at_most_zero(|x| {
            vec![
                2.0 * square(x[0]) + 3.0 * x[1].powi(4) + x[2] + 4.0 * square(x[3]) + 5.0 * x[4] - 127.0,
                weighted(x, &[7.0, 3.0, 0.0, 1.0, -1.0]) + 10.0 * square(x[2]) - 282.0,
                23.0 * x[0] + square(x[1]) + 6.0 * square(x[5]) - 8.0 * x[6] - 196.0,
                squares(x, &[4.0, 1.0, 2.0]) - 3.0 * x[0] * x[1] + 5.0 * x[5] - 11.0 * x[6],
            ]
        }),
    ]
}

fn square(x: Number) -> Number {
    x * x
}

fn product(x: &[Number]) -> Number {
    x.iter().product()
}

fn weighted(x: &[Number], weights: &[f64]) -> Number {
    x.iter().zip(weights).map(|(x, weight)| weight * x).sum()
}

fn squares(x: &[Number], weights: &[f64]) -> Number {
    x.iter().zip(weights).map(|(x, weight)| weight * x * x).sum()
}
