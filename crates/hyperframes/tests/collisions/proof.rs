//! Attempts to refute the swept proof, and to make it refuse what is clear.

use std::f64::consts::{PI, TAU};

use hyperframes::{Checker, Clearance, Pair, Scene, Segment, Shape, Violation};
use nalgebra::Isometry3;
use rand::RngExt;

use crate::motions::{Wave, assert_too_near, prove};
use crate::robots::{ARM, HOLDERS, MARGINS, MESHES, Rig, TWINS, gantry, link, tree, twins};
use crate::shapes::{
    Object, Random, at, ball, block, cup, drum, hollow_drum, object, ring, scene, seeded, tube,
};

/// How far to either side of the true distance a margin is put, in metres.
const HAIR: f64 = 2e-5;

fn motion_clear_of_itself(rig: &Rig, random: &mut Random) -> Wave {
    let mut motions = std::iter::repeat_with(|| Wave::random(rig, random)).take(200);
    motions.find(|motion| prove(rig, &Scene::new(), motion).is_ok()).expect("some motion is clear")
}

/// Puts objects by random motions, with margins a hair above and below the least distance.
fn graze_objects(rig: &Rig, cases: u64) {
    let pairs = rig.reference.object_pairs(1);
    let mut grazes = 0;
    for seed in 0..cases {
        let random = &mut seeded(seed);
        let motion = motion_clear_of_itself(rig, random);
        let q = motion.at(random.random_range(0.0..motion.end));
        let objects = [rig.object_near(random, &q, 0.25)];
        let (least, _) = rig.reference.least_along(&pairs, &objects, &motion);
        let with_margin = |margin| scene([Object { margin: Some(margin), ..objects[0].clone() }]);

        let margin = if least > 0.0 { least + HAIR } else { 0.0 };
        let verdict = prove(rig, &with_margin(margin), &motion);
        let Err(Violation::TooNear { at, proximity }) = verdict else { panic!("seed {seed}: {verdict:?}") };
        let there = rig.reference.distance(proximity.pair, &objects, &motion.at(at));
        assert!(there < margin + HAIR, "seed {seed}: blamed a pair at {there}, with margin {margin}");
        if least < 2.0 * HAIR {
            continue;
        }
        grazes += 1;
        for (margin, sharpen) in [(least - HAIR, 0.0), (least - HAIR, 0.01), (0.0, 0.0), (least / 2.0, 1.0)] {
            let mut clearance = Clearance::within(Clearance::FARTHEST, sharpen);
            let verdict = Checker::new(&rig.robot, &with_margin(margin)).prove(&motion, &mut clearance);
            assert_eq!(verdict, Ok(()), "seed {seed}: {least} apart, with margin {margin}");
            let sound = (margin..=least + 1e-9).contains(&clearance.distance) && clearance.pair.is_some();
            assert!(sound, "seed {seed}: {clearance:?}, but {least} apart with margin {margin}");
        }
    }
    assert!((cases / 5..cases).contains(&grazes), "{grazes} of {cases} passed their object");
}

#[test]
fn primitives_graze_objects() {
    graze_objects(&ARM, 150);
}

#[test]
fn branches_graze_objects() {
    graze_objects(&TWINS, 150);
}

#[test]
fn meshes_graze_objects() {
    graze_objects(&MESHES, 30);
}

#[test]
fn held_objects_graze_objects() {
    HOLDERS.iter().for_each(|rig| graze_objects(rig, 40));
}

#[test]
fn a_robot_far_from_the_origin_grazes_objects_and_itself() {
    let rig = twins(Isometry3::translation(4000.0, -7000.0, 300.0));
    graze_objects(&rig, 30);
    graze_itself(&rig, 30);
}

/// Like `graze_objects`. Each margin takes a new robot, so only motions that dip are kept.
fn graze_itself(rig: &Rig, cases: usize) {
    let (pairs, empty) = (rig.reference.link_pairs(), Scene::new());
    let mut grazes = 0;
    for seed in 0..2000 {
        let motion = Wave::random(rig, &mut seeded(seed));
        let (least, time) = rig.reference.least_along(&pairs, &[], &motion);
        let verdict = prove(rig, &empty, &motion);
        assert_eq!(verdict.is_ok(), least > MARGINS.own, "seed {seed}: {verdict:?}, {least} apart");
        if least > 2.0 * HAIR && time > 0.0 && time < motion.end {
            assert_too_near(prove(&rig.with_own_margin(least + HAIR), &empty, &motion), seed);
            assert_eq!(prove(&rig.with_own_margin(least - HAIR), &empty, &motion), Ok(()), "seed {seed}");
            grazes += 1;
            if grazes == cases {
                return;
            }
        }
    }
    panic!("only {grazes} motions dipped");
}

#[test]
fn primitives_graze_each_other() {
    graze_itself(&ARM, 2);
}

