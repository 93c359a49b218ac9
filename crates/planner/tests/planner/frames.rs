//! Planning with a frame library.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

use planner::nalgebra::{DVector, Isometry3, UnitQuaternion};
use planner::{Cell, FrameLibrary, FrameOptions, Held, Request, Robot, Shape};

use crate::common::*;

fn reach(y: f64) -> Request {
    let along_x = UnitQuaternion::from_euler_angles(TAU / 2.0, -TAU / 4.0, 0.0);
    let pose = Isometry3::from_parts([0.75, y, 0.42].into(), along_x);
    Request::new(READY.to_vec(), planner::PoseGoal::pose(pose))
}

fn small() -> FrameOptions {
    FrameOptions { lessons: 150, frames: 50, ..FrameOptions::default() }
}

static LIBRARY: LazyLock<Arc<FrameLibrary>> =
    LazyLock::new(|| shelf().build_frames(&[reach(-0.2), reach(0.2)], &small(), |_| {}).unwrap().into());

/// Moves between free states that no straight line joins.
fn detours(cell: &Cell, count: usize) -> Vec<Request> {
    let requests =
        free_states(cell, 1).zip(free_states(cell, 2)).map(|(start, goal)| Request::new(start, goal));
    let is_detour =
        |request: &Request| cell.plan_path(request).is_ok_and(|plan| plan.motion.waypoints().len() > 2);
    requests.filter(is_detour).take(count).collect()
}

#[test]
fn paths_trajectories_and_pose_goals_all_take_the_librarys_routes() {
    let (plain, cell) = (shelf(), shelf().with_frames(LIBRARY.clone()).unwrap());
    assert!(Arc::ptr_eq(cell.frames().unwrap(), &LIBRARY), "there is nothing to update");
    let (mut other_paths, mut other_motions) = (0, 0);
    for request in detours(&plain, 8).into_iter().chain([reach(-0.15), reach(0.15)]) {
        let (path, plan) = (cell.plan_path(&request).unwrap(), cell.plan(&request).unwrap());
        assert_safe(&plain, &plan.motion);
        assert_eq!(cell.plan_path(&request).unwrap(), path);
        other_paths += usize::from(path != plain.plan_path(&request).unwrap());
        other_motions += usize::from(plan != plain.plan(&request).unwrap());
    }
    assert!(other_paths >= 6 && other_motions >= 3, "{other_paths} and {other_motions}");
}

#[test]
fn seeds_change_a_route_far_less_than_they_do_from_scratch() {
    // Into the shelf, which is what the library was given hints of.
    let inside = shelf().plan_path(&reach(0.2)).unwrap().motion.waypoints().last().unwrap().clone();
    let requests: Vec<_> =
        free_states(&shelf(), 1).map(|start| Request::new(start, inside.clone())).take(40).collect();
    // Routes round different sides of an obstacle can be as long as each other, so their middles are compared.
    let spread = |cell: &Cell| {
        let middle = |request: &Request, seed| {
            let path = cell.plan_path(&Request { seed, ..request.clone() }).unwrap().motion;
            let corners: Vec<_> = path.waypoints().iter().map(|q| DVector::from_column_slice(q)).collect();
            let weighted =
                corners.windows(2).map(|pair| (&pair[0] + &pair[1]) * (&pair[1] - &pair[0]).norm());
            weighted.sum::<DVector<f64>>() / (2.0 * path.length())
        };
        requests.iter().map(|request| (middle(request, 1) - middle(request, 2)).norm()).sum::<f64>()
    };
    let (with, without) = (spread(&shelf().with_frames(LIBRARY.clone()).unwrap()), spread(&shelf()));
    assert!(with < without / 3.0, "{with} against {without}");
}

#[test]
fn a_library_that_is_out_of_date_loses_no_result_and_makes_none_unsafe() {
    let edit = |mut cell: Cell| {
        cell.add_object(block("pillar", [0.15, 0.15, 1.2], [0.1, 0.45, 0.6])).unwrap();
        let (shape, pose) =
            (Shape::Box { lengths: [0.04, 0.04, 0.2] }, Isometry3::translation(0.0, 0.0, 0.13).into());
        let link = cell.robot().tool().unwrap().into();
        cell.hold(Held { name: "rod".into(), shape, link, pose, touch: Vec::new(), margin: None }).unwrap();
        cell
    };
    let (plain, stale) = (edit(shelf()), edit(shelf().with_frames(LIBRARY.clone()).unwrap()));
    let updated = plain.clone().with_frames(LIBRARY.clone()).unwrap();
    assert!(!Arc::ptr_eq(updated.frames().unwrap(), &LIBRARY));
    for request in detours(&plain, 6) {
        for cell in [&stale, &updated] {
            assert_safe(&plain, &cell.plan(&request).unwrap().motion);
        }
    }
}

#[test]
fn a_library_for_another_robot_and_a_bad_hint_are_refused() {
    let other = Cell::new(Robot::built_in("ur5e").unwrap(), planner::Scene::new());
    assert_invalid(other.with_frames(LIBRARY.clone()), &["another robot", "`panda_joint1`"]);
    let hints = [reach(0.0), Request::new(vec![0.0], READY.to_vec())];
    assert_invalid(shelf().build_frames(&hints, &small(), |_| {}), &["hint 2", "start"]);
}

#[test]
fn progress_rises_to_one() {
    let shares = std::sync::Mutex::new(Vec::new());
    shelf().build_frames(&[], &small(), |share| shares.lock().unwrap().push(share)).unwrap();
    let shares = shares.into_inner().unwrap();
    assert!(shares.len() > 3 && shares.is_sorted() && shares.last() == Some(&1.0));
    assert!(shares[0] < 0.25, "the search for likely ends shows too");
}
