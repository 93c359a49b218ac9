//! Replaying taught motions.

use std::f64::consts::{PI, TAU};
use std::time::Duration;

use fgrad::Descent;
use lm_lbfgs::Lbfgs;
use planner::problem::Objective;
use planner::{
    AdaptProblem, AdaptRequest, Adapted, Cell, Demonstration, Goal, Minimize, PoseGoal, Reach, Robot,
    RobotParts, Scene,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::common::*;

fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share.powi(3) * (10.0 - 15.0 * share + 6.0 * share * share)
}

fn shares() -> impl Iterator<Item = f64> {
    (0..=200).map(|row| f64::from(row) / 200.0)
}

fn record(seconds: f64, motion: impl FnMut(f64) -> Vec<f64>) -> Demonstration {
    Demonstration {
        times: shares().map(|share| share * seconds).collect(),
        positions: shares().flat_map(motion).collect(),
    }
}

fn replay(seconds: f64, motion: impl FnMut(f64) -> Vec<f64>) -> AdaptRequest {
    AdaptRequest { demonstrations: vec![record(seconds, motion)], ..AdaptRequest::default() }
}

/// The ready pose, turned by `turn` about the base, and leaning forward by `lean`.
fn posed(turn: f64, lean: f64) -> Vec<f64> {
    vec![turn, lean - 0.3, 0.0, lean - 2.0, 0.0, 1.7, 0.785]
}

fn sweep(share: f64) -> Vec<f64> {
    posed(1.8 * eased(share) - 0.9, 0.0)
}

fn wave(share: f64) -> Vec<f64> {
    posed(1.8 * eased(share) - 0.9, 0.2 * (2.0 * TAU * eased(share)).sin())
}

fn circle(share: f64) -> Vec<f64> {
    posed(0.6 * (TAU * eased(share)).sin(), 0.3 * (1.0 - (TAU * eased(share)).cos()))
}

/// With a box where the tool is at `q`.
fn obstructed(q: &[f64], lengths: [f64; 3]) -> Cell {
    let mut cell = empty();
    cell.add_object(block("box", lengths, tool_pose(&cell, q).translation.vector.into())).unwrap();
    cell
}

