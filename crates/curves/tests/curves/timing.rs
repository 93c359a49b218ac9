use curves::timing::{RateLimits, SCurve, least_time, stop_at_corners};
use curves::{BSpline, basis};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_near, assert_refused, grid, seeded};

const FREE: f64 = f64::INFINITY;
const LIMITS: RateLimits = RateLimits { velocity: &[2.0, 1.0], acceleration: &[15.0; 2], jerk: &[500.0; 2] };

/// Between two powers of ten, evenly on a log scale.
fn decades(least: f64, most: f64) -> impl Strategy<Value = f64> + Clone {
    (least..most).prop_map(|exponent| 10f64.powf(exponent))
}

fn limit_triples() -> impl Strategy<Value = [f64; 3]> {
    let or_free = |limit| prop_oneof![3 => limit, 1 => Just(FREE)];
    (or_free(decades(-2.5, 1.0)), decades(-1.0, 2.0), or_free(decades(0.0, 6.0))).prop_map(<[f64; 3]>::from)
}

/// The greatest share of a limit that the spline's proven bounds reach.
fn peak_use(spline: &BSpline, limits: RateLimits) -> f64 {
    let pieces = spline.pieces();
    (1..)
        .zip([limits.velocity, limits.acceleration, limits.jerk])
        .flat_map(|(order, limits)| pieces.range(order).into_iter().zip(limits))
        .fold(0.0, |most, (range, limit)| (range.max.max(-range.min) / limit).max(most))
}

#[test]
fn each_kind_of_profile_takes_its_textbook_time() {
    for (distance, limits, expected) in [
        (10.0, [2.0, 1.0, 1.0], [1.0, 3.0, 8.0]),
        (10.0, [1.0, 9.0, 4.0], [0.5, 1.0, 11.0]),
        (-6.0, [FREE, 1.0, 1.0], [1.0, 3.0, 6.0]),
        (2.0, [9.0, 9.0, 1.0], [1.0, 2.0, 4.0]),
        (10.0, [2.0, 1.0, FREE], [0.0, 2.0, 7.0]),
        (4.0, [FREE, 1.0, FREE], [0.0, 2.0, 4.0]),
        (0.0, [FREE, 1.0, FREE], [0.0; 3]),
        (0.0, [1.0, 1.0, 1.0], [0.0; 3]),
    ] {
        let profile = SCurve::new(distance, limits[0], limits[1], limits[2]);
        assert_near(&[profile.ramp_time(), profile.speed_up_time(), profile.duration()], &expected, 1e-14);
        let positions = [-1.0, 0.0, 0.5 * expected[2], 99.0].map(|t| profile.position(t));
        assert_near(&positions, &[0.0, 0.0, 0.5 * distance, distance], 1e-14);
    }
}

#[test]
fn the_slowest_coordinate_sets_the_least_time() {
    assert_eq!(least_time(&[0.0, 1.0], &[1.5, 0.0], LIMITS), SCurve::new(1.0, 1.0, 15.0, 500.0).duration());
    assert!(least_time(&[f64::NAN, 1.0], &[1.5, 0.0], LIMITS).is_nan());
    assert!(least_time(&[0.0], &[1.0], LIMITS).is_nan());
}

#[test]
fn stopping_at_corners_is_time_optimal_even_for_tiny_and_slow_moves() {
    for (length, velocity) in [(2.0, 2.0), (0.05, 2.0), (5e-6, 2.0), (0.4, 0.005)] {
        for (jerk, allowance) in [(500.0, 1e-6), (FREE, 0.1)] {
            let limits = RateLimits { velocity: &[velocity], acceleration: &[15.0], jerk: &[jerk] };
            let spline = stop_at_corners(1, &[2.5, 2.5 + length, 2.5 + length, 2.5], limits).unwrap();
            let excess = spline.duration() / (2.0 * least_time(&[0.0], &[length], limits)) - 1.0;
            assert!((0.0..allowance).contains(&excess), "{excess} over {length} at {velocity}, {jerk}");
        }
    }
}

#[test]
fn a_phase_that_barely_exists_leaves_no_sliver() {
    // The lengths at which the hold, and then the cruise, first appear.
    for (length, pieces) in [(2.0 * 15.0 * 0.03 * 0.03, 4), (2.0 * (2.0 / 15.0 + 0.03), 6)] {
        let spline = stop_at_corners(2, &[1.0, 1.0, 1.0 + length + 1e-11, 1.0], LIMITS).unwrap();
        assert_eq!(spline.pieces().len(), pieces);
        assert!((0.999_999..=1.0).contains(&peak_use(&spline, LIMITS)));
    }
}

