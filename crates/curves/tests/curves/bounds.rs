use curves::{BSpline, MAX_DEGREE, Pieces};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_near, assert_refused, grid, scale_of, seeded, splines};

fn value(pieces: &Pieces, piece: usize, t: f64, order: usize) -> Vec<f64> {
    let mut out = vec![0.0; pieces.dimension()];
    pieces.evaluate_into(piece, t, order, &mut out);
    out
}

#[test]
fn a_polyline_has_one_piece_per_unit_of_time() {
    let pieces = Pieces::polyline(2, &[0.0, 1.0, 2.0, -3.0, 2.0, -3.0]).unwrap();
    assert_eq!((pieces.len(), pieces.degree(), pieces.breaks()), (2, 1, &[0.0, 1.0, 2.0][..]));
    assert_eq!(pieces.coefficients(0), [0.0, 1.0, 2.0, -4.0]);
    assert_eq!(pieces.coefficients(1), [2.0, -3.0, 0.0, 0.0]);
    assert_eq!([-1.0, 0.5, 1.0, 2.0, f64::NAN].map(|t| pieces.locate(t)), [0, 0, 1, 1, 0]);
    assert_eq!(Pieces::polyline(2, &[4.0, 5.0]).unwrap().coefficients(0), [4.0, 5.0, 0.0, 0.0]);
    assert_refused(Pieces::polyline(2, &[0.0; 3]), "points: 3 numbers");
}

#[test]
fn overflow_gives_infinite_bounds() {
    for degree in [3, 7] {
        let knots = [0.0, 1e-200].iter().flat_map(|&knot| vec![knot; degree + 1]).collect();
        let points = (0..=degree).map(|index| (index % 3) as f64).collect();
        let pieces = BSpline::new(degree, knots, 1, points).unwrap().pieces();
        let (range, mut bound) = (pieces.range(2)[0], [0.0]);
        pieces.magnitude_bounds(0, 0.0, 1e-200, 2, &mut bound);
        assert_eq!([-range.min, range.max, bound[0]], [f64::INFINITY; 3]);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_range_holds_every_sample_and_is_reached(spline in splines(4), order in 0..5usize) {
        let pieces = spline.pieces();
        let ranges = pieces.range(order);
        for ends in pieces.breaks().windows(2) {
            for t in grid(ends[0], ends[1], 200) {
                for (value, range) in spline.evaluate(t, order).into_iter().zip(&ranges) {
                    prop_assert!((range.min..=range.max).contains(&value), "{value} at {t}: {range:?}");
                }
            }
        }
        let slack = if spline.degree() <= 7 { 1e-10 } else { 1e-8 } * scale_of(&spline, order);
        for (axis, range) in ranges.iter().enumerate() {
            for (bound, t) in [(range.min, range.time_of_min), (range.max, range.time_of_max)] {
                let gap = |piece| (value(&pieces, piece, t, order)[axis] - bound).abs();
                let gap = gap(pieces.locate(t)).min(gap(pieces.locate(t.next_down())));
                prop_assert!(gap <= slack, "{gap} from {range:?}");
            }
        }
    }

    #[test]
    fn interval_bounds_hold_and_close_in(spline in splines(4), order in 0..5usize, shares in [0.0..1.0, 0.0..1.0]) {
        let pieces = spline.pieces();
        let [mut bound, mut centre, mut slope, mut error] = [(); 4].map(|()| vec![0.0; spline.dimension()]);
        for (piece, ends) in pieces.breaks().windows(2).enumerate() {
            let [from, to] = shares.map(|share: f64| ends[0] + share * (ends[1] - ends[0]));
            pieces.magnitude_bounds(piece, from, to, order, &mut bound);
            pieces.linear_enclosure(piece, from, to, order, &mut centre, &mut slope, &mut error);
            for t in grid(from.min(to), from.max(to), 50) {
                let s = ((t - from) - (to - t)) / (to - from);
                for (axis, value) in spline.evaluate(t, order).into_iter().enumerate() {
                    prop_assert!(value.abs() <= bound[axis]);
                    prop_assert!((value - centre[axis] - slope[axis] * s).abs() <= error[axis]);
                }
            }
            pieces.magnitude_bounds(piece, from, from, order, &mut bound);
            let expected: Vec<f64> = spline.evaluate(from, order).into_iter().map(f64::abs).collect();
            assert_near(&bound, &expected, 1e-8 * scale_of(&spline, order));
        }
    }

    #[test]
    fn resting_on_a_limit_is_not_reported_beyond_it(
        degree in 3..=MAX_DEGREE,
        limit in -6.0..6.0,
        dips in vec(0.0..1.0, 12),
        duration in 0.01..100.0,
    ) {
        // The first coordinate rests on the limit at both ends, and the second never leaves it.
        let dips = [0.0; 3].into_iter().chain(dips).chain([0.0; 3]);
        let points = dips.flat_map(|dip| [limit - dip, limit]).collect();
        let knot = |index: usize| duration * (index.clamp(degree, 18) - degree) as f64 / (18 - degree) as f64;
        let ranges = BSpline::new(degree, (0..19 + degree).map(knot).collect(), 2, points).unwrap().pieces().range(0);
        let slack = if degree <= 7 { 1e-12 } else { 1e-10 };
        assert_near(&[ranges[0].max, ranges[1].min, ranges[1].max], &[limit; 3], slack);
    }
}
