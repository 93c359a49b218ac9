//! The problems of Binh and Korn, Srinivas and Deb, Tanaka, and Osyczka and Kundu.

use std::f64::consts::PI;

use super::{Formula, FrontCase, FrontFamily};

pub(super) fn cases() -> Vec<FrontCase> {
    let bnh = [[0.0, 0.0], [1.5, 1.5], [3.0, 3.0], [5.0, 3.0]];
    let srn = [[1.1, 3.701], [-2.5, 5.0], [-2.5, 10.0], [-2.5, 14.79]];
    let tnk = [[0.045, 1.037], [0.742, 0.742], [1.037, 0.045]];
    let osy = [
        [5.0, 1.0, 5.0, 0.0, 5.0, 0.0],
        [5.0, 1.0, 1.0, 0.0, 1.0, 0.0],
        [0.0, 2.0, 1.0, 0.0, 1.0, 0.0],
        [1.0, 1.0, 1.0, 0.0, 1.0, 0.0],
    ];
    let osy_box = [[0.0, 0.0, 1.0, 0.0, 1.0, 0.0], [10.0, 10.0, 5.0, 6.0, 5.0, 10.0]];
    vec![
        case("bnh", [[0.0, 0.0], [5.0, 3.0]], [150.0, 55.0], &bnh, |x, f| {
            f.copy_from_slice(&[4.0 * square(x, [0.0, 0.0]), square(x, [5.0, 5.0])]);
            excess([square(x, [5.0, 0.0]) / 25.0 - 1.0, 1.0 - square(x, [8.0, -3.0]) / 7.7])
        }),
        case("srn", [[-20.0; 2], [20.0; 2]], [245.0, 25.0], &srn, |x, f| {
            f.copy_from_slice(&[2.0 + square(x, [2.0, 1.0]), 9.0 * x[0] - (x[1] - 1.0).powi(2)]);
            excess([square(x, [0.0, 0.0]) - 225.0, x[0] - 3.0 * x[1] + 10.0])
        }),
        case("tnk", [[0.0; 2], [PI; 2]], [1.14; 2], &tnk, |x, f| {
            f.copy_from_slice(x);
            let wave = 0.1 * (16.0 * x[0].atan2(x[1])).cos();
            excess([1.0 + wave - square(x, [0.0, 0.0]), 2.0 * square(x, [0.5, 0.5]) - 1.0])
        }),
        case("osy", osy_box, [-19.0, 83.0], &osy, |x, f| {
            let reach = 25.0 * (x[0] - 2.0).powi(2) + square(&x[1..], [2.0, 1.0, 4.0, 1.0]);
            f.copy_from_slice(&[-reach, square(x, [0.0; 6])]);
            excess([
                1.0 - (x[0] + x[1]) / 2.0,
                (x[0] + x[1]) / 6.0 - 1.0,
                (x[1] - x[0]) / 2.0 - 1.0,
                (x[0] - 3.0 * x[1]) / 2.0 - 1.0,
                ((x[2] - 3.0).powi(2) + x[3]) / 4.0 - 1.0,
                1.0 - ((x[4] - 3.0).powi(2) + x[5]) / 4.0,
            ])
        }),
    ]
}

pub(super) fn case<const N: usize>(
    name: &'static str,
    [lower, upper]: [[f64; N]; 2],
    reference: [f64; 2],
    landmarks: &[[f64; N]],
    formula: Formula,
) -> FrontCase {
    FrontCase {
        name,
        family: FrontFamily::Constrained,
        reference: reference.to_vec(),
        landmarks: landmarks.iter().map(|x| x.to_vec()).collect(),
        lower: lower.to_vec(),
        upper: upper.to_vec(),
        formula,
    }
}

/// The squared distance of the first variables from `centre`.
fn square<const N: usize>(x: &[f64], centre: [f64; N]) -> f64 {
    x.iter().zip(centre).map(|(x, centre)| (x - centre).powi(2)).sum()
}

fn excess<const K: usize>(constraints: [f64; K]) -> f64 {
    constraints.iter().map(|value| value.max(0.0)).sum()
}