#[test]
fn moves_at_the_edge_of_precision_keep_the_limits() {
    for (from, to) in [(3.0, 3f64.next_up()), (0.0, 5e-324), (0.0, 1e-200), (1e6, 1e6 + 1e-3)] {
        let spline = stop_at_corners(2, &[from, 0.0, to, 0.0], LIMITS).unwrap();
        assert!(peak_use(&spline, LIMITS) <= 1.0);
        assert_eq!(spline.evaluate(spline.duration(), 0), [to, 0.0]);
    }
}

#[test]
fn standing_still_takes_no_time() {
    assert_eq!(stop_at_corners(2, &[1.0, 2.0, 1.0, 2.0], LIMITS), BSpline::constant(3, &[1.0, 2.0]));
}

#[test]
fn bad_waypoints_and_limits_are_refused_with_the_cause() {
    assert_refused(stop_at_corners(2, &[], LIMITS), "waypoints: 0 numbers");
    assert_refused(stop_at_corners(1, &[0.0], LIMITS), "velocity limits: expected 1, found 2");
    assert_refused(stop_at_corners(2, &[-1e308, 0.0, 1e308, 0.0], LIMITS), "must be finite");
    let with = |limits| stop_at_corners(2, &[0.0, 0.0, 1.0, 1.0], limits);
    assert_refused(with(RateLimits { jerk: &[1.0, 0.0], ..LIMITS }), "jerk limits: entry 1 is 0");
    assert_refused(
        with(RateLimits { acceleration: &[FREE; 2], ..LIMITS }),
        "acceleration limits: entry 0 is inf",
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_profile_keeps_its_limits_and_reaches_one(length in decades(-5.0, 1.0), limits in limit_triples()) {
        let profile = SCurve::new(-length, limits[0], limits[1], limits[2]);
        let step = profile.duration() / 200.0;
        let mut values: Vec<f64> = (-3..204).map(|index| profile.position(f64::from(index) * step)).collect();
        let mut most: f64 = 0.0;
        for limit in limits {
            values = values.windows(2).map(|pair| (pair[1] - pair[0]) / step).collect();
            most = values.iter().fold(most, |most, value| most.max(value.abs() / limit));
        }
        prop_assert!((0.999..1.000_001).contains(&most), "{most}");
    }

    #[test]
    fn corners_are_taken_at_rest_along_the_lines_and_within_limits(
        triples in [limit_triples(), limit_triples()],
        moves in vec((prop_oneof![Just(0.0), decades(-13.0, 0.5), decades(-3.0, 0.5)], -1.0..1.0, -1.0..1.0), 1..8),
    ) {
        let [velocity, acceleration, jerk] = [0, 1, 2].map(|order| triples.map(|triple| triple[order]));
        let limits = RateLimits { velocity: &velocity, acceleration: &acceleration, jerk: &jerk };
        let mut corners = vec![[2.9, -1.3]];
        for (size, x, y) in moves {
            let last = corners[corners.len() - 1];
            corners.push([last[0] + size * x, last[1] + size * y]);
        }
        let spline = stop_at_corners(2, corners.as_flattened(), limits).unwrap();
        prop_assert!(spline.continuity() >= 2 && peak_use(&spline, limits) <= 1.0);

        corners.dedup();
        let breaks = spline.pieces().breaks().to_vec();
        let is_at_rest = |t: &f64| [1, 2].iter().all(|&order| spline.evaluate(*t, order) == [0.0; 2]);
        let mut remaining = breaks.iter().copied().filter(is_at_rest);
        let mut arrive = |corner: &[f64; 2]| remaining.find(|&t| spline.evaluate(t, 0) == corner).unwrap();
        let stops: Vec<f64> = corners.iter().map(&mut arrive).collect();
        for (ends, times) in corners.windows(2).zip(stops.windows(2)) {
            let [dx, dy] = [0, 1].map(|axis| ends[1][axis] - ends[0][axis]);
            for point in grid(times[0], times[1], 30).map(|t| spline.evaluate(t, 0)) {
                let aside = ((point[0] - ends[0][0]) * dy - (point[1] - ends[0][1]) * dx) / dx.hypot(dy);
                prop_assert!(aside.abs() < 1e-14);
            }
        }

        // A checker that sums weights times control points, as SciPy does, sees the same jerk.
        for &t in &breaks {
            let mut weights = [0.0; 4];
            let first = basis(3, spline.knots(), t, 3, &mut weights);
            let plain: f64 = spline.rows().skip(first).zip(weights).map(|(row, weight)| row[0] * weight).sum();
            assert_near(&[plain], &spline.evaluate(t, 3)[..1], 1e-7 * jerk[0]);
        }
    }
}