/// How far the result is from a motion, in its farthest joint, at even shares of the duration.
fn gaps(adapted: &Adapted, motion: impl Fn(f64) -> Vec<f64>) -> impl Iterator<Item = f64> {
    shares().map(move |share| {
        let found = adapted.motion.spline().evaluate(share * adapted.motion.duration(), 0);
        found.iter().zip(motion(share)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    })
}

#[track_caller]
fn adapted(cell: &Cell, request: &AdaptRequest) -> Adapted {
    let adapted = cell.adapt(request).unwrap();
    assert_safe(cell, &adapted.motion);
    adapted
}

/// The Panda with other limits.
fn limited(edit: impl FnOnce(&mut planner::Limits)) -> Cell {
    let (robot, mut limits) = (panda(), panda().limits().clone());
    edit(&mut limits);
    let (tree, links, ignored_pairs) = (robot.tree().clone(), Vec::new(), Vec::new());
    let parts = RobotParts { tree, links, ignored_pairs, limits, tool: None, margin: 0.0, self_margin: 0.0 };
    Cell::new(Robot::new(parts).unwrap(), Scene::new())
}

#[test]
fn a_motion_that_is_clear_is_replayed_as_it_was_taught() {
    for motion in [sweep, wave, circle] {
        let found = adapted(&empty(), &replay(4.0, motion));
        assert_eq!((found.motion.duration(), found.iterations, found.deviation), (4.0, 0, 0.0));
        assert!(gaps(&found, motion).all(|gap| gap < 0.005) && found.notes.is_empty());
    }
}

#[test]
fn a_detour_is_local_and_is_reported() {
    for motion in [sweep, wave, circle] {
        let (cell, request) = (obstructed(&motion(0.5), [0.1; 3]), replay(4.0, motion));
        let found = adapted(&cell, &request);
        assert!(gaps(&found, motion).filter(|&gap| gap < 0.05).count() > 100);
        assert!((gaps(&found, motion).fold(0.0, f64::max) - found.deviation).abs() < 0.005);
        assert!(found.deviation > 0.05 && found.iterations > 0 && !found.rerouted);
        assert_eq!((found.motion.duration(), &found), (4.0, &cell.adapt(&request).unwrap()));
    }
}

#[test]
fn new_ends_are_met_as_joints_and_as_a_pose() {
    let (start, goal) = (posed(-0.5, 0.1), posed(1.2, 0.3));
    let found = adapted(&empty(), &AdaptRequest::new(record(4.0, wave), start.clone(), goal.clone()));
    assert_eq!([0.0, 4.0].map(|time| found.motion.spline().evaluate(time, 0)), [start.clone(), goal.clone()]);
    assert!(gaps(&found, wave).all(|gap| gap < 0.41));

    let pose = tool_pose(&empty(), &goal);
    let found = adapted(&empty(), &AdaptRequest::new(record(4.0, wave), start, PoseGoal::pose(pose)));
    let end = found.motion.spline().evaluate(4.0, 0);
    assert!((tool_pose(&empty(), &end).translation.vector - pose.translation.vector).norm() < 1e-4);
    assert_close(&end, &wave(1.0), 0.4);
}

#[test]
fn the_duration_is_kept_unless_limits_need_more_or_it_is_set() {
    let (cell, hasty) = (empty(), replay(0.3, sweep));
    let found = adapted(&cell, &hasty);
    assert!(assert_within_limits(&cell, &found.motion) > 0.9 && found.notes[0].contains("limits need"));
    assert!(gaps(&found, sweep).all(|gap| gap < 0.005));
    // At 1.4 s the taught profile is too fast, and a flatter one is not.
    for seconds in [1.4, 7.0] {
        let found = adapted(&cell, &AdaptRequest { duration: Some(seconds), ..hasty.clone() });
        assert_eq!((found.motion.duration(), found.deviation > 0.0), (seconds, seconds < 2.0));
    }
    assert_unsolved(cell.adapt(&AdaptRequest { duration: Some(0.5), ..hasty }), &["0.5 s is too short"]);
}

#[test]
fn a_recording_that_stops_dead_or_is_cut_off_at_speed_keeps_its_duration() {
    let halting = |share: f64| posed(2.0 * (share.min(0.4) + (share - 0.6).max(0.0)), 0.0);
    let found = adapted(&empty(), &replay(2.0, halting));
    assert!(found.motion.duration() == 2.0 && gaps(&found, halting).all(|gap| gap < 0.1));
}

#[test]
fn noise_repeated_times_and_a_stray_beyond_a_limit_are_ordinary() {
    let (upper, mut random) = (panda().limits().upper[6], Pcg64Mcg::seed_from_u64(0));
    let straying =
        |share: f64| [&wave(share)[..6], &[upper - 0.5 + 0.52 * (PI * eased(share)).sin()]].concat();
    let mut request =
        replay(5.0, |share| straying(share).iter().map(|q| q + random.random_range(-0.005..0.005)).collect());
    let times = &mut request.demonstrations[0].times;
    times[3] = times[2];
    times.iter_mut().for_each(|time| *time += 1.7e9);
    let found = adapted(&empty(), &request);
    assert_close(&[found.motion.duration(), gaps(&found, straying).fold(0.0, f64::max)], &[5.0, 0.02], 0.01);
}

#[test]
fn shaking_is_smoothed_and_does_not_slow_the_motion() {
    let tremor = |share: f64| wave(share).iter().map(|q| q + 0.004 * (54.0 * TAU * share).sin()).collect();
    let held = |share: f64| wave((share * 150.0).floor() / 150.0);
    for (motion, tolerance) in [(&tremor as &dyn Fn(f64) -> Vec<f64>, 0.015), (&held, 0.04)] {
        let shares = (0..=3000).map(|row| f64::from(row) / 3000.0);
        let times = shares.clone().map(|share| 6.0 * share).collect();
        let demonstrations = vec![Demonstration { times, positions: shares.flat_map(motion).collect() }];
        let request = AdaptRequest { demonstrations, ..AdaptRequest::default() };
        let found = adapted(&empty(), &request);
        assert_eq!(found.motion.duration(), 6.0);
        assert!(gaps(&found, wave).all(|gap| gap < tolerance) && found.notes[0].contains("smoothed"));
        // Given the time, it is kept.
        assert!(adapted(&empty(), &AdaptRequest { duration: Some(600.0), ..request }).notes.is_empty());
    }
}

#[test]
fn a_noisy_pause_without_rows_is_not_a_gap() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let halves = |share: f64| (eased(2.0 * share) + eased(2.0 * share - 1.0)) / 2.0;
    let noisy =
        |share| posed(halves(share), 0.0).iter().map(|q| q + random.random_range(-0.005..0.005)).collect();
    let mut request = replay(4.0, noisy);
    request.demonstrations[0].times[101..].iter_mut().for_each(|time| *time += 4.0);
    let found = adapted(&empty(), &request);
    assert_eq!(found.motion.duration(), 8.0);
    for time in shares().map(|share| 2.0 + 4.0 * share) {
        assert_close(&found.motion.spline().evaluate(time, 0), &posed(0.5, 0.0), 0.01);
    }
}

