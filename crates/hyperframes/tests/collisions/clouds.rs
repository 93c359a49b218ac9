//! Point clouds, against a search through all of their points.

use hyperframes::{Checker, Cloud, CloudCounts, CloudOptions, Penalty, Pose, Segment, Vec3};
use rand::RngExt;

use crate::cells::verdicts;
use crate::motions::{assert_too_near, prove};
use crate::penalty::{CUSHION, check_gradient, evaluate};
use crate::robots::{ARM, HOLDERS, MARGINS, MESHES, Rig, gantry};
use crate::shapes::{at, ball, block, cloud, drum, object, scene, seeded, tube, turned};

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

/// Removes the robot's own from `all`, and holds each verdict against parry's distance.
fn check_own_points(rig: &Rig, q: &[f64], frame: Pose<f64>, all: &[[f32; 3]], padding: f64) {
    let mut rest = all.to_vec();
    let removed = rig.robot.remove_own_points(&mut rest, &frame, q, padding).unwrap();
    assert!(removed > 20 && rest.len() > 20 && removed + rest.len() == all.len(), "{removed}");
    let links: Vec<_> = (0..rig.robot.links().len()).map(|link| hyperframes::Pair::Object(link, 0)).collect();
    for &point in all {
        let distance = rig.reference.least(&links, &[object(cloud(&[point], 0.0), frame, None)], q);
        let distance = if rig.contains(q, frame.apply(widen(point))) { 0.0 } else { distance };
        let right = if rest.contains(&point) { distance > padding - 1e-5 } else { distance < padding + 1e-5 };
        assert!(right, "{point:?} is {distance} away, with a padding of {padding}");
    }
}

#[test]
fn the_robots_own_points_are_removed_and_no_others() {
    let random = &mut seeded(0);
    // From the far frame, `f32` is too coarse for the lanes to settle the points near the padding.
    for (rig, away) in [(&*ARM, 0.1), (&*MESHES, 0.1), (&HOLDERS[4], 0.1), (&*MESHES, 900.0)] {
        let (q, frame) = (rig.random_state(random), turned([away, 0.0, 0.3], [0.5, 0.2, 1.0]));
        let mut spheres = Vec::new();
        let mut bodies = vec![Pose::default(); rig.robot.tree().bodies().len()];
        rig.robot.tree().forward::<f64>((), &q, &mut bodies);
        for link in rig.robot.links() {
            let pose = frame.relative(&bodies[link.frame().body].compose(&link.frame().pose));
            spheres.extend(link.spheres().map(|sphere| (pose.apply(sphere.centre), sphere.radius)));
        }
        for padding in [0.001, 0.02] {
            let about = |_| {
                let (centre, radius) = spheres[random.random_range(0..spheres.len())];
                let reach = radius + 2.0 * padding;
                [centre.x, centre.y, centre.z].map(|x| (x + random.random_range(-reach..reach)) as f32)
            };
            check_own_points(rig, &q, frame, &(0..503).map(about).collect::<Vec<_>>(), padding);
        }
    }
    assert!(ARM.robot.remove_own_points(&mut Vec::new(), &at(0.0, 0.0, 0.0), &[0.0], 0.02).is_err());
}

#[test]
fn own_points_include_the_inside_of_a_solid_mesh_but_not_a_cavity() {
    for (shape, own) in [(drum(0.2, 0.2), 1), (tube(0.1, 0.2, 0.2), 0), (block(0.4, 0.4, 0.4), 1)] {
        let rig = gantry(shape, None);
        let q = vec![0.0; rig.robot.tree().dof()];
        for padding in [0.0, 0.01] {
            let mut points =
                vec![[0.01, 0.02, 0.03], [f32::NAN; 3], [f32::INFINITY, 0.0, 0.0], [f32::MAX; 3]];
            assert_eq!(
                rig.robot.remove_own_points(&mut points, &at(0.0, 0.0, 0.0), &q, padding).unwrap(),
                own
            );
        }
    }
}