#[test]
fn branches_graze_each_other() {
    graze_itself(&TWINS, 150);
}

#[test]
fn meshes_graze_each_other() {
    graze_itself(&MESHES, 1);
}

/// A speck on a boom that turns about z and slides outward.
fn boom() -> Rig {
    let joints = [
        ["hub", "base", "revolute", "0 0 0", "0 0 1", ""],
        ["tip", "hub", "prismatic", "0.5 0 0", "1 0 0", ""],
    ];
    Rig::new(tree(&joints, Isometry3::identity()), vec![link("tip", ball(1e-4), at(0.0, 0.0, 0.0))], MARGINS)
        .unwrap()
}

#[test]
fn no_speck_slips_past_another_between_samples() {
    let (rig, random) = (boom(), &mut seeded(1));
    for case in 0..400 {
        let (angle, slid) = (random.random_range(0.0..TAU), random.random_range(0.0..3.0));
        for off in [-2e-4 - HAIR, -2e-4 + HAIR, 0.0, 2e-4 - HAIR, 2e-4 + HAIR] {
            let radius = 0.5 + slid + off;
            let speck = object(ball(1e-4), at(radius * angle.cos(), radius * angle.sin(), 0.0), Some(0.0));
            let verdict = prove(&rig, &scene([speck]), &Segment(&[0.0, slid], &[TAU, slid]));
            assert_eq!(verdict.is_ok(), off.abs() > 2e-4, "case {case}, {off} off the path: {verdict:?}");
        }
    }
}

