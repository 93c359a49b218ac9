//! Free moves from rest to rest.

use std::f64::consts::TAU;
use std::time::Duration;

use curves::timing::{RateLimits, least_time};
use planner::{Cell, Goal, Limits, Link, Pose, PoseGoal, Request, Robot, RobotParts, Scene, Seeding, Shape};

use crate::common::*;

fn last(plan: &planner::Plan) -> Vec<f64> {
    plan.motion.spline().evaluate(plan.motion.duration(), 0)
}

/// A 2 kg ball on a 0.5 m arm, which hangs down at 0 and turns about y without end.
fn pendulum(effort: f64, velocity: f64) -> Cell {
    let urdf = r#"<robot name="pendulum"><link name="base"/>
        <link name="arm"><inertial><origin xyz="0 0 -0.5"/><mass value="2"/>
            <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="swing" type="continuous"><parent link="base"/><child link="arm"/><axis xyz="0 1 0"/>
            <dynamics damping="2" friction="1"/></joint></robot>"#;
    let tree = kin::Tree::new(&kin::Model::from_urdf(urdf).unwrap(), &Default::default()).unwrap();
    let ball = Pose::from(planner::nalgebra::Isometry3::translation(0.0, 0.0, -0.5));
    let limits = Limits {
        lower: vec![f64::NEG_INFINITY],
        upper: vec![f64::INFINITY],
        velocity: vec![velocity],
        acceleration: vec![10.0],
        jerk: vec![f64::INFINITY],
        effort: vec![effort],
    };
    let links =
        vec![Link { name: "arm".into(), solids: vec![(Shape::Sphere { radius: 0.05 }, ball)], robot: 0 }];
    let parts = RobotParts {
        tree,
        links,
        ignored_pairs: Vec::new(),
        limits,
        tool: None,
        margin: 0.005,
        self_margin: 0.0,
    };
    Cell::new(Robot::new(parts).unwrap(), Scene::new())
}

#[test]
fn a_limit_on_effort_needs_inertias() {
    let (robot, links, ignored_pairs) = (panda(), Vec::new(), Vec::new());
    let mut model = robot.tree().model().clone();
    model.links.iter_mut().for_each(|link| link.inertial = None);
    let (tree, limits) = (kin::Tree::new(&model, &robot.tree().options()).unwrap(), robot.limits().clone());
    let parts = RobotParts { tree, links, ignored_pairs, limits, tool: None, margin: 0.0, self_margin: 0.0 };
    assert!(Robot::new(parts).unwrap_err().to_string().starts_with("limits.effort: no moving link"));
}

#[test]
fn random_moves_in_the_shelf_are_safe_and_ride_a_limit() {
    let cell = shelf();
    for (seed, goal) in (0..40).zip(free_states(&cell, 1)) {
        let plan = cell.plan(&Request { seed, ..Request::new(READY, goal.clone()) }).unwrap();
        assert!(assert_safe(&cell, &plan.motion) > 0.98);
        assert_close(&plan.motion.spline().evaluate(0.0, 0), &READY, 1e-9);
        assert_close(&last(&plan), &goal, 1e-9);
    }
}

#[test]
fn a_move_without_obstacles_is_near_the_least_time() {
    let (cell, goal) = (empty(), vec![1.5, 0.2, -0.5, -1.8, 0.6, 2.2, -0.4]);
    let Limits { velocity, acceleration, jerk, .. } = cell.robot().limits();
    let least = least_time(&READY, &goal, RateLimits { velocity, acceleration, jerk });
    let seconds = cell.plan(&Request::new(READY, goal)).unwrap().motion.duration();
    assert!((least..1.04 * least).contains(&seconds), "{seconds} against {least}");
}

#[test]
fn pose_goals_are_met_within_their_tolerance() {
    let cell = shelf();
    for state in free_states(&cell, 2).take(25) {
        let wanted = tool_pose(&cell, &state);
        let plan = cell.plan(&Request::new(READY, PoseGoal::pose(wanted))).unwrap();
        let error = wanted.inverse() * tool_pose(&cell, &last(&plan));
        assert!(error.translation.vector.norm() <= 1e-4 && error.rotation.angle() <= 1e-3);
        assert_safe(&cell, &plan.motion);
    }
}

