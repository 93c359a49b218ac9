//! Motions of every form, and the rest of a running one.

use planner::controller::{Motion, Point, Points};
use planner::{CheckRequest, Fault};

use super::*;

/// The shoulder's time, position and any rates at each point. The elbow is at rest at 0.
fn points(rows: &[&[f64]]) -> Motion {
    let point = |row: &&[f64]| {
        let field = |index: usize| row.get(index).map_or(Vec::new(), |&value| vec![value, 0.0]);
        Point { time: row[0], positions: field(1), velocities: field(2), accelerations: field(3) }
    };
    Motion::Points(Points::new(2, rows.iter().map(point).collect()).unwrap())
}

fn faults(cell: &Cell, from: Option<f64>, motion: &Motion) -> Vec<Fault> {
    cell.check(&CheckRequest { from, ..Default::default() }, motion)
        .unwrap()
        .outcome
        .err()
        .unwrap_or_default()
}

fn conditions(cell: &Cell, motion: &Motion) -> Vec<&'static str> {
    faults(cell, None, motion).iter().map(|fault| fault.condition).collect()
}

#[test]
fn a_jump_breaks_any_limit_on_the_next_derivative() {
    let lines = points(&[&[0.0, 0.0], &[1.0, 1.0], &[2.0, 0.5]]);
    assert!(conditions(&cell("effort = false", []), &lines).is_empty());
    assert_eq!(conditions(&cell("", []), &lines), ["effort"]);
    let found = faults(&cell("acceleration = 1e6", []), None, &lines);
    assert_eq!((found[0].condition, found[0].at, found[0].excess), ("acceleration", Some(1.0), Some(1.5)));

    let cubics = points(&[&[0.0, 0.0, 0.0], &[1.0, 1.0, 0.0], &[2.0, 2.0, 0.0]]);
    assert!(conditions(&cell("acceleration = 6.001", []), &cubics).is_empty());
    assert_eq!(conditions(&cell("acceleration = 5.999", []), &cubics), ["acceleration"]);
    assert_mentions(
        &faults(&cell("jerk = 1e6", []), None, &cubics)[0].reason,
        "jumps in acceleration by 1.200e1",
    );

    let steps = BSpline::new(0, vec![0.0, 1.0, 2.0], 2, vec![0.0, 0.0, 1e-6, 0.0]).unwrap();
    assert_eq!(conditions(&cell("effort = false", []), &Motion::Spline(steps)), ["continuity"]);
}

#[test]
fn quintics_overshoot_between_points_that_are_within_the_limits() {
    let motion = points(&[&[0.0, 0.0, 0.0, 0.0], &[1.0, 1.0, 0.0, 0.0]]);
    assert!(conditions(&cell("velocity = 1.8751, jerk = 60.01", []), &motion).is_empty());
    let found = faults(&cell("velocity = 1.8, jerk = 50", []), None, &motion);
    assert_eq!(found.iter().map(|fault| fault.condition).collect::<Vec<_>>(), ["velocity", "jerk"]);
    assert!((found[0].at.unwrap() - 0.5).abs() < 1e-6 && (found[0].excess.unwrap() - 0.075).abs() < 1e-9);
}

#[test]
fn a_motion_ends_at_rest_and_starts_so_if_it_has_a_start() {
    let cell = cell("", []);
    assert_eq!(conditions(&cell, &points(&[&[0.0, 0.0, 0.0, 0.0], &[1.0, 1.0, 1e-6, 0.0]])), ["rest"]);
    let running = points(&[&[0.0, 0.0, 0.5, 0.0], &[1.0, 1.0, 0.0, 0.0]]);
    assert!(conditions(&cell, &running).is_empty());
    let goals = vec![vec![2.0, 0.0].into(), vec![1.0 + 5e-7, 0.0].into()];
    let verdict = cell.check(&CheckRequest { goals, ..Default::default() }, &running).unwrap();
    assert_eq!(verdict.goal_index, Some(1));
    let request = CheckRequest {
        start: Some(vec![0.1, 0.0]),
        goals: vec![vec![1.0, 0.2].into()],
        ..Default::default()
    };
    let found = cell.check(&request, &running).unwrap().outcome.unwrap_err();
    assert_eq!(found.iter().map(|fault| fault.condition).collect::<Vec<_>>(), ["start", "goal", "rest"]);
}

