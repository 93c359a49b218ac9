//! Process paths, judged by sampling.

use planner::files::{Example, Job, Overrides, Runner};
use planner::nalgebra::{Isometry3, Vector3};
use planner::problem::{Constrained, Objective};
use planner::{Aim, Cell, FollowRequest, Followed, Rounding, Scene};

use crate::common::{
    READY, assert_close, assert_invalid, assert_safe, assert_unsolved, block, empty, panda, tool_pose,
};

const SQUARE: [[f64; 3]; 4] = [[0.4, -0.1, 0.3], [0.6, -0.1, 0.3], [0.6, 0.1, 0.3], [0.4, 0.1, 0.3]];

fn aim(axis: Vector3<f64>, direction: Vector3<f64>, cone: f64) -> Option<Aim> {
    Some(Aim { axis, directions: vec![direction; SQUARE.len()], cone })
}

fn square() -> FollowRequest {
    let aim = aim(Vector3::z(), -Vector3::z(), 0.1);
    FollowRequest { closed: true, aim, start: Some(READY.into()), ..FollowRequest::new(SQUARE, 1e-3) }
}

/// Shares of the path, and the tool's pose at each.
fn poses(cell: &Cell, followed: &Followed) -> Vec<(f64, Isometry3<f64>)> {
    let ([begin, end], spline) = (followed.process_window, followed.motion.spline());
    let pose = |share: f64| (share, tool_pose(cell, &spline.evaluate(begin + share * (end - begin), 0)));
    (0..=4000).map(|step| pose(f64::from(step) / 4000.0)).collect()
}

fn assert_on_square(cell: &Cell, followed: &Followed) {
    let certificate = followed.motion.certificate();
    let (error, angle) = (certificate.path_error.unwrap(), certificate.tool_angle.unwrap());
    assert!(error <= 1e-3 && angle <= 0.1);
    for (share, pose) in poses(cell, followed) {
        let side = (4.0 * share) as usize;
        let [from, to] = [side, side + 1].map(|corner| Vector3::from(SQUARE[corner % 4]));
        assert!((pose.translation.vector - from.lerp(&to, (4.0 * share).fract())).norm() <= error);
        assert!((pose.rotation * Vector3::z()).angle(&-Vector3::z()) <= angle);
    }
    assert_safe(cell, &followed.motion);
}

#[test]
fn a_sharp_corner_sets_the_speed_and_rounding_raises_it() {
    let cell = empty();
    let sharp = cell.follow(&square()).unwrap();
    assert_on_square(&cell, &sharp);
    assert!(sharp.notes.concat().contains("a corner of 90°"), "{:?}", sharp.notes);

    let round = cell.follow(&FollowRequest { rounding: Rounding::Corners(0.1), ..square() });
    let round = round.unwrap();
    assert!(round.speed > 1.5 * sharp.speed);
    // Three of the corners have become quarters of one circle.
    let length = 0.2 + 0.15 * std::f64::consts::PI;
    assert!((round.speed * (round.process_window[1] - round.process_window[0]) - length).abs() < 1e-9);
    for (_, pose) in &poses(&cell, &round)[700..3300] {
        assert!(((pose.translation.vector - Vector3::new(0.5, 0.0, 0.3)).norm() - 0.1).abs() <= 1e-3);
    }
}

