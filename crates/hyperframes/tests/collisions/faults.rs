//! Input at the edge of what the queries accept.

use hyperframes::{Checker, Clearance, Motion, Scene, Segment, Violation, Wanted};
use nalgebra::Isometry3;

use crate::motions::{Wave, prove};
use crate::robots::{MARGINS, Rig, gantry, link, tree};
use crate::screening::load;
use crate::shapes::{at, ball, block, drum, object, scene, seeded};

fn rock() -> Scene {
    scene([object(ball(0.1), at(0.0, 0.0, 0.0), None)])
}

#[test]
fn a_segment_of_the_wrong_length_is_not_proven() {
    let (rig, rock) = (gantry(ball(0.05), None), rock());
    let mut checker = Checker::new(&rig.robot, &rock);
    checker.contacts(&[0.0, 0.0, 1.0]);
    for [first, last] in [[3, 2], [3, 4], [2, 2], [4, 4]] {
        let verdict =
            checker.prove(&Segment(&vec![1.0; first], &vec![1.0; last]), &mut Clearance::within(0.0, 0.0));
        assert_eq!(verdict, Err(Violation::WrongJointCount));
    }
}

#[test]
fn a_short_state_is_not_admitted() {
    let (rig, rock) = (gantry(ball(0.05), None), rock());
    assert!(Checker::new(&rig.robot, &rock).admit_end(&[1.0], true).is_err());
}

#[test]
fn a_state_that_is_not_a_number_is_neither_free_nor_admitted() {
    let (rig, rock, q) = (gantry(ball(0.05), None), rock(), vec![f64::NAN, 0.0, 0.0]);
    let mut checker = Checker::new(&rig.robot, &rock);
    let admitted = checker.admit_end(&q, true).is_ok();
    load(&mut checker, &[q]);
    assert_eq!((admitted, checker.free_lanes(1, Wanted::Each)), (false, 0));
}

#[test]
fn a_motion_with_a_hole_is_not_proven() {
    struct Holed;
    impl Motion for Holed {
        fn dof(&self) -> usize {
            3
        }
        fn end(&self) -> f64 {
            1.0
        }
        fn position(&self, t: f64, out: &mut [f64]) {
            out.fill(if (0.1..0.9).contains(&t) { f64::NAN } else { 2.0 * t - 1.0 });
        }
        fn bound(&self, _: f64, _: f64, order: usize, out: &mut [f64]) {
            out.fill([1.0, 2.0, 0.0][order]);
        }
    }
    assert_eq!(prove(&gantry(ball(0.05), None), &rock(), &Holed), Err(Violation::Unbounded));
}

#[test]
fn an_unlimited_range_lists_only_checked_pairs() {
    let (rig, rock) = (gantry(ball(0.05), Some(ball(0.05))), rock());
    let near = Checker::new(&rig.robot, &rock).within(&[1.0, 0.0, 0.0], f64::INFINITY);
    assert_eq!(near.len(), 2, "{near:?}");
}

#[test]
fn an_unlimited_clearance_blames_only_checked_pairs() {
    let (rig, rock) = (gantry(ball(0.05), Some(ball(0.05))), rock());
    let mut clearance = Clearance::within(f64::INFINITY, f64::INFINITY);
    let motion = Segment(&[1.0, 0.0, 0.0], &[1.0, 0.1, 0.0]);
    assert_eq!(Checker::new(&rig.robot, &rock).prove(&motion, &mut clearance), Ok(()));
}

#[test]
fn a_violation_gives_the_distance_at_its_time() {
    let rig = &*crate::robots::ARM;
    for seed in 0..200 {
        let random = &mut seeded(seed);
        let motion = Wave::random(rig, random);
        let near = rig.object_near(random, &motion.at(0.0), 0.2);
        let scene = scene([hyperframes::Object { margin: Some(0.05), ..near }]);
        if let Err(Violation::TooNear { at, proximity }) = prove(rig, &scene, &motion) {
            let there = rig.reference.distance(proximity.pair, scene.objects(), &motion.at(at));
            assert!(
                (proximity.distance.max(0.0) - there).abs() < 1e-5,
                "seed {seed}: {proximity:?}, {there}"
            );
        }
    }
}

#[test]
fn a_robot_too_far_away_to_place_is_refused() {
    let joints = [
        ["a", "base", "revolute", "0 0 0", "0 0 1", ""],
        ["b", "a", "revolute", "0.3 0 0", "0 0 1", ""],
        ["c", "b", "revolute", "0.3 0 0", "0 0 1", ""],
    ];
    for far in [1e9, 1e13, 1e15, 1e25, 1e39] {
        let links = ["a", "c"].map(|name| link(name, ball(0.05), at(0.0, 0.0, 0.0))).to_vec();
        let Ok(rig) = Rig::new(tree(&joints, Isometry3::translation(far, far, 0.0)), links, MARGINS) else {
            continue;
        };
        // The last link folds back through the first.
        let verdict = prove(&rig, &Scene::new(), &Segment(&[0.0; 3], &[0.0, 4.0, 0.0]));
        assert!(verdict.is_err(), "{far} m away");
    }
}

#[test]
fn a_wide_floor_leaves_the_space_above_it_free() {
    let rig = gantry(ball(0.05), None);
    let floor = scene([object(block(1e4, 1e4, 1.0), at(0.0, 0.0, -0.5), None)]);
    let mut checker = Checker::new(&rig.robot, &floor);
    checker.set_ask_solids(true);
    load(&mut checker, &[vec![0.0, 0.0, 0.065]]);
    assert_eq!(checker.free_lanes(1, Wanted::Each), 1);
}

#[test]
fn asking_the_solids_does_not_free_an_object_inside_a_mesh() {
    let (rig, random) = (gantry(drum(0.2, 0.2), None), &mut seeded(0));
    let speck = scene([object(ball(0.0), at(0.0, 0.0, 0.0), Some(0.0))]);
    let mut checker = Checker::new(&rig.robot, &speck);
    checker.set_ask_solids(true);
    for _ in 0..5000 {
        let q = [0.13, 0.13, 0.199].map(|half: f64| rand::RngExt::random_range(random, -half..half)).to_vec();
        load(&mut checker, std::slice::from_ref(&q));
        assert_eq!(checker.free_lanes(1, Wanted::Each), 0, "{q:?}");
    }
}

#[test]
fn a_motion_too_fast_to_cut_up_is_unbounded() {
    let buzz = Wave { end: 1.0, joints: vec![[1.0, 0.0, 0.1, 1e20]; 3] };
    assert_eq!(prove(&gantry(ball(0.05), None), &rock(), &buzz), Err(Violation::Unbounded));
}
