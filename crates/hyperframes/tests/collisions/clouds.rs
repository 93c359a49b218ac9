//! Point clouds, against a search through all of their points.

use hyperframes::{Checker, Cloud, CloudCounts, CloudOptions, Penalty, Segment, Vec3};
use rand::RngExt;

use crate::cells::verdicts;
use crate::motions::{assert_too_near, prove};
use crate::penalty::{CUSHION, check_gradient, evaluate};
use crate::robots::{ARM, MARGINS, gantry};
use crate::shapes::{at, ball, cloud, drum, object, scene, seeded, turned};

fn widen([x, y, z]: [f32; 3]) -> Vec3<f64> {
    Vec3::new(x.into(), y.into(), z.into())
}

/// A square of points in the plane x = 0.
fn wall(side: u16, spacing: f32) -> Vec<[f32; 3]> {
    let along = move || (0..side).map(move |step| spacing * (f32::from(step) - f32::from(side / 2)));
    along().flat_map(|y| along().map(move |z| [0.0, y, z])).collect()
}

#[test]
fn a_thinned_cloud_is_nearer_than_its_points_by_no_more_than_its_inflation() {
    let (rig, random) = (gantry(ball(0.02), None), &mut seeded(0));
    for (count, stray) in [(1, false), (2, true), (17, false), (500, true), (30_000, false), (30_000, true)] {
        let mut points: Vec<_> =
            (0..count).map(|_| [0.2, 0.1, 0.003].map(|half: f32| random.random_range(-half..half))).collect();
        points.extend(vec![points[0]; count / 10]);
        points.extend(stray.then_some([9e4, -9e4, 0.0]));
        let cloud = Cloud::new(&points, &CloudOptions { radius: 0.01, ..Default::default() }).unwrap();
        let (inflation, CloudCounts { thinned, kept, .. }) = (cloud.inflation(), cloud.counts());
        assert!(inflation <= 0.001 && thinned + kept == points.len() && kept == cloud.points().count());
        assert!(count < 1000 || stray || (thinned > count / 10 && inflation > 0.0));
        let pose = turned([0.1, 0.0, 0.0], [0.3, 0.2, 0.1]);
        let scene = scene([object(cloud, pose, None)]);
        let (mut checker, mut penalty) = (Checker::new(&rig.robot, &scene), Penalty::new(CUSHION));
        for _ in 0..100 {
            let [x, y, z] = [0.3, 0.2, 0.08].map(|half: f64| random.random_range(-half..half));
            let centre = Vec3::new(x, y, z);
            let gap =
                points.iter().map(|&point| (widen(point) - centre).norm() - 0.03).fold(f64::MAX, f64::min);
            let Vec3 { x, y, z } = pose.apply(centre);
            let found = checker.within(&[x, y, z], 1.0)[0].distance;
            assert!(
                found <= gap.max(0.0) + 1e-9 && (gap < 0.002 || found >= gap - inflation - 1e-7),
                "{found} for {gap}"
            );
            let spare = found - MARGINS.scene;
            assert!(
                spare.abs() < 1e-4 || verdicts(&mut checker, &[x, y, z]) == [spare > 0.0; 4],
                "{spare} to spare"
            );
            check_gradient(&mut penalty, &mut checker, &[x, y, z], 0, [0.0; 2]);
            // However many points are near, the cost is that of the nearest.
            let depth = evaluate(&mut penalty, &mut checker, &[x, y, z], 0, [0.0; 2]).0.sqrt();
            assert!(
                found <= 0.0 || (depth - (CUSHION - spare).max(0.0)).abs() < 1e-4,
                "{depth} deep with {spare} to spare"
            );
        }
    }
}

#[test]
fn an_empty_cloud_is_no_obstacle() {
    let (rig, empty) = (gantry(drum(0.1, 0.1), None), cloud(&[], 0.01));
    assert_eq!(
        (empty.spacing(), empty.gap_warning(), cloud(&[[0.0; 3]], 0.01).spacing()),
        (None, None, None)
    );
    let scene = scene([object(empty, at(0.0, 0.0, 0.0), None)]);
    assert_eq!(verdicts(&mut Checker::new(&rig.robot, &scene), &[0.0; 3]), [true; 4]);
}