#[test]
fn a_repeated_stroke_rejoins_its_shape_after_each_detour() {
    let strokes = |share: f64| sweep(1.0 - (1.0 - (12.0 * share) % 2.0).abs());
    let found = adapted(&obstructed(&sweep(0.5), [0.1; 3]), &replay(48.0, strokes));
    assert!(!found.rerouted && found.deviation > 0.05);
    assert!(gaps(&found, strokes).filter(|&gap| gap < 0.05).count() > 100);
}

#[test]
fn an_endless_joint_makes_the_turns_that_it_was_taught() {
    let cell = limited(|limits| (limits.lower[6], limits.upper[6]) = (f64::NEG_INFINITY, f64::INFINITY));
    let screw = |share: f64| [&READY[..6], &[(2.0 * TAU * eased(share) + PI) % TAU - PI]].concat();
    let request = AdaptRequest::new(record(12.0, screw), screw(0.0), screw(0.0));
    assert!((cell.adapt(&request).unwrap().motion.spline().evaluate(12.0, 0)[6] - 2.0 * TAU).abs() < 1e-9);
    // A long step after a wrap does not take the turn back.
    let positions = [2.5, 3.0, 3.5 - TAU, 5.0 - TAU].iter().flat_map(|&q| [&READY[..6], &[q]].concat());
    let taught = Demonstration { times: vec![0.0, 2.0, 4.0, 8.0], positions: positions.collect() };
    let found =
        cell.adapt(&AdaptRequest { demonstrations: vec![taught], ..AdaptRequest::default() }).unwrap();
    assert!((found.motion.spline().evaluate(f64::MAX, 0)[6] - 5.0).abs() < 1e-9);
}

#[test]
fn a_load_that_the_taught_way_cannot_bear_is_carried_another_way() {
    let stretch = |share: f64| posed(1.8 * eased(share) - 0.9, 0.9 * (PI * eased(share)).sin());
    let held = |q: &[f64]| panda().tree().torque(q, &[0.0; 7], &[0.0; 7]).unwrap()[1].abs();
    let cell = limited(|limits| limits.effort[1] = 0.9 * held(&stretch(0.5)));
    let found = cell.adapt(&replay(5.0, stretch)).unwrap();
    assert!(assert_within_limits(&cell, &found.motion) > 0.9 && !found.rerouted);
}

