//! Verdicts on many configurations at once, and the distance to the scene.

use hyperframes::{Checker, Scene};

use crate::robots::{ARM, HOLDERS, MESHES, Rig, TWINS};
use crate::shapes::{scene, seeded};

const OBJECTS: usize = 4;

fn compare(rig: &Rig, cases: u64) {
    let mut counts = [0; 2];
    for seed in 0..cases {
        let random = &mut seeded(seed);
        let states: Vec<_> = (0..21).map(|_| rig.random_state(random)).collect();
        let scene = scene(states[..OBJECTS].iter().map(|q| rig.object_near(random, q, 0.3)));
        let mut checker = Checker::new(&rig.robot, &scene);
        let [apart, keeping] = [false, true].map(|margins| checker.are_clear(&states.concat(), margins));
        for (row, q) in states.iter().enumerate() {
            let distance = |pair| rig.reference.distance(pair, scene.objects(), q);
            let pairs = rig.reference.all_pairs(OBJECTS).into_iter();
            let rooms: Vec<_> = pairs.map(|pair| (distance(pair), checker.margin(pair).max(3e-6))).collect();
            assert_eq!(apart[row], rooms.iter().all(|room| room.0 >= 6e-6), "seed {seed}, row {row}");
            assert_eq!(
                keeping[row],
                rooms.iter().all(|room| room.0 >= room.1 + 3e-6),
                "seed {seed}, row {row}"
            );
            let least =
                rig.reference.object_pairs(OBJECTS).into_iter().map(distance).fold(f64::MAX, f64::min);
            let found = checker.scene_distance(q);
            assert!((found - least).abs() < 1e-5, "seed {seed}, row {row}: {found} for {least}");
            counts[usize::from(apart[row])] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
}

#[test]
fn verdicts_and_distances_match() {
    compare(&ARM, 30);
    compare(&TWINS, 10);
    compare(&MESHES, 4);
    HOLDERS.iter().for_each(|rig| compare(rig, 3));
}

#[test]
fn a_state_that_cannot_be_placed_is_not_clear() {
    let nothing = Scene::new();
    let (mut checker, random) = (Checker::new(&ARM.robot, &nothing), &mut seeded(0));
    let free =
        std::iter::repeat_with(|| ARM.random_state(random)).find(|q| checker.contacts(q).is_empty()).unwrap();
    let unplaced = [&[f64::NAN], &free[1..]].concat();
    assert_eq!(checker.are_clear(&[&unplaced, &free, &free[1..]].concat(), false), [false, true, false]);
    assert_eq!([&free, &unplaced].map(|q| checker.scene_distance(q)), [f64::INFINITY, 0.0]);
}
