//! Splines that break one condition by a hair, beside ones that just meet it.

use kin::DynamicsScratch;
use planner::controller::Motion;
use planner::{CheckRequest, Failure};

use super::*;

const HAIR: f64 = 1e-4;

#[track_caller]
fn assert_refused(cell: &Cell, request: &Request, spline: &BSpline, reason: &str) {
    match cell.certify(request, spline.clone()) {
        Err(Failure::NoSolution(found)) => assert_mentions(found, reason),
        other => panic!("expected a refusal for `{reason}`, not {other:?}"),
    }
}

/// Sets the shoulder's limit a hair to either side of the peak of `value`, which must be between knots.
fn attack(
    spline: &BSpline,
    key: &str,
    condition: &str,
    value: impl Fn(f64) -> f64,
) -> Result<(), TestCaseError> {
    let (peak, time) = peak(spline, &value);
    prop_assume!(peak > 0.1 && spline.knots().iter().all(|&knot| value(knot) < peak * (1.0 - 2.0 * HAIR)));
    let limited = |share: f64| cell(&format!("{key} = {{ shoulder = {:e} }}", peak * share), []);
    limited(1.0 + HAIR).certify(&request(spline), spline.clone()).unwrap();
    let tight = limited(1.0 - HAIR);
    assert_refused(&tight, &request(spline), spline, "joint `shoulder`");

    let check =
        |from| tight.check(&CheckRequest { from, ..Default::default() }, &Motion::Spline(spline.clone()));
    for from in [None, Some(time - 1e-3)] {
        let faults = check(from).unwrap().outcome.unwrap_err();
        prop_assert_eq!((faults.len(), faults[0].condition), (1, condition));
        prop_assert!(value(faults[0].at.unwrap()) > peak * (1.0 - HAIR));
        prop_assert!((0.0..1.1 * HAIR * peak).contains(&faults[0].excess.unwrap()));
    }
    // From just after the last excess, which is most often within the same piece, the rest is safe.
    let last = super::peak(spline, |time| if value(time) > peak * (1.0 - 2.0 * HAIR) { time } else { 0.0 }).1;
    prop_assert!(check(Some(last + 2e-3)).unwrap().outcome.is_ok());
    Ok(())
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_position_limit_holds_between_knots(spline in splines(5)) {
        attack(&spline, "upper", "position", |time| spline.evaluate(time, 0)[0])?;
    }

    #[test]
    fn rate_limits_hold_between_knots(spline in splines(5), order in 1..=2_usize) {
        let key = ["velocity", "acceleration"][order - 1];
        attack(&spline, key, key, |time| spline.evaluate(time, order)[0].abs())?;
    }

    #[test]
    fn a_jerk_limit_holds_between_knots(rows in vec([-0.5..0.5, -0.5..0.5], 5..9)) {
        // Long rests at the ends put the peak of the jerk inside.
        let spline = spline(5, 2.0, &[&[[0.0; 2]; 3], &rows[..], &[[0.0; 2]; 3]].concat());
        attack(&spline, "jerk", "jerk", |time| spline.evaluate(time, 3)[0].abs())?;
    }

    #[test]
    fn an_effort_limit_holds_between_knots(spline in splines(5)) {
        let free = cell("", []);
        let tree = free.robot().tree();
        attack(&spline, "effort", "effort", |time| {
            let ([q, v, a], mut torques) = ([0, 1, 2].map(|order| spline.evaluate(time, order)), [0.0; 2]);
            tree.inverse_dynamics::<f64>((), &q, &v, &a, &mut DynamicsScratch::new(tree), &mut torques);
            torques[0].abs()
        })?;
    }

    #[test]
    fn a_thin_obstacle_is_seen_at_any_speed(angle in -0.9..0.9, seconds in 0.02..5.0) {
        let spline = spline(3, seconds, &[[-1.0, 0.0], [1.0, 0.0]]);
        let certified = cell("", [blade(angle, 0.00501)]).certify(&request(&spline), spline.clone()).unwrap();
        prop_assert!((0.005..=0.00501).contains(&certified.certificate().clearance.unwrap()));
        for gap in [0.005 * (1.0 - HAIR), -0.03] {
            assert_refused(&cell("", [blade(angle, gap)]), &request(&spline), &spline, "`fore` and `blade`");
        }
    }

    #[test]
    fn the_ends_are_met_at_rest(spline in splines(3), joint in 0..2_usize) {
        let cell = cell("", []);
        let last = spline.rows().len() - 1;
        let nudged = |rows: &[usize], by: f64| {
            let mut points = spline.control_points().to_vec();
            rows.iter().for_each(|row| points[2 * row + joint] += by);
            BSpline::new(3, spline.knots().into(), 2, points).unwrap()
        };
        for (rows, harmless, reason) in [
            (&[0, 1, 2][..], 5e-8, "off its start"),
            (&[last - 2, last - 1, last], 5e-8, "misses its goal"),
            (&[1], 1e-12, "must start at rest"),
            (&[2], 1e-12, "must start at rest"),
            (&[last - 1], 1e-12, "must end at rest"),
            (&[last - 2], 1e-12, "must end at rest"),
        ] {
            cell.certify(&request(&spline), nudged(rows, harmless)).unwrap();
            assert_refused(&cell, &request(&spline), &nudged(rows, 2e-7), reason);
        }
    }
}

#[test]
fn a_result_has_continuous_acceleration_and_begins_at_time_zero() {
    let (cell, request) = (cell("", []), request(&swing()));
    let with_knots = |inner: &[f64], start: f64| {
        let rows = [vec![[-1.0, 0.0]; 3], vec![[0.3, 0.1]; inner.len() - 2], vec![[1.0, 0.0]; 3]].concat();
        BSpline::new(3, [&[start; 4], inner, &[3.0; 4]].concat(), 2, rows.concat()).unwrap()
    };
    cell.certify(&request, with_knots(&[1.0, 1.5, 1.6, 2.0], 0.0)).unwrap();
    assert_refused(&cell, &request, &with_knots(&[1.0, 2.0], -1.0), "not at 0");
    for repeats in 2..=4 {
        let inner = [vec![1.0], vec![1.5; repeats], vec![2.0]].concat();
        assert_refused(&cell, &request, &with_knots(&inner, 0.0), "not continuous");
    }
}

#[test]
fn numbers_that_are_not_usable_are_never_certified() {
    let (cell, good) = (cell("", [blade(0.0, 0.1)]), request(&swing()));
    assert!(BSpline::new(3, swing().knots().into(), 2, vec![f64::NAN; 12]).is_err());
    let through = |value: f64| spline(3, 2.0, &[[-1.0, 0.0], [value, 0.0], [-value, 0.0], [1.0, 0.0]]);
    for wild in [through(f64::MAX), through(1e150), spline(3, 1e-300, &[[-1.0, 0.0], [1.0, 0.0]])] {
        assert!(cell.certify(&good, wild.clone()).is_err());
        assert!(cell.check(&CheckRequest::default(), &Motion::Spline(wild)).unwrap().outcome.is_err());
    }
    let invalid =
        |request: Request, spline| matches!(cell.certify(&request, spline), Err(Failure::Invalid(_)));
    assert!(invalid(Request { start: vec![f64::NAN, 0.0], ..good.clone() }, swing()));
    assert!(invalid(Request::new([-1.0, 0.0], vec![f64::NAN, 0.0]), swing()));
    assert!(invalid(Request { goals: Vec::new(), ..good.clone() }, swing()));
    assert!(invalid(good, BSpline::constant(3, &[0.0; 3]).unwrap()));
}