#[test]
fn effort_is_lowered_at_the_same_duration() {
    let cell = obstructed(&sweep(0.5), [0.1; 3]);
    let plain = adapted(&cell, &replay(3.0, sweep));
    for minimize in [Minimize::Energy, Minimize::Tracking] {
        let found = adapted(&cell, &AdaptRequest { minimize, ..replay(3.0, sweep) });
        let squares = samples(&found.motion).map(|(_, state)| {
            panda()
                .tree()
                .torque(&state.position, &state.velocity, &state.acceleration)
                .unwrap()
                .norm_squared()
        });
        let (sampled, after) = (3.0 * squares.sum::<f64>() / 601.0, found.energy_after.unwrap());
        assert!((sampled / after - 1.0).abs() < 0.005 && after < 0.9 * plain.energy_after.unwrap());
        assert_eq!((found.motion.duration(), found.energy_before), (3.0, plain.energy_before));
    }
}

#[test]
fn the_demonstration_that_fits_best_is_chosen() {
    let arc = |lean: f64| move |share: f64| posed(1.8 * eased(share) - 0.9, lean * (PI * eased(share)).sin());
    let demonstrations = vec![record(4.0, circle), record(4.0, arc(0.5)), record(3.0, arc(-0.5))];
    let request = |start: Vec<f64>, goal: Vec<f64>| AdaptRequest {
        demonstrations: demonstrations.clone(),
        ..AdaptRequest::new(Demonstration::default(), start, goal)
    };
    assert_eq!(adapted(&empty(), &request(posed(0.1, 0.0), posed(0.1, 0.0))).demonstration_index, 0);
    for (blocked, clear) in [(0.5, 2), (-0.5, 1)] {
        let found = adapted(&obstructed(&arc(blocked)(0.5), [0.05; 3]), &request(sweep(0.0), sweep(1.0)));
        assert_eq!((found.demonstration_index, found.deviation), (clear, 0.0));
    }
}

#[test]
fn a_detour_uses_the_joints_that_the_demonstrations_vary_in() {
    let cell = obstructed(&sweep(0.5), [0.05; 3]);
    let moved = |varied: usize| {
        let take = |by: f64| {
            record(4.0, |share| {
                let mut q = sweep(share);
                q[varied] += by * (PI * eased(share)).sin();
                q
            })
        };
        let request =
            AdaptRequest { demonstrations: [0.0, -0.1, 0.1].map(take).into(), ..AdaptRequest::default() };
        let mut problem = cell.adapt_problem(&request).unwrap();
        let mut x = problem.first_guess();
        Descent::new(AdaptProblem::descent_settings())
            .minimize(&mut problem.objective(), &mut x, 50)
            .unwrap();
        let change = |joint: usize| {
            (joint..x.len()).step_by(7).map(|at| (x[at] - problem.first_guess()[at]).abs()).sum::<f64>()
        };
        change(1) / change(3)
    };
    assert!(moved(1) > 2.0 * moved(3));
}

#[test]
fn the_planner_takes_over_where_the_gradient_is_trapped() {
    // A pole that the arm sweeps through pushes it only along its way, and never around.
    for motion in [sweep, wave] {
        let mut cell = empty();
        cell.add_object(block("pole", [0.02, 0.02, 3.0], [0.25, 0.0, 0.5])).unwrap();
        let found = adapted(&cell, &replay(8.0, motion));
        assert!(found.rerouted && found.motion.duration() == 8.0);
        assert!(gaps(&found, motion).filter(|&gap| gap < 0.05).count() > 100);
    }
}

