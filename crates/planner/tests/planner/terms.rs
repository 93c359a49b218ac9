//! Cones, speeds, durations, straight lines, moving starts and stops.

use planner::nalgebra::{Isometry3, Vector3};
use planner::{Goal, Held, Keep, Reach, Request, Shape, State};

use crate::common::*;

const LEFT: [f64; 7] = [-1.2, 0.4, 0.0, -1.6, 0.0, 2.0, 0.8];
const RIGHT: [f64; 7] = [1.2, 0.4, 0.0, -1.6, 0.0, 2.0, 0.8];

fn around_the_shelf() -> Request {
    Request::new(LEFT, RIGHT.to_vec())
}

#[test]
fn a_cone_is_kept_all_the_way() {
    let cell = shelf();
    for (seed, cone) in [(0, 0.03), (1, 0.1), (2, 0.5)] {
        let keep = Some(Keep { axis: Vector3::z(), direction: -Vector3::z(), cone });
        for goal in [Goal::from(RIGHT.to_vec()), planner::PoseGoal::position([0.2, 0.6, 0.3]).into()] {
            let motion = cell.plan(&Request { keep, seed, ..Request::new(LEFT, goal) }).unwrap().motion;
            let tilt = |(_, state): (f64, State)| {
                (tool_pose(&cell, &state.position).rotation * Vector3::z()).angle(&-Vector3::z())
            };
            let proven = motion.certificate().tool_angle.unwrap();
            assert!(samples(&motion).map(tilt).all(|tilt| tilt <= proven) && proven <= cone);
            assert_safe(&cell, &motion);
        }
    }
    let sideways = Some(Keep { axis: Vector3::z(), direction: Vector3::x(), cone: 0.2 });
    assert_invalid(cell.plan(&Request { keep: sideways, ..around_the_shelf() }), &["start", "1.5708 rad"]);
}

#[test]
fn the_tool_cruises_at_its_speed_limit() {
    let cell = shelf();
    let motion = cell.plan(&Request { tool_speed: Some(0.25), ..around_the_shelf() }).unwrap().motion;
    let points: Vec<_> =
        samples(&motion).map(|(_, state)| tool_pose(&cell, &state.position).translation.vector).collect();
    let speeds: Vec<_> =
        points.windows(2).map(|pair| (pair[1] - pair[0]).norm() * 600.0 / motion.duration()).collect();
    assert!(speeds.iter().all(|&speed| speed <= 0.25) && speeds.iter().sum::<f64>() / 600.0 > 0.21);
    assert!(motion.certificate().tool_speed.unwrap() <= 0.25);
    assert_safe(&cell, &motion);
}

#[test]
fn limits_scale_and_a_duration_is_exact_or_refused() {
    let cell = shelf();
    let gentle = cell.plan(&Request { speed_scale: Some(0.3), ..around_the_shelf() }).unwrap().motion;
    let limit = cell.robot().limits().velocity[0];
    assert!(
        (0.29..=0.3).contains(
            &samples(&gentle).map(|(_, state)| state.velocity[0].abs() / limit).fold(0.0, f64::max)
        )
    );
    for request in [
        around_the_shelf(),
        Request::new(LEFT, LEFT.to_vec()),
        Request { start_velocity: Some(vec![-0.3; 7]), ..around_the_shelf() },
    ] {
        let timed = cell.plan(&Request { duration: Some(4.0), ..request }).unwrap().motion;
        assert!((timed.duration() - 4.0).abs() < 1e-12);
        assert_safe(&cell, &timed);
    }
    assert_unsolved(
        cell.plan(&Request { duration: Some(0.2), ..around_the_shelf() }),
        &["0.2 s is too short"],
    );
    assert_invalid(cell.plan(&Request { speed_scale: Some(1.5), ..around_the_shelf() }), &["speed_scale"]);
    assert_invalid(cell.plan_path(&Request { duration: Some(4.0), ..around_the_shelf() }), &["`duration`"]);
}

#[test]
fn lines_are_straight_and_are_entered_without_stopping() {
    let cell = empty();
    let goal = Goal { approach: Some(Vector3::new(0.0, 0.0, 0.1)), ..from_above([0.3, 0.45, 0.1]).into() };
    let motion = cell
        .plan(&Request { retreat: Some(Vector3::new(0.0, 0.0, -0.08)), ..Request::new(LEFT, goal) })
        .unwrap()
        .motion;
    assert_safe(&cell, &motion);
    let states: Vec<_> = samples(&motion).map(|(_, state)| state).collect();
    for (states, length) in [(states.iter().collect::<Vec<_>>(), 0.08), (states.iter().rev().collect(), 0.1)]
    {
        let offset = |state: &State| {
            tool_pose(&cell, &states[0].position).inverse() * tool_pose(&cell, &state.position)
        };
        let on_line =
            states.iter().take_while(|state| offset(state).translation.vector.norm() < length - 5e-4).count();
        for offset in states[..on_line].iter().map(|state| offset(state)) {
            assert!(
                offset.translation.vector.xy().norm() <= 5e-4
                    && offset.translation.z <= 5e-4
                    && offset.rotation.angle() <= 8e-3
            );
        }
        assert!(states[on_line].velocity.iter().any(|velocity| velocity.abs() > 0.5));
    }
}

