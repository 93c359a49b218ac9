//! From points to a curve, and from a curve to points.

use controller::Point;
use curves::BSpline;
use proptest::collection::vec;

use super::*;

/// The coefficients that `joint_trajectory_controller` uses for the first joint.
fn coefficients(from: &Point, to: &Point, fields: usize) -> Vec<f64> {
    let [[p0, v0, a0], [p1, v1, a1]] =
        [from, to].map(|point| point.fields().map(|values| values.first().copied().unwrap_or(0.0)));
    let (d, t) = (p1 - p0, to.time - from.time);
    match fields {
        1 => vec![p0, d / t],
        2 => {
            vec![p0, v0, (3.0 * d - (2.0 * v0 + v1) * t) / t.powi(2), (-2.0 * d + (v0 + v1) * t) / t.powi(3)]
        }
        _ => vec![
            p0,
            v0,
            a0 / 2.0,
            (20.0 * d - (12.0 * v0 + 8.0 * v1) * t - (3.0 * a0 - a1) * t * t) / (2.0 * t.powi(3)),
            (-30.0 * d + (16.0 * v0 + 14.0 * v1) * t + (3.0 * a0 - 2.0 * a1) * t * t) / (2.0 * t.powi(4)),
            (12.0 * d - 6.0 * (v0 + v1) * t + (a1 - a0) * t * t) / (2.0 * t.powi(5)),
        ],
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn each_piece_is_the_controllers(rows in vec((0.1..1.0, vec(-2.0..2.0, 1..=3)), 2..6), share in 0.01..0.99) {
        let mut time = 0.0;
        let point = |(step, values): &(f64, Vec<f64>)| {
            time += step;
            let field = |order: usize| values.get(order).copied().into_iter().collect();
            Point { time, positions: field(0), velocities: field(1), accelerations: field(2) }
        };
        let points = Points::new(1, rows.iter().map(point).collect()).unwrap();
        let replay = points.replay().unwrap();
        for (pair, rows) in points.as_slice().windows(2).zip(rows.windows(2)) {
            let mut terms = coefficients(&pair[0], &pair[1], rows[0].1.len().min(rows[1].1.len()));
            let elapsed = share * (pair[1].time - pair[0].time);
            for order in 0..=3 {
                let expected = terms.iter().rev().fold(0.0, |sum, term| sum * elapsed + term);
                let (spline, own) = if order == 0 { (&replay.position, 0) } else { (&replay.velocity, order - 1) };
                prop_assert!((spline.evaluate(pair[0].time + elapsed, own)[0] - expected).abs() < 1e-7);
                terms = terms.iter().zip(0..).skip(1).map(|(term, power)| term * f64::from(power)).collect();
            }
        }
    }
}

fn step(seconds: f64) -> BSpline {
    BSpline::new(5, [[0.0; 6], [seconds; 6]].concat(), 1, vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0]).unwrap()
}

#[test]
fn samples_end_exactly_at_the_end_and_never_share_a_nanosecond() {
    for (seconds, count) in
        [(0.3, 4), (0.1 + 0.2, 4), (0.3 + 4e-10, 4), (0.3 - 1e-12, 4), (0.3 + 2e-9, 5), (0.01, 2)]
    {
        let points = Points::at_rate(&step(seconds), 10.0).unwrap();
        assert_eq!((points.as_slice().len(), points.end()), (count, seconds));
        assert_eq!(points.as_slice()[count - 1].fields(), [[1.0], [0.0], [0.0]]);
    }
    assert_eq!(Points::at_knots(&step(1e-12), 4).unwrap().as_slice().len(), 2);
    for rate in [0.0, -1.0, f64::NAN, 1e7, 1e6] {
        assert!(Points::at_rate(&step(2.0), rate).is_err());
    }
}
