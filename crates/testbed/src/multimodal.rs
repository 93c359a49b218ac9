//! Functions with several local minima.

use std::f64::consts::{E, TAU};

use crate::case::{Case, Family, Number};

pub(crate) fn cases() -> Vec<Case> {
    vec![
        boxed("rastrigin", &[3.1, -2.2], 5.12, 0.0, |x| {
            x.iter().map(|x| x * x + 10.0 - 10.0 * (TAU * x).cos()).sum()
        }),
        boxed("ackley", &[12.3, -8.1, 5.2, 17.9], 32.768, 0.0, ackley),
        boxed("griewank", &[95.0, -62.0], 600.0, 0.0, |x| {
            let waves: Number = (1..).zip(x).map(|(i, x)| (x / f64::from(i).sqrt()).cos()).product();
            1.0 + x.iter().map(|x| x * x).sum::<Number>() / 4000.0 - waves
        }),
        boxed("styblinski-tang", &[2.5, 3.0, 2.0], 5.0, 3.0 * -39.166_165_703_8, |x| {
            x.iter().map(|x| 0.5 * (x.powi(4) - 16.0 * x * x + 5.0 * x)).sum()
        }),
        boxed("six-hump-camel", &[1.7, 0.6], 3.0, -1.031_628_453_5, |x| {
            let (a, b) = (x[0] * x[0], x[1] * x[1]);
            (4.0 - 2.1 * a + a * a / 3.0) * a + x[0] * x[1] + 4.0 * (b - 1.0) * b
        }),
    ]
}

fn boxed(name: &'static str, start: &[f64], reach: f64, minimum: f64, cost: fn(&[Number]) -> Number) -> Case {
    Case::plain(name, Family::Multimodal, start, minimum, cost)
        .within(&vec![-reach; start.len()], &vec![reach; start.len()])
}

fn ackley(x: &[Number]) -> Number {
    let mean = |term: fn(&Number) -> Number| x.iter().map(term).sum::<Number>() / x.len() as f64;
    20.0 + E - 20.0 * (-0.2 * mean(|x| x * x).sqrt()).exp() - mean(|x| (TAU * x).cos()).exp()
}