#[test]
fn the_open_problem_has_exact_gradients_and_suits_another_optimizer() {
    let blocked = obstructed(&wave(0.5), [0.1; 3]);
    let weak = limited(|limits| limits.effort[1] *= 0.4);
    // Obstacles are measured in `f32`, so their differences are coarse.
    for (cell, minimize, step, tolerance) in [
        (&blocked, Minimize::Change, 1e-3, 1e-2),
        (&weak, Minimize::Energy, 1e-6, 1e-5),
        (&weak, Minimize::Tracking, 1e-5, 1e-4),
    ] {
        let request = AdaptRequest { minimize, ..replay(4.0, wave) };
        let (mut problem, mut random) = (cell.adapt_problem(&request).unwrap(), Pcg64Mcg::seed_from_u64(0));
        let x: Vec<_> =
            problem.first_guess().iter().map(|value| value + random.random_range(-0.03..0.03)).collect();
        let (mut objective, mut gradient) = (problem.objective(), x.clone());
        objective.evaluate(&x, &mut gradient);
        let length = gradient.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
        for _ in 0..5 {
            let way: Vec<f64> = x.iter().map(|_| random.random_range(-0.5..0.5)).collect();
            let mut cost = |step: f64| {
                objective.cost(&x.iter().zip(&way).map(|(x, way)| x + step * way).collect::<Vec<_>>())
            };
            let (measured, slope) =
                ((cost(step) - cost(-step)) / (2.0 * step), gradient.iter().zip(&way).map(|(a, b)| a * b));
            assert_close(&[measured / length], &[slope.sum::<f64>() / length], tolerance);
        }
    }
    let request = replay(4.0, wave);
    let mut problem = blocked.adapt_problem(&request).unwrap();
    let mut x = problem.first_guess();
    assert_unsolved(problem.certify(&x), &["`box`"]);
    assert_invalid(problem.certify(&x[1..]), &["variables"]);
    Lbfgs::default().minimize(&mut problem.objective(), &mut x, 200).unwrap();
    assert_safe(&blocked, &problem.certify(&x).unwrap().motion);
}

#[test]
fn bad_recordings_name_the_row() {
    type Spoil = fn(&mut Demonstration);
    let faults: [(Spoil, &str); 8] = [
        (|taught| taught.times[7] = 0.0, "row 7: time runs backwards"),
        (|taught| taught.times[7] = f64::NAN, "row 7: the time is NaN"),
        (
            |taught| taught.times[100..].iter_mut().for_each(|time| *time += 2.0),
            "row 100: there is a gap of 2.020 s",
        ),
        (|taught| taught.times.fill(1.0), "row 200: it comes 0 s after"),
        (|taught| taught.positions[7 * 9 + 1] = f64::NAN, "row 9: joint `panda_joint2` is at NaN"),
        (|taught| taught.positions[0] = 45.0, "row 0: joint `panda_joint1` is at 45, far outside"),
        (|taught| taught.positions.truncate(7 * 200 + 3), "row 200: 201 times and 7 joints"),
        (|taught| *taught = Demonstration::default(), "row 0: it is missing"),
    ];
    for (spoil, words) in faults {
        let mut request = replay(4.0, sweep);
        spoil(&mut request.demonstrations[0]);
        assert_invalid(empty().adapt(&request), &[&format!("demonstration: {words}")]);
        request.demonstrations.insert(0, record(4.0, sweep));
        assert_invalid(empty().adapt(&request), &[&format!("demonstration[1]: {words}")]);
    }
}

#[test]
fn bad_requests_are_named() {
    let usual = || replay(4.0, sweep);
    let lined = Goal { approach: Some([0.0, 0.0, 0.1].into()), ..sweep(1.0).into() };
    for (request, words) in [
        (AdaptRequest::default(), "demonstrations"),
        (AdaptRequest { duration: Some(f64::NAN), ..usual() }, "duration"),
        (AdaptRequest { start: Some(vec![0.0]), ..usual() }, "start has 1 values"),
        (AdaptRequest { goal: Some(Reach::Stop.into()), ..usual() }, "stop"),
        (AdaptRequest { goal: Some(lined), ..usual() }, "approach"),
    ] {
        assert_invalid(empty().adapt(&request), &[words]);
    }
    assert_invalid(obstructed(&sweep(1.0), [0.1; 3]).adapt(&usual()), &["the demonstration's goal", "`box`"]);
    let far = AdaptRequest { goal: Some(PoseGoal::position([3.0, 0.0, 0.0]).into()), ..usual() };
    assert_unsolved(empty().adapt(&far), &["goal"]);
}

#[test]
fn a_timeout_leaves_a_certified_result_and_says_so() {
    let request =
        AdaptRequest { minimize: Minimize::Energy, timeout: Some(Duration::ZERO), ..replay(3.0, sweep) };
    let found = adapted(&empty(), &request);
    assert!(found.cut_short && found.deviation == 0.0);
}