#[test]
fn a_point_inside_a_mesh_link_collides() {
    let (rig, mut points) = (gantry(drum(0.2, 0.2), None), wall(30, 0.01));
    points.push([1.0, 0.0, 0.0]);
    let scene = scene([object(cloud(&points, 0.0), at(0.0, 0.0, 0.0), None)]);
    for (x, clear) in [(1.02, false), (0.5, true)] {
        assert_eq!(verdicts(&mut Checker::new(&rig.robot, &scene), &[x, 0.0, 0.0]), [clear; 4]);
    }
}

#[test]
fn gaps_are_warned_of_and_let_a_thin_part_through() {
    let (rig, through) = (gantry(ball(0.0), None), Segment(&[-0.1, 0.01, 0.01], &[0.1, 0.01, 0.01]));
    let [sparse, dense] = [0.009, 0.0142].map(|radius| cloud(&wall(40, 0.02), radius));
    assert!(sparse.gap_warning().unwrap().contains("0.0200 m apart") && dense.gap_warning().is_none());
    assert_eq!(prove(&rig, &scene([object(sparse, at(0.0, 0.0, 0.0), Some(0.0))]), &through), Ok(()));
    assert_too_near(prove(&rig, &scene([object(dense, at(0.0, 0.0, 0.0), Some(0.0))]), &through), "dense");
}

#[test]
fn excluded_and_missing_points_are_removed_and_counted() {
    let mut points = wall(21, 0.1);
    points.extend([[f32::NAN, 0.0, 0.0], [0.0, f32::INFINITY, 0.0]]);
    // The turn lays the long side along y.
    let exclude = [([0.45, 0.1, 0.25], turned([0.0, 0.5, 0.0], [0.0, 0.0, std::f64::consts::FRAC_PI_2]))];
    let cloud =
        Cloud::new(&points, &CloudOptions { radius: 0.01, thinning: None, exclude: &exclude }).unwrap();
    assert_eq!(cloud.counts(), CloudCounts { invalid: 2, excluded: 15, thinned: 0, kept: 426 });
    assert!(cloud.points().all(|point| (point.y - 0.5).abs() > 0.25 || point.z.abs() > 0.15));
}

#[test]
fn a_faulty_cloud_is_named_with_its_fault() {
    let good = CloudOptions { radius: 0.01, ..Default::default() };
    let faults = [
        ([0.0; 3], CloudOptions { radius: f64::NAN, ..good }, "radius must be"),
        ([0.0; 3], CloudOptions { thinning: Some(-1.0), ..good }, "thinning must be"),
        ([0.0; 3], CloudOptions { exclude: &[([-1.0; 3], at(0.0, 0.0, 0.0))], ..good }, "`exclude[0]`"),
        ([f32::NAN; 3], good, "all 1 points are NaN"),
        ([0.0, 1e30, 0.0], good, "from the origin"),
    ];
    for (point, options, cause) in faults {
        assert!(Cloud::new(&[point], &options).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn the_robots_own_points_are_removed_and_no_others() {
    let (rig, random, frame) = (&*ARM, &mut seeded(0), turned([0.1, 0.0, 0.3], [0.5, 0.2, 1.0]));
    let (q, padding) = (rig.random_state(random), 0.02);
    let all: Vec<_> = (0..4003).map(|_| [(); 3].map(|()| random.random_range(-0.4..0.4))).collect();
    let mut rest = all.clone();
    let removed = rig.robot.remove_own_points(&mut rest, &frame, &q, padding).unwrap();
    assert!(removed > 50 && removed + rest.len() == all.len(), "{removed}");
    let links: Vec<_> = (0..rig.robot.links().len()).map(|link| hyperframes::Pair::Object(link, 0)).collect();
    for point in all {
        let distance = rig.reference.least(&links, &[object(cloud(&[point], 0.0), frame, None)], &q);
        let right = if rest.contains(&point) { distance > padding - 1e-5 } else { distance < padding + 1e-5 };
        assert!(right, "{point:?} is {distance} away");
    }
    assert!(rig.robot.remove_own_points(&mut rest, &frame, &[0.0], padding).is_err());
}
