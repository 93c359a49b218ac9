//! Movement primitives: their fit, their ends, and their affine form.

use std::f64::consts::TAU;

use curves::{BSpline, Dmp};
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_near, assert_refused, grid, seeded};

const TOLERANCE: f64 = 1e-3;

fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share.powi(3) * (10.0 - 15.0 * share + 6.0 * share * share)
}

/// A circle that ends where it began, and a coordinate that holds still, over 3 s.
fn circle(time: f64) -> [f64; 3] {
    let (sin, cos) = (TAU * eased(time / 3.0)).sin_cos();
    [0.5 * sin, 0.5 * cos, 0.7]
}

fn fit(times: &[f64], motion: impl Fn(f64) -> [f64; 3]) -> Dmp {
    Dmp::fit(3, times, &times.iter().flat_map(|&time| motion(time)).collect::<Vec<_>>(), TOLERANCE).unwrap()
}

fn evenly(motion: impl Fn(f64) -> [f64; 3]) -> Dmp {
    fit(&grid(0.0, 3.0, 200).collect::<Vec<_>>(), motion)
}

fn replay(dmp: &Dmp) -> BSpline {
    dmp.roll_out(dmp.start(), dmp.goal(), dmp.duration()).unwrap()
}

#[track_caller]
fn assert_follows(rollout: &BSpline, motion: impl Fn(f64) -> [f64; 3], tolerance: f64) {
    for time in grid(0.0, rollout.duration(), 500) {
        assert_near(&rollout.evaluate(time, 0), &motion(time), tolerance);
    }
}

#[test]
fn a_closed_loop_keeps_its_size_between_any_ends() {
    let dmp = evenly(circle);
    assert_follows(&replay(&dmp), circle, TOLERANCE);
    assert!(replay(&dmp).rows().all(|row| (row[2] - 0.7).abs() < 1e-14));
    let moved = dmp.roll_out(&[1.0, 1.5, 1.7], &[1.0, 1.5, 1.7], 6.0).unwrap();
    assert_follows(&moved, |time| circle(time / 2.0).map(|value| value + 1.0), 2.0 * TOLERANCE);
    // A goal that has moved a little changes the loop by no more than that.
    assert_follows(
        &dmp.roll_out(&circle(0.0), &[0.01, 0.5, 0.7], 3.0).unwrap(),
        circle,
        0.01 + 2.0 * TOLERANCE,
    );
}

#[test]
fn a_straight_reach_stays_straight_and_does_not_overshoot() {
    let dmp = evenly(|time| [1.0, -2.0, 0.0].map(|way| way * eased(time / 3.0)));
    let rollout = dmp.roll_out(&[0.0; 3], &[0.5, 1.0, -3.0], 3.0).unwrap();
    assert_follows(&rollout, |time| [0.5, 1.0, -3.0].map(|way| way * eased(time / 3.0)), 3.0 * TOLERANCE);
}

#[test]
fn a_few_rows_are_passed_through_with_the_least_jerk() {
    assert_follows(&replay(&fit(&[0.0, 2.0], |time| [time / 2.0; 3])), |time| [eased(time / 2.0); 3], 0.01);
    let times = [0.0, 0.7, 1.2, 1.5, 2.2, 3.0];
    let rollout = replay(&fit(&times, circle));
    times.iter().for_each(|&time| assert_near(&rollout.evaluate(time, 0), &circle(time), TOLERANCE));
}

#[test]
fn a_pause_without_rows_stays_a_pause_between_new_ends() {
    let times: Vec<_> = grid(0.0, 1.0, 100).chain(grid(9.0, 10.0, 100)).collect();
    let dmp = fit(&times, |time| [eased(time), eased(time - 9.0), 0.0]);
    let rollout = dmp.roll_out(&[0.0; 3], &[1.0, 1.0, 2.0], 10.0).unwrap();
    grid(1.0, 9.0, 100).for_each(|time| assert_near(&rollout.evaluate(time, 0), &[1.0, 0.0, 1.0], 0.01));
}

#[test]
fn a_recording_that_never_moves_can_be_sent_anywhere() {
    let rollout = evenly(|_| [1.0; 3]).roll_out(&[0.0; 3], &[1.0; 3], 1.0).unwrap();
    assert_follows(&rollout, |time| [eased(time); 3], 0.05);
}