#[test]
fn a_path_is_clear_along_its_segments() {
    let cell = shelf();
    let mut checker = cell.checker();
    for goal in free_states(&cell, 3).take(25) {
        let path = cell.plan_path(&Request::new(READY, goal.clone())).unwrap().motion;
        assert_eq!([&path.waypoints()[0], path.waypoints().last().unwrap()], [&READY.to_vec(), &goal]);
        for (pair, step) in
            path.waypoints().windows(2).flat_map(|pair| (0..200).map(move |step| (pair, step)))
        {
            let q: Vec<_> =
                pair[0].iter().zip(&pair[1]).map(|(a, b)| a + (b - a) * f64::from(step) / 200.0).collect();
            assert_eq!(checker.contacts(&q), []);
        }
    }
}

#[test]
fn the_seed_fixes_the_result_and_mppi_seeding_is_certified_too() {
    let cell = shelf();
    let request =
        Request::new([-1.2, 0.4, 0.0, -1.6, 0.0, 2.0, 0.8], vec![1.2, 0.4, 0.0, -1.6, 0.0, 2.0, 0.8]);
    let plan = cell.plan(&request).unwrap();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(|| cell.plan(&request)).join()).unwrap(),
        Ok(plan.clone())
    );
    let sampled = cell.plan(&Request { seeding: Seeding::Mppi, ..request }).unwrap();
    assert_ne!(sampled.motion, plan.motion);
    assert_safe(&cell, &sampled.motion);
}

#[test]
fn a_list_goes_to_its_quickest_goal_and_explains_the_others() {
    let mut cell = empty();
    cell.add_object(block("crate", [0.2; 3], [0.4, -0.4, 0.3])).unwrap();
    let places = [[3.0, 0.0, 0.3], [0.4, -0.4, 0.3], [-0.4, 0.3, 0.3], [0.4, 0.1, 0.4]];
    for copies in [1, 10] {
        let mut goals: Vec<Goal> =
            places.repeat(copies).into_iter().map(|place| from_above(place).into()).collect();
        let plan = cell.plan(&Request { goals: goals.clone(), ..Request::new(READY, vec![]) }).unwrap();
        assert_eq!((plan.goal_index % 4, plan.rejected_goals.len()), (3, goals.len() - 1));
        for (rejected, word) in plan.rejected_goals.iter().zip(["reach", "collides", "takes"]) {
            assert!(rejected.reason.contains(word), "{}", rejected.reason);
        }
        goals.iter_mut().skip(3).step_by(4).for_each(|goal| goal.cost = 5.0);
        assert_eq!(cell.plan(&Request { goals, ..Request::new(READY, vec![]) }).unwrap().goal_index % 4, 2);
    }
}

#[test]
fn no_motion_and_tiny_motion_are_ordinary() {
    let cell = shelf();
    for goal in [Goal::from(READY.to_vec()), PoseGoal::pose(tool_pose(&cell, &READY)).into()] {
        let still = cell.plan(&Request::new(READY, goal)).unwrap().motion;
        assert!(still.duration() == 0.0 && still.spline().rows().all(|row| row == READY));
    }
    let tiny = cell.plan(&Request::new(READY, READY.map(|value| value + 5e-6).to_vec())).unwrap().motion;
    assert!(tiny.duration() > 0.0 && tiny.duration() < 0.05);
    assert_safe(&cell, &tiny);
}