#[test]
fn a_speed_is_met_or_refused_with_one_that_can_be() {
    let cell = empty();
    let at = |speed| cell.follow(&FollowRequest { speed: Some(speed), ..square() });
    let reason = at(2.0).unwrap_err().to_string();
    assert!(reason.contains("corner"), "{reason}");
    let highest =
        reason.split("found is ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok()).unwrap();
    for speed in [0.02, highest] {
        let followed = at(speed).unwrap();
        assert!((followed.process_window[1] - followed.process_window[0] - 0.8 / speed).abs() < 1e-9);
        assert_on_square(&cell, &followed);
    }
}

#[test]
fn moves_join_the_start_and_a_pin_is_kept() {
    let cell = empty();
    let joined = cell.follow(&FollowRequest { from_start: true, to_start: true, ..square() }).unwrap();
    assert_on_square(&cell, &joined);
    let spline = joined.motion.spline();
    [0.0, spline.duration()]
        .into_iter()
        .for_each(|time| assert_close(&spline.evaluate(time, 0), &READY, 1e-9));

    let entry = spline.evaluate(joined.process_window[0], 0);
    let pinned =
        cell.follow(&FollowRequest { start: Some(entry.clone()), pin_start: true, ..square() }).unwrap();
    assert_close(&pinned.motion.spline().evaluate(pinned.process_window[0], 0), &entry, 1e-9);
}

#[test]
fn a_side_axis_fixes_the_whole_orientation_on_a_smooth_path() {
    let (aim, side) = (aim(Vector3::z(), -Vector3::z(), 0.01), aim(Vector3::x(), Vector3::x(), 0.01));
    let cell = empty();
    let followed = cell.follow(&FollowRequest { aim, side, rounding: Rounding::Smooth, ..square() }).unwrap();
    let poses = poses(&cell, &followed);
    assert!(poses.iter().all(|(_, pose)| (pose.rotation * Vector3::x()).angle(&Vector3::x()) <= 0.01));
    for corner in SQUARE.map(Vector3::from) {
        assert!(poses.iter().any(|(_, pose)| (pose.translation.vector - corner).norm() <= 1.1e-3));
    }
}

#[test]
fn what_cannot_be_followed_is_named() {
    assert_unsolved(
        empty().follow(&FollowRequest::new([SQUARE[0], SQUARE[1], [1.3, 0.0, 0.3]], 1e-3)),
        &["point 2", "reached"],
    );
    assert_unsolved(
        empty().follow(&FollowRequest::new([SQUARE[0], [5.0, 0.0, 0.3]], 1e-3)),
        &["mm after point 0 cannot be reached"],
    );
    let mut scene = Scene::new();
    scene.add(block("clamp", [0.1; 3], [0.6, 0.1, 0.35])).unwrap();
    assert_unsolved(Cell::new(panda(), scene).follow(&square()), &["point", "clamp"]);
}

#[test]
fn bad_requests_are_named() {
    for (request, words) in [
        (FollowRequest::new([SQUARE[0]], 1e-3), "points"),
        (FollowRequest::new([SQUARE[0]; 2], 1e-3), "the same"),
        (FollowRequest::new([SQUARE[0], [f64::NAN; 3]], 1e-3), "point 1"),
        (FollowRequest::new(SQUARE, f64::NAN), "tolerance"),
        (FollowRequest::new(SQUARE, 1.0), "give a `speed`"),
        (FollowRequest { rounding: Rounding::Corners(0.15), ..square() }, "corner_radius"),
        (
            FollowRequest {
                rounding: Rounding::Corners(0.01),
                ..FollowRequest::new([SQUARE[0], SQUARE[1], SQUARE[0]], 1e-3)
            },
            "doubles back at point 1",
        ),
        (FollowRequest { speed: Some(0.0), ..square() }, "speed"),
        (FollowRequest { up_cone: Some(0.1), ..square() }, "frame"),
        (FollowRequest { aim: aim(Vector3::z(), Vector3::zeros(), 0.1), ..square() }, "directions[0]"),
        (FollowRequest { pin_start: true, ..square() }, "off the path"),
        (FollowRequest { to_start: true, ramps: false, ..square() }, "ramps"),
    ] {
        assert_invalid(empty().follow(&request), &[words]);
    }
}

#[test]
fn the_examples_are_solved_and_restart_warm() {
    let runner = Runner::new(Job::Follow, Overrides::default());
    for name in ["blade", "spray", "weld"] {
        let (cell, mut request) = runner
            .follow_request(Example::named(name).unwrap().unpack().unwrap().record.parse().unwrap())
            .unwrap();
        let cold = cell.follow(&request).unwrap();
        assert_safe(&cell, &cold.motion);
        assert_eq!(cold.motion.certificate().up_angle.is_some(), name == "weld");

        request.points.iter_mut().for_each(|point| point.x += 0.003);
        let warm = cell.follow(&FollowRequest { warm: Some(cold.warm), ..request }).unwrap();
        assert!(warm.notes.is_empty() && warm.speed > 0.95 * cold.speed, "{name}: {:?}", warm.notes);
    }
}

#[test]
fn a_timeout_still_gives_a_certified_motion() {
    let followed =
        empty().follow(&FollowRequest { timeout: Some(std::time::Duration::ZERO), ..square() }).unwrap();
    assert!(followed.cut_short && followed.history().iter().all(|iterate| iterate.source != "diffusion"));
    assert_on_square(&empty(), &followed);
}

#[test]
fn another_optimizer_speeds_up_the_open_problem() {
    let (cell, line) = (empty(), FollowRequest::new([SQUARE[0], SQUARE[2]], 5e-3));
    assert_invalid(cell.follow_problem(&line), &["`ramps`"]);
    let request = FollowRequest { ramps: false, start: Some(READY.into()), ..line };
    let mut problem = cell.follow_problem(&request).unwrap();
    let mut x = problem.first_guess();
    let first = problem.certify(&x).unwrap().speed;
    lm_lbfgs::Lbfgs::default().minimize(&mut problem.objective(), &mut x, 200).unwrap();
    let followed = problem.certify(&x).unwrap();
    assert!(followed.speed > 1.1 * first, "{} m/s from {first}", followed.speed);
    for (share, pose) in poses(&cell, &followed) {
        let wanted = Vector3::from(SQUARE[0]).lerp(&SQUARE[2].into(), share);
        assert!((pose.translation.vector - wanted).norm() <= 5e-3);
    }
    assert_invalid(problem.certify(&x[1..]), &["as many"]);
    x[1] += 0.1;
    assert_unsolved(problem.certify(&x), &["off the path"]);
}

#[test]
fn the_open_problems_slopes_match_finite_differences() {
    let (cell, request) = (empty(), FollowRequest { ramps: false, ..square() });
    let mut problem = cell.follow_problem(&request).unwrap();
    let (guess, way) = (problem.first_guess(), |variable: usize| (2.4 * variable as f64).sin());
    let along =
        |step: f64| -> Vec<_> { guess.iter().enumerate().map(|(index, x)| x + step * way(index)).collect() };
    // So far from the guess, constraints of both kinds are broken.
    let [before, at, after] = [-1e-8, 0.0, 1e-8].map(|step| along(5e-3 + step));
    let is_near = |measured: f64, claimed: f64| (measured - claimed).abs() <= 1e-4 * (1.0 + claimed.abs());
    {
        let (mut objective, mut gradient) = (problem.objective(), at.clone());
        objective.evaluate(&at, &mut gradient);
        let claimed = gradient.iter().enumerate().map(|(index, slope)| slope * way(index)).sum();
        assert!(is_near((objective.cost(&after) - objective.cost(&before)) / 2e-8, claimed));
    }
    let mut constrained = problem.constrained();
    let [(low, _), (mut claimed, jacobian), (high, _)] = [before, at, after].map(|x| {
        let (mut values, mut jacobian) = (vec![0.0; constrained.inequality_count()], Vec::new());
        constrained.constraints(&x, &mut values, &mut jacobian);
        (values, jacobian)
    });
    claimed.fill(0.0);
    jacobian.iter().for_each(|entry| claimed[entry.row] += entry.value * way(entry.column));
    assert!((0..claimed.len()).all(|row| is_near((high[row] - low[row]) / 2e-8, claimed[row])));
}