#[test]
fn a_speck_on_the_bend_of_a_mimic_spiral_is_hit() {
    let joints = [
        ["hub", "base", "revolute", "0 0 0", "0 0 1", ""],
        ["tip", "hub", "prismatic", "0 0 0", "1 0 0", r#"<mimic joint="hub" multiplier="-8"/>"#],
    ];
    // The far ball makes the robot large, and so the intervals long.
    let links = vec![link("hub", ball(0.0), at(0.0, 0.0, -5.0)), link("tip", ball(0.0), at(0.0, 0.0, 0.0))];
    let rig = Rig::new(tree(&joints, Isometry3::identity()), links, MARGINS).unwrap();
    for step in 1..100 {
        let angle = 0.003 * f64::from(step);
        let speck =
            object(ball(0.0), at(-8.0 * angle * angle.cos(), -8.0 * angle * angle.sin(), 0.0), Some(0.0));
        assert_too_near(prove(&rig, &scene([speck]), &Segment(&[0.0], &[0.3])), angle);
    }
}

#[test]
fn rounding_far_from_the_origin_hides_no_contact_between_links() {
    let joints = [
        ["hub", "base", "revolute", "0 0 0", "0 0 1", ""],
        ["tip", "hub", "prismatic", "0 0 0", "1 0 0", ""],
    ];
    let random = &mut seeded(3);
    for case in 0..50 {
        let [x, y] = [(); 2].map(|()| random.random_range(-7000.0..7000.0));
        let links = ["base", "tip"].map(|name| link(name, ball(0.05), at(0.0, 0.0, 0.0))).to_vec();
        let rig = Rig::new(tree(&joints, Isometry3::translation(x, y, 0.0)), links, MARGINS).unwrap();
        for off in [-HAIR, HAIR] {
            let q = [random.random_range(0.0..TAU), 0.1 + MARGINS.own + off];
            assert_eq!(prove(&rig, &Scene::new(), &Segment(&q, &q)).is_ok(), off > 0.0, "case {case}");
        }
    }
}

#[test]
fn a_swing_is_found_although_evenly_spaced_samples_see_no_movement() {
    let rig = boom();
    for (amplitude, half_turns) in [(1e-4, 15.0), (1e-3, 30.0), (0.02, 45.0), (0.3, 1.0), (0.3, 135.0)] {
        let motion = Wave { end: 1.0, joints: vec![[0.0; 4], [0.0, 0.0, amplitude, PI * half_turns]] };
        for off in [-HAIR, HAIR] {
            let face = 0.5 + amplitude + 1e-4 + MARGINS.scene + off;
            let plate = scene([object(block(0.0, 1.0, 1.0), at(face, 0.0, 0.0), None)]);
            assert_eq!(prove(&rig, &plate, &motion).is_ok(), off > 0.0, "{amplitude}, {half_turns}, {off}");
        }
    }
}

#[test]
fn the_clearance_is_the_least_of_many_objects_and_motions() {
    let (rig, random) = (&*ARM, &mut seeded(2));
    let motions: [_; 3] = std::array::from_fn(|_| motion_clear_of_itself(rig, random));
    let pairs = rig.reference.object_pairs(1);
    let (mut objects, mut least) = (Vec::new(), f64::INFINITY);
    while objects.len() < 35 {
        let object = [rig.object_near(random, &motions[objects.len() % 3].at(0.0), 0.5)];
        let distances = motions.iter().map(|motion| rig.reference.least_along(&pairs, &object, motion).0);
        let distance = distances.fold(f64::INFINITY, f64::min);
        if distance > 0.01 {
            objects
                .push(Object { margin: Some(distance * random.random::<f64>() * 0.9), ..object[0].clone() });
            least = least.min(distance);
        }
    }
    let scene = scene(objects);
    let (mut checker, mut clearance) = (Checker::new(&rig.robot, &scene), Clearance::within(1.0, 1.0));
    for motion in &motions {
        assert_eq!(checker.prove(motion, &mut clearance), Ok(()));
    }
    assert!((least / 3.0..=least).contains(&clearance.distance), "{clearance:?}, {least}");
}

const NUDGE: Segment = Segment(&[0.0; 3], &[0.002, 0.0, 0.001]);

#[test]
fn a_closed_mesh_is_solid_and_a_cavity_or_an_open_mesh_is_not() {
    let pebble = scene([object(ball(0.01), at(0.0, 0.0, 0.0), None)]);
    let shapes = [(drum(0.2, 0.2), true), (hollow_drum(0.2, 0.2), false), (cup(0.2, 0.2), false)];
    for (index, (outer, solid)) in shapes.into_iter().enumerate() {
        let rig = gantry(outer.clone(), None);
        assert_eq!(prove(&rig, &pebble, &NUDGE).is_err(), solid, "shape {index}");
        assert_eq!(Checker::new(&rig.robot, &pebble).contacts(NUDGE.0).len(), usize::from(solid));
        assert_too_near(prove(&rig, &pebble, &Segment(&[0.0; 3], &[0.5, 0.0, 0.0])), index);
        for rig in [gantry(drum(0.02, 0.02), Some(outer.clone())), gantry(outer, Some(ball(0.01)))] {
            assert_eq!(prove(&rig, &Scene::new(), &NUDGE).is_err(), solid, "shape {index}");
        }
    }
}

#[test]
fn a_mesh_inside_an_object_collides() {
    let room = scene([object(block(2.0, 2.0, 2.0), at(0.0, 0.0, 0.0), None)]);
    assert_too_near(prove(&gantry(cup(0.05, 0.05), None), &room, &NUDGE), "cup");
}

#[test]
fn a_mesh_is_threaded_onto_a_peg_that_fits() {
    for (shape, bore) in
        [(tube(0.03, 0.04, 0.08), 0.03 * (PI / 12.0).cos()), (ring(0.06, 0.015), 0.045 * (PI / 64.0).cos())]
    {
        let rig = gantry(shape, None);
        for off in [-HAIR, HAIR] {
            let peg = Shape::Cylinder { radius: bore - MARGINS.scene - off, length: 0.3 };
            let peg = scene([object(peg, at(0.0, 0.0, 0.0), None)]);
            let verdict = prove(&rig, &peg, &Segment(&[0.0, 0.0, 0.5], &[0.0; 3]));
            assert_eq!(verdict.is_ok(), off > 0.0, "bore {bore}, {off} to spare: {verdict:?}");
        }
    }
}

#[test]
fn an_end_relaxes_its_own_pair_to_half_of_what_it_has() {
    let rig = gantry(block(0.1, 0.1, 0.1), None);
    let wall = |x, y| object(block(0.1, 0.1, 0.1), at(x, y, 0.0), None);
    let scene = scene([wall(0.1, 0.0), wall(-0.3, 0.3)]);
    let (mut checker, end) = (Checker::new(&rig.robot, &scene), [-0.002, 0.0, 0.0]);
    let reaches = |checker: &mut Checker, goal: [f64; 3]| {
        checker.prove(&Segment(&[-0.3, 0.0, 0.0], &goal), &mut Clearance::within(0.1, 0.0)).is_ok()
    };
    assert!(!reaches(&mut checker, end));
    assert_eq!(checker.admit_end(&end, false).unwrap_err().pair, Pair::Object(1, 0));

    checker.admit_end(&end, true).unwrap();
    checker.admit_end(&[-0.004, 0.0, 0.0], true).unwrap();
    let [relaxed] = checker.relaxed() else { panic!("{:?}", checker.relaxed()) };
    assert!(relaxed.pair == Pair::Object(1, 0) && (relaxed.margin - 0.001).abs() < 1e-7, "{relaxed:?}");
    assert!(reaches(&mut checker, [-0.001 - HAIR, 0.0, 0.0]));
    assert!(!reaches(&mut checker, [-0.001 + HAIR, 0.0, 0.0]));
    assert!(!reaches(&mut checker, [-0.3, 0.196, 0.0]));
    assert!(checker.admit_end(&[0.01, 0.0, 0.0], true).is_err());

    checker.forget_ends();
    assert!(!reaches(&mut checker, end));
}