#[test]
fn an_end_just_out_of_range_is_moved_and_one_far_out_is_refused() {
    let (cell, mut start) = (empty(), READY);
    start[0] = cell.robot().limits().lower[0] - 1e-7;
    let plan = cell.plan(&Request::new(start, READY.to_vec())).unwrap();
    assert!(plan.notes[0].contains("panda_joint1"));
    assert_safe(&cell, &plan.motion);
    start[0] -= 0.01;
    assert_invalid(cell.plan(&Request::new(start, READY.to_vec())), &["start", "panda_joint1", "0.0100"]);
    assert_invalid(cell.plan(&Request::new(READY, vec![0.0; 3])), &["goal has 3 values", "7 planned joints"]);
    assert_invalid(cell.plan(&Request::new([f64::NAN; 7], READY.to_vec())), &["start", "NaN"]);
}

#[test]
fn an_end_in_collision_is_invalid_and_a_near_one_keeps_half_its_room() {
    let (mut cell, goal) = (empty(), vec![1.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]);
    let tip = tool_pose(&cell, &READY).translation;
    cell.add_object(block("plate", [0.3, 0.3, 0.02], [tip.x, tip.y, tip.z - 0.05])).unwrap();
    let room = cell
        .checker()
        .within(&READY, 0.1)
        .iter()
        .find(|near| cell.checker().names(near.pair).1 == "plate")
        .unwrap()
        .distance;
    let raise = |cell: &mut Cell, by: f64| {
        cell.move_object("plate", block("", [0.0; 3], [tip.x, tip.y, tip.z - 0.05 + by]).pose).unwrap()
    };
    raise(&mut cell, room - 0.0004);
    let plan = cell.plan(&Request::new(READY, goal.clone())).unwrap();
    let relaxed = &plan.motion.certificate().relaxed_margins[0];
    assert!(relaxed.pair[1] == "plate" && (relaxed.margin - 0.0002).abs() < 1e-6, "{relaxed:?}");
    assert_safe(&cell, &plan.motion);
    raise(&mut cell, room + 0.003);
    assert_invalid(cell.plan(&Request::new(READY, goal.clone())), &["start", "`plate` overlap by about 3.0"]);
    assert_invalid(cell.plan_path(&Request::new(goal, READY.to_vec())), &["goal", "`plate`"]);
}

#[test]
fn an_unreachable_pose_says_how_near_it_came() {
    assert_unsolved(
        empty().plan(&Request::new(READY, PoseGoal::position([0.0, 0.0, 2.0]))),
        &["out of reach", " mm "],
    );
}

#[test]
fn a_thin_wall_is_not_jumped_and_the_search_ends_by_itself() {
    let mut cell = pendulum(f64::INFINITY, 3.0);
    cell.add_object(block("foil", [1e-4, 1.0, 2.0], [0.0; 3])).unwrap();
    assert_unsolved(cell.plan(&Request::new([-1.0], vec![1.0])), &["no path", "`arm` and `foil`"]);
    let hurried = Request { timeout: Some(Duration::ZERO), ..Request::new([-1.0], vec![1.0]) };
    assert_unsolved(cell.plan(&hurried), &["timeout"]);
}

#[test]
fn a_timeout_returns_the_route_timed_as_it_is() {
    let cell = shelf();
    let request =
        Request::new([-1.2, 0.4, 0.0, -1.6, 0.0, 2.0, 0.8], vec![1.2, 0.4, 0.0, -1.6, 0.0, 2.0, 0.8]);
    let hurried = cell.plan(&Request { timeout: Some(Duration::ZERO), ..request.clone() }).unwrap();
    assert!(hurried.cut_short && hurried.motion.duration() > cell.plan(&request).unwrap().motion.duration());
    assert_safe(&cell, &hurried.motion);
}

#[test]
fn an_endless_joint_takes_the_short_way_on_its_own_turn() {
    let cell = pendulum(f64::INFINITY, 3.0);
    assert_close(&last(&cell.plan(&Request::new([3.1], vec![-3.1])).unwrap()), &[TAU - 3.1], 1e-12);
    assert_close(&last(&cell.plan(&Request::new([20.0], vec![1.0])).unwrap()), &[1.0 + 3.0 * TAU], 1e-12);
}

