//! Large input gives a page of bounded size.

use std::sync::Arc;

use hyperframes::{Cloud, CloudOptions, Geometry, Mesh, Vec3};
use planner::controller::Motion;
use planner::files::Solution;
use planner::nalgebra::Isometry3;
use planner::{BSpline, CheckRequest, Failure, Object, Request, Shape};
use report::Batch;

use super::*;

/// A rippled square metre, with this many points along a side.
fn sheet(side: u32) -> impl Iterator<Item = [f32; 3]> {
    let point = move |index: u32| [index % side, index / side].map(|step| step as f32 / (side - 1) as f32);
    (0..side * side).map(point).map(|[x, y]| [x, y, 0.02 * (20.0 * x).sin()])
}

/// A motion beside 100 copies of a mesh of 20,000 triangles, and a cloud of a million points.
pub(super) fn crowded() -> Entry {
    let vertices = sheet(101).map(|[x, y, z]| Vec3::new(x.into(), y.into(), z.into())).collect();
    let corners = (0..100 * 101).filter(|corner| corner % 101 < 100);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + 101], [at + 1, at + 102, at + 101]]).collect();
    let mesh = Shape::Mesh(Arc::new(Mesh::new(vertices, triangles).unwrap()));
    let options = CloudOptions { radius: 0.002, ..CloudOptions::default() };
    let cloud = Cloud::new(&sheet(1000).collect::<Vec<_>>(), &options).unwrap();
    let mut cell = shelf();
    let mut add = |name: String, shape: Geometry, pose: Isometry3<f64>| {
        cell.add_object(Object { name, shape, pose: pose.into(), margin: None }).unwrap()
    };
    add("cloud".into(), cloud.into(), Isometry3::translation(-0.5, -1.25, 0.35));
    for copy in 0..100 {
        add(
            format!("mesh {copy}"),
            mesh.clone().into(),
            Isometry3::translation(1.0, 0.0, 0.01 * f64::from(copy)),
        );
    }
    let plan = cell.plan(&Request::new(HOME, turned(-1.0))).map(Solution::Plan);
    Entry::of_outcome(&cell, Ok(plan.unwrap()), Evidence::default())
}

#[test]
fn meshes_and_clouds_are_thinned_but_keep_their_extent() {
    let page = crowded().html();
    assert!(page.len() < 10 << 20, "{}", page.len());
    let world = data_of(&page)["world"].take();
    let ([mesh], [cloud]) = (list(&world["meshes"]), list(&world["clouds"])) else {
        panic!("one is repeated")
    };
    assert_eq!((&mesh["whole"], &cloud["whole"]), (&json!(20_000), &json!(1_000_000)));
    let triangles = mesh["triangles"]["u32"].as_str().unwrap().len() / 16;
    assert!((1500..=3000).contains(&triangles), "{triangles}");
    for points in [floats(&mesh["vertices"]), floats(&cloud["points"])] {
        let along = || points.iter().step_by(3).copied();
        assert_near(&[along().fold(1.0, f64::min), along().fold(0.0, f64::max)], &[0.0, 1.0], 0.03);
    }
}

#[test]
fn a_long_recording_keeps_its_one_spike() {
    let rows = 20_000;
    let points = (0..rows).flat_map(|row| turned(if row == 12_345 { 0.01 } else { 0.0 })).collect();
    let knots = (0..rows + 2).map(|knot: i32| 1e-3 * f64::from((knot - 1).clamp(0, rows - 1))).collect();
    let (cell, motion) = (shelf(), Motion::Spline(BSpline::new(1, knots, 7, points).unwrap()));
    // The spike is in the part that is not judged, so no fault marks it.
    let (verdict, evidence) = Evidence::gather(|| {
        cell.check(&CheckRequest { from: Some(19.9), ..CheckRequest::default() }, &motion)
    });
    let clip = task_of(&Entry::of_verdict(&cell, verdict.unwrap(), evidence))["clips"][0].take();
    assert!(floats(&clip["times"]).len() < 2500);
    assert!(floats(&clip["velocity"]).iter().any(|velocity| velocity.abs() > 9.9));
}

/// Every third task fails.
pub(super) fn batch(count: usize) -> Batch {
    let (cell, mut batch) = (shelf(), Batch::new(MARKUP));
    let plan = Solution::Plan(cell.plan(&Request::new(HOME, turned(-1.0))).unwrap());
    for index in 0..count {
        let outcome =
            if index % 3 == 2 { Err(Failure::NoSolution(format!("`{MARKUP}`"))) } else { Ok(plan.clone()) };
        batch.add(Entry::of_outcome(&cell, outcome, Evidence::default()).labelled(format!("task {index}")));
    }
    batch
}

#[test]
fn a_batch_counts_all_and_shows_failures_first() {
    let data = data_of(&batch(3000).html());
    assert_eq!(data["batch"]["counts"], json!([2000, 1000, 0]));
    let (rows, tasks) = (list(&data["batch"]["rows"]), list(&data["tasks"]));
    assert_eq!((rows.len(), tasks.len(), list(&data["world"]["stages"]).len()), (1000, 16, 1));
    assert_eq!((&rows[0]["label"], &rows[500]["label"]), (&json!("task 2"), &json!("task 0")));
    assert_eq!(tasks.iter().filter(|task| task["status"] == "ok").count(), 4);
    for row in rows.iter().filter(|row| !row["task"].is_null()) {
        assert_eq!(tasks[row["task"].as_u64().unwrap() as usize]["label"], row["label"]);
    }
}
