//! The quick verdicts of `free_lanes`.

use hyperframes::{Checker, LANES, Shape, Wanted};
use rand::RngExt;

use crate::robots::{ARM, HOLDERS, MESHES, TWINS, gantry};
use crate::shapes::{at, object, scene, seeded, tube};

/// Puts one configuration in each of the first lanes.
pub fn load(checker: &mut Checker, states: &[Vec<f64>]) {
    for (lane, q) in states.iter().enumerate() {
        for (block, &value) in checker.joints_mut().iter_mut().zip(q) {
            block[lane] = value as f32;
        }
    }
}

#[test]
fn verdicts_match_in_every_mode() {
    let mut verdicts = [0, 0];
    for (rig, seed) in [&*ARM, &*TWINS, &*MESHES].into_iter().chain(&*HOLDERS).cycle().zip(0..120) {
        let random = &mut seeded(seed);
        let states: Vec<_> = (0..LANES).map(|_| rig.random_state(random)).collect();
        let scene = scene(states[..4].iter().map(|q| rig.object_near(random, q, 0.2)));
        let least = |q: &Vec<f64>| {
            [rig.reference.object_pairs(4), rig.reference.link_pairs()]
                .map(|pairs| rig.reference.least(&pairs, scene.objects(), q))
        };
        let distances: Vec<_> = states.iter().map(least).collect();
        let mut checker = Checker::new(&rig.robot, &scene);
        load(&mut checker, &states);
        for mode in 0..8 {
            let (ask, ignore, slack) = (mode & 1 != 0, mode & 2 != 0, if mode & 4 != 0 { 0.01 } else { 0.0 });
            checker.set_ask_solids(ask);
            checker.set_ignore_margins(ignore);
            checker.set_slack(slack);
            let margins =
                if ignore { [0.0; 2] } else { [rig.robot.margins().scene, rig.robot.margins().own] };
            let free = checker.free_lanes(0xffff, Wanted::Each);
            for (lane, [to_scene, own]) in distances.iter().enumerate() {
                let spare = (to_scene - margins[0]).min(own - margins[1]) - slack;
                let is_free = free & 1 << lane != 0;
                let doubt = rig.robot.cover_excess() * if ask { 1.0 } else { 4.0 };
                let right = if is_free { spare > 0.0 } else { spare < doubt };
                assert!(
                    right,
                    "seed {seed}, mode {mode}, lane {lane}: free is {is_free} with {spare} to spare"
                );
                verdicts[usize::from(is_free)] += 1;
            }
            for lanes in [0xffff, 0, free, random.random_range(0..0x10000)] {
                let below_first_hit = ((1u64 << (lanes & !free).trailing_zeros()) - 1) as u32;
                assert_eq!(checker.free_lanes(lanes, Wanted::Each), lanes & free);
                assert_eq!(checker.free_lanes(lanes, Wanted::Prefix), lanes & below_first_hit);
                assert_eq!(
                    checker.free_lanes(lanes, Wanted::All),
                    if lanes & !free == 0 { lanes } else { 0 }
                );
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn an_admitted_goal_in_a_tube_is_free_and_its_wall_is_not() {
    let rig = gantry(tube(0.03, 0.04, 0.08), None);
    let peg = scene([object(Shape::Cylinder { radius: 0.028, length: 0.3 }, at(0.0, 0.0, 0.0), None)]);
    let mut checker = Checker::new(&rig.robot, &peg);
    let states = [vec![0.0; 3], vec![0.0, 0.0, 0.01], vec![0.002, 0.0, 0.0], vec![0.0, 0.0, 0.5]];
    load(&mut checker, &states);
    assert_eq!(checker.free_lanes(0b1111, Wanted::Each), 0b1000);
    checker.admit_end(&states[0], true).unwrap();
    load(&mut checker, &states);
    assert_eq!(checker.free_lanes(0b1111, Wanted::Each), 0b1011);
}

#[test]
fn every_admitted_end_is_free() {
    let mut relaxed = 0;
    for (rig, seed) in [&*ARM, &*TWINS, &*MESHES].into_iter().chain(&*HOLDERS).cycle().zip(0..900) {
        let random = &mut seeded(seed);
        let q = rig.random_state(random);
        let scene = scene([rig.object_near(random, &q, 0.12)]);
        let mut checker = Checker::new(&rig.robot, &scene);
        checker.set_slack(random.random_range(0.0..0.01));
        if checker.admit_end(&q, true).is_ok() {
            relaxed += checker.relaxed().len();
            load(&mut checker, &[q]);
            assert_eq!(checker.free_lanes(1, Wanted::All), 1, "seed {seed}");
        }
    }
    assert!(relaxed > 20, "{relaxed}");
}