#[test]
fn a_long_recording_gets_the_weights_that_its_detail_needs() {
    let motion = |time: f64| [1.0, 2.0, 7.0].map(|rate| (rate * 100.0 * eased(time / 100.0)).sin());
    let dmp = fit(&grid(0.0, 100.0, 100_000).collect::<Vec<_>>(), motion);
    assert_follows(&replay(&dmp), motion, TOLERANCE);
    assert!(dmp.weights().len() > 10 * evenly(circle).weights().len());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn noise_and_uneven_or_repeated_times_are_smoothed_away(rows in vec((0..3000, uniform3(-0.01..0.01)), 600)) {
        let mut times: Vec<_> = rows.iter().skip(2).map(|row| f64::from(row.0) / 1000.0).chain([0.0, 3.0]).collect();
        times.sort_by(f64::total_cmp);
        let noisy = |(&time, (_, noise)): (&f64, &(i32, [f64; 3]))| [0, 1, 2].map(|at| circle(time)[at] + noise[at]);
        let points: Vec<_> = times.iter().zip(&rows).flat_map(noisy).collect();
        let rollout = Dmp::fit(3, &times, &points, TOLERANCE).unwrap().roll_out(&circle(0.0), &circle(3.0), 3.0).unwrap();
        assert_follows(&rollout, circle, 0.01);
        // The circle's own acceleration peaks at 7.7.
        prop_assert!(rollout.pieces().range(2).iter().all(|range| range.max < 10.0 && range.min > -10.0));
    }

    #[test]
    fn any_weights_give_exact_ends_and_the_affine_form(
        changes in vec(-30.0..30.0, 600),
        [start, goal] in [uniform3(-2.0..2.0), uniform3(-2.0..2.0)],
    ) {
        let dmp = evenly(circle);
        let weights: Vec<_> = dmp.weights().iter().zip(changes).map(|(weight, change)| weight + change).collect();
        let dmp = dmp.with_weights(&weights).unwrap();
        let (rollout, times) = (dmp.roll_out(&start, &goal, 1.0).unwrap(), grid(0.0, 1.0, 50).collect::<Vec<_>>());
        for (time, end) in [(0.0, start), (1.0, goal)] {
            prop_assert_eq!([0, 1, 2].map(|order| rollout.evaluate(time, order)), [end, [0.0; 3], [0.0; 3]]);
        }
        for order in 0..3 {
            let form = dmp.affine_form(&times, order).unwrap();
            for (index, row) in form.by_weights.chunks(weights.len() / 3).enumerate() {
                let affine = [0, 1, 2].map(|at| {
                    let forced: f64 = row.iter().zip(dmp.weights()[at..].iter().step_by(3)).map(|(a, w)| a * w).sum();
                    forced + form.by_goal[index] * goal[at] + form.by_start[index] * start[at]
                });
                assert_near(&rollout.evaluate(times[index], order), &affine, 1e-8);
            }
        }
    }
}

#[test]
fn fitted_weights_meet_the_end_conditions() {
    let dmp = evenly(circle);
    assert_near(dmp.clone().with_weights(dmp.weights()).unwrap().weights(), dmp.weights(), 1e-8);
}

#[test]
fn bad_input_is_named() {
    let fit = |times: &[f64], points: &[f64]| Dmp::fit(1, times, points, TOLERANCE);
    assert_refused(fit(&[0.0, 2.0, 1.0], &[0.0; 3]), "times: entry 2");
    assert_refused(fit(&[0.0, 1.0], &[0.0, f64::NAN]), "points: entry 1");
    assert_refused(fit(&[1.0, 1.0], &[0.0; 2]), "after the first");
    assert_refused(fit(&[0.0], &[0.0; 2]), "expected 2");
    assert_refused(fit(&[], &[]), "points");
    assert_refused(fit(&[0.0, 1.0], &[-1e308, 1e308]), "finite");
    assert_refused(Dmp::fit(1, &[0.0, 1.0], &[0.0; 2], 0.0), "tolerance");
    let dmp = evenly(circle);
    assert_refused(dmp.roll_out(&[0.0], &[0.0; 3], 1.0), "start");
    assert_refused(dmp.roll_out(&[0.0; 3], &[f64::NAN; 3], 1.0), "finite");
    assert_refused(dmp.roll_out(&[0.0; 3], &[0.0; 3], 0.0), "scaled by 0");
    assert_refused(dmp.affine_form(&[1.5], 0), "from 0 to 1");
    assert_refused(dmp.with_weights(&[0.0]), "weights");
}