#[test]
fn contact_is_allowed_only_for_the_named_pairs_and_only_on_the_line() {
    let mut cell = empty();
    let pose = Isometry3::translation(0.0, 0.0, 0.04).into();
    let shape = Shape::Box { lengths: [0.03, 0.03, 0.04] };
    cell.hold(Held {
        name: "part".into(),
        shape,
        link: cell.robot().tool().unwrap().into(),
        pose,
        touch: Vec::new(),
        margin: None,
    })
    .unwrap();
    cell.add_object(block("table", [0.4, 0.6, 0.02], [0.5, 0.0, 0.091])).unwrap();
    let place = Goal { approach: Some(Vector3::new(0.0, 0.0, 0.05)), ..from_above([0.5, 0.1, 0.16]).into() };
    assert_unsolved(cell.plan(&Request::new(READY, place.clone())), &["`part` and `table`"]);
    let touching = Goal { touch: vec![["table".into(), "part".into()]], ..place };
    let motion = cell.plan(&Request::new(READY, touching.clone())).unwrap().motion;
    let [allowed] = &motion.certificate().allowed_contacts[..] else { panic!("one pair may touch") };
    let height = tool_pose(&cell, &motion.spline().evaluate(allowed.during[0], 0)).translation.z;
    assert!((height - 0.21).abs() < 1e-3 && allowed.during[1] == motion.duration());
    assert_safe(&cell, &motion);
    // An edit gives the table's place in the scene to another object, which may not be touched.
    let mut edited = cell.clone();
    edited.remove_object("table").unwrap();
    assert!(edited.export(&motion).unwrap().certificate().allowed_contacts.is_empty());
    edited.add_object(block("glass", [0.4, 0.6, 0.02], [0.5, 0.0, 0.091])).unwrap();
    assert_unsolved(edited.export(&motion), &["`part` and `glass`"]);
    edited.move_object("glass", planner::nalgebra::Isometry3::translation(5.0, 0.0, 0.0)).unwrap();
    edited.add_object(block("table", [0.4, 0.6, 0.02], [0.5, 0.0, 0.091])).unwrap();
    assert_eq!(edited.export(&motion).unwrap().certificate().allowed_contacts[0].pair, allowed.pair);
    let short = Goal { approach: Some(Vector3::new(0.0, 0.0, 0.003)), ..touching.clone() };
    assert_unsolved(cell.plan(&Request::new(READY, short)), &["approach", "`part` and `table`"]);
    assert_invalid(
        cell.plan(&Request::new(READY, Goal { approach: None, ..touching.clone() })),
        &["`touch`", "`approach`"],
    );
    assert_invalid(
        cell.plan(&Request::new(READY, Goal { touch: vec![["part".into(), "desk".into()]], ..touching })),
        &["`desk`"],
    );
}

#[test]
fn a_takeover_or_a_stop_continues_the_running_state_at_any_time() {
    let cell = shelf();
    let running = cell.plan(&around_the_shelf()).unwrap().motion;
    let knots = running.spline().knots();
    let times = (0..=30).map(|step| running.duration() * f64::from(step) / 30.0).chain([
        knots[5] - 1e-9,
        knots[6],
        99.0,
    ]);
    for (at, goal) in times.flat_map(|at| [(at, Goal::from(READY.to_vec())), (at, Reach::Stop.into())]) {
        let motion = cell.plan(&Request::taking_over(running.spline(), at, goal.clone())).unwrap().motion;
        for order in 0..3 {
            assert_close(&motion.spline().evaluate(0.0, order), &running.spline().evaluate(at, order), 1e-6);
        }
        assert_safe(&cell, &motion);
        assert!(goal.reach != Reach::Stop || motion.duration() < 0.7);
    }
}

#[test]
fn an_arm_that_cannot_brake_in_time_says_so() {
    let mut cell = empty();
    let tip = tool_pose(&cell, &READY).translation;
    cell.add_object(block("wall", [0.3, 0.02, 0.8], [tip.x + 0.05, 0.17, tip.z])).unwrap();
    let rushing = |goal: Goal| Request {
        start_velocity: Some(vec![2.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0]),
        ..Request::new(READY, goal)
    };
    assert_unsolved(cell.plan(&rushing(Reach::Stop.into())), &["cannot brake in time", "`wall`"]);
    assert_unsolved(cell.plan(&rushing(LEFT.to_vec().into())), &["cannot brake in time", "`wall`"]);
    let too_fast = Request { start_velocity: Some(vec![9.0; 7]), ..Request::new(READY, Reach::Stop) };
    assert_invalid(cell.plan(&too_fast), &["start_velocity", "panda_joint1"]);
}