proptest! {
    #![proptest_config(seeded(24))]

    /// A chord across the corner would miss what only the corner reaches.
    #[test]
    fn a_sharp_corner_is_proven_on_both_sides(turn in -0.5..0.5, back in 0.001..0.4, when in 0.1..0.9) {
        let lines = points(&[&[0.0, -1.0], &[when, turn], &[1.0, turn - back]]);
        let path = Motion::Path([-1.0, turn, turn - back].map(|angle| vec![angle, 0.0]).into());
        for (motion, corner) in [(lines, when), (path, 1.0)] {
            let beyond = |gap: f64| cell("effort = false", [blade(turn + (BALL + gap + 5e-5).asin(), -0.05)]);
            prop_assert!(conditions(&beyond(0.00501), &motion).is_empty());
            let found = faults(&beyond(0.00499), None, &motion);
            // The end may be so near that it relaxes the margin.
            prop_assert!(back < 0.006 || (found[0].at.unwrap() - corner).abs() < 0.01, "{found:?}");
        }
    }
}

#[test]
fn the_first_encounter_is_reported_at_its_nearest() {
    let other = Object { name: "later".into(), ..blade(0.5, -0.03) };
    let found = faults(&cell("", [blade(0.0, 0.001), other]), None, &Motion::Spline(swing())).remove(0);
    assert_eq!(found.pair.unwrap(), ["fore", "blade"]);
    assert!((found.excess.unwrap() - 0.004).abs() < 1e-4 && (found.at.unwrap() - 1.0).abs() < 1e-3);
    assert!((0.993..0.996).contains(&found.clear_until.unwrap()), "{:?}", found.clear_until);
}

#[test]
fn only_the_rest_is_judged_and_only_the_true_ends_relax_margins() {
    let motion = Motion::Spline(swing());
    let is_safe = |object, from| faults(&cell("", [object]), Some(from), &motion).is_empty();
    assert!(!is_safe(blade(0.0, -0.03), 0.9) && is_safe(blade(0.0, -0.03), 1.1));
    assert!(!is_safe(blade(0.0, 0.004), 1.0), "the state at that time earns no relaxation");
    assert!(is_safe(blade(-1.0, 0.004), 0.01) && is_safe(blade(1.0, 0.004), 1.0));
    assert!(is_safe(blade(-1.0, -0.03), 1.0), "something now stands where the motion began");
    assert!(!is_safe(blade(1.0, -0.03), 99.0) && is_safe(blade(0.0, -0.03), f64::INFINITY));
    for (from, motion) in [(-1.0, &motion), (f64::NAN, &motion), (0.0, &Motion::Path(vec![vec![0.0; 2]]))] {
        assert!(
            cell("", []).check(&CheckRequest { from: Some(from), ..Default::default() }, motion).is_err()
        );
    }
}

#[test]
fn one_point_is_a_motion() {
    for motion in [points(&[&[0.0, 0.0]]), points(&[&[2.0, 0.0, 0.0, 0.0]]), Motion::Path(vec![vec![0.0; 2]])]
    {
        assert!(conditions(&cell("acceleration = 1, jerk = 1", [blade(0.0, 0.1)]), &motion).is_empty());
        assert_eq!(conditions(&cell("", [blade(0.0, -0.03)]), &motion), ["clearance"]);
    }
}

#[test]
fn nothing_is_certified_among_objects_for_a_robot_without_solids() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("arm.urdf"), URDF.replace("collision", "visual")).unwrap();
    let mut scene = Scene::new();
    scene.add(blade(0.0, -0.05)).unwrap();
    let cell = Cell::new(Robot::from_file(folder.path().join("arm.urdf")).unwrap(), scene);
    let swing = spline(3, 2.0, &[[-1.0, 0.0], [1.0, 0.0]]);
    let checked = cell.check(&CheckRequest::default(), &Motion::Spline(swing.clone()));
    crate::common::assert_invalid(checked, &["no collision geometry"]);
    crate::common::assert_invalid(cell.certify(&request(&swing), swing), &["no collision geometry"]);
}
