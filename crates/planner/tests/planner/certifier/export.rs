//! What is exported is certified as it is read back.

use planner::controller::{Format, Motion, Recording};
use planner::{CheckRequest, Failure};

use super::*;

/// Exports, reads back and checks a spline. It returns the number of points, and the seconds added.
#[track_caller]
fn round_trip(cell: &Cell, spline: &BSpline) -> (usize, f64) {
    let export = cell.export(&cell.certify(&request(spline), spline.clone()).unwrap()).unwrap();
    let (points, names) = (export.points(), cell.robot().joint_names().collect::<Vec<_>>());
    let request = CheckRequest::from(request(spline));
    for (format, text) in [(Format::Yaml, points.to_yaml(&names)), (Format::Csv, points.to_csv(&names))] {
        let motion = Recording::parse(format, &text).unwrap().motion;
        assert_eq!(motion, Motion::Points(points.clone()));
        cell.check(&request, &motion).unwrap().outcome.unwrap();
    }
    assert!(points.as_slice().last().unwrap().velocities.iter().all(|&rate| rate == 0.0));
    (points.as_slice().len(), points.end() - spline.duration())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_plan_is_exported_at_its_knots(
        start in [-1.0..1.0, -1.0..1.0],
        from in 0..4_usize,
        step in [0.0..1.0, -1.0..1.0],
        digits in prop_oneof![Just(0), 0..16],
        jerk in prop_oneof![Just(None), (1.0..6.0).prop_map(Some)],
        effort in prop_oneof![Just(1e6), 16.0..25.0],
    ) {
        // At zero, rounding sets no floor on the size of a move. The last start is on a limit.
        let start = [start, start, [0.0; 2], [-3.0, start[1]]][from];
        let goal: Vec<f64> = start.iter().zip(step).map(|(from, by): (_, f64)| from + by / 10f64.powi(digits)).collect();
        let jerk = jerk.map_or("false".into(), |digits| 10f64.powf(digits).to_string());
        let cell = cell(&format!("velocity = 2, acceleration = 15, jerk = {jerk}, effort = {effort:e}"), []);
        let spline = cell.plan(&Request::new(start, goal)).unwrap().motion.spline().clone();
        let (count, added) = round_trip(&cell, &spline);
        let for_rounding = if digits < 8 { 1e-6 } else { 1e-3 };
        prop_assert!(added < 1e-4 * spline.duration() + for_rounding, "{added} s more than {}", spline.duration());
        prop_assert!(spline.duration() < 1e-6 || count == spline.pieces().len() + 1);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn above_degree_five_points_are_added(spline in splines(7)) {
        let limit = |order| peak(&spline, |time| spline.evaluate(time, order).iter().fold(0.0, |most: f64, rate| most.max(rate.abs()))).0 * 1.00001;
        let cell = cell(&format!("velocity = {}, acceleration = {}, jerk = {}", limit(1), limit(2), limit(3)), []);
        prop_assert!(round_trip(&cell, &spline).1 < 1e-3 * spline.duration());
    }
}

#[test]
fn plans_around_obstacles_are_exported() {
    let cell = Cell::new(Robot::built_in("panda").unwrap(), planner::files::shelf_scene());
    for seed in 0..8 {
        let goal = planner::PoseGoal::position([0.65, 0.3 - 0.02 * seed as f64, 0.4]);
        let request = Request { seed, ..Request::new([0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785], goal) };
        assert!(round_trip(&cell, cell.plan(&request).unwrap().motion.spline()).1 < 1e-4);
    }
}

#[test]
fn no_motion_is_one_point_and_an_unsafe_motion_is_refused() {
    let cell = cell("jerk = 100", [blade(0.0, 0.001)]);
    assert_eq!(round_trip(&cell, &BSpline::constant(3, &[1.0, 0.0]).unwrap()), (1, 0.0));
    let elsewhere = super::cell("", []).certify(&request(&swing()), swing()).unwrap();
    assert!(
        matches!(cell.export(&elsewhere), Err(Failure::NoSolution(reason)) if reason.contains("`blade`"))
    );
}

#[test]
fn a_robot_without_solids_exports_nothing_among_objects() {
    let motion = cell("", []).certify(&request(&swing()), swing()).unwrap();
    let bare = URDF.replace("collision>", "visual>");
    cell_of(&bare, "", []).export(&motion).unwrap();
    let refusal = cell_of(&bare, "", [blade(0.0, 0.001)]).export(&motion);
    assert!(matches!(refusal, Err(Failure::Invalid(reason)) if reason.contains("no collision geometry")));
}

#[test]
fn terms_that_bear_on_links_are_not_exported_for_another_robot() {
    let keys = |link: &str| {
        format!(
            "tool = 'tip'\nframes = {{ tip = {{ link = '{link}', position = [0.5, 0, 0] }} }}\n\
             limits = {{ velocity = 2, acceleration = 15 }}"
        )
    };
    let (own, other) = (cell_of(URDF, &keys("fore"), []), cell_of(URDF, &keys("upper"), []));
    let start = vec![-0.5, 1.0];
    let plan = |request| own.plan(&request).unwrap().motion;
    let free = Request::new(start.clone(), vec![0.0, 1.2]);
    other.export(&plan(free.clone())).unwrap();
    let seam = planner::FollowRequest::new([[0.7, 0.0, -0.1], [0.7, 0.0, 0.1]], 0.001);
    let stations = [planner::Waypoint::Joints(start), planner::PoseGoal::position([0.7, 0.0, 0.1]).into()];
    let through =
        planner::ParetoRequest { population: 8, generations: 2, ..planner::ParetoRequest::new(stations) };
    for motion in [
        plan(Request { tool_speed: Some(0.5), ..free.clone() }),
        plan(Request { retreat: Some([-0.02, 0.0, 0.0].into()), ..free }),
        own.follow(&seam).unwrap().motion,
        own.pareto(&through).unwrap().motion().clone(),
    ] {
        cell_of(URDF, &keys("fore"), []).export(&motion).unwrap();
        assert!(matches!(other.export(&motion), Err(Failure::Invalid(why)) if why.contains("another robot")));
    }
}

#[test]
fn stops_and_replans_are_exported_from_exactly_their_moving_start() {
    let cell = Cell::new(Robot::built_in("panda").unwrap(), planner::files::shelf_scene());
    let ready = [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785];
    for (seed, speed_scale) in [(0, None), (1, Some(0.5)), (2, None)] {
        let goal = planner::PoseGoal::position([0.3, 0.5 - 0.4 * seed as f64, 0.3]);
        let running = cell.plan(&Request { seed, speed_scale, ..Request::new(ready, goal) }).unwrap().motion;
        for step in 1..40 {
            for goal in [planner::Reach::Stop, planner::Reach::Joints(ready.into())] {
                let at = running.duration() * f64::from(step) / 40.0;
                let request = Request { speed_scale, ..Request::taking_over(running.spline(), at, goal) };
                let motion = cell.plan(&request).unwrap().motion;
                let export = cell
                    .export(&motion)
                    .unwrap_or_else(|why| panic!("{seed} {step} {:?}: {why}", request.goals));
                let first = &export.points().as_slice()[0];
                assert_eq!(Some(&first.velocities), request.start_velocity.as_ref());
                assert_eq!(Some(&first.accelerations), request.start_acceleration.as_ref());
                assert!(export.points().end() - motion.duration() < 1e-3);
                cell.check(&request.into(), &Motion::Points(export.points().clone()))
                    .unwrap()
                    .outcome
                    .unwrap();
            }
        }
    }
}
