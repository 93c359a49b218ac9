//! The `ik` job.

use planner::nalgebra::{UnitQuaternion, Vector3};
use planner::{IkRequest, PoseGoal, Reach};

use crate::common::*;

#[test]
fn reachable_poses_are_solved_clear_of_the_shelf() {
    let cell = shelf();
    for state in free_states(&cell, 4).take(300) {
        let wanted = tool_pose(&cell, &state);
        let found = cell.ik(&IkRequest::new(PoseGoal::pose(wanted))).unwrap();
        let error = wanted.inverse() * tool_pose(&cell, &found.solutions[0]);
        assert!(error.translation.vector.norm() <= 1e-4 && error.rotation.angle() <= 1e-3);
        assert_eq!(cell.checker().contacts(&found.solutions[0]), []);
    }
}

#[test]
fn solutions_are_distinct_and_come_nearest_to_the_seed_first() {
    let cell = empty();
    let request = IkRequest {
        start: Some(READY.to_vec()),
        solutions: 30,
        ..IkRequest::new(PoseGoal::pose(tool_pose(&cell, &READY)))
    };
    let solutions = cell.ik(&request).unwrap().solutions;
    let distance =
        |first: &[f64], second: &[f64]| first.iter().zip(second).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
    assert_eq!(solutions.len(), 30);
    assert_close(&solutions[0], &READY, 1e-4);
    assert!(solutions.is_sorted_by_key(|solution| distance(solution, &READY)));
    assert!(solutions.windows(2).all(|pair| distance(&pair[0], &pair[1]) > 1e-4));
}

#[test]
fn a_joint_with_several_turns_takes_the_one_nearest_the_seed() {
    let cell = planner::Cell::new(planner::Robot::built_in("ur5e").unwrap(), planner::Scene::new());
    for turned in [0.4 - std::f64::consts::TAU, 0.4] {
        let seed = vec![turned, -1.4, 1.3, -1.2, -1.5, turned];
        let nudged = seed.iter().map(|value| value + 0.05).collect();
        let request =
            IkRequest { start: Some(nudged), ..IkRequest::new(PoseGoal::pose(tool_pose(&cell, &seed))) };
        assert_close(&cell.ik(&request).unwrap().solutions[0], &seed, 1e-3);
    }
}

#[test]
fn free_axes_several_links_and_tight_tolerances_are_met() {
    let cell = empty();
    let spin = PoseGoal {
        free_axis: Some(Vector3::z()),
        position_tolerance: 1e-10,
        angle_tolerance: 1e-10,
        ..from_above([0.5, 0.2, 0.3])
    };
    let elbow = cell
        .robot()
        .tree()
        .link_pose(&[0.9, 0.2, -0.5, -2.0, 0.0, 2.0, 0.0], "panda_link4")
        .unwrap()
        .translation
        .vector;
    let both = Reach::Poses(vec![
        PoseGoal::position([0.5, 0.2, 0.3]),
        PoseGoal { link: Some("panda_link4".into()), ..PoseGoal::position(elbow) },
    ]);
    let reached = tool_pose(&cell, &cell.ik(&IkRequest::new(spin)).unwrap().solutions[0]);
    assert!((reached.rotation * Vector3::z() + Vector3::z()).norm() < 1e-10);
    assert!((reached.translation.vector - Vector3::new(0.5, 0.2, 0.3)).norm() < 1e-10);
    let q = &cell.ik(&IkRequest::new(both)).unwrap().solutions[0];
    assert!(
        (cell.robot().tree().link_pose(q, "panda_link4").unwrap().translation.vector - elbow).norm() <= 1e-4
    );
    assert!((tool_pose(&cell, q).translation.vector - Vector3::new(0.5, 0.2, 0.3)).norm() <= 1e-4);
}

#[test]
fn half_a_turn_from_the_seed_is_not_mistaken_for_no_error() {
    let (cell, half_turn) =
        (empty(), UnitQuaternion::from_axis_angle(&Vector3::z_axis(), std::f64::consts::PI));
    let wanted = tool_pose(&cell, &READY) * half_turn;
    let found = cell
        .ik(&IkRequest { start: Some(READY.to_vec()), ..IkRequest::new(PoseGoal::pose(wanted)) })
        .unwrap();
    assert!(tool_pose(&cell, &found.solutions[0]).rotation.angle_to(&wanted.rotation) <= 1e-3);
}

#[test]
fn a_failure_gives_the_residual_or_the_pair() {
    let mut cell = empty();
    cell.add_object(block("crate", [0.2; 3], [0.5, 0.0, 0.3])).unwrap();
    assert_unsolved(cell.ik(&IkRequest::new(PoseGoal::position([0.0, 0.0, 2.0]))), &["out of reach", " mm "]);
    assert_unsolved(cell.ik(&IkRequest::new(from_above([0.5, 0.0, 0.3]))), &["collides", "`crate`"]);
    assert_invalid(cell.ik(&IkRequest::new(READY.to_vec())), &["position"]);
    assert_invalid(
        cell.ik(&IkRequest::new(PoseGoal { link: Some("claw".into()), ..from_above([0.0; 3]) })),
        &["`claw`"],
    );
}

#[test]
fn the_open_problem_certifies_no_state_out_of_range() {
    let (cell, mut q) = (empty(), READY);
    q[0] = cell.robot().limits().upper[0];
    let mut problem = cell.ik_problem(&[PoseGoal::pose(tool_pose(&cell, &q))]).unwrap();
    problem.certify(&q).unwrap();
    q[0] += 5e-5;
    assert_invalid(problem.certify(&q), &["range"]);
}