#[test]
fn any_positive_limit_is_honoured_and_a_missing_one_is_asked_for() {
    let seconds =
        pendulum(f64::INFINITY, 0.005).plan(&Request::new([0.0], vec![1.0])).unwrap().motion.duration();
    assert!((200.0..200.1).contains(&seconds));
    let unlimited = pendulum(f64::INFINITY, f64::INFINITY);
    assert_invalid(
        unlimited.plan(&Request::new([0.0], vec![1.0])),
        &["`swing` has no velocity limit", "limits = {"],
    );
    assert!(unlimited.plan_path(&Request::new([0.0], vec![1.0])).is_ok());
}

#[test]
fn torque_slows_a_move_and_a_gravity_overload_is_named() {
    let request = Request::new([0.0], vec![0.6]);
    let (strong, weak) = (pendulum(100.0, 3.0), pendulum(7.0, 3.0));
    let (quick, slow) = (strong.plan(&request).unwrap().motion, weak.plan(&request).unwrap().motion);
    assert!(slow.duration() > quick.duration() && assert_safe(&weak, &slow) > 0.98);
    assert_unsolved(weak.plan(&Request::new([0.0], vec![1.5])), &["goal: gravity alone", "`swing`", "9.785"]);
    assert_unsolved(weak.plan(&Request::new([0.0], vec![3.0])), &["gravity"]);
}

#[test]
fn friction_and_a_torque_reserve_count_toward_effort() {
    let robot = Robot::clone(pendulum(12.0, 3.0).robot())
        .with_friction(0..1)
        .with_torque_reserve(0..1, 0.25)
        .unwrap();
    let cell = Cell::new(robot, Scene::new());
    let motion = cell.plan(&Request::new([0.0], vec![0.6])).unwrap().motion;
    let effort = |(_, state): (f64, planner::State)| {
        let rigid =
            cell.robot().tree().torque(&state.position, &state.velocity, &state.acceleration).unwrap()[0];
        (rigid + 2.0 * state.velocity[0] + 1.0).abs()
    };
    assert!((8.8..=9.0).contains(&samples(&motion).map(effort).fold(0.0, f64::max)));
    assert!(motion.certificate().friction && motion.certificate().torque_reserve == Some(0.25));
}

#[test]
fn an_endless_joint_goes_the_long_way_round_if_it_must() {
    let mut cell = pendulum(f64::INFINITY, 3.0);
    cell.add_object(block("post", [0.02, 1.0, 0.3], [0.0, 0.0, -0.5])).unwrap();
    let plan = cell.plan(&Request::new([-1.0], vec![1.0])).unwrap();
    assert_close(&last(&plan), &[1.0 - TAU], 1e-12);
    assert_safe(&cell, &plan.motion);
}

#[test]
fn blocked_goals_do_not_starve_a_reachable_one_or_make_a_list_invalid() {
    let mut cell = pendulum(f64::INFINITY, 3.0);
    cell.add_object(block("foil", [1e-4, 1.0, 2.0], [0.0; 3])).unwrap();
    let list = |angles: &[f64]| Request {
        goals: angles.iter().map(|&angle| vec![angle].into()).collect(),
        ..Request::new([-0.15], vec![])
    };
    assert_eq!(cell.plan(&list(&[0.15, 0.16, 0.17, -3.0])).unwrap().goal_index, 3);
    assert_unsolved(cell.plan(&Request { timeout: Some(Duration::ZERO), ..list(&[0.0, 1.0]) }), &["timeout"]);
    assert_invalid(cell.plan(&list(&[0.0, 0.01])), &["none of the 2 goals", "`foil`"]);
}

#[test]
fn a_wide_tolerance_is_used_to_get_clear() {
    let mut cell = empty();
    cell.add_object(block("crate", [0.1; 3], [0.5, 0.0, 0.3])).unwrap();
    let goal = PoseGoal { position_tolerance: 0.2, ..from_above([0.5, 0.0, 0.3]) };
    let plan = cell.plan(&Request::new(READY, goal)).unwrap();
    assert_eq!(plan.motion.certificate().relaxed_margins, []);
    assert_safe(&cell, &plan.motion);
}
