//! Faulty and extreme input.

use hyperframes::{Checker, Margins, RobotModel, Scene, Segment, Shape, Vec3, Violation, Wanted};
use nalgebra::Isometry3;

use crate::motions::{Wave, assert_too_near, prove};
use crate::robots::{MARGINS, Rig, gantry, link, tree};
use crate::shapes::{Object, at, ball, block, drum, mesh, object, scene, turned};

#[test]
fn a_faulty_object_is_named_with_its_fault() {
    let good = object(ball(0.1), at(0.0, 0.0, 0.0), None);
    let mut mirrored = good.pose;
    mirrored.rotation.z = -mirrored.rotation.z;
    let mut scene = Scene::new();
    let mut refuses = |object: Object, cause: &str| {
        let message = scene.add(object).unwrap_err().to_string();
        assert!(message.contains("`object`") && message.contains(cause), "{message}");
    };
    refuses(Object { shape: ball(-1.0).into(), ..good.clone() }, "sphere radius is -1");
    refuses(Object { shape: block(1.0, f64::NAN, 1.0).into(), ..good.clone() }, "box length is NaN");
    for pose in [mirrored, at(f64::NAN, 0.0, 0.0), at(0.0, 1e5, 0.0)] {
        refuses(Object { pose, ..good.clone() }, "its pose");
    }
    for margin in [-0.1, f64::NAN, f64::INFINITY] {
        refuses(Object { margin: Some(margin), ..good.clone() }, &format!("not {margin}"));
    }
    scene.add(good.clone()).unwrap();
    assert!(scene.add(good).unwrap_err().to_string().contains("already has an object named `object`"));
    assert_eq!(scene.objects().len(), 1);
}

#[test]
fn a_faulty_robot_is_named_with_its_fault() {
    let faults = [
        ("hand", 0.1, MARGINS, "no link `hand`"),
        ("base", -0.1, MARGINS, "`base`: the sphere radius is -0.1"),
        ("base", 0.1, Margins { scene: -1.0, own: 0.0 }, "`margin`"),
        ("base", 0.1, Margins { scene: 0.0, own: f64::NAN }, "`self_margin`"),
    ];
    for (name, radius, margins, cause) in faults {
        let links = vec![link(name, ball(radius), at(0.0, 0.0, 0.0))];
        let error = RobotModel::new(tree(&[], Isometry3::identity()), links, &[], margins, &[]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_robot_without_solids_or_joints_is_always_clear() {
    let rock = scene([object(ball(1.0), at(0.0, 0.0, 0.0), None)]);
    for joints in [&[][..], &[["arm", "base", "revolute", "0 0 0", "0 0 1", ""]]] {
        let rig = Rig::new(tree(joints, Isometry3::identity()), Vec::new(), MARGINS).unwrap();
        let (start, goal) = (vec![0.0; joints.len()], vec![1.0; joints.len()]);
        assert_eq!(prove(&rig, &rock, &Segment(&start, &goal)), Ok(()));
        let mut checker = Checker::new(&rig.robot, &rock);
        assert!(checker.contacts(&start).is_empty() && checker.free_lanes(0xffff, Wanted::All) == 0xffff);
    }
}

#[test]
fn solids_without_volume_still_collide() {
    let primitives = [
        ball(0.0),
        block(0.0, 0.0, 0.0),
        block(0.0, 0.0, 0.1),
        block(0.0, 0.1, 0.1),
        Shape::Cylinder { radius: 0.0, length: 0.0 },
        Shape::Cylinder { radius: 0.05, length: 0.0 },
        Shape::Capsule { radius: 0.0, length: 0.1 },
    ];
    let corners = vec![Vec3::new(0.0, 0.0, 0.0), Vec3::new(0.0, 0.0, 0.05), Vec3::new(0.0, 0.05, 0.0)];
    let meshes = [[0, 0, 0], [0, 1, 1], [0, 1, 2]].map(|triangle| mesh(corners.clone(), vec![triangle]));
    for tool in primitives.iter().chain(&meshes) {
        let rig = gantry(tool.clone(), None);
        for shape in primitives.iter().chain(&meshes) {
            let scene = scene([object(shape.clone(), at(0.0, 0.0, 0.0), Some(0.0))]);
            assert_too_near(
                prove(&rig, &scene, &Segment(&[-0.13, 0.0, 0.0], &[0.2, 0.0, 0.0])),
                (tool, shape),
            );
            assert_eq!(prove(&rig, &scene, &Segment(&[-0.1, 0.2, 0.0], &[0.2, 0.2, 0.0])), Ok(()));
            assert_eq!(Checker::new(&rig.robot, &scene).contacts(&[0.0; 3]).len(), 1, "{tool:?}, {shape:?}");
        }
    }
}

#[test]
fn a_motion_of_no_length_is_judged_where_it_stands() {
    let rig = gantry(block(0.1, 0.1, 0.1), None);
    let scene = scene([object(ball(0.05), at(0.0, 0.0, 0.0), None)]);
    for (x, clear) in [(0.10502, true), (0.10498, false), (0.0, false)] {
        let instant = Wave { end: 0.0, joints: vec![[x, 1.0, 0.1, 3.0], [0.0; 4], [0.0; 4]] };
        assert_eq!(prove(&rig, &scene, &instant).is_ok(), clear, "at {x}");
        assert_eq!(prove(&rig, &scene, &Segment(&[x, 0.0, 0.0], &[x, 0.0, 0.0])).is_ok(), clear, "at {x}");
    }
}

#[test]
fn a_motion_that_is_not_finite_is_unbounded() {
    let (rig, empty) = (gantry(ball(0.1), None), Scene::new());
    for value in [f64::NAN, f64::INFINITY, -1e300] {
        let (good, bad) = ([0.0; 3], [0.0, value, 0.0]);
        assert_eq!(prove(&rig, &empty, &Segment(&good, &bad)), Err(Violation::Unbounded));
        assert_eq!(prove(&rig, &empty, &Segment(&bad, &good)), Err(Violation::Unbounded));
        let endless = Wave { end: value, joints: vec![[0.0; 4]; 3] };
        assert_eq!(prove(&rig, &empty, &endless), Err(Violation::Unbounded));
    }
}

/// Slides each kind of tool down to a floor, a hair above and below its margin.
fn skim_floor(size: f64) {
    for (index, tool) in [ball(0.05), block(0.1, 0.1, 0.1), drum(0.05, 0.05)].into_iter().enumerate() {
        let rig = gantry(tool, None);
        for floor in [block(size, size, 1.0), Shape::Cylinder { radius: size / 2.0, length: 1.0 }] {
            let scene = scene([object(floor.clone(), turned([0.3, 0.1, -0.5], [0.0, 0.0, 0.4]), None)]);
            for off in [-2e-5, 2e-5] {
                let height = 0.05 + MARGINS.scene + off;
                let verdict = prove(&rig, &scene, &Segment(&[-0.2, 0.1, 0.3], &[0.3, 0.2, height]));
                assert_eq!(verdict.is_ok(), off > 0.0, "tool {index} over {floor:?}: {verdict:?}");
            }
        }
    }
}

#[test]
fn a_huge_floor_is_judged_finely() {
    [2.0, 100.0, 1e3, 1e5].into_iter().for_each(skim_floor);
}
