//! Splines through points, against the general solver and against their own definition.

use curves::{BSpline, Interpolator};
use lanes::{WIDE_LANES, WideBlock};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_near, assert_refused, grid, scale_of, seeded};

/// A point of two coordinates, whether it is a stop, and the logarithm of the time to the next in each lane.
type Station = ([f64; 2], bool, [f64; WIDE_LANES]);

fn stations() -> impl Strategy<Value = Vec<Station>> {
    let point = prop::array::uniform2(-3.0..3.0);
    vec((point, prop::bool::weighted(0.2), prop::array::uniform8(-2.0..1.0)), 2..12)
}

fn solved(degree: usize, stations: &[Station]) -> (Interpolator, Vec<f64>) {
    let points: Vec<_> = stations.iter().flat_map(|station| station.0).collect();
    let stops: Vec<_> = stations.iter().map(|station| station.1).collect();
    let seconds: Vec<_> = stations.iter().map(|station| WideBlock(station.2.map(f64::exp))).collect();
    let mut through = Interpolator::new(degree, 2, &points, &stops).unwrap();
    through.solve(&seconds[..stations.len() - 1]);
    (through, points)
}

fn times(stations: &[Station], lane: usize) -> Vec<f64> {
    let pass =
        |clock: &mut f64, station: &Station| Some(std::mem::replace(clock, *clock + station.2[lane].exp()));
    stations.iter().scan(0.0, pass).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_lane_meets_its_points_and_rests_at_its_stops(half in 1..4usize, stations in stations(), lane in 0..WIDE_LANES) {
        let spline = solved(2 * half + 1, &stations).0.spline(lane).unwrap();
        prop_assert!(spline.continuity() >= half.max(2) as i32);
        for (index, ((point, is_stop, _), time)) in stations.iter().zip(times(&stations, lane)).enumerate() {
            assert_near(&spline.evaluate(time, 0), point, 1e-12 * scale_of(&spline, 0));
            for order in (1..=half.max(2)).filter(|_| *is_stop || index == 0 || index == stations.len() - 1) {
                assert_near(&spline.evaluate(time, order), &[0.0; 2], 1e-12 * scale_of(&spline, order));
            }
        }
    }

    #[test]
    fn without_stops_it_is_the_general_interpolant(half in 2..4usize, mut stations in stations(), lane in 0..WIDE_LANES) {
        stations.iter_mut().for_each(|station| station.1 = false);
        let ((through, points), rest) = (solved(2 * half + 1, &stations), vec![0.0; 2 * half]);
        let expected = BSpline::interpolate(2 * half + 1, 2, &times(&stations, lane), &points, &rest, &rest).unwrap();
        let found = through.spline(lane).unwrap();
        prop_assert_eq!(found.knots(), expected.knots());
        assert_near(found.control_points(), expected.control_points(), 1e-8 * scale_of(&expected, 0));
    }

    #[test]
    fn the_coefficients_are_the_splines_own(half in 1..4usize, stations in stations(), lane in 0..WIDE_LANES) {
        let through = solved(2 * half + 1, &stations).0;
        let spline = through.spline(lane).unwrap();
        let pieces = spline.pieces();
        prop_assert_eq!(pieces.len(), through.segments().len());
        for (piece, ends) in pieces.breaks().windows(2).enumerate() {
            for share in grid(0.0, 1.0, 7) {
                let horner = |terms: &[WideBlock; 8]| terms.iter().rev().fold(0.0, |sum, term| sum * share + term[lane]);
                let found: Vec<_> = through.coefficients(piece).iter().map(horner).collect();
                let expected = spline.evaluate(ends[0] + share * (ends[1] - ends[0]), 0);
                assert_near(&found, &expected, 1e-11 * scale_of(&spline, 0));
            }
        }
    }
}

#[test]
fn a_coordinate_that_holds_still_is_exact() {
    let stations: Vec<Station> =
        (0..9).map(|index| ([0.1, f64::from(index).sin()], false, [0.3; 8])).collect();
    assert!(solved(7, &stations).0.spline(0).unwrap().rows().all(|row| row[0] == 0.1));
}

#[test]
fn bad_input_is_refused() {
    assert_refused(Interpolator::new(4, 1, &[0.0, 1.0], &[false; 2]), "3, 5 or 7");
    assert_refused(Interpolator::new(7, 1, &[0.0], &[false]), "at least 2");
    assert_refused(Interpolator::new(7, 1, &[0.0, 1.0], &[false]), "stops");
    assert_refused(Interpolator::new(7, 1, &[0.0, f64::NAN], &[false; 2]), "finite");
    let mut through = Interpolator::new(5, 1, &[0.0, 1.0, 2.0], &[false; 3]).unwrap();
    through
        .solve(&[WideBlock::splat(1.0), WideBlock([1.0, 0.0, -0.5, f64::NAN, f64::INFINITY, 1.0, 1.0, 1.0])]);
    assert!(through.spline(0).is_ok() && (1..5).all(|lane| through.spline(lane).is_err()));
}
